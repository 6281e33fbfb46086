"""The bank as a domain for `bounded`: typed tools, with the examples and synonyms of `domain.yaml`."""

from datetime import date
from pathlib import Path
from typing import Annotated, TypedDict

import yaml
from langchain_core.tools import StructuredTool

from labkit.bank.folder import Bank, bank_of
from labkit.bank.ledger import KINDS
from labkit.bank.selection import Selection, dollars, select
from labkit.bank.text_tools import all_tools
from labkit.errors import CannotAnswer
from labkit.reading.units import size_of
from labkit.reading.words import words_in
from labkit.tools.own import Domain
from labkit.tools.policies import NoRule, policy_tool, read_rule

type Dollars = Annotated[float, "USD"]

MAX_LISTED = 5000
# Banks seldom write a rule to say that these are nothing. For any other kind, a missing rule is a refusal.
_ZERO_UNLESS_STATED = {"fee": ("purchase", "deposit"), "cashback": ("foreign_purchase",)}
_SUBJECTS = ("domestic purchase", "foreign purchase", "ATM", "transfer", "deposit")


class Entry(TypedDict):
    date: date
    customer: str
    description: str
    amount: Dollars


class Teller:
    """Each method is a tool. It gives a pair: words for a reader, and the value for code."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank

    def total(self, customer: str, what: str = "", period: str = "") -> tuple[str, Dollars]:
        """The sum of transactions. customer is an id or all. what is a kind, outgoings or a description."""
        found = select(self._bank.transactions, customer, what, period)
        return f"{found.asked}: total {dollars(found.total)}", float(found.total)

    def count(self, customer: str, what: str = "", period: str = "") -> tuple[str, int]:
        """The number of transactions."""
        found = select(self._bank.transactions, customer, what, period)
        return f"{found.asked}: count {len(found.rows)}", len(found.rows)

    def transactions(self, customer: str, what: str = "", period: str = "") -> tuple[str, list[Entry]]:
        """Each transaction, by date."""
        rows, asked = select(self._bank.transactions, customer, what, period)
        if len(rows) > MAX_LISTED:
            raise ValueError(
                f"{len(rows):,} rows match, and the limit is {MAX_LISTED:,}. Ask for a shorter period"
            )
        listed = ", ".join(f"{row.date} {row.description} {dollars(row.amount)}" for row in rows)
        return f"{asked}: {listed if 0 < len(rows) <= 8 else f'{len(rows)} rows'}", [
            Entry(date=row.date, customer=row.customer, description=row.description, amount=float(row.amount))
            for row in rows
        ]

    def fees(self, customer: str, what: str = "", period: str = "") -> tuple[str, Dollars]:
        """What the bank charges on those transactions."""
        return self._priced("fee", select(self._bank.transactions, customer, what, period))

    def cashback(self, customer: str, what: str = "", period: str = "") -> tuple[str, Dollars]:
        """What the bank pays back on them."""
        found = select(self._bank.transactions, customer, what, period)
        return self._priced(
            "cashback", found._replace(rows=[row for row in found.rows if "purchase" in row.kind])
        )

    def fee_on(self, kind: str, amount: Dollars = 0) -> tuple[str, Dollars]:
        """The fee on one transaction of that amount."""
        kinds = self._bank.transactions.kinds
        if kind not in {*kinds, *KINDS}:
            raise ValueError(f"the kinds are {', '.join(kinds)}")
        return self._applied("fee", kind, 1, amount or None)

    def customers(self) -> tuple[str, list[str]]:
        """All the ids."""
        names = sorted(self._bank.transactions.by_customer)
        return f"there are {len(names)} customers", names

    def _priced(self, price: str, found: Selection) -> tuple[str, float]:
        parts = [
            self._applied(price, kind, len(one.rows), float(one.total))
            for kind, one in found.by_kind().items()
        ]
        return f"{found.asked}: {'; '.join(words for words, _ in parts) or 'none'}", sum(
            size for _, size in parts
        )

    def _applied(self, price: str, kind: str, count: int, total: float | None) -> tuple[str, float]:
        name = "domestic purchase" if kind == "purchase" else " ".join(words_in(kind)).replace("atm", "ATM")
        try:
            rate, passage = read_rule(self._bank.documents, f"{price} for a {name}", _SUBJECTS)
        except NoRule:
            if kind not in _ZERO_UNLESS_STATED[price]:
                raise
            return f"I found no rule on a {price} for a {name}", 0
        unit, size = str(getattr(rate, "units", "")), size_of(rate)
        if unit == "percent" and total is None:
            raise ValueError(f"that {price} is {size:g}% of the amount, so give the amount")
        if size and unit not in ("percent", "USD"):
            raise CannotAnswer(f"the rule gives neither dollars nor a percentage: “{passage}”")
        if unit == "percent" and total is not None:
            return f"{size:g}% of {dollars(total)}, as a rule says “{passage}”", total * size / 100
        return f"{count} × {dollars(size)}, as a rule says “{passage}”", count * size


def typed_tools(data: str | Path | None = None) -> Domain:
    """The bank's typed tools. `data` is the folder of another bank."""
    bank = bank_of(all_tools(data))
    teller, known = Teller(bank), yaml.safe_load(Path(__file__).with_name("domain.yaml").read_text())
    tools = [
        StructuredTool.from_function(getattr(teller, name), response_format="content_and_artifact")
        for name in vars(Teller)
        if not name.startswith("_")
    ]
    ledger = bank.transactions
    tools[0].description += f" The kinds: {', '.join(ledger.kinds)}."
    descriptions = {text: [text] for text in ledger.descriptions if text not in known["synonyms"]}
    return Domain(
        [*tools, policy_tool(bank.documents, subjects=_SUBJECTS)],
        known["examples"],
        known["synonyms"] | descriptions,
    )
