"""The four tools of lessons 1 to 7. Each also takes its input as one string."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from labkit.bank.folder import Bank, BankTool, OptionalText
from labkit.tools.as_text import READS_TEXT
from labkit.tools.standard import calculator, live_web_search, web_search

# Every recording depends on these words.
DESCRIPTIONS = {
    "calculator": calculator.description,
    "web_search": web_search.description,
    "get_transactions": "Use to list what one bank customer spent, withdrew, sent or deposited. "
    "Not for fees or rules. Input: customer id, month as YYYY-MM, and optionally one kind.",
    "search_documents": "Use to look up the bank's own rules: fees, cashback, limits, interest, disputes. "
    "Not for a customer's activity. Input: a few keywords.",
}


class _TransactionsRequest(BaseModel):
    customer: str = Field(description="The customer's id.")
    month: OptionalText = Field("", description="YYYY-MM. Leave out for all months.")
    kind: OptionalText = Field(
        "", description="purchase, foreign_purchase, atm_withdrawal, transfer or deposit. Leave out for all."
    )


def _bank_tools(bank: Bank) -> list[BaseTool]:
    def get_transactions(customer: str, month: str = "", kind: str = "") -> str:
        return bank.transactions.get(customer, month, kind)

    def search_documents(query: str) -> str:
        return bank.documents.search(query)

    schemas: dict[Callable[..., str], Any] = {get_transactions: _TransactionsRequest, search_documents: None}
    return [
        BankTool.from_function(
            function,
            description=DESCRIPTIONS[function.__name__],
            args_schema=schema,
            bank=bank,
            metadata={READS_TEXT: True},
        )
        for function, schema in schemas.items()
    ]


get_transactions, search_documents = _bank_tools(Bank())


def all_tools(data: str | Path | None = None, *, web: bool = False) -> list[BaseTool]:
    """All four tools. `data` is the folder of another bank, and `web` turns on the real web."""
    bank = [get_transactions, search_documents]
    if data is not None:
        bank = _bank_tools(Bank(Path(data).expanduser()))
        for tool in bank:
            tool.invoke("")  # Load the files now, so that a bad one is reported before any model call.
    return [calculator, live_web_search if web else web_search, *bank]
