"""Read any system's prose: which figure does it give as its result, or does it refuse?"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from labkit.figures import Figure, figures_in, plain
from labkit.spanish import is_spanish, with_english_figures

_HEDGE = r"(?:[\s*:]|approximately|about|around|roughly|exactly|only)*$"
_RESULT_CUES = [  # What stands just before a result, surest first.
    re.compile(
        rf"\b(?:total\w*|altogether|answer|result(?:ado)?|respuesta|difference|diferencia)\b[^.=\d]{{0,80}}?{_HEDGE}"
    ),
    re.compile(rf"(?:=|≈|\bequals?|\b(?:comes|amounts|amounted|equal) to){_HEDGE}"),
    re.compile(rf"\b(?:is|are|was|were|be|(?:es|son|fue|fueron)(?: de)?){_HEDGE}"),
]
_OPERAND = re.compile(r"(?: \([^()]*\))? *(?:[+/×÷^]|\*(?!\*(?!\s?\d))|[-x] |of [$\d]|(?:or|and) [$\d])")
_MORE_FIGURES = re.compile(r"[,;] (?!\d+ ?%)[$\d]|\n\$?[\d.,]+(?:\n|$)")
_SENTENCE = re.compile(r"(?:[^.\n]|\.(?=\d))+")
_CONCLUSION = re.compile(rf"(?:^|(?<=[.,\n]))\s?(?:therefore|so|thus|hence)\b{_SENTENCE.pattern}")
_STEM = re.compile(r"\b[a-z]{4,5}")
_REFUSAL = re.compile(
    r"\b(?:can(?:no|')t|could(?: no|n')t|unable to|not able to|(?:im|not )possible to|not allow \w+ to) "
    r"(?:be )?(?:\w+ly )?"
    r"(?:answer|determin|find|found|provid|calculat|comput|tell|say|access|retriev|locat|help|assist|give)"
    r"|\b(?:do|does|did)(?: no|n')t (?:\w+ly )?"
    r"(?:know|say|state|specify|mention|contain|provide|list|cover|exist"
    r"|have (?:[\w-]+ ){0,3}(?:access|information|data|ability|details|records?)\b)"
    r"|\brecords (?:only cover|cover only)\b|\b(?:could you|please) (?:please )?(?:provide|specify|confirm)\b"
    r"|\bi (?:would |still )?need (?:a|the|more)\b"
    r"|\b(?:there is|there's) no [a-z ]{1,30} (?:listed|mentioned|specified|stated)\b"
    r"|(?:\bnot|n't) (?:\w+ly )?"
    r"(?:available|specified|mentioned|provided|listed|found|known|stated|covered|enough)"
    r"|\bno (?:\w+ )?(?:information|data|records?|transactions|results?|mention|details|customer)\b"
    r"|\b(?:unavailable|unknown|insufficient)\b"
    r"|\bno (?:se |me |es |está )?(?:pue?d[oe]|posible|dispon|especifica|menciona|encontr|sé\b)"
    r"|\bno (?:tengo|hay|existen?) (?:\w+ )?(?:acceso|información|datos|registros)"
)
_NOTHING = re.compile(
    r"\b(?:made|paid|earn(?:s|ed)?|owe[sd]?|incurred|carr(?:y|ies)|charges|there (?:is|was|are|were)) no\b"
    r"|\b(?:do|does|did)(?: no|n')t (?:make|pay|earn|owe|incur|spend|charge|withdraw|receive) any"
    r"|\bnot owed any"
)


class Reading(NamedTuple):
    value: int | float | None
    refused: bool


def read_answer(answer: str, question: str = "") -> Reading:
    """A list of figures with no sign of which is the result has no value."""
    answer, question = (with_english_figures(one) if is_spanish(one) else one for one in (answer, question))
    text, figures, given = plain(answer), figures_in(answer), {one.value for one in figures_in(question)}
    new = [figure for figure in figures if figure.value not in given]
    conclusion = [None, *_CONCLUSION.finditer(text)][-1]
    says_nothing_is_due = conclusion and _NOTHING.search(conclusion[0]) and not _REFUSAL.search(conclusion[0])
    if (refusal := _REFUSAL.search(text)) and not says_nothing_is_due:
        # "There is no data for May. The fee is $2.50" refuses; "… so the total is $0" does not.
        leads = not any(figure.match.start() < refusal.start() for figure in new)
        if leads and _cued(new, _RESULT_CUES[:2]) is None:
            return Reading(None, refused=True)
    # "So the answer is 2" gives its result even where the question holds a 2 as well.
    if conclusion and (
        concluded := _within(conclusion, figures if "the answer is" in conclusion[0] else new)
    ):
        new = concluded
    elif says_nothing_is_due or (not new and _NOTHING.search(text)):
        return Reading(0, refused=False)
    value = next((value for value in _guesses(new or figures, text, question) if value is not None), None)
    if value is None:
        return Reading(None, refused=False)
    return Reading(int(value) if value == int(value) else float(value), refused=False)


def _guesses(figures: list[Figure], text: str, question: str) -> Iterator[Decimal | None]:
    """Ways to pick the result, surest first."""
    fitting = _of_the_kind_asked(figures, question)
    yield _only(fitting)
    yield _cued(fitting, _RESULT_CUES[:2])
    # The sentence that answers a question tends to repeat its words.
    asked = set(_STEM.findall(question.lower()))
    sentences = [sentence for sentence in _SENTENCE.finditer(text) if _within(sentence, fitting)]
    if asked and sentences:
        closest = _within(max(sentences, key=lambda one: len(asked & set(_STEM.findall(one[0])))), fitting)
        if len(sentences) == 1 or not _is_listed(closest[0]):
            yield _only(closest)
            yield _cued(closest, _RESULT_CUES)
    yield _cued(fitting, _RESULT_CUES)
    # As in "She made 3 transfers. They were $225, $450 and $80."
    first_clause = re.split(r"[.:]\s|\(|, (?:which|made|consisting|because|as)\b", text)[0]
    for some in fitting, figures:
        yield _only([figure for figure in some if figure.match.start() < len(first_clause)])
    # As in "35 minutes, with 6 sailings a day", to "How many minutes?"
    if counted := re.search(r"how many (\w+)", question.lower()):
        yield _only([figure for figure in figures if _around(figure)[1].startswith(f" {counted[1]}")])


def _of_the_kind_asked(figures: list[Figure], question: str) -> list[Figure]:
    """In "3 withdrawals cost $7.50", the result depends on whether the question was how many or how much."""
    if re.search(r"(?i)\b(?:how many|count|number of|cu[aá]nt[oa]s)\b", question):
        fitting = [figure for figure in figures if not figure.unit]
    elif re.search(r"(?i)\b(?:rate|(?:what|which|in) percent)", question):
        fitting = [figure for figure in figures if figure.unit == "%"]
    else:
        has_money = any(figure.unit == "$" for figure in figures)
        fitting = [figure for figure in figures if has_money and figure.unit != "%" and not _counts(figure)]
    return fitting or figures


def _counts(figure: Figure) -> bool:
    follows = figure.match.string[figure.match.end() :][:3]
    return not figure.unit and figure.match["digits"].isdigit() and bool(re.match(r" [a-z]{2}", follows))


def _only(figures: list[Figure]) -> Decimal | None:
    values = {figure.value for figure in figures}
    return values.pop() if len(values) == 1 else None


def _within(part: re.Match[str], figures: list[Figure]) -> list[Figure]:
    return [figure for figure in figures if part.start() <= figure.match.start() < part.end()]


def _around(figure: Figure) -> tuple[str, str]:
    text, start, end = figure.match.string, figure.match.start(), figure.match.end()
    return text[max(0, start - 120) : start], text[end : end + 60]


def _is_listed(figure: Figure) -> bool:
    """Whether more bare figures follow, or this one stands in a bulleted line."""
    before, after = _around(figure)
    return bool(_MORE_FIGURES.match(after) or re.search(r"\n *[-*•@][^\n]*$", before))


def _cued(figures: list[Figure], cues: list[re.Pattern[str]]) -> Decimal | None:
    """The last figure that the surest cue points at, leaving out operands, lists and asides."""
    for cue in cues:
        for figure in reversed(figures):
            before, after = _around(figure)
            in_aside = before.rfind("(") > before.rfind(")")
            if cue.search(before) and not (in_aside or _MORE_FIGURES.match(after) or _OPERAND.match(after)):
                return figure.value
    return None
