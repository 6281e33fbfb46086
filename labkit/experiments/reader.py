"""Have the model read a reply that the rules cannot. It sees the question and the reply, never the key."""

import json
import re
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import yaml
from ollama import ResponseError
from pydantic import BaseModel, ValidationError

from labkit.answers import Sort, as_number, read_answer, read_result
from labkit.figures import figures_in
from labkit.model import settings
from labkit.model.chat import chat_model
from labkit.model.player import the_player
from labkit.trace import Trace

_PROMPT = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_TURN = "Question: {question}\nReply: {reply}"
_UNREAD = {"outcome": "answered", "value": None, "result": None, "read_by": None}


class Report(BaseModel):
    status: Literal["answered", "declined", "vague"]
    answer: str


class YesOrNo(Report):
    answer: Literal["yes", "no", ""]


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
    reply = trace.answer or ""
    # One model reads for all. Only where it is not installed does the model that wrote the reply.
    models = dict.fromkeys([settings.model(), *(call.name for call in trace.model_calls if call.build)])
    schema = YesOrNo if sort == "yes or no" else Report
    if not (report := next(filter(None, (_ask(one, schema, trace) for one in models)), None)):
        return _with(trace)
    if report.status != "answered":
        return _with(trace, read_by="model", outcome="refused" if report.status == "declined" else "answered")
    if sort == "number" and re.fullmatch(r"\d{1,9}/[1-9]\d{0,8}", report.answer) and report.answer in reply:
        return _with(trace, read_by="model", value=float(Fraction(report.answer)))
    # A small model may supply what the reply left out, so its answer must stand in the reply.
    if sort == "number" and len(figures := figures_in(report.answer)) == 1:
        written = {abs(one.value) for one in figures_in(reply)}
        if not written or abs(figures[0].value) in written | {0}:
            return _with(trace, read_by="model", value=as_number(figures[0].value))
    is_copied = set(re.findall(r"\w+", report.answer.casefold())) <= set(re.findall(r"\w+", reply.casefold()))
    return (
        _with(trace, read_by="model", result=report.answer) if is_copied or sort != "name" else _with(trace)
    )


def _ask(model: str, schema: type[Report], trace: Trace) -> Report | None:
    messages = [("system", _PROMPT["instructions"])]
    for example in _PROMPT["examples"]:
        messages += [("user", _TURN.format(**example)), ("assistant", json.dumps(example["report"]))]
    messages.append(("user", _TURN.format(question=trace.question, reply=trace.answer)))
    llm = chat_model(model=model, num_predict=40, format=schema.model_json_schema())
    try:
        with the_player().aside():
            # No callbacks, or a system that reads a trace of its own would be charged for this call.
            return schema.model_validate_json(llm.invoke(messages, {"callbacks": []}).text)
    except ResponseError, ValidationError:
        return None


def _with(trace: Trace, **reading: Any) -> Trace:
    return trace.model_copy(update=_UNREAD | reading)
