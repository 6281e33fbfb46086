"""Load `transactions.csv`."""

import re
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit.spanish import english_name
from labkit.tools.columns import date_reader, number_reader
from labkit.tools.table import read_rows


class Transaction(NamedTuple):
    date: date
    customer: str
    kind: str
    description: str
    amount: Decimal


def load_transactions(path: Path) -> list[Transaction]:
    rows = [(line, row) for line, row in read_rows(path, Transaction._fields) if not _is_a_total(row)]
    if not rows:
        raise LabkitError(f"{path} has no transactions under its header.")
    read_date = date_reader(row["date"] for _, row in rows)
    read_amount = number_reader((row["amount"] for _, row in rows), is_money=True)
    read_kind = cache(english_name)
    transactions = []
    for line, row in rows:
        try:
            if blank := [name for name in ("date", "customer", "kind", "amount") if not row[name]]:
                raise ValueError(f"the {blank[0]} is empty")
            day, kind, amount = read_date(row["date"]), read_kind(row["kind"]), read_amount(row["amount"])
        except ValueError as error:
            raise LabkitError(f"{path}, line {line}: {error}.") from error
        transactions.append(Transaction(day, row["customer"].upper(), kind, row["description"], amount))
    return sorted(_unsigned(transactions), key=lambda transaction: transaction.date)


def _is_a_total(row: dict[str, str]) -> bool:
    is_no_transaction = not (row["customer"] and row["kind"])
    return is_no_transaction and any(
        re.match(r"(?i)(grand |sub)?total\b|suma?\b", cell) for cell in row.values()
    )


def _unsigned(transactions: list[Transaction]) -> list[Transaction]:
    """A statement writes money out as negative. Here the kind says which way it went."""
    positive = {one.kind for one in transactions if one.amount > 0}
    return [one if one.kind in positive else one._replace(amount=abs(one.amount)) for one in transactions]
