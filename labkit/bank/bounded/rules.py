"""Get a figure out of the bank's rules. Code reads a plain rule, and the model reads the others."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from pydantic import BaseModel, Field

from labkit.bank.bounded.prompts import NOT_STATED
from labkit.bank.bounded.vocabulary import (
    FEE_ON_A_KIND,
    FREE_UNLESS_STATED,
    LEAST,
    MOST,
    NOT_A_PRICE,
    NOTHING,
    PRICE,
    SPECIAL_CASE,
    SUBJECTS,
    SYNONYMS,
    UNITS,
    in_words,
    kinds_named,
    mentions,
)
from labkit.reading.figures import Figure, figures_in

_IN_ANY_RULE = re.compile(
    "the|for|can|from|you|per|each|fees?|cost|char|bank|cust|rule|pric|rate|amou|numb|time"
)


class Finding(BaseModel):
    """The model's reply. The quotation comes first: asked for the figure alone, it often takes another."""

    rule: str = Field(max_length=300)
    figure: str = Field(max_length=16)


class Need(NamedTuple):
    """A figure that a plan needs: "fees" or "cashback" on a kind, or "rule" on a topic."""

    name: str
    what: str

    @property
    def topic(self) -> str:
        return (
            self.what
            if self.name == "rule"
            else f"{self.name.removesuffix('s')} for each {in_words(self.what)}"
        )

    @property
    def keywords(self) -> str:
        """For a search, which finds only the words that it is given."""
        return " ".join(
            [self.topic, *(words for cue, words in SYNONYMS.items() if mentions(self.topic, cue))]
        )


class Rate(NamedTuple):
    text: str  # Such as $2.50, 3% or 60.
    rule: str


def plain_rate(need: Need, rules: str) -> Rate | None:
    """The rate, if just one sentence prices this kind, with one figure and no condition."""
    if need.name == "rule":
        return None
    about = [
        sentence
        for sentence in _sentences(rules)
        if need.what in kinds_named(sentence)
        and mentions(sentence, PRICE[need.name])
        and _could_price(need, sentence)
    ]
    if len(about) != 1 or mentions(rule := about[0], SPECIAL_CASE):
        return None
    match figures_in(rule):
        case [] if mentions(rule, NOTHING):
            return Rate("$0", rule)
        case [figure] if figure.unit and kinds_named(rule) == [need.what] and not mentions(rule, NOTHING):
            return _rate(figure, rule)
    return None


def grounded(need: Need, finding: Finding, rules: str) -> Rate | None:
    """The model's figure with the unit that its rule gives it, or None if the rules have none to give.

    Raises `ValueError` if the model wrote a figure that no rule holds, or made up its quotation.
    """

    def closeness(sentence: str) -> float:
        return SequenceMatcher(None, finding.rule.lower(), sentence.lower()).ratio()

    if not (claimed := figures_in(finding.figure)) or claimed[0].value == 0:
        rule = max(_sentences(rules), key=closeness)
        asks_a_price = any(mentions(need.topic, words + "|price") for words in PRICE.values())
        is_free = finding.figure != NOT_STATED and closeness(rule) > 0.8 and mentions(rule, NOTHING)
        is_about_it = not set(kinds_named(need.topic)).isdisjoint(kinds_named(rule))
        return Rate("$0", rule) if asks_a_price and is_free and is_about_it and not figures_in(rule) else None
    holders = [
        (figure, sentence)
        for sentence in _sentences(rules)
        for figure in figures_in(sentence)
        if figure.value == claimed[0].value and claimed[0].unit in ("", figure.unit)
    ]
    if not holders:
        raise ValueError(f"no rule holds {finding.figure}")
    figure, rule = max(holders, key=lambda holder: closeness(holder[1]))
    # The model may reword its quotation. Unless the rule names the kind, most words must stand in it.
    quoted, passage = _stems(finding.rule), next(line for line in rules.split("\n") if rule in line)
    if (
        need.what not in kinds_named(rule)
        and len(quoted) > 1
        and len(quoted & _stems(passage)) < len(quoted) / 2
    ):
        raise ValueError("no rule says that")
    return _rate(figure, rule) if _could_state(need, figure, rule) else None


def candidates(need: Need, rules: str) -> list[Rate]:
    """The rules with one fitting figure that code cannot rule out. A short list is quick to read."""
    units = next((units for words, units in UNITS.items() if mentions(need.topic, words)), ["$", "%", ""])
    is_usually_free = need.what in FREE_UNLESS_STATED.get(need.name, [])
    others = [in_a_rule for in_a_rule, in_a_topic in SUBJECTS.items() if not mentions(need.topic, in_a_topic)]
    if not kinds_named(need.topic):  # Then the fee on a kind is not what it is after.
        others.append(FEE_ON_A_KIND)
    found = []
    for sentence in _sentences(rules):
        figures = [figure for figure in figures_in(sentence) if figure.unit in units]
        is_elsewhere = any(mentions(sentence, words) for words in others) or (
            is_usually_free and need.what not in kinds_named(sentence)
        )
        if len(figures) == 1 and _could_state(need, figures[0], sentence) and not is_elsewhere:
            found.append(_rate(figures[0], sentence))
    return found


def is_evident(need: Need, rate: Rate) -> bool:
    """Whether the rule has the topic's own words."""
    if need.name == "rule":
        return _stems(need.topic) <= _stems(rate.rule)
    return need.what in kinds_named(rate.rule) and not mentions(rate.rule, SPECIAL_CASE)


def _could_state(need: Need, figure: Figure, rule: str) -> bool:
    if need.name != "rule":
        return bool(figure.unit) and _could_price(need, rule)
    kinds = kinds_named(need.what) or ["purchase", "foreign_purchase"] * mentions(need.what, "purchase|spend")
    is_the_other_end = any(
        mentions(need.what, asked) and mentions(rule, other) and not mentions(rule, asked)
        for asked, other in [(MOST, LEAST), (LEAST, MOST)]
    )
    return _shares_a_kind(kinds, rule) and not is_the_other_end


def _could_price(need: Need, sentence: str) -> bool:
    """With no rule to quote, a small model takes the nearest: a limit, or the fee of another kind."""
    other = PRICE["cashback" if need.name == "fees" else "fees"]
    is_something_else = mentions(sentence, f"{other}|{NOT_A_PRICE}") and not mentions(
        sentence, PRICE[need.name]
    )
    return _shares_a_kind([need.what], sentence) and not is_something_else


def _shares_a_kind(kinds: list[str], sentence: str) -> bool:
    named = kinds_named(sentence)
    return not (kinds and named) or not set(kinds).isdisjoint(named)


def _stems(text: str) -> set[str]:
    return {stem for stem in re.findall(r"\b[a-z]{3,4}", text.lower()) if not _IN_ANY_RULE.fullmatch(stem)}


def _sentences(rules: str) -> list[str]:
    return re.split(r"\n|(?<=[.!?]) ", rules)


def _rate(figure: Figure, rule: str) -> Rate:
    return Rate(f"${figure.value:f}" if figure.unit == "$" else f"{figure.value:f}{figure.unit}", rule)
