"""The checks of sheet 8. None uses a real model."""

from collections.abc import Callable, Iterator
from typing import Any, TypedDict

from checking import Case, Exercise, Sheet, attempt, compared, predictions
from langgraph.graph import StateGraph

_GUARDS = {
    "A": ("schema", "What is wrong here is the form of the reply."),
    "B": ("grounding", "The reply is well formed. Where does its figure come from?"),
    "C": ("breaker", "Each call is fine on its own."),
    "D": ("none", "It is well formed, holds no made-up figure, and ends at once."),
}


def _fees(fee: Callable[..., Any]) -> Iterator[Case]:
    for amounts, rate, expected, hint in [
        ([60, 300], "$2.50", 5.0, "A flat fee is charged once for each transaction."),
        ([140, 52], "3%", 5.76, "A percentage is charged on the total."),
        ([60, 300, 20], "$4", 12.0, "Take the rate from the argument."),
        ([10.4, 10.4, 10.4], "1.2%", 0.37, "Round to cents, once, at the end."),
        ([], "$2.50", 0, "No transactions, no fee."),
    ]:
        yield compared(f"{amounts} at {rate}", attempt(fee, amounts, rate), expected, hint)


def _grounding(ungrounded: Callable[..., Any]) -> Iterator[Case]:
    for formula, sources, expected, hint in [
        ("7 * 2.5", ["7 withdrawals?", "Each costs $2.50."], [], "Compare numbers, from every source."),
        ("1340 * 1.2 / 9", ["I send $1,340.", "It costs 1.2%."], [9.0], "Take the commas out first."),
        ("150 * 5", ["Open it with $150.", "Each costs $2.50."], [5.0], "A 5 inside 150 is no source."),
        ("35 + 8", [], [35.0, 8.0], "List every such number, in the formula's order."),
        ("12", ["Count: 1", "2 rows"], [12.0], "Keep the sources apart."),
    ]:
        yield compared(f"{formula} from {sources}", attempt(ungrounded, formula, sources), expected, hint)


def _breaker(verdict: Callable[..., Any]) -> Iterator[Case]:
    for call, earlier, limit, expected, hint in [
        ("c", "ab", 5, "go", "The third call of five is 60%."),
        ("d", "abc", 5, "warn", "Count this call too: the fourth of five is 80%."),
        ("e", "abcd", 5, "warn", "The fifth call of five may still run."),
        ("f", "abcde", 5, "stop", "A sixth call would pass the limit."),
        ("e", "abcd", 10, "go", "Take the limit from the argument."),
        ("a", "ab", 10, "stop", "Compare with every earlier call, not only the last."),
        ("a", "abc", 5, "stop", "A repeat stops the run, even where a warning is due."),
    ]:
        yours = attempt(verdict, call, list(earlier), limit)
        yield compared(f"{call} after {', '.join(earlier)}; limit {limit}", yours, expected, hint)


class _State(TypedDict):
    tries: int
    fault: str


def _path(wire: Callable[..., Any], faults: list[str]) -> Any:
    """The nodes that run, when the scripted plans have these faults in turn."""
    visited = []
    steps: dict[str, Callable[[_State], Any]] = {
        "plan": lambda state: {"tries": state["tries"] + 1},
        "validate": lambda state: {"fault": faults[min(state["tries"], len(faults)) - 1]},
        "answer": lambda _: {},
        "refuse": lambda _: {},
    }
    builder = StateGraph(_State)
    for name in steps:

        def node(state: _State, name: str = name) -> Any:
            visited.append(name)
            return steps[name](state)

        builder.add_node(name, node)
    if (graph := wire(builder)) is ...:
        return ...
    graph.invoke({"tries": 0, "fault": ""}, {"recursion_limit": 12})
    return " ".join(visited)


def _graph(wire: Callable[..., Any]) -> Iterator[Case]:
    twice = "plan validate plan validate"
    for what, faults, expected, hint in [
        ("a sound plan", [""], "plan validate answer", "Add all the edges, and return builder.compile()."),
        ("a fault, then a sound plan", ["bad", ""], f"{twice} answer", "Look at the fault before the tries."),
        ("always a fault", ["bad"], f"{twice} refuse", "After the second try, refuse."),
    ]:
        yield compared(what, attempt(_path, wire, faults), expected, hint)


sheet = Sheet(
    Exercise("which guard", predictions(_GUARDS)),
    Exercise("a narrow tool", _fees),
    Exercise("grounding", _grounding),
    Exercise("a circuit breaker", _breaker),
    Exercise("one retry, then a fallback", _graph, "The model in this check is scripted."),
)
check, summary = sheet.check, sheet.summary
