"""Lesson 10's file, against a scripted server."""

import ast
import subprocess
import sys
import urllib.error
from pathlib import Path

import bare_agent
import pytest
from bare_agent import HANDBOOK, Model, best_chunks, post, react, route, run_tool, with_retries
from scripted_ollama import MODEL

import labkit
from labkit.bank.folder import bank_of
from labkit.commands import notebooks

FILE = Path(bare_agent.__file__)


def definitions(source):
    nodes = ast.parse(source).body
    return {node.name: ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def test_it_is_short_and_runs_with_no_package_installed(ollama):
    ollama.script = ["Action: calculator\nAction Input: 6 * 7", "Final Answer: 42"]
    command = [
        sys.executable,
        "-I",
        "-S",
        FILE,
        "6 times 7?",
        "--strong",
        MODEL,
        "--server",
        f"http://{ollama.host}",
    ]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "42\n"
    assert ollama.requests[1]["messages"][-1]["content"] == "Observation: 42"
    assert len(FILE.read_text().splitlines()) < 300


def test_the_lesson_builds_the_files_own_code():
    cells = notebooks.read(FILE.with_name("10_without_a_framework.ipynb")).cells
    built = definitions("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    del built["flaky"]
    assert "react" in built and built.items() <= definitions(FILE.read_text()).items()


@pytest.mark.parametrize(("status", "waits"), [(503, [0.5, 1]), (429, [0.5, 1]), (400, [])])
def test_only_what_time_can_mend_is_retried(ollama, status, waits):
    ollama.script, slept = [{"status": status, "error": "no"}], []
    with pytest.raises(urllib.error.HTTPError):
        with_retries(lambda: post(f"http://{ollama.host}/api/chat", {}), sleep=slept.append)
    assert (slept, len(ollama.requests)) == (waits, len(waits) + 1)


def test_an_empty_reply_is_no_answer(ollama):
    ollama.script = [""]
    assert react("Well?", Model(MODEL, f"http://{ollama.host}"), []) is None
    assert len(ollama.requests) == 8


@pytest.mark.parametrize(("cheap_reply", "models"), [("It is $12.", 1), ("It is $35.", 2), ("", 2)])
def test_an_unsourced_cheap_answer_goes_to_the_strong_model(ollama, cheap_reply, models):
    ollama.script = [cheap_reply, "Final Answer: It is $12."]
    cheap, strong = (Model(name, f"http://{ollama.host}") for name in ("smollm2", MODEL))
    assert route("What does replacing a card cost?", cheap, strong, []) == "It is $12."
    assert [request["options"]["num_predict"] for request in ollama.requests] == [60, 300][:models]


@pytest.mark.parametrize(
    "text", ["9**9**9", "1/0", "__import__('os')", "(" * 999, "'a' * 9", "(-8) ** 0.5", ""]
)
def test_the_calculator_refuses_what_is_no_arithmetic(text):
    assert run_tool("calculator", text).startswith("Error:")


def test_the_handbook_holds_the_banks_rules_and_each_can_be_found():
    for rule in bank_of(labkit.all_tools()).documents.whole.splitlines():
        assert best_chunks(rule, HANDBOOK)[0] == rule
    assert best_chunks("zebra", HANDBOOK) == []
