"""Answer a request for one customer's transactions with the rows themselves."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from labkit.bank.ledger import Transaction, load_transactions, squeezed
from labkit.errors import LabkitError
from labkit.reading.dates import Period, is_within, read_periods

MAX_ROWS = 60  # About 1,500 tokens. More is refused, since a cut list would give a wrong total.
MAX_REQUEST_CHARACTERS = 1000
NO_FILTER = ("", "all", "any", "none", "null", "*")


class Transactions:
    def __init__(self, path: Path) -> None:
        self.rows = rows = load_transactions(_or_its_workbook(path))
        self.by_customer: dict[str, list[Transaction]] = defaultdict(list)
        for row in rows:
            self.by_customer[row.customer].append(row)
        self._spellings = {squeezed(customer): customer for customer in self.by_customer}
        self.kinds = sorted({row.kind for row in rows})
        self.descriptions: dict[str, set[str]] = defaultdict(set)  # The kinds that each occurs with.
        for row in rows:
            self.descriptions[row.description].add(row.kind)
        first, last = rows[0].date, rows[-1].date
        self.span = Period(first, last, f"{first:%Y-%m} to {last:%Y-%m}")

    def get(self, customer: str, month: str = "", kind: str = "") -> str:
        """`customer` may hold the whole request, in any order: that is the form for text ReAct."""
        month, kind = ("" if text.strip().lower() in NO_FILTER else text for text in (month, kind))
        try:
            if len(customer + month + kind) > MAX_REQUEST_CHARACTERS:
                raise ValueError("the request is too long")
            name, rest = self._split_customer(customer)
            periods = read_periods(
                f"{rest}, {month}", self.span, ["transaction", *"_".join(self.kinds).split("_")]
            )
            if month and not periods:
                raise ValueError("cannot read that month")
            kinds = self.kinds_in(f"{rest} {kind}")
            if kind and not kinds:
                raise ValueError(f"the kinds are {', '.join(self.kinds)}")
        except ValueError as error:
            return f"Error: {error}. Send one customer id, a month as YYYY-MM and, if you wish, a kind."
        rows = [
            row
            for row in self.by_customer[name]
            if (not kinds or row.kind in kinds) and is_within(row.date, periods)
        ]
        when = " and ".join(period.label for period in periods) or "all months"
        asked = f"{name}, {when}, {' and '.join(kinds) or 'all kinds'}"
        if not rows:
            return f"No transactions for {asked}. The records cover {self.span.label}."
        if len(rows) > MAX_ROWS:
            return (
                f"Error: {len(rows)} rows match {asked}; the limit is {MAX_ROWS}. Ask for a shorter period."
            )
        lines = [
            f"{row.date},{row.kind},{row.description.replace(',', ' ')},{row.amount:.2f}" for row in rows
        ]
        return "\n".join([f"Transactions for {asked}:", "date,kind,description,amount", *lines])

    def split_customers(self, text: str, gap: str = " ") -> tuple[list[str], str]:
        """The customers that `text` names (C-102, c102 or C 102), and the rest of the text."""
        words = list(re.finditer(r"[^\W_]+", text))
        found = {}
        for start, first in enumerate(words):
            for last in words[start : start + 3]:
                written = text[first.start() : last.end()]
                if customer := self._spellings.get(squeezed(written)):
                    found[written] = customer
        for written in found:
            text = re.sub(rf"(?<![^\W_]){re.escape(written)}(?![^\W_])", gap, text)
        return list(dict.fromkeys(found.values())), text

    def _split_customer(self, text: str) -> tuple[str, str]:
        customers, rest = self.split_customers(text)
        if len(customers) > 1:
            raise ValueError("ask for one customer at a time")
        if not customers:
            raise no_such_customer(text)
        return customers[0], rest

    def kinds_in(self, text: str) -> list[str]:
        """A kind is named in full, or by a word that no other kind has, such as "ATM"."""
        text = text.lower().replace("_", " ").replace("-", " ")
        shared = Counter(word for kind in self.kinds for word in kind.split("_"))
        named = []
        for kind in sorted(self.kinds, key=len, reverse=True):  # "foreign purchase" before "purchase"
            spellings = [kind.replace("_", " "), *(word for word in kind.split("_") if shared[word] == 1)]
            text, count = re.subn(rf"\b({'|'.join(map(re.escape, spellings))})s?\b", " ", text)
            if count:
                named.append(kind)
        return sorted(named)


def _or_its_workbook(path: Path) -> Path:
    workbook = path.with_suffix(".xlsx")
    if workbook != path and workbook.exists() and path.exists():
        raise LabkitError(f"{path.parent} holds both {path.name} and {workbook.name}. Keep one.")
    return workbook if workbook.exists() else path


def no_such_customer(text: str) -> ValueError:
    unknown = re.search(r"\b[A-Za-z]+-?\d{2,}\b", text)
    return ValueError(f"there is no customer {unknown[0]}" if unknown else "no known customer is named")
