"""A bench's runs as a table, and that table as a file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

import numpy
import pandas as pd
from pydantic import BaseModel

from labkit.errors import LabkitError
from labkit.experiments.failures import name_failures
from labkit.experiments.sweep import Row
from labkit.experiments.tasks import Task, marked
from labkit.files.saving import save_own
from labkit.files.text import located
from labkit.model import settings
from labkit.model.catalog import library_name
from labkit.trace import Trace

type Grader = Callable[[Task, Trace], bool | None]
type Mark = Literal["right", "wrong", "unclear", "not measured"]

_MARKS: dict[bool | None, Mark] = {True: "right", False: "wrong", None: "unclear"}
_STARTS = {".json": '{"labkit_results":', ".csv": "\ufeffmodel,system,repeat,item,id,"}


@dataclass
class Run:
    task: Task
    system: str
    model: str | None
    repeat: int
    trace: Trace
    mark: Mark = "unclear"

    @classmethod
    def lost(cls, task: Task, system: str, model: str | None, repeat: int, reason: str) -> Self:
        """The server failed, which says nothing about the system."""
        return cls(task, system, model, repeat, Trace.failed(task.question, reason), "not measured")

    @property
    def is_lost(self) -> bool:
        return self.mark == "not measured"

    def grade(self, *, ask_model: bool) -> None:
        if not self.is_lost:
            self.trace, correct = marked(self.task, self.trace, ask_model=ask_model)
            self.mark = _MARKS[correct]

    def regrade(self, grader: Grader) -> None:
        if self.trace.answer is not None:
            self.mark = _MARKS[_own_mark(grader, self.task, self.trace)]

    def as_row(self) -> Row:
        task, trace, calls = self.task, self.trace, self.trace.model_calls
        return {
            "model": library_name(self.model or (calls[0].name if calls else settings.model())),
            "system": self.system,
            "repeat": self.repeat,
            "item": task.id,  # What `rates` and `paired` count by. As the id, it survives joining two tables.
            "id": task.id,
            "kind": task.kind,
            "question": task.question,
            "answer": trace.answer,
            "value": trace.value,
            "result": trace.result,
            "read_by": trace.read_by,
            "expected": task.answer,
            "unit": task.unit,
            "outcome": trace.outcome,
            "mark": self.mark,
            "correct": {"right": True, "wrong": False}.get(self.mark),
            "failures": name_failures(task, trace) if self.mark == "wrong" else (),
            "tools_used": tuple(call.name for call in trace.tool_calls),
            "model_calls": len(calls),
            "empty_replies": sum(call.problem == "empty reply" for call in calls),
            "prompt_tokens": sum(call.prompt_tokens for call in calls),
            "reply_tokens": sum(call.reply_tokens for call in calls),
            "tokens": trace.tokens,
            "seconds": trace.seconds,
            "trace": trace,
        }


def _own_mark(grader: Grader, task: Task, trace: Trace) -> bool | None:
    try:
        correct = grader(task, trace)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise LabkitError(
            f"The grader failed on task {task.id}: {cause}. The replies so far are kept."
        ) from error
    if correct is not None and not isinstance(correct, bool | numpy.bool):
        raise LabkitError(
            f"A grader returns True, False or None. For task {task.id}, it gave {correct!r:.80}."
        )
    return None if correct is None else bool(correct)


def as_table(rows: list[Row]) -> pd.DataFrame:
    """In `correct`, a run with no mark is NA, which sums, means and filters pass over."""
    return pd.DataFrame(rows).astype({"correct": "boolean"})


class _SavedRun(BaseModel, extra="allow"):  # A user's own columns are kept too.
    correct: bool | None
    expected: Any
    expected_is_date: bool = False
    failures: tuple[str, ...]
    tools_used: tuple[str, ...]
    trace: Trace


class _Saved(BaseModel):
    labkit_results: Literal[1]
    runs: list[_SavedRun]


def save_results(results: pd.DataFrame, path: str | Path) -> Path:
    """As JSON that `load_results` reads, traces included. A name that ends in .csv gives a spreadsheet."""
    if Path(path).suffix.lower() == ".csv":
        return save_own(path, _as_csv(results), start_of(path))
    runs = [
        row
        | {"trace": row["trace"].model_dump()}
        | ({"expected_is_date": True} if isinstance(row["expected"], date) else {})
        for row in results.astype(object).where(results.notna(), None).to_dict("records")
    ]
    return save_own(path, json.dumps({"labkit_results": 1, "runs": runs}, default=str), start_of(path))


def start_of(path: str | Path) -> str:
    """What a file of results starts with."""
    if (suffix := Path(path).suffix.lower()) not in _STARTS:
        raise LabkitError(f"Results are saved as .json or .csv, so {path} will not do.")
    return _STARTS[suffix]


def load_results(path: str | Path) -> pd.DataFrame:
    try:
        text = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise LabkitError(f"Cannot read {path}: {error.strerror}.") from error
    with located(f"{path} holds no results that labkit saved as JSON"):
        saved = _Saved.model_validate_json(text)
    columns = (
        [name for name in json.loads(text)["runs"][0] if name != "expected_is_date"] if saved.runs else []
    )
    rows = [
        dict(run) | ({"expected": date.fromisoformat(run.expected)} if run.expected_is_date else {})
        for run in saved.runs
    ]
    return as_table(rows)[columns]


def _as_csv(results: pd.DataFrame) -> str:
    def as_cell(value: Any) -> Any:
        text = "; ".join(value) if isinstance(value, tuple) else value
        # A spreadsheet would run such text as a formula, or turn it into a number or a date.
        is_risky = isinstance(text, str) and text.lstrip()[:1] in [*"=+-@0123456789"]
        return f"'{text}" if is_risky else text

    table = results.drop(columns="trace").astype(object).map(as_cell)
    # The mark tells Excel that it is UTF-8.
    return "\ufeff" + table.to_csv(index=False, lineterminator="\r\n")
