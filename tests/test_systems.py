import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.language_models import FakeListChatModel

import labkit
from labkit.model.capture import NoModel
from labkit.views.lines import as_text

MULTIPLY = "Thought: multiply.\nAction: calculator\nAction Input: 6*7"
ANSWER = "Final Answer: It is 42."
NATIVE_CALL = {"tool_calls": [{"function": {"name": "calculator", "arguments": {"expression": "6*7"}}}]}
text_agents = pytest.mark.parametrize("system", [labkit.react, labkit.classic])


@text_agents
def test_a_run_says_who_wrote_what(ollama, system):
    ollama.script = [MULTIPLY, ANSWER]
    trace = system("Six sevens?")
    assert [span.author for span in trace.spans] == ["person", "model", "runtime", "model"]
    assert (trace.outcome, trace.value, trace.tokens) == ("answered", 42, 220)
    assert trace.summary()["tool_calls"] == [{"tool": "calculator", "input": "6*7", "output": "42"}]
    assert "Observation: 42" in trace.model_calls[1].input
    assert labkit.Trace.model_validate_json(trace.model_dump_json()) == trace


def test_a_replay_says_so_and_keeps_the_recorded_durations(ollama):
    ollama.script = [MULTIPLY, ANSWER]
    live, replay = labkit.react("Six sevens?"), labkit.react("Six sevens?")
    assert (live.source, replay.source) == ("scripted:latest, live", "scripted:latest, recorded")
    assert [call.seconds for call in replay.model_calls] == [7, 7]
    assert replay.model_calls[1].start >= 7 and replay.seconds >= 14


@text_agents
def test_the_limit_is_never_an_answer(ollama, system):
    ollama.script = [MULTIPLY]
    trace = system("Six sevens?", max_turns=3)
    assert (trace.outcome, trace.answer, trace.value, len(trace.model_calls)) == ("stopped", None, None, 3)
    assert "[limit]" in as_text(trace)


@text_agents
@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("Glad to help.", "parse error"),
        ("", "empty reply"),
        ('<|tool_call|>[{"name": "calculator", "arguments": {}}]', "tool call as text"),
        ("Action: abacus\nAction Input: 6*7", "unknown tool"),
    ],
)
def test_a_bad_turn_is_marked_and_the_run_recovers(ollama, system, reply, problem):
    ollama.script = [reply, ANSWER]
    trace = system("Six sevens?")
    assert [span.problem for span in trace.spans if span.problem] == [problem]
    assert (trace.spans[2].kind, trace.tool_calls, trace.value) == ("correction", [], 42)


def native(**options):
    return labkit.capture(
        create_agent(labkit.chat_model(), labkit.all_tools(), **options), {"messages": "6*7?"}
    )


def test_any_runnable_gives_a_trace(ollama):
    ollama.script = [NATIVE_CALL, "It is 42."]
    trace = native()
    assert (trace.question, trace.tool_calls[0].output, trace.value) == ("6*7?", "42", 42)
    assert labkit.capture(FakeListChatModel(responses=["I cannot answer that."]), "Why?").outcome == "refused"


@pytest.mark.parametrize("reply", ["", '{"name": "calculator", "arguments": {"expression": "6*7"}}'])
def test_an_empty_reply_or_a_call_as_text_is_no_answer(ollama, reply):
    ollama.script = [reply]
    assert ((trace := native()).outcome, trace.answer) == ("failed", None)


@pytest.mark.parametrize(
    ("call", "problem", "told"),
    [
        ({"name": "abacus", "arguments": {}}, "unknown tool", "abacus is not a valid tool"),
        (
            {"name": "calculator", "arguments": {"name": "x", "arguments": {}}},
            "tool error",
            "Error invoking tool",
        ),
    ],
)
def test_a_bad_native_call_shows_what_the_model_was_told(ollama, call, problem, told):
    ollama.script = [{"tool_calls": [{"function": call}]}, "It is 42."]
    [marked] = [span for span in labkit.native("6*7?").spans if span.problem]
    assert marked.problem == problem and told in marked.output
    assert marked.output == ollama.requests[-1]["messages"][-1]["content"]


def test_middlewares_limit_is_no_answer(ollama):
    ollama.script = [NATIVE_CALL]
    assert native(middleware=[ModelCallLimitMiddleware(run_limit=2)]).outcome == "stopped"


def test_a_dead_server_raises_and_keeps_the_steps_so_far(ollama):
    ollama.script = [MULTIPLY, {"status": 500, "error": "crashed"}]
    with pytest.raises(NoModel) as caught:
        labkit.react("Six sevens?")
    assert caught.value.trace.tool_calls[0].output == "42"


def test_too_long_a_prompt_fails_the_run_and_its_replay(ollama):
    ollama.script = [{"status": 400, "error": "the input length exceeds the context length"}]
    assert "context window" in (error := labkit.react("Six sevens?").error) and "raise num_ctx" in error
    labkit.configure(mode="replay")
    assert "context window" in labkit.react("Six sevens?").error and len(ollama.requests) == 1


def test_a_reply_that_ollama_ends_for_repeating_itself_fails_the_run(ollama):
    ollama.script = [{"content": "1.", "fault": "stutter"}]
    assert "repeating one token" in labkit.react("Six sevens?").error
