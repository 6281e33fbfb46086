"""Lesson 9's code, against a scripted model."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from together.guards import Limit
from together.refunds import RefundDesk
from together.server import Serving, many_small_tools
from together.team import Team

import labkit
from labkit.files.paths import SHIPPED_COURSE as ROOT

QUESTION = "What were C-101's ATM fees in February 2026?"


def handoff(to, request=QUESTION):
    return json.dumps({"to": to, "request": request})


def calling(name, **arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


def teamwork(request):
    jobs = [{"worker": "ledger", "task": "cash of C-101"}, {"worker": "rules", "task": "ATM fee"}]
    replies = {
        "Handoff": {"to": "questions", "request": QUESTION},
        "Jobs": {"jobs": jobs},
        "LedgerCall": {"customer": "C-101", "period": "2026-02", "what": "atm_withdrawal"},
        "SearchCall": {"query": "ATM fee"},
        "Formula": {"formula": "3 * 2.50"},
    }
    return json.dumps(replies[request["format"]["title"]])


@pytest.fixture
def desk():
    return RefundDesk(ROOT / "data/refund_desk")


def test_one_trace_names_each_agent_and_a_worker_sees_only_its_job(ollama):
    ollama.script = [teamwork]
    trace = Team()(QUESTION)
    assert (trace.outcome, trace.value) == ("answered", 7.5)
    assert [call.agent for call in trace.model_calls] == [
        "receptionist",
        "planner",
        "ledger",
        "rules",
        "writer",
    ]
    assert [call.agent for call in trace.tool_calls] == ["ledger", "rules", "writer"]
    assert "C-101" not in trace.model_calls[3].input


def test_a_replay_keeps_the_overlap_of_parallel_workers(ollama):
    ollama.script = [teamwork]
    Team()(QUESTION)
    in_turn, parallel = (Team(parallel=flag)(QUESTION).seconds for flag in (False, True))
    assert (in_turn // 7, parallel // 7) == (5, 4)  # Each scripted reply claims to have taken 7 s.


@pytest.mark.parametrize("bad", ["Sure!", handoff("boss"), handoff("questions", "And C-999?")])
def test_an_invalid_message_is_retried_once_and_then_reported(ollama, bad):
    ollama.script = [bad]
    trace = Team()(QUESTION)
    assert (trace.outcome, len(trace.model_calls)) == ("failed", 2) and "no valid Handoff" in trace.error
    ollama.script = [bad, handoff("person", "Help.")]
    assert Team()("Help!").outcome == "escalated"


def test_a_made_up_figure_never_reaches_the_calculator(ollama):
    ollama.script = [lambda request: teamwork(request).replace("2.50", "35")]
    trace = Team()(QUESTION)
    assert "35 is in nothing" in trace.error and "calculator" not in [call.name for call in trace.tool_calls]


def test_a_customer_cannot_read_anothers_account(ollama):
    ollama.script = [teamwork]
    call = Team(user="C-102")(QUESTION).tool_calls[0]
    assert (call.problem, "may not act for C-101" in call.output) == ("tool error", True)


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"per_run": Limit(3, 9000)}, "The run has used its 3 steps"),
        ({"per_run": Limit(9, 200)}, "The run has used 220 of 200 tokens"),
        ({"per_agent": Limit(0, 200)}, "The agent receptionist has used its 0 steps"),
    ],
)
def test_limits_stop_the_run_and_say_whose_they_are(ollama, limits, cause):
    ollama.script = [teamwork]
    trace = Team(**limits)(QUESTION)
    assert trace.outcome == "stopped" and cause in trace.spans[-1].output


@pytest.mark.parametrize(
    ("user", "arguments", "result"),
    [
        ("C-201", {"customer": "c-201", "date": "2026-03-09", "amount": 31}, "Proposed"),
        ("C-201", {"customer": "C-201", "date": "2026-03-09", "amount": 310}, "has no charge"),
        ("C-203", {"customer": "C-202", "date": "2026-03-04", "amount": 900}, "denied"),
    ],
)
def test_a_refund_is_only_proposed_and_only_for_ones_own_charge(ollama, desk, user, arguments, result):
    ollama.script = [
        handoff("refunds", "Refund 4000 1234 5678 9010."),
        calling("propose_refund", **arguments),
    ]
    trace = Team(user=user, desk=desk)("Refund it. My card is 4000 1234 5678 9010.")
    assert trace.outcome == "escalated" and result in trace.tool_calls[-1].output
    assert (len(desk.proposals), desk.refunds) == (int(result == "Proposed"), [])
    assert "4000" not in trace.model_calls[-1].input


def test_a_refund_is_applied_once_however_often_it_is_asked_for_or_clicked(desk):
    for _ in range(2):
        desk.propose_refund("C-201", "2026-03-09", 31)
    _, approve, reject = desk.inbox().children[0].children
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: approve.click(), range(8)))
    reject.click()
    assert [row.amount for row in desk.refunds] == [31]
    assert "already approved" in desk.propose_refund("C-201", "2026-03-09", 31)


def test_a_rejected_refund_stays_rejected(desk):
    inbox = desk.inbox()
    desk.propose_refund("C-201", "2026-03-09", 31)
    _, approve, reject = inbox.children[0].children
    reject.click(), approve.click()
    assert desk.refunds == [] and "rejected" in inbox.children[0].children[0].value


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
def test_a_dead_mcp_server_shows_in_the_trace_and_leaves_nothing_running(ollama):
    from langchain.mcp import MCPAdapter

    server = Serving(many_small_tools())
    agent = create_agent(labkit.chat_model(), asyncio.run(MCPAdapter(server.url).list_tools()))

    def tool_call(question):
        ollama.script = [calling("count_atm_withdrawals", customer="C-101", month="2026-02"), "Done."]
        return labkit.capture(agent.ainvoke, {"messages": question}).tool_calls[0]

    assert tool_call("Alive?").output == "count 3"
    server.stop()
    dead = tool_call("Dead?")
    assert dead.problem == "tool error" and "ConnectError" in dead.output
    assert "mcp" not in [thread.name for thread in threading.enumerate()]
