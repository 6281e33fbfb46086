"""A bench or a sweep measures the system, whatever the server, the cache or the system's own code does."""

import json
import os
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from scripted_ollama import MODEL

import labkit

CRASH = {"status": 500, "error": "crashed"}


def sums(count):
    return [{"question": f"Six sevens, take {number}?", "answer": 42} for number in range(count)]


def catches_its_errors(question):
    try:
        return labkit.chat_model().invoke(question)
    except Exception:
        return "0"


def through_urllib(question):
    body = {"model": labkit.MODEL, "prompt": question, "stream": False, "options": {"temperature": 0}}
    request = Request(f"{labkit.url()}/api/generate", json.dumps(body).encode())
    with build_opener(ProxyHandler({})).open(request) as reply:
        return json.load(reply)["response"]


def test_any_client_reaches_the_live_model_by_default(ollama):
    ollama.script = ["42"]
    retrying = create_agent(labkit.chat_model(), middleware=[ModelRetryMiddleware(initial_delay=0)])
    results = labkit.bench([catches_its_errors, through_urllib, retrying], sums(2))
    assert results["mark"].tolist() == ["right"] * 6


def test_a_system_that_catches_its_errors_is_not_marked_without_a_model():
    with pytest.raises(labkit.LabkitError, match="labkit setup|ollama"):
        labkit.bench(catches_its_errors, sums(2))


def test_a_model_that_was_rebuilt_is_asked_again(ollama):
    ollama.script = ["41"]
    assert not labkit.bench(labkit.chat_model(), sums(2))["correct"].any()
    ollama.script, ollama.models[MODEL] = ["42"], "c" * 64
    assert labkit.bench(labkit.chat_model(), sums(2))["correct"].all()


def test_one_changed_item_and_no_model_is_an_error_and_nothing_is_called_live(capsys):
    questions = [*(task.question for task in labkit.load_tasks()[:5]), "Who changed this one?"]
    with pytest.raises(labkit.LabkitError, match="(?s)no recording.*Who changed this one"):
        labkit.sweep(lambda question: {"value": labkit.react(question).value}, questions, full=False)
    assert "live" not in capsys.readouterr().out.lower()


def test_a_users_tasks_all_run_after_an_estimate(ollama, capsys):
    printed_before = []
    ollama.script = [lambda _: printed_before.append(capsys.readouterr().out) or "42"]
    assert len(labkit.bench(labkit.chat_model(), sums(10))) == 10
    assert "10 runs on a live model" in printed_before[0]


@pytest.mark.parametrize("system", [catches_its_errors, "native"])
@pytest.mark.parametrize("fault", [CRASH, {"content": "42", "fault": "drop"}], ids=["500", "dropped"])
def test_a_fault_is_tried_again_and_one_that_lasts_costs_one_run(ollama, system, fault):
    ollama.script = [fault, "42", fault, fault, fault, "42"]
    results = labkit.bench(system, sums(3))
    assert results["mark"].tolist() == ["right", "not measured", "right"]
    assert labkit.scorecard(results)[["rate", "n", "not measured"]].iloc[0].tolist() == [1, 2, 1]


@pytest.mark.parametrize("mode", ["auto", "live"])
def test_a_server_that_goes_down_leaves_the_table_so_far(ollama, capsys, unused_port, mode):
    labkit.configure(mode=mode)

    def last_words(_):
        os.environ["OLLAMA_HOST"] = f"127.0.0.1:{unused_port}"
        return "42"

    ollama.script = ["42", last_words, "42"]
    assert labkit.bench("native", sums(4))["mark"].tolist() == ["right"] * 2 + ["not measured"] * 2
    assert "To resume" in capsys.readouterr().out
    os.environ["OLLAMA_HOST"] = ollama.host
    assert labkit.bench("native", sums(4))["correct"].sum() == len(ollama.requests) == 4


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 500, "error": "error parsing tool call: raw='{', err=unexpected end"},
        {"thinking": "Let me see, 42", "done_reason": "length"},
        '<function=calculator>{"expression": "42"}</function>',
        '{"type": "function", "name": "calculator", "input": 42}',
    ],
    ids=["unparsed call", "only thinking", "function tag", "function object"],
)
def test_the_models_own_failure_is_no_outage_and_no_answer(ollama, reply):
    ollama.script = [reply, "42"]
    results = labkit.bench("native", sums(2))
    assert results[["outcome", "mark"]].to_numpy().tolist() == [["failed", "wrong"], ["answered", "right"]]


def test_leaked_thinking_is_no_part_of_the_answer(ollama):
    ollama.script = ["Is it 41? I cannot tell.</think>\n\nIt is 42."]
    trace = labkit.native("Six sevens?")
    assert (trace.answer, trace.value) == ("It is 42.", 42)
