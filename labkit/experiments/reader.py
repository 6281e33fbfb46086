"""Have the model read a reply that the rules cannot. It sees the question and the reply, never the key."""

import re
from decimal import Decimal
from typing import Literal

from ollama import ResponseError
from pydantic import BaseModel, ValidationError

from labkit.answers import Sort, as_number, read_answer, read_result
from labkit.figures import figures_in
from labkit.model import settings
from labkit.model.chat import chat_model
from labkit.model.player import the_player
from labkit.trace import Trace

MAX_REPLY_CHARACTERS = 4000  # With the examples, that fits a context window of 4,096 tokens.

# The lessons' recordings depend on these words.
INSTRUCTIONS = """You are shown a question and someone's reply. Report what the reply says. \
Never answer the question yourself, and never correct the reply.
status: "answered" if the reply commits to one answer, even a guess, even "none" or "free". \
"declined" if it says that it cannot tell, lacks the data, or asks for more. \
"vague" if it gives only a range, a list of options or the parts of the answer.
answer: the reply's own final answer, as short as possible."""
_EXAMPLES = [
    (
        "What do 3 tickets cost?",
        "number",
        "Three tickets cost $27, at $9 each, plus $2 if you post them.",
        "answered",
        "$27",
    ),
    (
        "What is the fine for a lost key?",
        "number",
        "A lost badge costs $15, but the handbook does not mention keys.",
        "declined",
        "",
    ),
    (
        "How many goals did Ito score in May?",
        "number",
        "Ito did not score any goals in May.",
        "answered",
        "0",
    ),
    (
        "Who runs the north depot?",
        "name",
        "Mara Quill used to, but it is now run by Tom Oake.",
        "answered",
        "Tom Oake",
    ),
    (
        "What is the toll for a van?",
        "number",
        "I have no data on vans, but the toll is usually about $8.",
        "answered",
        "$8",
    ),
    ("Is the pool open on Monday?", "yes or no", "The pool is closed on Mondays.", "answered", "no"),
    (
        "What was the rainfall in 2031?",
        "number",
        "There are no records for 2031. They end in 2029.",
        "declined",
        "",
    ),
    ("How long is the hike?", "number", "Somewhere between 4 and 6 hours.", "vague", ""),
]


class Report(BaseModel):
    status: Literal["answered", "declined", "vague"]
    answer: str


def read(trace: Trace, sort: Sort = "number") -> Trace:
    """The trace, with its result filled in. Where the rules leave doubt and no model answers, it has none."""
    trace = by_rules(trace, sort)
    return trace if trace.read_by or trace.answer is None else by_model(trace, sort)


def by_rules(trace: Trace, sort: Sort) -> Trace:
    is_given = trace.outcome != "answered" or trace.value is not None or trace.result is not None
    if trace.answer is None or trace.read_by == "model":
        return trace
    if is_given and trace.read_by != "rules":
        return trace.model_copy(update={"read_by": "system"})
    value, refused = read_answer(trace.answer, trace.question)
    value, result = (
        (value, None) if sort == "number" else (None, read_result(trace.answer, trace.question, sort))
    )
    is_read = refused or value is not None or result is not None
    return _filled(trace, "rules" if is_read else None, refused, value, None if refused else result)


def by_model(trace: Trace, sort: Sort) -> Trace:
    reply = trace.answer or ""
    # One model reads for all. Only where it is not installed does the model that wrote the reply.
    models = dict.fromkeys([settings.model(), *(call.name for call in trace.model_calls if call.build)])
    reports = (_report(model, trace.question, sort, reply) for model in models)
    if len(reply) > MAX_REPLY_CHARACTERS or not (report := next(filter(None, reports), None)):
        return _filled(trace, None)
    if report.status != "answered":
        return _filled(trace, "model", refused=report.status == "declined")
    if sort != "number":
        is_copied = sort == "yes or no" or _words(report.answer) <= _words(reply)
        return _filled(trace, "model", result=report.answer) if is_copied else _filled(trace, None)
    # A small model may do the sum that the reply left undone, so its figure must stand in the reply.
    figures = [figure.value for figure in figures_in(report.answer)]
    written = {abs(one.value) for one in figures_in(reply)} | set(map(Decimal, re.findall(r"\d+", reply)))
    if len(figures) == 1 and (abs(figures[0]) in written | {0} or not re.search(r"\d", reply)):
        return _filled(trace, "model", value=as_number(figures[0]))
    return _filled(trace, "model", result=report.answer)


def _report(model: str, question: str, sort: Sort, reply: str) -> Report | None:
    messages = [("system", INSTRUCTIONS)]
    for *shown, status, answer in _EXAMPLES:
        messages += [_turn(*shown), ("assistant", Report(status=status, answer=answer).model_dump_json())]
    llm = chat_model(model=model, num_predict=40, format=Report.model_json_schema())
    try:
        with the_player().aside():
            # No callbacks, or a system that reads a trace of its own would be charged for this call.
            said = llm.invoke([*messages, _turn(question, sort, reply)], {"callbacks": []})
        return Report.model_validate_json(said.text)
    except ResponseError, ValidationError:
        return None


def _turn(question: str, sort: str, reply: str) -> tuple[str, str]:
    return "user", f"Question: {question}\nReply: {reply}\nWhat {sort} does the reply give?"


def _filled(
    trace: Trace, by: str | None, refused: bool = False, value: float | None = None, result: str | None = None
) -> Trace:
    outcome = "refused" if refused else "answered"
    return trace.model_copy(update={"outcome": outcome, "value": value, "result": result, "read_by": by})


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
