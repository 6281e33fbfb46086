"""What the nodes of the graph hand to each other."""

from typing import Any, TypedDict

from langchain_core.callbacks import dispatch_custom_event
from langgraph.types import Command
from pydantic import ValidationError

from labkit.bank.bounded.plan import LookUp, Rows
from labkit.bank.bounded.prompts import Messages
from labkit.bank.bounded.rules import Need, Rate
from labkit.bank.bounded.scope import Scope
from labkit.bank.bounded.working import Working
from labkit.bank.summary import Summary
from labkit.model.capture import CORRECTION_EVENT
from labkit.trace import Answer, Refusal


class State(TypedDict, total=False):
    question: str
    rules: str
    scope: Scope
    turns: Messages  # The conversation about the translation, or about the plan.
    reply: str
    formula: str
    look_ups: dict[str, LookUp]
    summaries: dict[Rows, Summary]
    rates: dict[Need, Rate | None]
    needs: dict[Need, str]  # What the model has yet to find, and the rules to find it in.
    choices: list[Rate]  # What the model may pick from, on its second look at the rules.
    found: Rate  # The rule that awaits confirmation.
    doubt: float
    working: Working
    result: str
    reason: str  # Why it refuses.
    answer: Answer | Refusal


def go_to(node: str, **update: Any) -> Command[Any]:
    return Command(goto=node, update=update)


def complaint(fault: str, advice: str = "Try again.") -> tuple[str, str]:
    """The turn that sends a reply back. It also shows in the trace."""
    text = f"That is wrong: {fault}. {advice}"
    dispatch_custom_event(CORRECTION_EVENT, {"output": text})
    return "user", text


def cause(error: ValueError) -> str:
    # Pydantic's own text holds its version, which must stay out of a prompt.
    is_malformed = isinstance(error, ValidationError)
    return "the reply is not in the form that was asked for" if is_malformed else str(error)
