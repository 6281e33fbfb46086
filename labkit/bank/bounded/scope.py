"""Whom and when a question is about. Ids and dates have a fixed form, so code reads them, not the model."""

import re
from typing import NamedTuple

from labkit.bank.bounded.dates import joined
from labkit.bank.bounded.vocabulary import (
    LEAVING_OUT,
    LOOK_UPS,
    NO_FIGURE_ASKED,
    NOT_IN_A_LEDGER,
    TRANSACTIONS,
    kinds_named,
    mentions,
)
from labkit.bank.selection import check_on_record
from labkit.bank.summary import EVERYONE, descriptions_in, stems
from labkit.bank.transactions import Transactions
from labkit.reading.dates import DATE, find_dates

_WITH_PREPOSITION = re.compile(
    r"(?:,? ?\b(?:in|for|during|on|of|over|from|to|through|until|between|and|since|after"
    r"|before|the|month))*,? ?@(?:'s)?"
)
_TELL_NOTHING = (
    "cash card bank account money payment purchase monthly shop shopping store market machine from with "
    "that this total bill order online customer"
)
_NO_NOUN = r"(?:of|in|for|did|does|do|has|have|were|was|are|is|altogether|dollars|bucks|percent)\b"
_COUNTED = re.compile(rf"how many(?: more| fewer)?+((?: (?!{_NO_NOUN})[a-z-]+){{1,3}})")
_EVERYONE = re.compile(r"\b(?:all|every) (?:\w+ ){0,3}(?:customer|client)s?\b|\bbank-wide\b")


class Scope(NamedTuple):
    customers: list[str]
    periods: list[str]  # As the tools take them.
    descriptions: list[str]  # Those of the ledger that the question holds.
    rest: str  # The question, with § for each customer and @ for each date.
    shown: str  # The question as the model sees it.
    leaves_out_fees: bool = False

    @property
    def is_plural(self) -> bool:
        return len(self.customers) > 1 or len(self.periods) > 1


def read_scope(question: str, ledger: Transactions) -> Scope:
    """Raises `ValueError` for a customer, a time or a thing that the records cannot speak of."""
    customers, rest = ledger.split_customers(_with_full_ids(question.lower(), ledger), "§")
    if stranger := re.search(r"\b[a-z]{1,4}-\d{2,}\b|\b(?:customer|client) #?\d+", DATE.sub("", rest)):
        raise ValueError(f"there is no customer {stranger[0].split()[-1].upper()}")
    if not customers and not _EVERYONE.search(rest):
        return Scope([], [], [], question, question)
    customers = customers or [EVERYONE]
    dates, rest = find_dates(rest, ledger.span)
    check_on_record(ledger, dates)
    leaves_out_fees = any("cashback" not in words[0] for words in re.finditer(LEAVING_OUT, rest))
    rest = re.sub(f",? ?{LEAVING_OUT}", "", rest)  # What is left out needs no look-up.
    periods, descriptions = joined(dates, rest, ledger.span), _descriptions(rest, customers, ledger)
    _check_subject(rest, descriptions)
    # An only customer or period is settled. Shown to a small model, it ends up garbled in the plan.
    shown = rest if len(periods) > 1 else _WITH_PREPOSITION.sub("", rest)
    for date in dates:
        shown = shown.replace("@", date.label, 1)
    shown = " ".join(re.sub(r"(?:customer |client |account )?§", "the customer", shown).split())
    return Scope(
        customers, periods, descriptions, rest, shown if len(customers) == 1 else question, leaves_out_fees
    )


def _check_subject(question: str, descriptions: list[str]) -> None:
    """Asked for litres of fuel, a model counts the fuel purchases."""
    if mentions(question, NO_FIGURE_ASKED):
        raise ValueError("I work out amounts and counts, and nothing else")
    described = {stem for text in descriptions for stem in stems(text)}
    absent = re.search(NOT_IN_A_LEDGER, question)
    if absent and not mentions(question, LOOK_UPS["rule"]) and described.isdisjoint(stems(absent[0])):
        raise ValueError(f"the records show no {absent[0].split()[-1]}")
    if (counted := _COUNTED.search(question)) and not mentions(question, LOOK_UPS["rule"]):
        is_rows = (
            mentions(counted[1], TRANSACTIONS)
            or kinds_named(counted[1])
            or described & set(stems(counted[1]))
        )
        if not is_rows:
            raise ValueError(f"the records count transactions, not{counted[1]}")


def _descriptions(question: str, customers: list[str], ledger: Transactions) -> list[str]:
    """Those that the question holds in full. Or else a telling word of one, as "hotel" is of Hotel Lisbon."""
    asked = set(stems(question)) - set(stems(_TELL_NOTHING))
    theirs = dict.fromkeys(row.description for name in customers for row in ledger.by_customer.get(name, []))
    words = [word for text in theirs for word in text.split() if len(word) > 3 and not kinds_named(word)]
    return descriptions_in(question, ledger) or list(
        dict.fromkeys(word for word in words if asked & set(stems(word)))
    )


def _with_full_ids(question: str, ledger: Transactions) -> str:
    """Customer 104 is C-104, if no other id ends in that number."""

    def full_id(match: re.Match[str]) -> str:
        ids = [name for name in ledger.by_customer if re.sub(r"^\D+", "", name) == match[1]]
        return ids[0] if len(ids) == 1 else match[0]

    return re.sub(r"\b(?:customer|client|account) #?(\d+)\b", full_id, question)
