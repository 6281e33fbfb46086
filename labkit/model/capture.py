"""Run any LangChain runnable, or a function that calls some, and return its `Trace`."""

import inspect
import json
import math
import re
import time
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from itertools import takewhile
from numbers import Real
from typing import Any, cast
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, get_buffer_string
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.errors import GraphRecursionError
from ollama import ResponseError
lazy import numpy

from labkit.errors import LimitReached, ModelError
from labkit.model.faults import BAD_REQUEST
from labkit.model.loop import wait_for
from labkit.model.player import the_player
from labkit.model.recordings import as_text
from labkit.model.relay import unwrapped
from labkit.reading.answers import as_number, read_answer
from labkit.trace import Answer, Problem, Refusal, Span, Trace

CORRECTION_EVENT = "labkit_correction"
WARNING_EVENT = "labkit_warning"

# At a limit, LangChain's agents return one of these sentences as if it were the answer.
_LIMIT_SENTENCE = re.compile(
    r"Agent stopped due to |Model call limits exceeded|('.+' t|T)ool call limit reached"
)
_CALL_AS_TEXT = re.compile(
    r"<\|?tool_call\|?>|\[TOOL_CALLS\]|<function[=>]|\"type\"\s*:\s*\"function\""
    r"|\"(name|function)\"\s*:.{0,200}\"(arguments|parameters)\"\s*:",
    re.S,
)


class NoModel(ModelError):
    """The run says nothing about the system, since no model answered. `trace` holds the steps so far."""

    def __init__(self, message: str, status: int, trace: Trace) -> None:
        super().__init__(message, status)
        self.trace = trace


def capture(system: Runnable[Any, Any] | Callable[[Any], Any], question: Any) -> Trace:
    """A failure of the system is an outcome. Only the lack of a model raises, as `NoModel`.

    A system that knows its result returns a number, a bool, a date, an `Answer` or a `Refusal`.
    One that returns None has stopped at a limit, and one that returns a trace has captured itself.
    A function may be async, as `agent.ainvoke` is.
    """
    listener = _Listener(_question_text(question))
    try:
        result = _run(system, question, {"callbacks": [listener]})
    except GraphRecursionError:
        return listener.stopped("The graph reached its recursion limit.")
    except LimitReached as error:
        return listener.stopped(str(error))
    except ResponseError as error:
        trace = listener.failed(error.error)
        status = unwrapped(error).status
        if status == BAD_REQUEST:  # The request itself was at fault, as with too long a prompt.
            return trace
        raise NoModel(error.error, status, trace) from None
    except NoModel:  # From a system that captures traces of its own.
        raise
    except Exception as error:
        return listener.failed(f"{type(error).__name__}: {error}")
    return result if isinstance(result, Trace) else listener.finished(_answer_in(result))


def _run(system: Runnable[Any, Any] | Callable[[Any], Any], question: Any, config: RunnableConfig) -> Any:
    if isinstance(system, Runnable):
        return system.invoke(question, config)
    if not inspect.iscoroutinefunction(system):
        return RunnableLambda(lambda given: system(given)).invoke(question, config)

    async def awaited(given: Any) -> Any:
        return await system(given)

    return wait_for(RunnableLambda(awaited).ainvoke(question, config))


def _question_text(question: Any) -> str:
    match question:
        case {"input": text} | {"question": text} | {"messages": text}:
            return _question_text(text)
        case {"content": text} | BaseMessage(content=text) | ("user" | "human", text) | [*_, text]:
            return _question_text(text)
        case dict() if len(question) == 1:
            return _question_text(*question.values())
    return str(question)


def _answer_in(result: Any) -> str | Answer | Refusal | None:
    match result:
        case None | Answer() | Refusal():
            return result
        case {"output": last} | {"answer": last} | {"messages": [*_, last]}:
            return _answer_in(last)
        case BaseMessage():
            return without_thinking(_message_text(result))
        case Real() | Decimal() | date() | numpy.bool():
            return Answer(result)
    return without_thinking(str(result))


def without_thinking(reply: str) -> str:
    """Some templates open the thinking themselves, and a reply that is cut off never closes it."""
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()


def tool_text(message: BaseMessage) -> str:
    """LangChain takes a list of names for a message's parts, and its `text` would run them together."""
    return "\n".join(part["text"] for part in message.content_blocks if part["type"] == "text")


def _message_text(message: BaseMessage) -> str:
    calls = getattr(message, "tool_calls", [])
    lines = [f"Tool call: {call['name']} {json.dumps(call['args'], ensure_ascii=False)}" for call in calls]
    return "\n".join([message.text, *lines]).strip()


def _problem_with(reply: str) -> Problem | None:
    return (
        "empty reply" if not reply.strip() else "tool call as text" if _CALL_AS_TEXT.search(reply) else None
    )


class _Listener(BaseCallbackHandler):
    raise_error = True  # LangChain would otherwise log a fault here and drop the span.
    run_inline = True  # In an async run, keep the events in order.

    def __init__(self, question: str) -> None:
        self.spans = [Span(kind="question", output=question)]
        self._open: dict[UUID, Span] = {}
        self._tool_calls: dict[str | None, Span] = {}
        self._began = time.perf_counter()  # Moved back at each replay, by the time that the replay saved.

    def finished(self, answer: str | Answer | Refusal | None) -> Trace:
        if isinstance(answer, Refusal):
            return Trace(spans=self.spans, outcome="refused", answer=str(answer), read_by="system")
        if isinstance(answer, Answer):
            return self._typed(answer)
        calls = [span for span in self.spans if span.kind == "model"]
        last_reply = calls[-1] if calls else Span(kind="model")
        if answer is None:
            return self.stopped("The loop reached its limit with no answer.")
        if answer not in last_reply.output and _LIMIT_SENTENCE.match(answer):
            return self.stopped(answer)
        if problem := _problem_with(answer):
            return self.failed(f"No answer: {problem}.")
        if answer not in last_reply.output and answer.startswith("Model call failed"):
            return self.failed(answer)
        if last_reply.problem == "cut off" and last_reply.output.rstrip().endswith(answer):
            return self.stopped("The reply reached its token limit before it was finished.")
        value, refused = read_answer(answer, self.spans[0].output)
        return Trace(
            spans=self.spans,
            outcome="refused" if refused else "answered",
            answer=answer,
            value=value,
            read_by="rules" if refused or value is not None else None,
        )

    def _typed(self, answer: Answer) -> Trace:
        given = answer.value.item() if isinstance(answer.value, numpy.generic) else answer.value
        trace = Trace(
            spans=self.spans, outcome="answered", answer=str(Answer(given, answer.text)), read_by="system"
        )
        if isinstance(given, Real | Decimal) and not isinstance(given, bool):
            if not math.isfinite(given):
                return self.failed(f"No answer: the result is {given}.")
            trace.value = as_number(Decimal(given if isinstance(given, int) else float(given)))
        else:
            trace.result = str(Answer(given))
        return trace

    def stopped(self, reason: str) -> Trace:
        self._add(Span(kind="limit", output=reason))
        return Trace(spans=self.spans, outcome="stopped")

    def failed(self, reason: str) -> Trace:
        self._add(Span(kind="error", output=reason))
        return Trace(spans=self.spans, outcome="failed")

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        # A hand-written loop answers a bad reply without a tool. Only the next prompt shows what it said.
        match self.spans[-1], messages[0]:
            case Span(kind="model", output=reply), [*_, AIMessage() as last, HumanMessage() as sent]:
                if last.text.strip() == reply:
                    self._add(Span(kind="correction", output=sent.text.removeprefix("Observation: ")))
        for message in reversed(
            [*takewhile(lambda one: isinstance(one, ToolMessage), reversed(messages[0]))]
        ):
            self._note_tool_error(cast(ToolMessage, message))
        self.on_llm_start(serialized, [get_buffer_string(messages[0])], run_id=run_id, **kwargs)

    def on_llm_start(
        self, serialized: dict[str, Any], prompts: list[str], *, run_id: UUID, **kwargs: Any
    ) -> None:
        name = (kwargs.get("metadata") or {}).get("ls_model_name") or serialized.get("name", "model")
        self._open[run_id] = Span(kind="model", name=name, input=prompts[0], start=self._now())

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        span = self._close(run_id)
        generation = response.generations[0][0]
        details = generation.generation_info or {}
        span.output = generation.text
        span.prompt_tokens = details.get("prompt_eval_count") or 0
        span.reply_tokens = details.get("eval_count") or 0
        if isinstance(generation, ChatGeneration):
            span.output = _message_text(generation.message)
            if usage := getattr(generation.message, "usage_metadata", None):
                span.prompt_tokens, span.reply_tokens = usage["input_tokens"], usage["output_tokens"]
        if not getattr(getattr(generation, "message", None), "tool_calls", None):
            span.problem = _problem_with(span.output)
        # Whoever asks for one token wants only its probabilities.
        if details.get("done_reason") == "length" and not span.problem and span.reply_tokens != 1:
            span.problem = "cut off"
        if served := the_player().served_at(details.get("created_at", "")):
            span.input = as_text(served.recording.request)
            original = served.as_span()
            span.name, span.recorded, span.build = original.name, original.recorded, original.build
            if served.recorded:
                span.seconds = original.seconds
                self._began -= max(0, span.start + span.seconds - self._now())
        self.spans.append(span)

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **kwargs: Any
    ) -> None:
        arguments = kwargs.get("inputs")
        if arguments and len(arguments) == 1:
            input_str = str(*arguments.values())
        elif arguments:
            input_str = json.dumps(arguments, ensure_ascii=False, default=str)
        span = Span(kind="tool", name=serialized["name"], input=input_str)
        # AgentExecutor passes its own complaints to the model through two pretend tools.
        if span.name in ("_Exception", "invalid_tool"):
            span = Span(kind="correction", problem="unknown tool" if span.name == "invalid_tool" else None)
        self._open[run_id] = self._tool_calls[kwargs.get("tool_call_id")] = self._add(span)

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        span = self._close(run_id)
        span.output = tool_text(output) if isinstance(output, BaseMessage) else str(output)
        if span.kind == "tool" and (
            span.output.startswith("Error:") or getattr(output, "status", "") == "error"
        ):
            span.problem = "tool error"

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        span = self._close(run_id)
        span.output, span.problem = f"Error: {type(error).__name__}: {error}", "tool error"

    def on_chain_error(self, error: BaseException, **kwargs: Any) -> None:
        last = self.spans[-1]
        if (
            isinstance(error, OutputParserException)
            and last.kind == "model"
            and last.problem in (None, "cut off")
        ):
            last.problem = "parse error"

    def on_custom_event(self, name: str, data: Any, **kwargs: Any) -> None:
        if name == CORRECTION_EVENT:
            self._add(Span(kind="correction", **data))
        elif name == WARNING_EVENT:
            self._add(Span(kind="limit", name="warning", **data))

    def _note_tool_error(self, message: ToolMessage) -> None:
        """`create_agent` words an error itself, and answers an unknown tool without running any."""
        span = self._tool_calls.get(message.tool_call_id)
        if message.status == "error" and span:
            span.output = message.text
        elif message.status == "error":
            problem: Problem | None = "unknown tool" if "is not a valid tool" in message.text else None
            self._tool_calls[message.tool_call_id] = self._add(
                Span(kind="correction", output=message.text, problem=problem)
            )

    def _now(self) -> float:
        return time.perf_counter() - self._began

    def _add(self, span: Span) -> Span:
        span.start = self._now()
        self.spans.append(span)
        return span

    def _close(self, run_id: UUID) -> Span:
        span = self._open.pop(run_id)
        span.seconds = self._now() - span.start
        return span
