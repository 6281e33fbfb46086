"""Have the model read a reply that the rules cannot. It sees the question and the reply, never the key."""

import json
import math
import re
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import yaml
from ollama import ResponseError
from pydantic import BaseModel, TypeAdapter, ValidationError

from labkit.answers import Sort, as_number, read_answer, read_result
from labkit.figures import figures_in
from labkit.model import settings
from labkit.model.chat import chat_model
from labkit.model.player import the_player
from labkit.trace import Trace

_PROMPT = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_TURN = "Question: {question}\nReply: {reply}"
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
    # One model reads for all. Only where it is not installed does the model that wrote the reply.
    models = dict.fromkeys([settings.model(), *(call.name for call in trace.model_calls if call.build)])
    match next(filter(None, (_ask(model, sort, trace) for model in models)), None):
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


def _has_figure(reply: str, figure: float) -> bool:
    written = [float(abs(one.value)) for one in figures_in(reply)]
    written += [int(top) / int(under) for top, under in re.findall(r"(\d{1,9})/([1-9]\d{0,8})", reply)]
    return figure in (0, *written) or math.isfinite(figure) and not re.search(r"\d", reply)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _ask(model: str, sort: Sort, trace: Trace) -> Any:
    schema: TypeAdapter[Any] = TypeAdapter(Declined | Answered[_TYPES[sort]])  # type: ignore[valid-type]
    messages = [("system", _PROMPT["instructions"])]
    for example in _PROMPT["examples"]:
        messages += [("user", _TURN.format(**example)), ("assistant", json.dumps(example["report"]))]
    messages.append(("user", _TURN.format(question=trace.question, reply=trace.answer)))
    llm = chat_model(model=model, num_predict=40, format=schema.json_schema())
    try:
        with the_player().aside():
            # No callbacks, or a system that reads a trace of its own would be charged for this call.
            return schema.validate_json(llm.invoke(messages, {"callbacks": []}).text)
    except ResponseError, ValidationError:
        return None


def _with(trace: Trace, **reading: Any) -> Trace:
    return trace.model_copy(update=_UNREAD | reading)
