"""Hold a plan against the signatures and the question."""

import ast
import math
import re
from collections.abc import Mapping
from datetime import date, time
from difflib import get_close_matches
from typing import Any

from labkit.reading.figures import figures_in
from labkit.reading.numbers import MONTH_NUMBERS
from labkit.reading.words import content_stems, stems, words_in
from labkit.systems.bounded.plans import Plan
from labkit.systems.bounded.signatures import Function
from labkit.systems.bounded.values import Fault, has_unit, worded

# A plan may use these unasked: they convert units, or stand for words such as "half" and "dozen".
CONSTANTS = (0, 1, 2, 3, 0.5, 0.25, 7, 12, 24, 52, 60, 100, 365, 1000, 3600)


def check_calls(plan: Plan, functions: Mapping[str, Function]) -> None:
    for call in ast.walk(plan.tree):
        if not (isinstance(call, ast.Call) and (function := functions.get(ast.unparse(call.func)))):
            continue
        names = [*function.parameters][: len(call.args)] + [str(one.arg) for one in call.keywords]
        if len(call.args) > len(function.parameters) or not {*function.required} <= {*names} <= {
            *function.parameters
        }:
            raise Fault(f"the call must be {function.stub()}")


def check_sources(plan: Plan, question: str, tool_words: str) -> None:
    """Every figure and name of the plan must come from the question, or be a term of the tools."""
    given = [
        *CONSTANTS,
        *(size for figure in figures_in(question) for size in _spellings(float(figure.value))),
    ]
    for number in _numbers(plan):
        if not _is_among(number, given) and f"{number:g}" not in marks(question):
            raise Fault(f"the question does not say {number:g}")
    known = stems(f"{question} {tool_words}")
    for text in plan.constants(str):
        # A search may be in other words, so one word in common will do. A figure may not differ.
        has_a_word = any(get_close_matches(stem, known, cutoff=0.75) for stem in stems(text))
        if not (marks(text) <= marks(question) if marks(text) else has_a_word or not text):
            raise Fault(f"the question does not say {text}")


def check_sort(plan: Plan, result: Any) -> None:
    """The model often labels a date as a name, so that pair passes."""
    if not (isinstance(result, str | date | time | list | int | float) or has_unit(result)):
        raise Fault("the plan gives no single answer")
    is_words = isinstance(result, str | date | time | list)
    fits = {"yes/no": isinstance(result, bool), "number": not is_words, "name": is_words, "date": is_words}
    if not fits.get(plan.sort, True):
        raise Fault(f"the plan gives {worded(result)}, which is no {plan.sort}")


def left_out(plan: Plan, question: str) -> tuple[list[str], list[str]]:
    """The ids, dates and figures that the plan must hold and lacks, and then figures that may be chatter."""
    written = marks(" ".join(plan.constants(str))) | {f"{number:g}" for number in _numbers(plan)}
    sentences = re.split(r"(?<=[.!?:]) ", question)
    asking = [one for one in sentences if "?" in one] or sentences[-1:]
    due: list[str] = []
    aside: list[str] = []
    for sentence in sentences:
        figures = figures_in(sentence)
        sizes = marks(" ".join(figure.match["digits"] for figure in figures))
        due += [word for word in re.findall(r"\w+(?:-\w+)*", sentence) if marks(word) - written - sizes]
        for figure in figures:
            is_used = any(
                _is_among(number, _spellings(float(figure.value))) for number in [1, *_numbers(plan)]
            )
            if not is_used and not marks(figure.match["digits"]) <= written:
                (due if sentence in asking else aside).append(figure.match[0])
    return list(dict.fromkeys(due)), aside


def dropped(first: Plan, question: str, account: str) -> list[str]:
    """The question's words that a first plan held and a second lacks: the easy way out of a fault."""
    held = content_stems(" ".join(first.constants(str))) - content_stems(account)
    return [word for word in words_in(question) if content_stems(word) & held]


def is_fully_worded(question: str, account: str) -> bool:
    """Whether every word of the question stands in the plan or in the descriptions of its tools."""
    return all(stem.isdigit() for stem in content_stems(question) - content_stems(account))


def marks(text: str) -> set[str]:
    """Its numbers and months, with February, Feb, Febuary and 02 all as 2."""
    found = set()
    for word in words_in(re.sub(r"\bmay\b(?! \d)", "", text)):
        if word.isdigit():
            found.add(word.lstrip("0") or "0")
        found |= {str(MONTH_NUMBERS[month]) for month in get_close_matches(word, MONTH_NUMBERS, 1, 0.9)}
    return found


def _spellings(size: float) -> list[float]:
    """A figure as it stands, in another unit, and as the factor that 15% more or less makes."""
    size, factors = abs(size), [factor for factor in CONSTANTS if factor > 3]
    return [
        size,
        1 + size / 100,
        1 - size / 100,
        *(size * one for one in factors),
        *(size / one for one in factors),
    ]


def _is_among(number: float, sizes: list[float]) -> bool:
    return any(math.isclose(number, size) for size in sizes)


def _numbers(plan: Plan) -> list[float]:
    return [*plan.constants(int), *plan.constants(float)]
