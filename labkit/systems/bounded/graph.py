"""The bounded agent: a graph in which code takes every decision that it can.

The model has two jobs. It turns the question into a formula, and it reads figures out of the rules.
Each node's return type lists the nodes that may follow it, and no other move exists.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypedDict

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from labkit.model.capture import CORRECTION_EVENT, capture
from labkit.model.chat import chat_model
from labkit.systems.bounded import prompts, working
from labkit.systems.bounded.hints import hints
from labkit.systems.bounded.plan import NO_PLAN, LookUp, Rows, counts_something_else, plan_schema, read_plan
from labkit.systems.bounded.rules import Finding, Need, Rate, grounded, plain_rate
from labkit.systems.bounded.scope import Scope, read_scope
from labkit.systems.bounded.vocabulary import mentions
from labkit.systems.breaker import Breaker, Limits
from labkit.tools.narrow import TOO_LONG, bank_of, narrow_tools
from labkit.tools.summary import Summary
from labkit.tools.transactions import Transactions
from labkit.trace import Trace

MODEL_NODES = ("plan", "look_up")
REPLY_TOKENS = 70


@dataclass(frozen=True)
class Design:
    """Each part can be switched off, to measure what it buys."""

    schema: bool = True
    examples: bool = True
    hints: bool = True
    plain_rules: bool = True
    retry: bool = True
    limits: Limits | None = Limits()


@dataclass
class Run:
    """What the nodes of one run work with. Every call to the model or a tool passes the breaker."""

    llm: BaseChatModel
    tools: dict[str, BaseTool]
    ledger: Transactions
    design: Design
    breaker: Breaker | None
    opening: prompts.Messages = field(default_factory=list)
    results: dict[str, ToolMessage] = field(default_factory=dict)

    def ask(self, turns: prompts.Messages, shape: type[BaseModel]) -> str:
        options: dict[str, Any] = {"format": shape.model_json_schema()} if self.design.schema else {}
        reply = self.llm.invoke([*self.opening, *turns], **options)
        if self.breaker:
            self.breaker.spend(reply)
        return reply.text

    def call(self, name: str, *requests: dict[str, str]) -> list[ToolMessage]:
        """One step of calls to a tool. What an earlier plan fetched is not fetched again."""
        new = {str((name, one)): one for one in requests if str((name, one)) not in self.results}
        calls = [ToolCall(name=name, args=args, id=key, type="tool_call") for key, args in new.items()]
        if self.breaker:
            self.breaker.admit(calls)
        self.results |= {key: self.tools[name].invoke(call) for key, call in zip(new, calls, strict=True)}
        return [self.results[str((name, one))] for one in requests]


class State(TypedDict, total=False):
    question: str
    scope: Scope
    rules: str
    turns: prompts.Messages  # The conversation about the plan.
    reply: str
    formula: str
    look_ups: dict[str, LookUp]
    summaries: dict[Rows, Summary]
    rates: dict[Need, Rate | None]
    needs: dict[Need, str]  # What the model has yet to find, and the rules to find it in.
    retry: prompts.Messages  # The turns that follow a finding that failed.
    working: working.Working
    result: str
    reason: str  # Why it refuses.
    answer: str


def scope(state: State, runtime: Runtime[Run]) -> Command[Literal["read_rules", "refuse"]]:
    try:
        return Command(
            goto="read_rules", update={"scope": read_scope(state["question"], runtime.context.ledger)}
        )
    except ValueError as error:
        return _refusal(error)


def read_rules(state: State, runtime: Runtime[Run]) -> Command[Literal["plan"]]:
    run = runtime.context
    rules = run.call("read_rules", {"topic": ""})[0].text
    run.opening = prompts.opening(
        run.ledger, "" if rules == TOO_LONG else rules, examples=run.design.examples
    )
    linked = hints(state["scope"], run.ledger) if run.design.hints else []
    turns = [("user", prompts.ask_for_plan(state["scope"].shown, linked))]
    return Command(goto="plan", update={"rules": rules, "turns": turns})


def plan(state: State, runtime: Runtime[Run]) -> Command[Literal["check_plan"]]:
    return Command(
        goto="check_plan", update={"reply": runtime.context.ask(state["turns"], plan_schema(state["scope"]))}
    )


def check_plan(state: State, runtime: Runtime[Run]) -> Command[Literal["gather", "plan", "refuse"]]:
    run = runtime.context
    turns = [*state["turns"], ("assistant", state["reply"])]
    try:
        formula = plan_schema(state["scope"]).model_validate_json(state["reply"]).model_dump()["plan"]
        if formula == NO_PLAN:
            return _refusal("neither the transactions nor the rules hold it")
        if other := counts_something_else(formula, state["scope"]):
            return _refusal(f"the records count transactions, not {other}")
        look_ups = read_plan(
            formula, state["scope"], run.ledger, is_retry=len(turns) > 2 or not run.design.retry
        )
    except ValueError as error:
        return _plan_again(turns, error, run)
    return Command(goto="gather", update={"formula": formula, "look_ups": look_ups, "turns": turns})


def gather(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    run, look_ups = runtime.context, state["look_ups"].values()
    selections = list(dict.fromkeys(one.rows for one in look_ups if one.rows))
    results = run.call("summarize_transactions", *(rows._asdict() for rows in selections))
    if failed := [result for result in results if result.artifact is None]:
        return _refusal(failed[0].text.removeprefix("Error: ").rstrip("."))
    summaries = {rows: result.artifact for rows, result in zip(selections, results, strict=True)}
    needs = list(dict.fromkeys(need for one in look_ups for need in working.needs_of(one, summaries)))
    texts = dict.fromkeys(needs, state["rules"])
    if state["rules"] == TOO_LONG:
        found = run.call("read_rules", *({"topic": need.topic} for need in needs))
        texts = {need: result.text for need, result in zip(needs, found, strict=True)}
    rates = {
        need: rate for need in needs if run.design.plain_rules and (rate := plain_rate(need, texts[need]))
    }
    left = {need: text for need, text in texts.items() if need not in rates}
    update = {"summaries": summaries, "rates": rates, "needs": left, "retry": []}
    return Command(goto="look_up" if left else "calculate", update=update)


def look_up(state: State, runtime: Runtime[Run]) -> Command[Literal["ground"]]:
    need, rules = next(iter(state["needs"].items()))
    request = prompts.ask_for_rule(need.topic, rules if state["rules"] == TOO_LONG else "")
    return Command(
        goto="ground", update={"reply": runtime.context.ask([("user", request), *state["retry"]], Finding)}
    )


def ground(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    (need, rules), *later = state["needs"].items()
    try:
        rate = grounded(need, Finding.model_validate_json(state["reply"]), rules)
    except ValueError as error:
        if state["retry"] or not runtime.context.design.retry:
            return _refusal(f"I could not read the rules ({_cause(error)})")
        return Command(goto="look_up", update={"retry": [("assistant", state["reply"]), _complaint(error)]})
    update = {"rates": state["rates"] | {need: rate}, "needs": dict(later), "retry": []}
    return Command(goto="look_up" if later else "calculate", update=update)


def calculate(state: State, runtime: Runtime[Run]) -> Command[Literal["answer", "plan", "refuse"]]:
    try:
        filled = working.fill_in(state["formula"], state["look_ups"], state["summaries"], state["rates"])
    except ValueError as error:
        return _refusal(error)
    if " - " in filled.formula and mentions(state["question"], r"difference|\bgap\b"):
        filled = filled._replace(formula=f"abs({filled.formula})")
    result = filled.formula
    try:
        if not working.is_one_figure(result):
            unit = working.unit_of(filled.formula)
            [message] = runtime.context.call(
                "calculator", {"expression": working.expression(filled.formula, unit)}
            )
            if message.text.startswith("Error:"):
                raise ValueError(message.text.removeprefix("Error: ").partition(". ")[0])
            result = working.with_unit(message.text, unit)
    except ValueError as error:
        return _plan_again(state["turns"], error, runtime.context)
    return Command(goto="answer", update={"working": filled, "result": result})


def answer(state: State) -> State:
    return {"answer": working.sentence(state["working"], state["result"])}


def refuse(state: State) -> State:
    return {"answer": f"I cannot answer that: {state['reason']}."}


@cache
def graph() -> CompiledStateGraph[State, Run]:
    builder = StateGraph(State, context_schema=Run)
    nodes: list[Any] = [
        scope,
        read_rules,
        plan,
        check_plan,
        gather,
        look_up,
        ground,
        calculate,
        answer,
        refuse,
    ]
    for node in nodes:
        builder.add_node(node)
    return builder.add_edge(START, "scope").set_finish_point("answer").set_finish_point("refuse").compile()


def bounded(
    question: str,
    tools: Sequence[BaseTool] | None = None,
    llm: BaseChatModel | None = None,
    design: Design | None = None,
) -> Trace:
    """`tools` says which bank to read. The agent uses that bank's narrow tools."""
    design = design or Design()
    by_name = {tool.name: tool for tool in narrow_tools(tools)}
    breaker = Breaker(design.limits) if design.limits else None
    # A grammar lets a confused model add terms for ever. No sound reply is much longer than its question.
    model = (llm or chat_model()).model_copy(
        update={"num_predict": REPLY_TOKENS + min(len(question), 600) // 3}
    )
    run = Run(model, by_name, bank_of(tools).transactions, design, breaker)
    return capture(lambda text: graph().invoke({"question": text}, context=run), question)


def _plan_again(turns: prompts.Messages, error: ValueError, run: Run) -> Command[Any]:
    """One retry, with the fault pointed out. After that the fallback is to refuse."""
    if len(turns) > 2 or not run.design.retry:
        return _refusal(f"I found no sound plan ({_cause(error)})")
    return Command(goto="plan", update={"turns": [*turns, _complaint(error)]})


def _complaint(error: ValueError) -> tuple[str, str]:
    text = f"That is wrong: {_cause(error)}. Try again."
    dispatch_custom_event(CORRECTION_EVENT, {"output": text})
    return "user", text


def _cause(error: ValueError) -> str:
    # Pydantic's own text holds its version, which must stay out of a prompt.
    return (
        "the reply is not in the form that was asked for"
        if isinstance(error, ValidationError)
        else str(error)
    )


def _refusal(reason: object) -> Command[Any]:
    return Command(goto="refuse", update={"reason": str(reason)})
