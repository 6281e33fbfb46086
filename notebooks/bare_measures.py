"""Measure lesson 10's agent: turn its log into a trace, and weigh it against LangChain."""

import json
import subprocess
import sys
import time
import urllib.error
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

from ollama import ResponseError
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labkit.model.player import the_player
from labkit.model.recordings import as_text
from labkit.trace import Span, Trace


def traced(agent: Callable[..., str | None], *models: Any) -> Callable[[str], Trace]:
    """A system for the bench, from a function of a question, its models and a log."""

    def run(question: str) -> Trace:
        log: list[dict[str, Any]] = []
        try:
            answer = agent(question, *models, log)
        except urllib.error.HTTPError as error:  # The bench must tell a missing model from a wrong answer.
            raise ResponseError(json.load(error)["error"], error.code) from None
        spans = [Span(kind="question", output=question)]
        for entry in log:
            spans.append(_as_span(entry).model_copy(update={"start": spans[-1].start + spans[-1].seconds}))
        if answer is None:
            return Trace(spans=spans, outcome="stopped")
        return Trace(spans=spans, outcome="answered", answer=answer)

    return run


def _as_span(entry: dict[str, Any]) -> Span:
    if "tool" in entry:
        span = Span(kind="tool", name=entry["tool"], input=entry["input"], output=entry["output"])
        span.problem = "tool error" if span.output.startswith("Error:") else None
        return span
    span = Span(kind="model", name=entry["model"], seconds=entry["total_duration"] / 1e9)
    if served := the_player().served_at(entry["created_at"]):
        span = served.as_span()
        span.input = as_text(served.recording.request)
    span.output = entry["message"]["content"].strip()
    span.prompt_tokens, span.reply_tokens = entry.get("prompt_eval_count", 0), entry.get("eval_count", 0)
    span.problem = None if span.output else "empty reply"
    return span


def seconds_to_import(modules: str) -> float:
    """In a fresh Python, its own start included."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"import {modules}"], cwd=Path(__file__).parent, check=True)
    return time.perf_counter() - began


def installed_with(*packages: str) -> set[str]:
    """These packages, and all that they need on this machine."""
    found, waiting = set(), list(packages)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) in found:
            continue
        try:
            needs = map(Requirement, distribution(name).requires or [])
        except PackageNotFoundError:  # conda installs some packages under other names.
            continue
        found.add(name)
        waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return set(found)


def lines_in(*packages: str) -> int:
    files = (file for name in packages for file in distribution(name).files or [] if file.suffix == ".py")
    return sum(file.read_binary().count(b"\n") for file in files)
