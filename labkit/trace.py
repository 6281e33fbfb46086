"""The record of one run. Every view and experiment works from this alone."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel

Author = Literal["model", "runtime", "person"]
Outcome = Literal["answered", "refused", "stopped", "failed", "escalated"]  # The last: passed to a person.
Kind = Literal["question", "model", "tool", "handoff", "correction", "limit", "error"]
Problem = Literal["parse error", "empty reply", "tool call as text", "cut off", "tool error", "unknown tool"]


@dataclass(frozen=True)
class Answer:
    """What a system returns if it knows its result: a number, a name, a bool or a date. `text` words it."""

    value: Any
    text: str = ""

    def __str__(self) -> str:
        return self.text or (
            {True: "yes", False: "no"}[self.value] if isinstance(self.value, bool) else str(self.value)
        )


@dataclass(frozen=True)
class Refusal:
    """What a system returns if it knows that it cannot answer."""

    text: str = "I cannot answer that."

    def __str__(self) -> str:
        return self.text


class Span(BaseModel):
    """One step: the question, a model call, a tool call, or something that the runtime did."""

    kind: Kind
    name: str = ""  # The model's or the tool's.
    input: str = ""  # For a model call, the whole prompt.
    output: str = ""
    start: float = 0
    seconds: float = 0  # For a replay, what the call took when it was recorded.
    prompt_tokens: int = 0
    reply_tokens: int = 0
    recorded: bool = False
    build: str = ""  # The digest of the model.
    problem: Problem | None = None
    agent: str = ""  # Whose step it was, where several agents share a trace.

    @property
    def author(self) -> Author:
        """Who wrote `output`."""
        return "person" if self.kind == "question" else "model" if self.kind == "model" else "runtime"


class Trace(BaseModel):
    format: Literal[1] = 1
    spans: list[Span]
    outcome: Outcome
    answer: str | None = None  # None if the run stopped or failed.
    value: int | float | None = None  # The one figure that the answer gives as its result.
    result: str | None = None  # A result that is no figure: a name, yes, no or a date.
    read_by: Literal["system", "rules", "model"] | None = None  # Who said what the result is.

    @classmethod
    def failed(cls, question: str, reason: str) -> Self:
        """A run that never got going."""
        return cls(
            spans=[Span(kind="question", output=question), Span(kind="error", output=reason)],
            outcome="failed",
        )

    @property
    def question(self) -> str:
        return self.spans[0].output

    @property
    def model_calls(self) -> list[Span]:
        return [span for span in self.spans if span.kind == "model"]

    @property
    def tool_calls(self) -> list[Span]:
        return [span for span in self.spans if span.kind == "tool"]

    @property
    def parse_errors(self) -> int:
        return sum(span.problem in ("parse error", "empty reply") for span in self.spans)

    @property
    def error(self) -> str | None:
        return next((span.output for span in self.spans if span.kind == "error"), None)

    @property
    def tokens(self) -> int:
        return sum(span.prompt_tokens + span.reply_tokens for span in self.spans)

    @property
    def seconds(self) -> float:
        return max(span.start + span.seconds for span in self.spans)

    @property
    def source(self) -> str:
        return source_of(self.model_calls)

    def summary(self) -> dict[str, Any]:
        """What `labkit ask --json` prints."""
        calls = [{"tool": call.name, "input": call.input, "output": call.output} for call in self.tool_calls]
        return {
            "answer": self.answer,
            "value": self.value,
            "result": self.result,
            "read_by": self.read_by,
            "outcome": self.outcome,
            "tool_calls": calls,
            "model_calls": len(self.model_calls),
            "seconds": round(self.seconds, 3),
            "tokens": self.tokens,
            "source": self.source,
            "error": self.error,
        }

    def __repr__(self) -> str:
        return f"<Trace: {self.outcome}, answer={self.answer!r}. labkit.show() draws it.>"

    __str__ = __repr__


def source_of(model_calls: list[Span]) -> str:
    """Which model wrote these, and whether it did so just now."""
    if not model_calls:
        return "no model call"
    models = " and ".join(dict.fromkeys(call.name for call in model_calls))
    how = " and ".join(dict.fromkeys("recorded" if call.recorded else "live" for call in model_calls))
    return f"{models}, {how}"


def mixes_builds(model_calls: list[Span]) -> bool:
    """Whether one model name stands for two sets of weights here, which spoils a comparison."""
    builds = {(call.name, call.build) for call in model_calls}
    return len(builds) > len({name for name, _ in builds})
