"""Two narrow tools. One filters and adds up, so that the model need not. The other cannot miss a rule."""

from functools import lru_cache

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from labkit.bank.folder import Bank, BankTool, OptionalText, bank_of
from labkit.bank.summary import Summary, as_text, summarize
from labkit.bank.text_tools import all_tools
from labkit.tools.own import Tools
from labkit.tools.standard import calculator

TOO_LONG = "The rules are too long to read whole. Give a topic."

# Every recording of `narrow` depends on these words.
DESCRIPTIONS = {
    "summarize_transactions": "Use for the count, total, largest or smallest of what a bank customer spent, "
    "withdrew, sent or deposited. Not for fees or rules.",
    "read_rules": "Use to read the bank's own rules: fees, cashback, limits, interest, disputes. "
    "Not for a customer's activity.",
}


class _SummaryRequest(BaseModel):
    customer: str = Field(description="The customer's id.")
    period: OptionalText = Field("", description="YYYY-MM. Leave out for all months.")
    what: OptionalText = Field(
        "",
        description="purchase, foreign_purchase, atm_withdrawal, transfer, deposit, or a word of the "
        "description. Leave out for all.",
    )


class _RulesRequest(BaseModel):
    topic: OptionalText = Field("", description="A few keywords.")


def narrow_tools(tools: Tools | None = None) -> list[BaseTool]:
    """The calculator and the two narrow tools, on the same bank as `tools`. By default, the course's."""
    return [calculator, *_built_on(bank_of(tools or all_tools()))]


@lru_cache(maxsize=4)
def _built_on(bank: Bank) -> tuple[BaseTool, BaseTool]:
    def summarize_transactions(customer: str, period: str = "", what: str = "") -> tuple[str, Summary | None]:
        try:
            summary = summarize(bank.transactions, customer, period, what)
        except ValueError as error:
            return f"Error: {error}.", None
        return as_text(summary), summary

    def read_rules(topic: str = "") -> str:
        return bank.documents.whole or (bank.documents.search(topic) if topic else TOO_LONG)

    return (
        BankTool.from_function(
            summarize_transactions,
            description=DESCRIPTIONS["summarize_transactions"],
            args_schema=_SummaryRequest,
            response_format="content_and_artifact",  # Text for a model, and the same figures for code.
            bank=bank,
        ),
        BankTool.from_function(
            read_rules, description=DESCRIPTIONS["read_rules"], args_schema=_RulesRequest, bank=bank
        ),
    )
