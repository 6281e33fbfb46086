"""Have the model read a reply that the rules cannot. It sees the question and the reply, never the key."""

import json
import math
import re
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Literal

import yaml
from langchain_core.messages import AIMessage, BaseMessage
from ollama import ResponseError
from pydantic import BaseModel, TypeAdapter, ValidationError

from labkit.model import settings
from labkit.model.chat import chat_model
from labkit.model.player import the_player
from labkit.reading.answers import Sort, as_number, read_answer, read_result
from labkit.reading.figures import figures_in
from labkit.trace import Trace

_PROMPT = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_TURN = "Question: {question}\nReply: {reply}"
_DECLINED_AT = 0.01
_UNREAD = {"outcome": "answered", "value": None, "result": None, "read_by": None}


class Declined(BaseModel):
    status: Literal["declined"]


class Answered[Result](BaseModel):
    status: Literal["answered"]  # First, so that the model settles it before the type can sway it.
    answer: Result | None


_TYPES: dict[Sort, Any] = {"number": float, "yes or no": Literal["yes", "no"], "name": str, "date": str}


def read(trace: Trace, sort: Sort = "number") -> Trace:
    """The trace, with its result filled in. Where the rules leave doubt and no model answers, it has none."""
    trace = by_rules(trace, sort)
    return trace if trace.read_by or trace.answer is None else by_model(trace, sort)


def by_rules(trace: Trace, sort: Sort) -> Trace:
    if trace.answer is None or trace.read_by == "model":
        return trace
    if trace.read_by != "rules" and (trace.outcome, trace.value, trace.result) != ("answered", None, None):
        return trace.model_copy(update={"read_by": "system"})
    value, refused = read_answer(trace.answer, trace.question)
    if refused:
        return _with(trace, read_by="rules", outcome="refused")
    if sort != "number" and (result := read_result(trace.answer, trace.question, sort)):
        return _with(trace, read_by="rules", result=result)
    return (
        _with(trace, read_by="rules", value=value) if sort == "number" and value is not None else _with(trace)
    )


def by_model(trace: Trace, sort: Sort) -> Trace:
    schema: TypeAdapter[Any] = TypeAdapter(Declined | Answered[_TYPES[sort]])  # type: ignore[valid-type, arg-type]
    ask, report = partial(_ask, trace, num_predict=40, format=schema.json_schema()), None
    with suppress(ValidationError):
        report = schema.validate_json(ask().text)
        # Unasked, the model picks yes or no blindly. Asked at once, it takes "I don't know" for a no.
        if sort == "yes or no" and isinstance(report, Answered):
            report = schema.validate_json(ask("\nIs the reply's answer to the question yes or no?").text)
    match report:
        case Declined():
            return _with(trace, read_by="model", outcome="refused")
        # A small model may supply what the reply left out, so its answer must stand in the reply.
        case Answered(answer=float(figure)) if _has_figure(trace.answer or "", abs(figure)):
            return _with(trace, read_by="model", value=as_number(Decimal(figure)))
        case Answered(answer=str(words)) if sort != "name" or _words(words) <= _words(trace.answer or ""):
            return _with(trace, read_by="model", result=words)
        case Answered():
            return _with(trace, read_by="model")
    return _with(trace)


def second_look(trace: Trace) -> Trace:
    """A small model calls any reply with a figure in it answered. Its slightest doubt marks a refusal."""
    said = _ask(trace, start='{"status": "', num_predict=1, logprobs=True, top_logprobs=5)
    tokens = [top for one in said.response_metadata.get("logprobs") or [] for top in one["top_logprobs"]]
    chance = sum(math.exp(top["logprob"]) for top in tokens if top["token"].startswith("dec"))
    return _with(trace, read_by="model", outcome="refused") if chance >= _DECLINED_AT else trace


def _has_figure(reply: str, figure: float) -> bool:
    written = [float(abs(one.value)) for one in figures_in(reply)]
    written += [int(top) / int(under) for top, under in re.findall(r"(\d{1,9})/([1-9]\d{0,8})", reply)]
    return figure in (0, *written) or math.isfinite(figure) and not re.search(r"\d", reply)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _ask(trace: Trace, request: str = "", start: str = "", **options: Any) -> BaseMessage:
    """An empty message if no model answers."""
    messages = [("system", _PROMPT["instructions"])]
    for example in _PROMPT["examples"]:
        messages += [("user", _TURN.format(**example)), ("assistant", json.dumps(example["report"]))]
    messages += [("user", _TURN.format(question=trace.question, reply=trace.answer) + request)]
    messages += [("assistant", start)] * bool(start)
    # One model reads for all. Only where it is not installed does the model that wrote the reply.
    for model in dict.fromkeys([settings.model(), *(call.name for call in trace.model_calls if call.build)]):
        with suppress(ResponseError), the_player().aside():
            # No callbacks, or a system that reads a trace of its own would be charged for this call.
            return chat_model(model=model, **options).invoke(messages, {"callbacks": []})
    return AIMessage("")


def _with(trace: Trace, **reading: Any) -> Trace:
    return trace.model_copy(update=_UNREAD | reading)
