"""What the HTML and the terminal views share: the words on each card, and who wrote them."""

import re
from typing import NamedTuple

from labkit.trace import Span, Trace

_OBSERVATION = re.compile(r"\W{0,4}observation\W{0,2}:", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    invented: bool  # An Observation that the model wrote itself.


def title(span: Span) -> str:
    words = {
        "question": "the question",
        "model": "its reply",
        "tool": f"ran {span.name} on “{span.input.strip()}”",
        "handoff": f"handed over to {span.name}",
        "correction": "wrote back to the model",
        "limit": "warned" if span.name == "warning" else "stopped the run",
        "error": "ended the run",
    }[span.kind]
    return f"({span.agent}) {words}" if span.agent else words


def flag(span: Span) -> str | None:
    return (span.name or span.kind) if span.kind in ("limit", "error") else span.problem


def cost(span: Span) -> str:
    if span.kind != "model":
        return ""
    return f"read {span.prompt_tokens} tokens, wrote {span.reply_tokens}, {span.seconds:.1f} s"


def lines(span: Span) -> list[Line]:
    texts = span.output.strip().splitlines() or ["(nothing)"]
    return [Line(text, span.author == "model" and bool(_OBSERVATION.match(text))) for text in texts]


def totals(trace: Trace) -> str:
    calls = (
        f"{_counted(len(trace.model_calls), 'model call')}, {_counted(len(trace.tool_calls), 'tool call')}"
    )
    return f"{calls}, {trace.tokens:,} tokens, {trace.seconds:.1f} s · {trace.source}"


def as_text(trace: Trace) -> str:
    """The trace for a terminal."""
    printed = []
    for number, span in enumerate(trace.spans):
        heading = f"{number}. {span.author.upper()}: {title(span)}"
        printed.append("  ".join(filter(None, [heading, flag(span) and f"[{flag(span)}]", cost(span)])))
        printed += [f"   | {line.text}{'  <- invented by the model' * line.invented}" for line in lines(span)]
    printed += ["", f"{trace.outcome.upper()}: {trace.answer or 'no answer'}", totals(trace)]
    return harmless("\n".join(printed))


def harmless(text: str) -> str:
    """Text from a model or the web must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
