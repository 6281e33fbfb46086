"""Select a ledger's rows. A word that matches nothing is an error, and is never passed over."""

from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from labkit.bank.directions import Way
from labkit.bank.ledger import Transaction
from labkit.bank.transactions import MAX_REQUEST_CHARACTERS, NO_FILTER, Transactions, no_such_customer
from labkit.reading.dates import Period, is_within, read_period
from labkit.reading.words import content_stems

OUTGOINGS = "outgoings"
_ANYTHING = content_stems("all any every kind transactions")


class Selection(NamedTuple):
    rows: list[Transaction]  # By date.
    asked: str

    @property
    def total(self) -> Decimal:
        return sum((row.amount for row in self.rows), Decimal(0))

    def by_kind(self) -> dict[str, Selection]:
        kinds = sorted({row.kind for row in self.rows})
        return {kind: Selection([row for row in self.rows if row.kind == kind], kind) for kind in kinds}


def select(ledger: Transactions, customer: str, what: str, period: str) -> Selection:
    """`customer` may be "all". `what` is a kind, "outgoings", or words of a description."""
    if len(customer + period + what) > MAX_REQUEST_CHARACTERS:
        raise ValueError("the request is too long")
    period, what = ("" if text.strip().lower() in NO_FILTER else text.strip() for text in (period, what))
    customers, rest = ledger.split_customers(customer)
    is_everyone = not customers and content_stems(customer) - {"custom"} == {"all"}
    if not is_everyone and (not customers or any(map(str.isdigit, rest))):
        raise no_such_customer(rest)
    periods = read_period(period, ledger.span) if period else []
    check_on_record(ledger, periods)
    wanted = _entries_called(ledger, what)
    own = ledger.rows if is_everyone else (row for name in customers for row in ledger.by_customer[name])
    rows = [row for row in own if (row.kind, row.description) in wanted and is_within(row.date, periods)]
    if what.lower() == OUTGOINGS:
        check_ways(ledger, rows)
    who, when = " and ".join(customers) or "all customers", " and ".join(one.label for one in periods)
    return Selection(
        sorted(rows, key=lambda row: row.date), f"{who}, {when or 'all months'}, {what or 'all'}"
    )


def check_on_record(ledger: Transactions, periods: list[Period]) -> None:
    """A month with no rows of one customer is a zero. A month that the ledger lacks is unknown."""
    for period in periods:
        if (
            period.last < ledger.rows[0].date.replace(day=1)
            or period.first.replace(day=1) > ledger.rows[-1].date
        ):
            raise ValueError(f"the records cover {ledger.span.label}, and not {period.label}")


def check_ways(ledger: Transactions, rows: list[Transaction]) -> None:
    if unclear := sorted({row.kind for row in rows if ledger.rows.ways[row.kind] == Way.UNKNOWN}):
        raise ValueError(f"the ledger does not say if {' or '.join(unclear)} is money out. Name the kinds")


def dollars(amount: Decimal | float) -> str:
    return f"{'-' * (amount < 0)}${abs(amount):.2f}"


def _entries_called(ledger: Transactions, what: str) -> set[tuple[str, str]]:
    entries, wanted = _entries(ledger), content_stems(what) - _ANYTHING
    if what.lower() == OUTGOINGS:
        return {entry for entry in entries if ledger.rows.ways[entry[0]] != Way.IN}
    # A kind in full comes first: "purchase" is not every foreign purchase too.
    for kind in ledger.kinds:
        if wanted - {"domest"} == content_stems(kind):
            return {entry for entry in entries if entry[0] == kind}
    vocabulary = set().union(*entries.values())
    spelled = {
        stem if stem in vocabulary else [*get_close_matches(stem, vocabulary, 1, 0.8), stem][0]
        for stem in wanted
    }
    if found := {entry for entry, words in entries.items() if spelled <= words}:
        return found
    raise ValueError(f"no kind or description is called {what!r}. The kinds are {', '.join(ledger.kinds)}")


@lru_cache(maxsize=4)
def _entries(ledger: Transactions) -> dict[tuple[str, str], set[str]]:
    """Each pair of a kind and a description, with its words."""
    pairs = ((kind, text) for text, kinds in ledger.descriptions.items() for kind in kinds)
    return {pair: content_stems(" ".join(pair)) for pair in pairs}
