"""Load tasks from a spreadsheet, from JSON Lines or from a list, and tell what sort each key is."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

lazy from openpyxl.cell.cell import ERROR_CODES

from labkit.errors import LabkitError
from labkit.experiments.keys import decimals_of
from labkit.experiments.tasks import Task, Tasks, lower
from labkit.files.text import located, numbered_json_lines
from labkit.reading import spanish
from labkit.reading.answers import YES_OR_NO
from labkit.reading.columns import date_reader, number_reader
from labkit.reading.dates import DATE
from labkit.reading.numbers import SCALES
from labkit.reading.spanish import english_name, with_english_months
from labkit.reading.table import read_rows

MAX_TASKS = 10_000

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
_REFUSE = re.compile(f"refuse|refusal|null|[-–—]|{spanish.REFUSE}", re.IGNORECASE)
# A refusal too, unless the kind says otherwise.
_NOTHING = re.compile(f"none|n/?a|{spanish.NOTHING}", re.IGNORECASE)
# A unit is a word or two in lower case, or a short symbol, so "12 Angry Men" is a name. So is the code 007.
_NUMBER = re.compile(
    r"(?P<number>[-+−(]?(?:US\$|USD|EUR|[$€£])? ?[-−]?(?!0\d)\.?\d(?:[\d.,'’ ]*\d)?(?:[eE][+-]?\d+)?\)?-?)"
    rf"(?: (?P<scale>{'|'.join(SCALES)}))?"
    r"(?: ?(?!(?:st|nd|rd|th)$)(?P<unit>[%$€£]|°\w?|[a-z][\w/]*(?: [a-z]+)?|(?<= )[A-Z]\w?[A-Z]?))?"
)

type Placed = Iterable[tuple[str, Any]]  # Each task's fields, after the words that say where it stands.


def load_tasks(tasks: Tasks) -> list[Task]:
    """Read a task file. A list of dictionaries is checked likewise."""
    placed: Placed
    if isinstance(tasks, str | Path):
        path = Path(tasks).expanduser()
        placed = (
            _tabled(path) if path.suffix.lower() in _TABLES else numbered_json_lines(path, dict[str, Any])
        )
    else:
        placed = ((f"task {number}", given) for number, given in enumerate(tasks, 1))
    found: dict[str, Task] = {}
    for where, task in _checked(list(islice(placed, MAX_TASKS + 1))):
        if task.id in found:
            raise LabkitError(f"{where}: id: an earlier task has the id {task.id!r} too.")
        if len(found) == MAX_TASKS:
            raise LabkitError(f"{where}: a suite holds at most {MAX_TASKS:,} tasks.")
        found[task.id] = task
    if not found:
        raise LabkitError(f"{tasks} holds no tasks.")
    return list(found.values())


def _tabled(path: Path) -> Placed:
    """An empty answer is a trap only if its kind says so."""
    for line, row in read_rows(path, ("question", "answer")):
        kind = english_name(row.get("kind", ""))
        fields = {
            "kind": kind or (None if row["answer"] else "simple"),
            "tools": re.findall(r"[\w.-]+", row.get("tools", "")),
        }
        yield f"{path}, line {line}", row | fields | {"answer": row["answer"] or None}


def _checked(placed: list[tuple[str, Any]]) -> Iterator[tuple[str, Task]]:
    rows = [
        {lower(name): cell for name, cell in one.items()} if isinstance(one, Mapping) else one
        for _, one in placed
    ]
    # All the keys together settle what 1.250 and 03/04/2026 mean.
    texts = [row["answer"] for row in rows if isinstance(row, dict) and isinstance(row.get("answer"), str)]
    read_number = number_reader(filter(None, map(_number_in, texts)), is_money=False)
    read_date = date_reader(filter(_is_a_day, texts))
    for number, ((where, _), row) in enumerate(zip(placed, rows, strict=True), 1):
        if isinstance(row, dict) and "answer" in row:
            if lower(row.get("kind")) in (None, "", "trap") and _NOTHING.fullmatch(
                str(row["answer"]).strip()
            ):
                row["answer"] = None
            try:
                row |= _key(row["answer"], read_number, read_date)
            except ValueError as error:
                raise LabkitError(f"{where}: answer: {error}.") from error
            kind = row.get("kind") or ("trap" if row["answer"] is None else "simple")
            row |= {"id": number if row.get("id") in (None, "") else row["id"], "kind": kind}
        with located(where):
            task = Task.model_validate(row)
        yield where, task


def _key(
    given: Any, read_number: Callable[[str], Decimal], read_date: Callable[[str], date]
) -> dict[str, Any]:
    if not isinstance(given, str):
        return {"answer": given.date() if isinstance(given, datetime) else given}
    if not (text := given.strip()) or _REFUSE.fullmatch(text):
        return {"answer": None}
    if text.startswith("#") and text in ERROR_CODES:
        raise ValueError(f"{text} is a spreadsheet's error")
    if (word := text.lower().rstrip(".")) in YES_OR_NO:
        return {"answer": YES_OR_NO[word]}
    if _is_a_day(text):
        return {"answer": read_date(text)}
    if not (digits := _number_in(given)) or not (parts := _NUMBER.fullmatch(text)):
        return {"answer": text}
    value = read_number(digits) * SCALES.get(parts["scale"], 1)
    return {
        "answer": float(value),
        "unit": parts["unit"] or "",
        "decimals": 0 if parts["scale"] else decimals_of(value),
    }


def _number_in(text: str) -> str | None:
    is_a_version = re.fullmatch(r"\d+(\.\d+){2,}", text.strip()) and re.search(r"\.\d\d?\b", text)
    parts = None if _is_a_day(text) or is_a_version else _NUMBER.fullmatch(text.strip())
    # A workbook's cell is passed on as it is, since it knows that it is exact.
    return parts and (text if parts["number"] == text or parts["unit"] == "%" else parts["number"])


def _is_a_day(text: str) -> bool:
    english = re.sub(r"(?<=[a-z])-|-(?=[a-z])", " ", with_english_months(text).lower().strip())
    found = DATE.search(english)
    has_a_day = found and (found["day"] or found["day_first"] or len(found["numeric"] or "") > 7)
    return bool(
        re.fullmatch(r"\d\d?([/.-])\d\d?\1\d{2,4}", english)
        or has_a_day
        and re.search(r"\d{4}|\d\d$", english)
        and len(english.split()) <= 5
    )
