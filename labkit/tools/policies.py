"""A tool that takes one figure out of a folder of rules, or says why it cannot.

The model only chooses and confirms a sentence. The figure is read from that sentence by code.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.tools import BaseTool, StructuredTool

from labkit.errors import CannotAnswer
from labkit.model import conversation
from labkit.model.conversation import Conversation
from labkit.reading.figures import Figure, figures_in, plain
from labkit.reading.units import quantity_of
from labkit.reading.words import content_stems
from labkit.tools.documents import Documents
from labkit.tools.own import EXAMPLES, checked

MAX_PASSAGES = 16
_LIST_ITEM, _SENTENCE = re.compile(r"(?:^| )[-*] (?=[A-Z])"), re.compile(r"(?<=[.!?]) (?=[A-Z])")
# The doubt at which a sentence is dropped. One that has all the topic's words gets more benefit of it.
DOUBT, DOUBT_IN_ITS_WORDS = 0.6, 0.9
SURE_IT_IS_ZERO = 0.15  # The model is slow to call anything free.


class NoRule(CannotAnswer):
    pass


class Rule(NamedTuple):
    figure: Any  # With its unit, if that is money, a percentage or the like.
    passage: str


def policy_tool(folder: str | Path | Documents, name: str = "rule", subjects: Sequence[str] = ()) -> BaseTool:
    """A tool that reads the Markdown files in `folder`. One paragraph, or one item of a list, is one rule.

    A sentence that names another of the `subjects` is a rule of its own, even in the same paragraph.
    """
    documents = (
        folder
        if isinstance(folder, Documents)
        else Documents(checked(folder, Path, "`folder` is a path").expanduser())
    )
    subjects = checked(subjects, list[str], "`subjects` is a list of names")

    def rule(topic: str) -> tuple[str, float]:
        """One price, rate, limit or deadline from the written rules."""
        found = read_rule(documents, topic, subjects)
        return f"a rule says “{found.passage}”", found.figure

    # A topic must say what is measured, or the confirmation has no question to answer.
    examples = {
        "What is the late charge on a locker?": f'number: {name}("late charge on a locker")',
        "How many hours do I get to collect a parcel?": f'number: {name}("time allowed to collect a parcel")',
        "What do 4 day passes cost?": f'number: 4 * {name}("price of a day pass")',
    }
    return StructuredTool.from_function(
        rule, name=name, response_format="content_and_artifact", metadata={EXAMPLES: examples}
    )


def read_rule(documents: Documents, topic: str, subjects: Iterable[str] = ()) -> Rule:
    """Raises `NoRule`, or `CannotAnswer` for a rule with a minimum, a cap or an allowance."""
    talk = conversation.current.get() or Conversation()
    passages = [
        item for text in documents.nearest(topic, MAX_PASSAGES) for item in _LIST_ITEM.split(text) if item
    ]
    rules = {sentence: passage for passage in passages for sentence in _SENTENCE.split(passage)}
    sentence = next((one for one in _picks(talk, [*rules], topic) if _is_confirmed(talk, one, topic)), None)
    if sentence is None:
        raise NoRule(f"no rule states the {topic}")
    own = _figures(sentence)[:1]  # None, in a rule that says there is no charge.
    # A minimum, a cap and an allowance each bring a second number. The model cannot tell them from others.
    wanted = content_stems(topic)
    others = [
        words for words in map(content_stems, subjects) if not words <= wanted | content_stems(sentence)
    ]
    near = [
        one for one, passage in rules.items() if passage == rules[sentence] or wanted <= content_stems(one)
    ]
    about_it = " ".join(one for one in near if not any(words <= content_stems(one) for words in others))
    if len({(one.value, one.unit) for one in figures_in(about_it)}) + plain(about_it).count("@") > len(own):
        raise CannotAnswer(f"the rule may have conditions, which I cannot apply: “{about_it}”")
    return Rule(quantity_of(own[0]) if own else 0, rules[sentence])


def _picks(talk: Conversation, sentences: list[str], topic: str) -> Iterator[str]:
    """First by shared words, which costs nothing. Then the sentences that hold the model's own answer."""
    wanted = content_stems(topic)
    shared = {one: len(wanted & content_stems(one)) for one in sentences}
    most = max(shared.values(), default=0)
    yield from [one for one in sentences if shared[one] == most > len(wanted) / 2][:2]
    if priced := [one for one in sentences if _figures(one)]:
        request = f"Document: {' '.join(priced)}\n\nQuestion: What is the {topic}? Give only the figure."
        said = {one.value for one in figures_in(talk.text_for(request, "figure", is_lasting=True))}
        yield from [one for one in priced if said & {figure.value for figure in _figures(one)}][:2]


def _is_confirmed(talk: Conversation, sentence: str, topic: str) -> bool:
    """Where no rule fits, the model takes the nearest. Shown that sentence alone, it mostly notices."""
    if not _figures(sentence):
        request = f"Document: {sentence}\n\nQuestion: Is the {topic} zero?"
        return talk.chance(request, "Yes", is_lasting=True) > SURE_IT_IS_ZERO
    is_in_its_words = content_stems(topic) <= content_stems(sentence)
    doubt = talk.doubt(sentence, f"What is the {topic}?", is_lasting=True)
    return doubt < (DOUBT_IN_ITS_WORDS if is_in_its_words else DOUBT)


def _figures(text: str) -> list[Figure]:
    """A bare "one" is mostly a way of speaking."""
    return [figure for figure in figures_in(text) if figure.unit or figure.value != 1]
