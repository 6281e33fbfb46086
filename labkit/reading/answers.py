"""Read the result out of a reply where no judgement is needed. All else is left for a model to read."""

import re
from collections import Counter
from decimal import Decimal
from typing import Literal, NamedTuple

from labkit.reading import spanish
from labkit.reading.dates import DATE
from labkit.reading.figures import figures_in, plain
from labkit.reading.spanish import is_spanish, with_english_figures, with_english_months

type Sort = Literal["number", "name", "yes or no", "date"]

YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False} | spanish.YES_OR_NO

_REFUSAL = re.compile(r"\W*I cannot answer that\W*", re.IGNORECASE)  # The course's own way to say so.
_STATED = re.compile(
    rf"\b(?:answer|{spanish.ANSWER})\**(?: is| {spanish.IS}|:)[:*\s]*|(?=\\boxed)|^#### ", re.I | re.M
)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z])(?<!\b[A-Z])[.!](?:\s|$)|\n")  # Not after "Dr" or an initial.
# Grammar that can turn a sentence round. These words decide nothing: they only send it to the model.
_DOUBT = re.compile(
    r"\b(?:not?|never|none|nor|neither|cannot|unable|without|sorry|please|but|however|(?:al)?though|except"
    rf"|unless|whether|or|instead|only|might|could|half|minus|up to|{spanish.DOUBT})\b|n't|\?|[<>≤≥] ?\$?\d"
    r"|\d ?[^\W\d_a-zß-ÿµ]|\d[a-z]\d"  # A number that goes on, as 2½ and 2h30 do.
)
_COMPARING = re.compile(r"\b(?:than|between|least|most|over|under|above|below|before|after|if)\b")


class Reading(NamedTuple):
    value: int | float | None  # None where the reply leaves doubt.
    refused: bool


def read_answer(answer: str, question: str = "") -> Reading:
    """The figure that is stated as the answer, or else the only one that the question does not hold."""
    if _REFUSAL.fullmatch(answer):
        return Reading(None, refused=True)
    answer, question = (with_english_figures(one) if is_spanish(one) else one for one in (answer, question))
    text = stated_in(answer)
    if is_in_doubt(text, question):
        return Reading(None, refused=False)
    figures = figures_in(text)
    if text.count("=") == 1 and len(after := figures_in(text.partition("=")[2])) == 1:
        figures = after
    # Counted, so that the second 3 of "6 - 3 leaves 3" is no echo of the question's.
    new = Counter(one[:2] for one in figures) - Counter(one[:2] for one in figures_in(question))
    values = {value for value, _ in new}
    if len(figures) == 1 and (
        text != answer or figures[0].match[0] == plain(text).strip(" .*") or "=" in text
    ):
        values = {figures[0].value}
    return Reading(as_number(values.pop()) if len(values) == 1 else None, refused=False)


def read_result(answer: str, question: str, sort: Sort) -> str | None:
    """The words that hold a result which is no number, or None where the reply leaves doubt."""
    text = stated_in(answer)
    if sort == "yes or no":
        said = re.match(rf"(?i)\W*({'|'.join(YES_OR_NO)})\**(?:[,.!;:]| [-–—]|$)(.*)", text, re.DOTALL)
        if not said or re.search(r"(?i)\b(?:i|but|however|sorry|yes)\b", said[2]):
            return None
        return "yes" if YES_OR_NO[said[1].casefold()] else "no"
    if is_in_doubt(text, question):
        return None
    if sort == "date":
        new = _days_in(text) - _days_in(question)
        return day if len(new) == 1 and re.search(r"\d{4}", day := new.pop()) else None
    return text


def stated_in(answer: str) -> str:
    """The sentence after the last "The answer is", unless the reply goes back on it. Or else all of it."""
    *before, after = _STATED.split(answer)
    stated, *later = _SENTENCE_END.split(after, maxsplit=1)
    lead_in = re.split(r"[.,:;\n]|\bThe\b", before[-1])[-1] if before else ""
    is_withdrawn = is_in_doubt(lead_in) or any(is_in_doubt(text) and figures_in(text) for text in later)
    is_a_list = bool(re.fullmatch(r"[\W\d]*\d[\W\d]*", "".join(later)))
    return stated if before and stated.strip() and not (is_withdrawn or is_a_list) else answer


def is_in_doubt(text: str, question: str = "") -> bool:
    words = text.lower().replace("’", "'")
    return bool(
        _DOUBT.search(words) or set(_COMPARING.findall(words)) - set(_COMPARING.findall(question.lower()))
    )


def as_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


def _days_in(text: str) -> set[str]:
    found = DATE.finditer(re.sub(r"(?<=\d)t(?=\d\d:)", " ", with_english_months(text).lower()))
    return {one[0] for one in found if one["day"] or one["day_first"] or len(one["numeric"] or "") > 7}
