"""A fixed chain. One model call reads the question; then the code runs one of three routes.

activity: list the transactions -> add, count or compare them
charges:  list the transactions -> look up each rate -> calculator
look-up:  search -> the model writes a formula -> calculator -> the model words the answer
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from labkit.bank.text_tools import DESCRIPTIONS
from labkit.errors import LabkitError
from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.tools.own import Tools, load_tools
from labkit.trace import Answer, Refusal, Trace

READ = """Sort the question and copy out its details, as JSON.
topic: "bank" for anything about the bank or its customers, "world" for anything else.
customer: the customer's id, or "".
month: the month as YYYY-MM, or "".
kind: "purchase" (domestic), "foreign_purchase" (abroad), "atm_withdrawal", "transfer" or "deposit". \
"all" if the question names none of these.
intent, one of:
"fees": what the bank charges in fees
"cashback": how much cashback is earned
"total": how much money was spent, withdrawn, sent or deposited
"count": how many transactions were made
"largest": the single largest transaction
"smallest": the single smallest transaction
"other": none of these"""

FORMULA = """Write the arithmetic that answers the question, with numbers from the question and the notes. \
Reply as JSON. formula: digits and + - * / ** ( ) only, with percentages as decimals, \
or "" if no arithmetic is needed."""

ANSWER = "Answer the question in one sentence, from the notes alone. If they do not hold the answer, say so."

# What the programmer knows of the bank: which kinds carry a charge, and what to search for to get its rate.
CHARGES = {
    "fees": {
        "atm_withdrawal": "ATM withdrawal fee",
        "transfer": "transfer fee",
        "foreign_purchase": "foreign purchase fee",
    },
    "cashback": {"purchase": "domestic purchases cashback"},
}

ByName = Mapping[str, BaseTool]


class Request(BaseModel):
    topic: Literal["bank", "world"]
    customer: str
    month: str
    kind: Literal["purchase", "foreign_purchase", "atm_withdrawal", "transfer", "deposit", "all"]
    intent: Literal["fees", "cashback", "total", "count", "largest", "smallest", "other"]


class Formula(BaseModel):
    formula: str = Field(pattern=r"^[0-9.+*/() -]{0,80}$")  # Left free, a small model writes words in it.


def chain(question: str, tools: Tools, llm: BaseChatModel | None = None) -> Trace:
    offered, model = load_tools(tools), llm or chat_model()
    if missing := [name for name in DESCRIPTIONS if name not in {tool.name for tool in offered}]:
        raise LabkitError(f"The chain calls its tools by name, and lacks {', '.join(missing)}.")
    return capture(lambda text: run_route(text, read_request(text, model), offered, model), question)


def read_request(question: str, llm: BaseChatModel) -> Request:
    return Request.model_validate(
        llm.with_structured_output(Request).invoke([("system", READ), ("user", question)])
    )


def run_route(
    question: str, request: Request, tools: Sequence[BaseTool], llm: BaseChatModel
) -> Answer | Refusal | str:
    by_name = {tool.name: tool for tool in tools}
    # A small model often fills in a customer where the question names none.
    names_customer = re.search(r"\d", request.customer) and request.customer.lower() in question.lower()
    if not names_customer or request.intent == "other":
        return _look_up(question, request, by_name, llm)
    kind = "all" if request.intent == "cashback" else request.kind
    listing = by_name["get_transactions"].invoke(f"{request.customer} {request.month} {kind}")
    amounts = defaultdict(list)
    for row in listing.splitlines()[2:]:
        _, row_kind, _, amount = row.split(",")
        amounts[row_kind].append(amount)
    if not amounts:
        return Refusal(f"I cannot answer that. {listing}")
    route = _charges if request.intent in CHARGES else _activity
    return route(request.intent, amounts, by_name)


def _activity(intent: str, amounts: Mapping[str, list[str]], tools: ByName) -> Answer:
    every = [amount for some in amounts.values() for amount in some]
    if intent == "count":
        return Answer(len(every), f"The number of transactions is {len(every)}.")
    if intent == "total":
        amount = tools["calculator"].invoke(" + ".join(every))
    else:
        amount = (max if intent == "largest" else min)(every, key=float)
    return Answer(Decimal(amount), f"The {intent} is ${amount}.")


def _charges(intent: str, amounts: Mapping[str, list[str]], tools: ByName) -> Answer | Refusal:
    terms = []
    for kind, query in CHARGES[intent].items():
        if kind in amounts:
            passage = tools["search_documents"].invoke(query).splitlines()[0]
            rates = re.findall(r"\$\d+(?:\.\d+)?|\d+(?:\.\d+)?%", passage)
            if len(rates) != 1 or not all(word in passage.lower() for word in query.lower().split()):
                return Refusal(f"I cannot find one clear rate for the {query}.")
            base = f"({' + '.join(amounts[kind])})" if rates[0].endswith("%") else len(amounts[kind])
            terms.append(f"{base} * {rates[0]}")
    total = tools["calculator"].invoke(f"round({' + '.join(terms) or 0}, 2)")
    return Answer(Decimal(total), f"The {intent} total is ${total}.")


def _look_up(question: str, request: Request, tools: ByName, llm: BaseChatModel) -> str:
    source = "web_search" if request.topic == "world" else "search_documents"
    # Both prompts open alike, so that Ollama reads the notes only once.
    opening = f"Notes:\n{tools[source].invoke(question)}\n\nQuestion: {question}\n\n"
    formula = Formula.model_validate(llm.with_structured_output(Formula).invoke(opening + FORMULA)).formula
    if formula.strip():
        opening += f"One more note: {formula} = {tools['calculator'].invoke(formula)}\n\n"
    return llm.invoke(opening + ANSWER).text
