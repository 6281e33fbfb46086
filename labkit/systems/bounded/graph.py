"""The bounded agent: a graph in which code takes every decision that it can.

The model has two jobs. It turns the question into a formula, and it reads figures out of the rules.
Each node's return type lists the nodes that may follow it, and no other move exists.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, TypedDict

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import ValidationError

from labkit.model.capture import CORRECTION_EVENT, capture
from labkit.model.chat import chat_model
from labkit.systems.bounded import prompts, working
from labkit.systems.bounded.checks import doubts, faults
from labkit.systems.bounded.grammar import NO_PLAN, plan_schema
from labkit.systems.bounded.hints import hints
from labkit.systems.bounded.plan import LookUp, Rows, read_plan
from labkit.systems.bounded.rules import Finding, Need, Rate, grounded, plain_rate
from labkit.systems.bounded.run import Design, Run
from labkit.systems.bounded.scope import Scope, read_scope
from labkit.tools.narrow import TOO_LONG
from labkit.tools.summary import Summary
from labkit.trace import Trace

MODEL_NODES = ("plan", "look_up")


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
        return _to("read_rules", scope=read_scope(state["question"], runtime.context.ledger))
    except ValueError as error:
        return _to("refuse", reason=str(error))


def read_rules(state: State, runtime: Runtime[Run]) -> Command[Literal["plan"]]:
    run = runtime.context
    rules = run.call("read_rules", {"topic": ""})[0].text
    run.opening = prompts.opening(run.ledger, "" if rules == TOO_LONG else rules)
    linked = hints(state["scope"], run.ledger) if run.design.hints else []
    return _to("plan", rules=rules, turns=[("user", prompts.ask_for_plan(state["scope"].shown, linked))])


def plan(state: State, runtime: Runtime[Run]) -> Command[Literal["check_plan"]]:
    return _to("check_plan", reply=runtime.context.ask(state["turns"], plan_schema(state["scope"])))


def check_plan(state: State, runtime: Runtime[Run]) -> Command[Literal["gather", "plan", "refuse"]]:
    run, asked, turns = runtime.context, state["scope"], [*state["turns"], ("assistant", state["reply"])]
    try:
        formula = plan_schema(asked).model_validate_json(state["reply"]).model_dump()["plan"]
        if formula == NO_PLAN:
            return _to("refuse", reason="neither the transactions nor the rules hold it")
        look_ups = read_plan(formula, asked, run.ledger)
    except ValueError as error:
        return _plan_again(turns, _cause(error), run)
    worries = [*doubts(formula, look_ups, asked)] if _may_retry(turns, run) else []
    if found := [*faults(formula, look_ups, asked), *worries]:
        return _plan_again(turns, found[0], run)
    return _to("gather", formula=formula, look_ups=look_ups, turns=turns)


def gather(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    run, look_ups = runtime.context, state["look_ups"].values()
    selections = list(dict.fromkeys(one.rows for one in look_ups if one.rows))
    results = run.call("summarize_transactions", *(rows._asdict() for rows in selections))
    if failed := [result for result in results if result.artifact is None]:
        return _to("refuse", reason=failed[0].text.removeprefix("Error: ").rstrip("."))
    summaries = {rows: result.artifact for rows, result in zip(selections, results, strict=True)}
    needs = {need: state["rules"] for one in look_ups for need in working.needs_of(one, summaries)}
    if state["rules"] == TOO_LONG:
        found = run.call("read_rules", *({"topic": need.topic} for need in needs))
        needs = {need: result.text for need, result in zip(needs, found, strict=True)}
    rates = {
        need: plain_rate(need, rules) if run.design.plain_rules else None for need, rules in needs.items()
    }
    left = {need: rules for need, rules in needs.items() if not rates[need]}
    return _to("look_up" if left else "calculate", summaries=summaries, rates=rates, needs=left, retry=[])


def look_up(state: State, runtime: Runtime[Run]) -> Command[Literal["ground"]]:
    need, rules = next(iter(state["needs"].items()))
    request = prompts.ask_for_rule(need.topic, rules if state["rules"] == TOO_LONG else "")
    return _to("ground", reply=runtime.context.ask([("user", request), *state["retry"]], Finding))


def ground(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    (need, rules), *later = state["needs"].items()
    try:
        rate = grounded(need, Finding.model_validate_json(state["reply"]), rules)
    except ValueError as error:
        if state["retry"] or not runtime.context.design.retry:
            return _to("refuse", reason=f"I could not read the rules ({_cause(error)})")
        return _to("look_up", retry=[("assistant", state["reply"]), _complaint(_cause(error))])
    rates = state["rates"] | {need: rate}
    return _to("look_up" if later else "calculate", rates=rates, needs=dict(later), retry=[])


def calculate(state: State, runtime: Runtime[Run]) -> Command[Literal["answer", "plan", "refuse"]]:
    run = runtime.context
    try:
        filled = working.fill_in(state["formula"], state["look_ups"], state["summaries"], state["rates"])
    except ValueError as error:  # The data lacks a figure, and no other plan would mend that.
        return _to("refuse", reason=str(error))
    filled = working.as_asked(filled, state["question"])
    try:
        result = working.result_of(
            filled.formula, lambda text: run.call("calculator", {"expression": text})[0].text
        )
    except ValueError as error:
        return _plan_again(state["turns"], str(error), run)
    return _to("answer", working=filled, result=result)


def answer(state: State) -> State:
    return {"answer": working.sentence(state["working"], state["result"])}


def refuse(state: State) -> State:
    return {"answer": f"I cannot answer that: {state['reason']}."}


@cache
def graph() -> CompiledStateGraph[State, Run]:
    builder = StateGraph(State, context_schema=Run)
    for step in scope, read_rules, plan, check_plan, gather, look_up, ground, calculate:
        builder.add_node(step)
    for ending in answer, refuse:
        builder.add_node(ending).set_finish_point(ending.__name__)
    return builder.add_edge(START, "scope").compile()


def bounded(
    question: str,
    tools: Sequence[BaseTool] | None = None,
    llm: BaseChatModel | None = None,
    design: Design | None = None,
) -> Trace:
    """`tools` says which bank to read. The agent uses that bank's narrow tools."""
    run = Run(question, tools, llm or chat_model(), design or Design())
    return capture(lambda text: graph().invoke({"question": text}, context=run), question)


def _to(node: str, **update: Any) -> Command[Any]:
    return Command(goto=node, update=update)


def _may_retry(turns: prompts.Messages, run: Run) -> bool:
    return run.design.retry and len(turns) == 2


def _plan_again(turns: prompts.Messages, fault: str, run: Run) -> Command[Any]:
    """One retry, with the fault pointed out. After that the fallback is to refuse."""
    if _may_retry(turns, run):
        return _to("plan", turns=[*turns, _complaint(fault)])
    return _to("refuse", reason=f"I found no sound plan ({fault})")


def _complaint(fault: str) -> tuple[str, str]:
    text = f"That is wrong: {fault}. Try again."
    dispatch_custom_event(CORRECTION_EVENT, {"output": text})
    return "user", text


def _cause(error: ValueError) -> str:
    # Pydantic's own text holds its version, which must stay out of a prompt.
    return (
        "the reply is not in the form that was asked for"
        if isinstance(error, ValidationError)
        else str(error)
    )
