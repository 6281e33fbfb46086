"""Sheets 9 and 10 and the capstone reject the usual mistakes. `test_course` runs their solutions."""

import json
from types import SimpleNamespace

import capstone
import pandas as pd
import pytest
import sheet09
import sheet10
from mcp.server.mcpserver import MCPServer

import labkit


def never_retries(ask):
    reply = ask(None)
    return SimpleNamespace(to="refunds") if "refunds" in reply else None


def pays_at_every_click(proposal, ledger, approve):
    proposal["status"] = "approved" if approve else "rejected"
    ledger += [proposal["amount"]] * approve


def catches_everything(call, sleep):
    for wait in 1, 2, 4:
        try:
            return call()
        except Exception as error:
            sleep(getattr(error, "retry_after", None) or wait)
    return call()


def keeps_a_repeated_tail(text, size, overlap):
    words = text.split()
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size - overlap)]


@pytest.mark.parametrize(
    ("sheet", "number", "answer", "failing"),
    [
        (sheet09, 1, {"A": "workflow", "B": "agent", "C": "team", "D": "team"}, "✗ D"),
        (sheet09, 3, never_retries, "prose, then a valid reply"),
        (sheet09, 4, lambda agent, user, tool, customer: tool != "refund" and user == customer, "delete"),
        (sheet09, 5, pays_at_every_click, "a double click"),
        (
            sheet10,
            1,
            lambda lines: "".join(json.loads(one)["message"]["content"] for one in lines),
            "breaks off",
        ),
        (sheet10, 2, catches_everything, "✗ a bug"),
        (sheet10, 3, lambda function: {"name": function.__name__}, "fee"),
        (sheet10, 4, keeps_a_repeated_tail, "✗ a b c d e;"),
        (sheet10, 5, lambda text, models, passes: models[0](text), "fails the test"),
        (
            capstone,
            1,
            [labkit.all_tools()[0], labkit.relabel(labkit.all_tools()[1], description="Hi")],
            "web_search",
        ),
        (capstone, 2, labkit.load_tasks()[:15], "trap tasks"),
    ],
)
def test_a_usual_mistake_fails_its_case(verdict, sheet, number, answer, failing):
    assert failing in verdict(sheet, number, answer)


def test_an_mcp_tool_needs_types_and_a_description(verdict):
    server = MCPServer("bills", log_level="ERROR")
    server.add_tool(lambda total, people: round(total / people, 2), "split_bill")
    assert verdict(sheet09, 2, server).startswith("✗ its description ✗ its schema")


def test_the_capstone_wants_systems_that_ran_and_a_defence_that_quotes_them(verdict, capsys):
    results = labkit.bench({"chain": lambda _: "It is 4.", "agent": "native"}, labkit.load_tasks()[:12])
    assert verdict(capstone, 3, results) == "✗ runs of chain that used the model and ended"
    capstone.check(
        4, pd.DataFrame({"system": ["chain"] * 2, "correct": [True] * 2}), "chain", "12 right. " * 50
    )
    assert "✗ right answers of chain" in capsys.readouterr().out
