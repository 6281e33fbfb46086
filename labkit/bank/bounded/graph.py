"""The bounded agent: a graph in which code takes every decision that it can.

The model turns the question into a formula, reads figures out of the rules, and translates Spanish.
Each node's return type lists the nodes that may follow it, and no other move exists.
"""

from functools import cache
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from labkit.bank.bounded import prompts, working
from labkit.bank.bounded.checks import doubts, faults, without_chatter
from labkit.bank.bounded.grammar import NO_PLAN, plan_schema
from labkit.bank.bounded.hints import hints
from labkit.bank.bounded.plan import read_plan
from labkit.bank.bounded.reading import confirm, ground, look_up, weigh
from labkit.bank.bounded.rules import plain_rate
from labkit.bank.bounded.run import Design, Run
from labkit.bank.bounded.scope import read_scope
from labkit.bank.bounded.state import State, cause, complaint, go_to
from labkit.bank.bounded.translation import check_english, translate
from labkit.bank.narrow import TOO_LONG
from labkit.errors import LabkitError
from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.reading.figures import figures_in
from labkit.reading.spanish import is_spanish, with_english_figures
from labkit.tools.own import Tools, load_tools
from labkit.trace import Answer, Refusal, Trace

MODEL_NODES = ("translate", "plan", "look_up", "confirm")


def read_rules(state: State, runtime: Runtime[Run]) -> Command[Literal["scope", "translate"]]:
    run = runtime.context
    rules = run.call("read_rules", {"topic": ""})[0].text
    run.opening = prompts.opening(run.ledger, "" if rules == TOO_LONG else rules)
    if not is_spanish(state["question"]):
        return go_to("scope", rules=rules)
    request = prompts.ask_to_translate(with_english_figures(state["question"]))
    return go_to("translate", rules=rules, turns=[("user", request)])


def scope(state: State, runtime: Runtime[Run]) -> Command[Literal["plan", "refuse"]]:
    run = runtime.context
    try:
        asked = read_scope(state["question"], run.ledger)
    except ValueError as error:
        return go_to("refuse", reason=str(error))
    linked = hints(asked, run.ledger) if run.design.hints else []
    return go_to("plan", scope=asked, turns=[("user", prompts.ask_for_plan(asked.shown, linked))])


def plan(state: State, runtime: Runtime[Run]) -> Command[Literal["check_plan"]]:
    return go_to("check_plan", reply=runtime.context.ask(state["turns"], plan_schema(state["scope"])))


def check_plan(state: State, runtime: Runtime[Run]) -> Command[Literal["gather", "plan", "refuse"]]:
    run, asked, turns = runtime.context, state["scope"], [*state["turns"], ("assistant", state["reply"])]
    try:
        formula = plan_schema(asked).model_validate_json(state["reply"]).model_dump()["plan"]
        if formula == NO_PLAN:
            return go_to("refuse", reason="neither the transactions nor the rules hold it")
        look_ups = read_plan(formula, asked, run.ledger)
    except ValueError as error:
        return _plan_again(turns, cause(error), run)
    worries = [*doubts(formula, look_ups, asked)] if run.may_retry(turns) else []
    if found := [*faults(formula, look_ups, asked), *worries]:
        return _plan_again(turns, found[0], run, formula=formula)
    formula = without_chatter(formula, state.get("formula", ""), asked)
    return go_to("gather", formula=formula, look_ups=look_ups, turns=turns)


def gather(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate", "refuse"]]:
    run, look_ups = runtime.context, state["look_ups"].values()
    selections = list(dict.fromkeys(one.rows for one in look_ups if one.rows))
    results = run.call("summarize_transactions", *(rows._asdict() for rows in selections))
    if failed := [result for result in results if result.artifact is None]:
        return go_to("refuse", reason=failed[0].text.removeprefix("Error: ").rstrip("."))
    summaries = {rows: result.artifact for rows, result in zip(selections, results, strict=True)}
    needs = {need: state["rules"] for one in look_ups for need in working.needs_of(one, summaries)}
    if state["rules"] == TOO_LONG:
        found = run.call("read_rules", *({"topic": need.keywords} for need in needs))
        needs = {need: result.text for need, result in zip(needs, found, strict=True)}
    rates = {
        need: plain_rate(need, rules) if run.design.plain_rules else None for need, rules in needs.items()
    }
    left = {need: rules for need, rules in needs.items() if not rates[need]}
    return go_to("look_up" if left else "calculate", summaries=summaries, rates=rates, needs=left, choices=[])


def calculate(state: State, runtime: Runtime[Run]) -> Command[Literal["answer", "plan", "refuse"]]:
    run = runtime.context
    try:
        filled = working.fill_in(state["formula"], state["look_ups"], state["summaries"], state["rates"])
    except ValueError as error:  # The data lacks a figure, and no other plan would mend that.
        return go_to("refuse", reason=str(error))
    filled = working.as_asked(filled, state["question"])
    try:
        result = working.result_of(
            filled.formula, lambda text: run.call("calculator", {"expression": text})[0].text
        )
    except ValueError as error:
        return _plan_again(state["turns"], str(error), run)
    return go_to("answer", working=filled, result=result)


def answer(state: State) -> State:
    [figure] = figures_in(state["result"])
    return {"answer": Answer(figure.value, working.sentence(state["working"], state["result"]))}


def refuse(state: State) -> State:
    return {"answer": Refusal(f"I cannot answer that: {state['reason']}.")}


@cache
def graph() -> CompiledStateGraph[State, Run]:
    builder = StateGraph(State, context_schema=Run)
    steps = read_rules, translate, check_english, scope, plan, check_plan, gather
    for step in *steps, look_up, ground, confirm, weigh, calculate:
        builder.add_node(step)
    for ending in answer, refuse:
        builder.add_node(ending).set_finish_point(ending.__name__)
    return builder.add_edge(START, "read_rules").compile()


def bounded(
    question: str,
    tools: Tools,
    llm: BaseChatModel | None = None,
    design: Design | None = None,
) -> Trace:
    """`tools` says which bank to read. The agent uses that bank's narrow tools."""
    if not isinstance(design, Design | None):
        raise LabkitError("On a bank's text tools, `design` is the Design of labkit.bank.bounded.run.")
    run = Run(question, load_tools(tools), llm or chat_model(), design or Design())
    return capture(lambda text: graph().invoke({"question": text}, context=run), question)


def _plan_again(turns: prompts.Messages, fault: str, run: Run, **update: Any) -> Command[Any]:
    """One retry, with the fault pointed out. After that the fallback is to refuse."""
    if run.may_retry(turns):
        return go_to("plan", turns=[*turns, complaint(fault)], **update)
    return go_to("refuse", reason=f"I found no sound plan ({fault})")
