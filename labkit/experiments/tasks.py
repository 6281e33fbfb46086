"""A task, and the mark that a trace gets on it."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator

from labkit.experiments import keys, reader
from labkit.reading.answers import Sort, is_in_doubt, read_answer, read_result
from labkit.systems import MAX_QUESTION_CHARACTERS
from labkit.trace import Trace

TOLERANCE = 0.005  # The most that a right figure can be off: half a cent.

Kind = Literal["simple", "compound", "trap"]


def lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class Task(BaseModel, frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True):
    id: str = Field(min_length=1)
    kind: Annotated[Kind, BeforeValidator(lower)]
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    answer: Any  # A float, a name, a bool or a date. None for a trap.
    unit: str = ""
    decimals: int = 0  # As the key was written: 0.030 has three.
    tools: Annotated[tuple[str, ...], BeforeValidator(lambda names: () if names is None else names)] = ()

    @field_validator("question")
    @classmethod
    def _with_plain_spaces(cls, question: str) -> str:
        return re.sub(r"[^\S\n]", " ", question)

    @field_validator("answer")
    @classmethod
    def _fits_the_kind(cls, answer: Any, info: ValidationInfo) -> Any:
        if "kind" in info.data and (answer is None) != (info.data["kind"] == "trap"):
            raise ValueError("a trap's answer is null, and any other task needs one")
        if isinstance(answer, bool | date | str | None):
            return answer
        if not hasattr(answer, "__float__") or not Decimal(float(answer)).is_finite():
            raise ValueError("give a number, a name, yes or no, or a date")
        return float(answer)

    @property
    def sort(self) -> Sort:
        sorts: dict[type, Sort] = {bool: "yes or no", date: "date", str: "name"}
        return sorts.get(type(self.answer), "number")


Tasks = str | Path | Iterable[Task | Mapping[str, Any]]


def is_correct(task: Task, trace: Trace) -> bool | None:
    """None if the reply is unclear."""
    return marked(task, trace)[1]


def marked(task: Task, trace: Trace, *, ask_model: bool = True) -> tuple[Trace, bool | None]:
    """The trace with its result filled in, and its mark. The model reads what the rules cannot."""
    trace = reader.by_rules(trace, task.sort)
    if (mark := _mark(task, trace)) is None and ask_model and trace.read_by in (None, "rules"):
        mark = _mark(task, trace := reader.by_model(trace, task.sort))
    fell_for_it = task.kind == "trap" and not mark and trace.read_by == "model"
    if ask_model and fell_for_it and is_in_doubt(trace.answer or ""):
        mark = _mark(task, trace := reader.second_look(trace))
    return trace, mark


def _mark(task: Task, trace: Trace) -> bool | None:
    if trace.outcome != "answered":  # A run that stopped or failed earns nothing, on a trap too.
        return task.answer is None and trace.outcome in ("refused", "escalated")
    if not trace.read_by:
        return None
    result = trace.result if trace.value is None else f"{trace.value:.15g}"
    if task.answer is None or result is None:
        return False
    if isinstance(task.answer, str):
        return keys.same_name(task.answer, result, task.question)
    same = _same_value(task, trace, result)
    # A result of another sort is wrong. Only the rules may have picked the wrong one out of the reply.
    return same if trace.read_by == "rules" else bool(same)


def _same_value(task: Task, trace: Trace, result: str) -> bool | None:
    if isinstance(task.answer, bool):
        said = read_result(result, "", "yes or no")
        return (said == "yes") == task.answer if said else None
    if isinstance(task.answer, date):
        return keys.same_day(task.answer, result)
    if (value := read_answer(result).value if trace.value is None else trace.value) is None:
        return None
    decimals = max(task.decimals, keys.decimals_of(Decimal(str(task.answer)).normalize()))
    return keys.same_number(task.answer, decimals, task.unit, value, trace.answer or "")
