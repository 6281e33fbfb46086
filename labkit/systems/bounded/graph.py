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
from labkit.systems.bounded.plan import CHARGES, NO_PLAN, LookUp, Rows, plan_schema, read_plan
from labkit.systems.bounded.rules import Finding, Rate, grounded, rate_card
from labkit.systems.bounded.scope import Scope, read_scope
from labkit.systems.breaker import Breaker, Limits
from labkit.tools.narrow import TOO_LONG, bank_of, narrow_tools
from labkit.tools.summary import Summary
from labkit.tools.transactions import Transactions
from labkit.trace import Trace

MODEL_NODES = ("plan", "look_up")


@dataclass(frozen=True)
class Design:
    """Each part can be switched off, to measure what it buys."""

    schema: bool = True
    examples: bool = True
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


class Need(TypedDict):
    """One call to the model about the rules."""

    name: str
    keys: list[str]  # The kinds, or the one topic.
    rules: str
    turns: prompts.Messages


class State(TypedDict, total=False):
    question: str
    scope: Scope
    rules: str
    turns: prompts.Messages  # The conversation about the plan.
    reply: str
    formula: str
    look_ups: dict[str, LookUp]
    summaries: dict[Rows, Summary]
    needs: list[Need]
    rates: dict[tuple[str, str], Rate | None]
    working: working.Working
    result: str
    reason: str  # Why it refuses.
    answer: str


def scope(state: State, runtime: Runtime[Run]) -> Command[Literal["read_rules", "refuse"]]:
    try:
        return Command(goto="read_rules", update={"scope": read_scope(state["question"], runtime.context.ledger)})
    except ValueError as error:
        return _refusal(error)


def read_rules(state: State, runtime: Runtime[Run]) -> Command[Literal["plan"]]:
    run = runtime.context
    rules = run.call("read_rules", {"topic": ""})[0].text
    run.opening = prompts.opening(run.ledger, "" if rules == TOO_LONG else rules, examples=run.design.examples)
    return Command(goto="plan", update={"rules": rules, "turns": [("user", prompts.ask_for_plan(state["scope"].shown, hints(state["scope"], run.ledger)))]})


def plan(state: State, runtime: Runtime[Run]) -> Command[Literal["check_plan"]]:
    return Command(goto="check_plan", update={"reply": runtime.context.ask(state["turns"], plan_schema(state["scope"]))})


def check_plan(state: State, runtime: Runtime[Run]) -> Command[Literal["gather", "plan", "refuse"]]:
    run = runtime.context
    turns = [*state["turns"], ("assistant", state["reply"])]
    try:
        formula = plan_schema(state["scope"]).model_validate_json(state["reply"]).model_dump()["plan"]
        if formula == NO_PLAN:
            return _refusal("neither the transactions nor the rules hold it")
        look_ups = read_plan(formula, state["scope"], run.ledger)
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
    wanted = [("rule", [topic]) for topic in dict.fromkeys(one.what for one in look_ups if one.name == "rule")]
    for charge in CHARGES:
        kinds = {kind for one in look_ups if one.name == charge for kind in working.kinds_charged(one, summaries)}
        wanted += [(charge, sorted(kinds))] * bool(kinds)
    needs = [_need(name, keys, state["rules"], run) for name, keys in wanted]
    return Command(goto="look_up" if needs else "calculate", update={"summaries": summaries, "needs": needs, "rates": {}})


def look_up(state: State, runtime: Runtime[Run]) -> Command[Literal["ground"]]:
    need = state["needs"][0]
    return Command(goto="ground", update={"reply": runtime.context.ask(need["turns"], _shape(need))})


def ground(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    need, *later = state["needs"]
    try:
        reply = _shape(need).model_validate_json(state["reply"]).model_dump()
        if need["name"] == "rule":
            found = [grounded(reply["figure"], reply["rule"], need["rules"])]
        else:
            found = [grounded(figure, words, need["rules"]) for words, figure in reply.items()]
    except ValueError as error:
        turns = _corrected([*need["turns"], ("assistant", state["reply"])], error, runtime.context)
        if not turns:
            return _refusal(f"I could not read the rules: {_cause(error)}")
        return Command(goto="look_up", update={"needs": [{**need, "turns": turns}, *later]})
    rates = state["rates"] | {(need["name"], key): rate for key, rate in zip(need["keys"], found, strict=True)}
    return Command(goto="look_up" if later else "calculate", update={"needs": later, "rates": rates})


def calculate(state: State, runtime: Runtime[Run]) -> Command[Literal["answer", "plan", "refuse"]]:
    try:
        filled = working.fill_in(state["formula"], state["look_ups"], state["summaries"], state["rates"])
    except ValueError as error:
        return _refusal(error)
    result = filled.formula
    try:
        if not working.is_one_figure(result):
            unit = working.unit_of(filled.formula)
            [message] = runtime.context.call("calculator", {"expression": working.expression(filled.formula, unit)})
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
    nodes: list[Any] = [scope, read_rules, plan, check_plan, gather, look_up, ground, calculate, answer, refuse]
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
    run = Run(llm or chat_model(), by_name, bank_of(tools).transactions, design, breaker)
    return capture(lambda text: graph().invoke({"question": text}, context=run), question)


def _need(name: str, keys: list[str], rules: str, run: Run) -> Need:
    words = keys if name == "rule" else [prompts.in_words(kind) for kind in keys]
    request = prompts.ask_for_rule(*words) if name == "rule" else prompts.ask_for_rates(name, words)
    if rules == TOO_LONG:  # Then they are not in the opening, and a search has to find them.
        topics = words if name == "rule" else [f"{kind} {name}" for kind in words]
        found = run.call("read_rules", *({"topic": topic} for topic in topics))
        rules = "\n".join(dict.fromkeys(line for result in found for line in result.text.splitlines()))
        request = f"More of the bank's rules:\n{rules}\n\n{request}"
    return {"name": name, "keys": keys, "rules": rules, "turns": [("user", request)]}


def _shape(need: Need) -> type[BaseModel]:
    return Finding if need["name"] == "rule" else rate_card(tuple(need["keys"]), need["rules"])


def _plan_again(turns: prompts.Messages, error: ValueError, run: Run) -> Command[Any]:
    if corrected := _corrected(turns, error, run):
        return Command(goto="plan", update={"turns": corrected})
    return _refusal(f"I found no sound plan ({_cause(error)})")


def _corrected(turns: prompts.Messages, error: ValueError, run: Run) -> prompts.Messages | None:
    """The conversation with the fault pointed out, or None once its one retry is used up."""
    if len(turns) > 2 or not run.design.retry:
        return None
    complaint = f"That is wrong: {_cause(error)}. Try again."
    dispatch_custom_event(CORRECTION_EVENT, {"output": complaint})
    return [*turns, ("user", complaint)]


def _cause(error: ValueError) -> str:
    # Pydantic's own text holds its version, which must stay out of a prompt.
    return "the reply is not in the form that was asked for" if isinstance(error, ValidationError) else str(error)


def _refusal(reason: object) -> Command[Any]:
    return Command(goto="refuse", update={"reason": str(reason)})
