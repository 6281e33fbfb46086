"""What a schema cannot see: a well-formed plan that answers some other question."""

import re
from collections.abc import Iterator, Mapping

from labkit.bank.bounded.grammar import NUMBER, spellings
from labkit.bank.bounded.plan import LookUp
from labkit.bank.bounded.scope import Scope
from labkit.bank.bounded.vocabulary import A_SHOP, COMPARISON, LEAVES_A_REST, LOOK_UPS, ON_TOP, mentions
from labkit.reading.figures import figures_in, plain


def faults(plan: str, look_ups: Mapping[str, LookUp], scope: Scope) -> Iterator[str]:
    """Reasons why the plan cannot be right, in words for the model."""
    if plan.count("(") != plan.count(")"):
        yield "the brackets do not match"
    if NUMBER.fullmatch(plan):
        yield "it only repeats a number. Use rule(topic), or work something out"
    written = NUMBER.findall(plan)
    for figure in figures_in(scope.rest):
        size = f"{figure.value:f}"
        if figure.unit and not _is_written(spellings(figure), written):
            yield f"the plan leaves out {figure.match[0]}"
        allowed = max(plain(scope.rest).count(size), 1) + mentions(scope.rest, ON_TOP)
        if look_ups and not figure.unit and written.count(size) > allowed:
            yield f"it uses {size} too often"
    read = " ".join(f"{one.rows.customer} {one.rows.period}" for one in look_ups.values() if one.rows)
    yield from (
        f"the plan leaves out {part}" for part in scope.customers + scope.periods if read and part not in read
    )
    if scope.periods and not read and not written:
        yield "the customer's transactions are needed. Use total, count or fees"
    if any(f"{text} - {text}" in plan for text in look_ups):
        yield "it takes a look-up from itself"
    if scope.is_plural and mentions(scope.rest, COMPARISON) and not re.search(" [-/] ", plan):
        yield "the question compares two figures. Take one look-up from another"
    if scope.leaves_out_fees and re.search(r"total\([^()]*\) \+ fees\(", plan):
        yield "the question leaves the fees out"
    takes_every_shop = any(one.rows and one.what == "purchase" for one in look_ups.values())
    if takes_every_shop and not scope.descriptions and (shop := re.search(A_SHOP, scope.rest)):
        yield f"it takes every purchase, and not those at the {shop[1]}. Name the description"
    if re.search(r"total\((?:all|transactions?)\b", plan) and not mentions(
        scope.rest, "transaction|everything"
    ):
        yield "total(all) would add money in to money out. Name the kinds"


def doubts(plan: str, look_ups: Mapping[str, LookUp], scope: Scope) -> Iterator[str]:
    """Signs that are worth one retry. Each could be mere chatter in the question, so none ends a run."""
    for figure in [] if scope.customers else figures_in(scope.rest):
        if figure.value != 1 and not _is_written(spellings(figure), NUMBER.findall(plan)):
            yield f"the plan leaves out {figure.match[0]}"
    reads_rows = any(one.rows for one in look_ups.values())
    if reads_rows and mentions(scope.rest, r"\bfees?\b") and not mentions(plan, "fee|charge|price|cost"):
        yield "the question asks about fees. Use fees(what)"
    asks_a_fee = mentions(scope.rest, r"added|\bfees?\b|charge")
    if "cashback" in plan and asks_a_fee and not mentions(scope.rest, LOOK_UPS["cashback"]):
        yield "the question asks about a fee, and not about cashback"


def without_chatter(plan: str, first_plan: str, scope: Scope) -> str:
    """Told that it left out a figure which is mere chatter, a small model just takes that figure off."""
    first, number = re.escape(first_plan), NUMBER.pattern
    is_tacked_on = re.fullmatch(f"{first} - {number}|{number} - {first}", plan)
    return first_plan if is_tacked_on and not mentions(scope.rest, LEAVES_A_REST) else plan


def _is_written(ways: list[str], written: list[str]) -> bool:
    return not set(written).isdisjoint(NUMBER.findall(" ".join(ways)))
