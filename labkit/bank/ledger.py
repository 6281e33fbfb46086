"""Load a bank's transactions."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from labkit.bank.directions import UnclearSign, Way, amount_reader, directed
from labkit.errors import LabkitError
from labkit.files.text import error_at
from labkit.reading import spanish
from labkit.reading.columns import currency_of, date_reader
from labkit.reading.header import Layout
from labkit.reading.spanish import english_name
from labkit.reading.table import Row, read_table

KINDS = ("purchase", "foreign_purchase", "atm_withdrawal", "transfer", "deposit")

_COLUMNS: Layout = {
    "date": (),
    "customer": ("client", "account"),
    "kind": ("type", "category"),
    "description": ("details", "memo", "narrative", "payee", "merchant"),
}
_LAYOUTS: list[Layout] = [
    {**_COLUMNS, "amount": ()},
    {
        **_COLUMNS,
        "debit": ("debits", "money_out", "paid_out", "withdrawal", "withdrawals"),
        "credit": ("credits", "money_in", "paid_in", "deposit", "deposits"),
    },
]
_FACTS = ("date", "customer", "kind")
_MONEY = ("amount", "debit", "credit")
_SUMS_UP = re.compile(rf"(?i)\b(?:(?:sub)?totals?|sum|balance|{spanish.SUMS_UP})\b")
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?:?")
_BALANCE = re.compile(
    r"(?i)(?:(?:opening|closing|beginning|starting|ending|previous) balance"
    f"|balance (?:brought |carried )?forward|{spanish.BALANCE}):?"
)


class Transaction(NamedTuple):
    date: date
    customer: str
    kind: str
    description: str
    amount: Decimal


class Ledger(list[Transaction]):
    """The transactions by date, and which way the money of each kind goes."""

    def __init__(self, rows: Iterable[Transaction], ways: dict[str, Way]) -> None:
        super().__init__(sorted(rows, key=lambda row: row.date))
        self.ways = ways


def load_transactions(path: Path) -> Ledger:
    numbered = read_table(path, _LAYOUTS, _is_a_remark)
    if not (rows := [row for _, row in numbered]):
        raise LabkitError(f"{path} has no transactions under its header.")
    _check_one_currency(path, numbered)
    _check_customers(path, numbered)
    read_date = date_reader(row["date"] for row in rows)
    read_amount, is_signed = amount_reader(rows)
    kinds = _kinds({row["kind"] for row in rows})
    days, entries = [], []
    for line, row in numbered:
        try:
            for name in _FACTS:
                if not (kinds[row[name]] if name == "kind" else row[name]):
                    beside = f", in the row of {row['description']!r}" if row["description"] else ""
                    raise ValueError(f"the {name} is empty{beside}")
            days.append(read_date(row["date"]))
            entries.append((kinds[row["kind"]], read_amount(row)))
        except ValueError as error:
            raise error_at(path, line, error) from error
    try:
        entries, ways = directed(entries, is_signed=is_signed)
    except UnclearSign as error:
        of_the_kind = [place for place, (kind, _) in enumerate(entries) if kind == error.kind]
        line, row = numbered[min(of_the_kind, key=lambda place: entries[place][1])]
        cause = (
            f"cannot tell whether the {row['kind']} of {row['amount']!r} is money out or in, from its "
            "sign. Put the amounts in two columns, debit and credit"
        )
        raise error_at(path, line, cause) from error
    transactions = (
        Transaction(day, row["customer"].upper(), kind, row["description"], amount)
        for day, row, (kind, amount) in zip(days, rows, entries, strict=True)
    )
    return Ledger(transactions, ways)


def squeezed(customer: str) -> str:
    """What is left of an id when a question may write C-102 as c102 or C 102."""
    return re.sub(r"[\s_-]", "", customer).upper()


def _is_a_remark(row: Row) -> bool:
    """A total, a balance or a line of prose. A row that could be a transaction stays, to get its error."""
    if row["customer"] and row["kind"] and row["date"][:1].isdigit():
        return False
    # "Total for May 2026" is no date, and "C-1 Total" is no customer.
    day, customer, kind = ("" if _SUMS_UP.search(row[name]) else row[name] for name in _FACTS)
    is_dated = any(map(str.isdigit, day))
    if is_dated and row["customer"] and row["kind"]:
        return False
    if not any(row.get(name) for name in _MONEY) and sum(map(bool, row.values())) <= 2 and not kind:
        # Prose, unless it starts as a transaction would: that is a row cut short, or with another separator.
        return not (is_dated and (day[0].isdigit() or row["description"]))
    if not is_dated and (not (customer or kind) or _SUMS_UP.search(row["date"])):
        return any(map(_SUMS_UP.search, row.values()))
    label = row["kind"] or row["description"]
    return bool(_BALANCE.fullmatch(label) or _TOTAL.fullmatch(label) and not (is_dated and customer))


def _kinds(spellings: set[str]) -> dict[str, str]:
    """Each spelling's kind. Those that differ only in spacing or a plural ending are one."""

    def singular(name: str) -> str:
        return english_name(re.sub(r"s(?=_|$)", "", name)).replace("_", "")

    names = {text: english_name(text) for text in spellings}
    chosen: dict[str, str] = {}
    for name in (*KINDS, *sorted(set(names.values()), key=lambda name: (len(name), name))):
        chosen.setdefault(singular(name), name)
    return {text: chosen[singular(name)] for text, name in names.items()}


def _check_customers(path: Path, numbered: list[tuple[int, Row]]) -> None:
    first: dict[str, tuple[int, str]] = {}
    for line, row in numbered:
        name = row["customer"]
        earlier, other = first.setdefault(squeezed(name), (line, name))
        if other.upper() != name.upper():
            cause = f"the customer {name!r} could be {other!r} of line {earlier}. Give each one spelling"
            raise error_at(path, line, cause)


def _check_one_currency(path: Path, numbered: list[tuple[int, Row]]) -> None:
    money = ["amount"] if "amount" in numbered[0][1] else ["debit", "credit"]
    # Signs and a column of codes are compared apart, since $ is the sign of many currencies.
    for shown in (
        [(line, row[name], currency_of(row[name])) for line, row in numbered for name in money],
        [
            (line, text, currency_of(text) or text.upper())
            for line, row in numbered
            if (text := row.get("currency"))
        ],
    ):
        stated = [one for one in shown if one[2]]
        for line, cell, code in stated:
            if code != stated[0][2]:
                cause = f"{cell!r} is in {code}, and line {stated[0][0]} is in {stated[0][2]}"
                raise error_at(path, line, f"{cause}. Use one currency")
