"""Each fault of the server gets the advice that fits, and the status that the bench acts on."""

import os
import threading

import pytest
from ollama import ResponseError
from scripted_ollama import MODEL

import labkit
from labkit.errors import ModelError
from labkit.model import environment, server, settings
from labkit.model.relay import unwrapped

BAD_CALL = "error parsing tool call: raw='{\"q\": out of memory exceeds context', err=invalid character 'o'"


def ask():
    return list(server.stream_reply("/api/chat", {"model": MODEL, "messages": []}))


def error_of(action):
    with pytest.raises((ModelError, ResponseError)) as caught:
        action()
    return unwrapped(caught.value)


@pytest.mark.parametrize(
    ("sent", "reason", "status", "advice"),
    [
        (400, "invalid format", 400, "refused the request"),
        (413, "too large", 400, "refused the request"),
        (400, "the prompt is longer than the context length currently available", 400, "raise num_ctx"),
        (500, BAD_CALL, 400, "could not read"),
        (500, "XML syntax error on line 3: unexpected EOF", 400, "could not read"),
        (500, "model runner has unexpectedly stopped", 502, "If it happens again"),
        (499, "request canceled", 502, "If it happens again"),
        (503, "server busy, please try again.  maximum pending requests exceeded", 502, "Wait"),
        (429, "too many requests", 502, "Wait"),
        (500, "model requires more system memory (5 GiB) than is available (2 GiB)", 503, "Close other"),
        (500, "llama runner process has terminated: cudaMalloc failed", 503, "Close other"),
        (500, "error loading model: unknown model architecture: 'new'", 503, "Update Ollama"),
        (401, "unauthorized", 503, "ollama signin"),
        (404, "model 'scripted' not found", 503, "labkit setup"),
        (503, "no healthy upstream", 503, "gateway"),
    ],
)
def test_a_refusal(ollama, sent, reason, status, advice):
    ollama.script = [{"status": sent, "error": reason}]
    error = error_of(ask)
    assert error.status == status and advice in str(error)


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ({"fault": "die"}, 502),
        ({"fault": "error"}, 502),
        ({"fault": "error", "error": BAD_CALL}, 400),
        ({"fault": "stutter"}, 400),
        ({"fault": "error", "error": "CUDA error: out of memory"}, 503),
    ],
)
def test_a_fault_in_mid_reply_keeps_its_status_through_the_relay(ollama, step, status):
    ollama.script = [{"content": "Half a reply"} | step]
    assert error_of(ask).status == error_of(lambda: labkit.chat_model().invoke("Hi")).status == status


@pytest.mark.parametrize("way", [{"status": 500}, {"content": "Let me", "fault": "error"}])
def test_an_unreadable_tool_call_is_a_result_and_replays(ollama, way):
    ollama.script = [way | {"error": BAD_CALL}]
    assert isinstance(error_of(ask), server.DeadEnd)
    live = error_of(lambda: labkit.chat_model().invoke("Hi"))
    labkit.configure(mode="replay")
    trace = labkit.capture(labkit.chat_model(), "Hi")
    assert (trace.outcome, trace.error) == ("failed", str(live))


def test_a_reply_cut_within_a_line_is_worth_another_try(ollama):
    ollama.canned["/api/chat"] = (200, b'{"message": {"cont')
    assert error_of(ask).status == 502


@pytest.mark.parametrize(
    ("canned", "advice"),
    [
        ((200, b"<html>"), "does not answer as Ollama does"),
        ((200, b"[1]"), "does not answer as Ollama does"),
        ((404, b'{"detail": "Not Found"}'), "does not answer as Ollama does"),
        ((401, b"<html>"), "401: Unauthorized"),
        ((200, b'{"version": "0.9.6"}'), "Update Ollama"),
    ],
)
def test_a_server_that_is_of_no_use(ollama, canned, advice):
    ollama.canned["/api/version"] = canned
    error = error_of(server.supported_version)
    assert error.status == 503 and advice in str(error)


def test_no_server_and_no_model_are_outages(ollama):
    assert error_of(lambda: server.installed_build("other")).status == 503
    ollama.stop()
    assert error_of(ask).status == 503


def test_the_key_that_the_advice_names_is_sent(ollama):
    os.environ["OLLAMA_API_KEY"] = "made-up"
    server.version()
    assert ollama.authorizations == ["Bearer made-up"]


def test_a_slow_first_word_is_waited_for_and_explained(ollama, monkeypatch):
    notices, told = [], threading.Event()
    monkeypatch.setattr(server, "_NOTICE_AFTER_SECONDS", 0)
    monkeypatch.setattr(environment, "notify", lambda text: (notices.append(text), told.set()))
    ollama.script = [lambda _: told.wait() and "At last."]
    assert labkit.chat_model().invoke("Hi").text == "At last."
    assert settings.timeout_seconds() == 900
    assert len(notices) == 1 and "reads the whole prompt" in notices[0] and "900 s" in notices[0]


def test_the_wait_ends_at_labkit_timeout(ollama):
    ollama.script, os.environ["LABKIT_TIMEOUT"] = [{"fault": "hang"}], "0.1"
    error = error_of(ask)
    assert error.status == 502 and "sent nothing for 0.1 s" in str(error)


@pytest.mark.parametrize(
    ("asked", "listed"),
    [
        ("library/qwen3:4b", "qwen3:4b"),
        ("registry.ollama.ai/library/Qwen3", "qwen3:latest"),
        ("registry.ollama.ai/someone/model:1b", "someone/model:1b"),
        ("myhost:5000/library/model", "myhost:5000/library/model:latest"),
        ("library/granite3.3:2B", "labkit-granite3.3:2b"),
    ],
)
def test_a_model_is_found_under_any_of_its_names(ollama, asked, listed):
    ollama.models = {listed: "d" * 64}
    labkit.configure(model=asked)
    assert labkit.chat_model().invoke("Hi").text == "Hello."
    assert "lacks the model" in str(error_of(lambda: server.installed_build("another/qwen3:4b")))
