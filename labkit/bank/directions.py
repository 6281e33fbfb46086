"""Tell money out from money in, by a ledger's debits and credits, its signs and its kinds."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from enum import IntEnum

from labkit.reading.columns import number_reader
from labkit.reading.table import Row

Entry = tuple[str, Decimal]  # A kind and an amount.


class Way(IntEnum):
    """Each is the sign that a statement gives it."""

    OUT = -1
    UNKNOWN = 0
    IN = 1


_MARKS = dict.fromkeys(("dr", "d", "debit"), Way.OUT) | dict.fromkeys(("cr", "c", "credit"), Way.IN)
_MARK = re.compile(r"(?i)^([dc]r)\b\.?\s*|\s*(?<![a-z])([dc]r)\.?$")
_LAST_WORDS = dict.fromkeys(("purchase", "withdrawal", "fee", "debit"), Way.OUT) | dict.fromkeys(
    ("deposit", "salary", "refund", "income", "credit"), Way.IN
)


def _way_by_name(kind: str) -> Way:
    """A transfer is left unknown, since a statement has them both ways."""
    return _LAST_WORDS.get(kind.rpartition("_")[2].removesuffix("s"), Way.UNKNOWN)


def amount_reader(rows: list[Row]) -> tuple[Callable[[Row], Decimal], bool]:
    """A reader of amounts, and whether it surely gives money out a minus sign."""
    if "amount" not in rows[0]:
        return _two_column_reader(rows), True
    # The heading must say so too, since a column of cards also holds "debit" and "credit".
    columns = [
        name
        for name in rows[0]
        if name in ("type", "direction") or len({_MARKS.get(word) for word in name.split("_")} - {None}) == 2
        if all(row[name].lower() in _MARKS for row in rows if row[name])
    ]

    def split(row: Row) -> tuple[str, Way | None]:
        if "r" in row["amount"].lower() and (mark := _MARK.search(row["amount"])):
            return _MARK.sub("", row["amount"], count=1), _MARKS[(mark[1] or mark[2]).lower()]
        return row["amount"], _MARKS.get(row[columns[0]].lower()) if columns else None

    marks = {split(row)[1] for row in rows} - {None}
    read_number = number_reader((split(row)[0] for row in rows), is_money=True)

    def read(row: Row) -> Decimal:
        if not row["amount"]:
            raise ValueError("the amount is empty")
        text, way = split(row)
        try:
            amount = read_number(text)
        except ValueError as error:
            raise ValueError(str(error).replace(repr(text), repr(row["amount"]))) from error
        if not (marks and amount):
            return amount
        if way is None:  # A card's statement marks only the credits.
            way = Way.IN if Way.OUT in marks else Way.OUT
            if len(marks) > 1 or amount < 0:
                raise ValueError(f"{row['amount']!r} lacks the debit or credit mark of other rows")
        if way == Way.IN and amount < 0:
            raise ValueError(f"{row['amount']!r} is both a credit and negative")
        return way * abs(amount)

    return read, bool(marks)


def _two_column_reader(rows: list[Row]) -> Callable[[Row], Decimal]:
    read_number = number_reader((row[side] for row in rows for side in ("debit", "credit")), is_money=True)
    debits_have_signs = all(
        re.search("[-−–(]", row["debit"]) for row in rows if re.search("[1-9]", row["debit"])
    )

    def read(row: Row) -> Decimal:
        cells = [row[side] if row[side].strip("-–— ") else "" for side in ("debit", "credit")]
        if not any(cells):
            raise ValueError("the debit and the credit are both empty")
        debit, credit = (read_number(cell) if cell else Decimal(0) for cell in cells)
        if debit and credit:
            raise ValueError(f"there is both a debit, {cells[0]!r}, and a credit, {cells[1]!r}")
        if debit < 0 and not debits_have_signs:
            raise ValueError(f"the debit {cells[0]!r} is negative, unlike others. Write a refund as a credit")
        return credit - abs(debit)

    return read


class UnclearSign(ValueError):
    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.kind = kind


def directed(entries: list[Entry], *, is_signed: bool) -> tuple[list[Entry], dict[str, Way]]:
    """The entries, with each amount positive unless it is a reversal, and each kind's way."""
    amounts: dict[str, list[Decimal]] = defaultdict(list)
    for kind, amount in entries:
        amounts[kind].append(amount)
    ways = {kind: _way_by_name(kind) for kind in amounts}
    if is_signed or _is_a_statement(amounts):
        incoming = {}
        for kind in [kind for kind in amounts if not ways[kind]]:
            ways[kind] = Way.OUT if min(amounts[kind]) < 0 or kind == "transfer" else Way.IN
            if ways[kind] == Way.OUT and max(amounts[kind]) > 0:
                incoming[kind] = f"incoming_{kind}"
                ways[incoming[kind]] = Way.IN
        entries = [(incoming.get(kind, kind) if amount > 0 else kind, amount) for kind, amount in entries]
        signs = {kind: int(way) for kind, way in ways.items()}
    else:
        signs = {kind: _usual_sign(kind, amounts[kind]) for kind in amounts}
        if "transfer" in ways:
            if any(signs[kind] > signs["transfer"] for kind in ways if ways[kind] == Way.OUT):
                raise UnclearSign("transfer")  # On a card's statement, it would be money in.
            ways["transfer"] = Way.OUT
    return [(kind, amount * signs[kind] + 0) for kind, amount in entries], ways  # + 0 makes -0 into 0.


def _is_a_statement(amounts: dict[str, list[Decimal]]) -> bool:
    """Whether money out is negative and money in is positive, judged by the kinds whose way is known."""
    out, unknown, income = ([kind for kind in amounts if _way_by_name(kind) == way] for way in Way)
    has_negative_income = any(sum(amounts[kind]) < 0 for kind in income)
    if not (out := [kind for kind in out if any(amounts[kind])]):
        negative = [kind for kind in unknown if min(amounts[kind]) < 0]
        if has_negative_income or not negative:
            return False
        # A few minus signs among pluses could as well be refunds.
        if _usual_sign(negative[0], [amount for kind in unknown for amount in amounts[kind]]) > 0:
            raise UnclearSign(negative[0])
        return True
    sign = _usual_sign(out[0], [amount for kind in out for amount in amounts[kind]])
    for kind in out:
        if all(amount * sign <= 0 for amount in amounts[kind]):
            raise UnclearSign(kind)
    return sign < 0 and not has_negative_income


def _usual_sign(kind: str, amounts: list[Decimal]) -> int:
    """The sign of most of the money, if most rows are not against it."""
    total, majority = sum(amounts), sum((amount > 0) - (amount < 0) for amount in amounts)
    if total * majority < 0 or any(amounts) and not total:
        raise UnclearSign(kind)
    return -1 if total < 0 else 1
