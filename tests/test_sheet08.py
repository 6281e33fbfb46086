import re

import pytest
import sheet08
from langgraph.graph import START


def test_naming_the_guards(verdict):
    guards = {"A": "Schema", "B": "grounding", "C": "breaker", "D": "none"}
    assert verdict(sheet08, 1, guards) == "done"
    assert verdict(sheet08, 1, guards | {"D": "grounding"}) == "✗ D"


def test_the_fee(verdict):
    def each(amounts, rate):
        return [one * float(rate[:-1]) / 100 if "%" in rate else float(rate[1:]) for one in amounts]

    assert verdict(sheet08, 2, lambda *given: round(sum(each(*given)), 2)) == "done"
    assert "1.2%" in verdict(sheet08, 2, lambda *given: sum(round(one, 2) for one in each(*given)))


def test_grounding(verdict):
    def found(text):
        return [float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]

    def by_number(formula, sources):
        return [one for one in found(formula) if not any(one in found(text) for text in sources)]

    def by_text(formula, sources):
        return [one for one in found(formula) if f"{one:g}" not in " ".join(sources).replace(",", "")]

    assert verdict(sheet08, 3, by_number) == "done"
    assert "150 * 5" in verdict(sheet08, 3, by_text)


def test_the_breaker(verdict):
    def decide(is_repeat, used, limit):
        return "stop" if is_repeat or used > limit else "warn" if used / limit >= 0.8 else "go"

    assert verdict(sheet08, 4, lambda call, past, limit: decide(call in past, len(past) + 1, limit)) == "done"
    assert "d after" in verdict(sheet08, 4, lambda call, past, limit: decide(call in past, len(past), limit))
    assert "a after" in verdict(
        sheet08, 4, lambda call, past, most: decide(call == past[-1], len(past) + 1, most)
    )


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (lambda state: ["", "plan", "refuse"][state["tries"]] if state["fault"] else "answer", "done"),
        (lambda state: "plan" if state["fault"] else "answer", "✗ always a fault"),
        (
            lambda state: "refuse" if state["tries"] > 1 else "plan" if state["fault"] else "answer",
            "✗ a fault, then a sound plan",
        ),
    ],
)
def test_the_graph(verdict, route, expected):
    def wire(builder):
        builder.add_edge(START, "plan").add_edge("plan", "validate")
        return builder.add_conditional_edges("validate", route).compile()

    assert verdict(sheet08, 5, wire) == expected
