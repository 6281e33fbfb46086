"""Select some of a ledger's rows, and reduce them to a few figures."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from labkit.bank.directions import Way
from labkit.bank.ledger import Transaction
from labkit.bank.selection import OUTGOINGS, check_on_record, check_ways, dollars
from labkit.bank.transactions import MAX_REQUEST_CHARACTERS, NO_FILTER, Transactions, no_such_customer
from labkit.reading.dates import is_within, read_periods
from labkit.reading.numbers import read_number

EVERYONE = "all customers"
_BOUND = re.compile(r"\b(over|under) \$?(\d+(?:[.,]\d+)*)")
_ANYTHING = re.compile(r"(?:all|any|every|kinds?|transactions?|of|[ _])*")
PICKS: dict[str, Callable[[list[Transaction]], Transaction]] = {
    "largest": lambda rows: max(rows, key=lambda row: row.amount),
    "smallest": lambda rows: min(rows, key=lambda row: row.amount),
    "first": lambda rows: rows[0],
    "last": lambda rows: rows[-1],
}

Figures = dict[str, Decimal]


class Summary(NamedTuple):
    asked: str
    figures: Figures
    by_kind: dict[str, Figures]


def summarize(ledger: Transactions, customer: str, period: str, what: str) -> Summary:
    """`what` is a kind or words of a description, as in "transfer", "largest transfer" or "Rent over 100"."""
    if len(customer + period + what) > MAX_REQUEST_CHARACTERS:
        raise ValueError("the request is too long")
    period, what = ("" if text.strip().lower() in NO_FILTER else text for text in (period, what))
    customers = list(ledger.by_customer) if customer == EVERYONE else ledger.split_customers(customer)[0]
    if not customers:
        raise no_such_customer(customer)
    periods = read_periods(period, ledger.span)
    if period and not periods:
        raise ValueError("cannot read that period. Write YYYY-MM")
    check_on_record(ledger, periods)
    pick, _, rest = what.partition(" ")
    is_wanted = _test_for(ledger, rest if pick in PICKS else what)
    rows = [
        row
        for name in customers
        for row in ledger.by_customer[name]
        if is_wanted(row) and is_within(row.date, periods)
    ]
    if _named(rest if pick in PICKS else what) == OUTGOINGS:
        check_ways(ledger, rows)
    rows.sort(key=lambda row: row.date)
    if rows and pick in PICKS:
        rows = [PICKS[pick](rows)]
    who = EVERYONE if customer == EVERYONE else " and ".join(customers)
    when = " and ".join(one.label for one in periods) or "all months"
    kinds = sorted({row.kind for row in rows})
    by_kind = {kind: _figures([row for row in rows if row.kind == kind]) for kind in kinds}
    return Summary(f"{who}, {when}, {what or 'all'}", _figures(rows), by_kind)


def descriptions_in(text: str, ledger: Transactions) -> list[str]:
    """The descriptions whose words are all in `text`, less any that only names a kind."""
    words = set(stems(text))
    return [
        description
        for description, parts in _stemmed_descriptions(ledger)
        if words.issuperset(parts) and "_".join(parts) not in ledger.kinds
    ]


def stems(text: str) -> list[str]:
    """Its words, with no accents and no plural endings. A store is a shop."""
    bare = unicodedata.normalize("NFKD", text.lower().replace("'s", "").replace("store", "shop"))
    return [
        re.sub(r"(ies|y|s)$", "", word)
        for word in re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", bare))
    ]


def as_text(summary: Summary) -> str:
    lines = [f"{summary.asked}: {_listed(summary.figures)}"]
    if len(summary.by_kind) > 1:
        for kind, figures in summary.by_kind.items():
            lines.append(f"{kind}: {_listed({name: figures[name] for name in ('count', 'total')})}")
    return "\n".join(lines)


def spelled(measure: str, value: Decimal) -> str:
    return str(value) if measure == "count" else dollars(value)


@lru_cache(maxsize=4)
def _stemmed_descriptions(ledger: Transactions) -> list[tuple[str, list[str]]]:
    return [(text, parts) for text in sorted(ledger.descriptions) if (parts := stems(text))]


def _listed(figures: Figures) -> str:
    return ", ".join(f"{measure} {spelled(measure, value)}" for measure, value in figures.items())


def _figures(rows: list[Transaction]) -> Figures:
    amounts = [row.amount for row in rows]
    figures = {"count": Decimal(len(rows)), "total": sum(amounts, Decimal(0))}
    if amounts:
        figures |= {name: pick(rows).amount for name, pick in PICKS.items()}
    return figures


def _named(what: str) -> str:
    return _BOUND.sub("", what).strip(" ,").lower()


def _test_for(ledger: Transactions, what: str) -> Callable[[Transaction], bool]:
    bounds = {side: read_number(size) for side, size in _BOUND.findall(what)}
    floor, ceiling = bounds.get("over", Decimal("-inf")), bounds.get("under", Decimal("inf"))
    named = _named(what)
    # A description in full comes first: "Transfer to Ana" is not every transfer.
    descriptions = set() if named in ledger.kinds else set(descriptions_in(named, ledger))
    kinds = [] if descriptions else ledger.kinds_in(named)
    if named == OUTGOINGS:
        kinds = [kind for kind in ledger.kinds if ledger.rows.ways[kind] != Way.IN]
        if not kinds:
            return lambda row: False
    if not (kinds or descriptions or _ANYTHING.fullmatch(named)):
        descriptions = _described_by(named, ledger)
    return lambda row: (
        floor < row.amount < ceiling
        and (row.kind in kinds if kinds else not descriptions or row.description in descriptions)
    )


def _described_by(words: str, ledger: Transactions) -> set[str]:
    """The descriptions that hold these words, or else the one that is spelled nearly the same."""
    wanted = set(stems(words))
    found = {text for text, parts in _stemmed_descriptions(ledger) if wanted and wanted.issubset(parts)}
    if found := found or set(get_close_matches(words.title(), ledger.descriptions, n=1, cutoff=0.75)):
        return found
    raise ValueError(f"no kind or description is called {words!r}. The kinds are {', '.join(ledger.kinds)}")
