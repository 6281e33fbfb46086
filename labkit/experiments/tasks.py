"""A task file, and the grade that a trace gets on one of its tasks."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from labkit import paths
from labkit.errors import LabkitError
from labkit.spanish import english_name
from labkit.systems import MAX_QUESTION_CHARACTERS
from labkit.tools.files import located, numbered_json_lines
from labkit.tools.table import number_reader, read_rows
from labkit.trace import Trace

MAX_TASKS = 10_000
TOLERANCE = 0.01

_REFUSE = re.compile(r"refuse|null|none|n/?a|[-–—]|ninguna|rechazar", re.IGNORECASE)

Kind = Literal["simple", "compound", "trap"]


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _unquoted(answer: Any) -> Any:
    """A number in quotes, if it has only one reading. "1.200" and "1,200" each have two."""
    return float(answer) if isinstance(answer, str) and re.fullmatch(r"-?\d+(\.\d\d?)?", answer) else answer


class Task(BaseModel, frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True):
    id: str = Field(min_length=1)
    kind: Annotated[Kind, BeforeValidator(_lower)]
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    answer: Annotated[float, Field(strict=True, allow_inf_nan=False), BeforeValidator(_unquoted)] | None
    tools: Annotated[tuple[str, ...], BeforeValidator(lambda names: () if names is None else names)] = ()

    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, fields: Any) -> Any:
        return (
            {_lower(name): value for name, value in fields.items()} if isinstance(fields, Mapping) else fields
        )

    @field_validator("question")
    @classmethod
    def _with_plain_spaces(cls, question: str) -> str:
        return re.sub(r"[^\S\n]", " ", question)

    @field_validator("answer")
    @classmethod
    def _fits_the_kind(cls, answer: float | None, info: ValidationInfo) -> float | None:
        if "kind" in info.data and (answer is None) != (info.data["kind"] == "trap"):
            raise ValueError("a trap's answer is null, and any other task's is a number")
        return answer


Tasks = str | Path | Iterable[Task | Mapping[str, Any]] | None


def load_tasks(tasks: Tasks = None) -> list[Task]:
    """Read a task file, by default the course's suite. A list of dictionaries is checked likewise."""
    tasks = paths.data_dir() / "bank" / "tasks.jsonl" if tasks is None else tasks
    if isinstance(tasks, str | Path):
        path = Path(tasks).expanduser()
        placed = _tabled(path) if path.suffix.lower() in (".csv", ".tsv") else numbered_json_lines(path, Task)
    else:
        placed = _numbered(tasks)
    found: dict[str, Task] = {}
    for where, task in placed:
        if task.id in found:
            raise LabkitError(f"{where}: id: an earlier task has the id {task.id!r} too.")
        if len(found) == MAX_TASKS:
            raise LabkitError(f"{where}: a suite holds at most {MAX_TASKS:,} tasks.")
        found[task.id] = task
    if not found:
        raise LabkitError(f"{tasks} holds no tasks.")
    return list(found.values())


def _numbered(tasks: Iterable[Task | Mapping[str, Any]]) -> Iterator[tuple[str, Task]]:
    for number, given in enumerate(tasks, 1):
        with located(where := f"task {number}"):
            task = Task.model_validate(given)
        yield where, task


def _tabled(path: Path) -> Iterator[tuple[str, Task]]:
    """A spreadsheet needs only questions and answers. An empty answer is a trap only if its kind says so."""
    rows = list(islice(read_rows(path, ("question", "answer")), MAX_TASKS + 1))
    read_answer = number_reader((row["answer"] for _, row in rows), is_money=False)
    for number, (line, row) in enumerate(rows, 1):
        where, refuses = f"{path}, line {line}", bool(_REFUSE.fullmatch(row["answer"]))
        try:
            answer = float(read_answer(row["answer"])) if row["answer"] and not refuses else None
        except ValueError as error:
            raise LabkitError(f"{where}: answer: {error}.") from error
        fields = {
            "id": row.get("id") or number,
            "kind": english_name(row.get("kind", "")) or ("trap" if refuses else "simple"),
            "answer": answer,
            "tools": re.findall(r"[\w.-]+", row.get("tools", "")),
        }
        with located(where):
            task = Task.model_validate(row | fields)
        yield where, task


def is_correct(task: Task, trace: Trace) -> bool:
    """A run that stopped or failed has neither a value nor a refusal, so it earns nothing."""
    if task.answer is None:
        return trace.outcome in ("refused", "escalated")
    # The hair above the tolerance is for floats, in which 4.18 - 4.17 is a little over 0.01.
    margin = TOLERANCE + 1e-9
    return trace.value is not None and math.isclose(trace.value, task.answer, rel_tol=1e-15, abs_tol=margin)
