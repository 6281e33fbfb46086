"""The checks of the capstone. They show that each part is there. The rubric says how good it is."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from checking import Case, Exercise, NotStarted, Sheet, compared

import labkit
from labkit.experiments.tasks import Tasks
from labkit.tools.own import Tools

SYSTEMS = ["agent", "chain"]


def _started(*answers: Any) -> None:
    if any(answer is ... for answer in answers):
        raise NotStarted("Replace the three dots with your work.")


def _at_least(what: str, count: int, least: int, hint: str = "") -> Case:
    return Case(what, str(count), f"at least {least}", count >= least, hint)


def _tools(tools: Tools) -> Iterator[Case]:
    _started(tools)
    try:
        loaded = labkit.load_tools(tools or [])
    except labkit.LabkitError as error:
        raise NotStarted(str(error)) from error
    yield _at_least("tools", len(loaded), 2, "With one tool, the agent has nothing to choose.")
    for tool in loaded:
        about = tool.description
        says_when_not = bool(re.search(r"(?i)\b(not|never|only|don't)\b", about))
        hint = "Write the description as the function's docstring."
        yield Case(tool.name, about, "when to use it, and when not", says_when_not, hint)


def _tasks(tasks: Tasks) -> Iterator[Case]:
    _started(tasks)
    try:
        loaded = labkit.load_tasks(tasks or [])
    except labkit.LabkitError as error:
        raise NotStarted(str(error)) from error
    yield _at_least("different questions", len({task.question for task in loaded}), 12)
    kinds = Counter(task.kind for task in loaded)
    yield from (_at_least(f"{kind} tasks", kinds[kind], 2) for kind in ("simple", "compound", "trap"))


def _bench(results: pd.DataFrame) -> Iterator[Case]:
    _started(results)
    yield compared("systems", sorted(set(results["system"])), SYSTEMS, "Name them as in the comment.")
    for system, runs in results.groupby("system"):
        yield _at_least(f"tasks run by {system}", runs["id"].nunique(), 12, "Bench all your tasks.")
        errors = [trace.error for trace in runs["trace"] if trace.error]
        ran = int((runs["model_calls"] > 0).sum()) - len(errors)
        yield _at_least(
            f"runs of {system} that used the model and ended", ran, 1, errors[0] if errors else ""
        )


def _defence(results: pd.DataFrame, choice: str, defence: str) -> Iterator[Case]:
    _started(results, choice, defence)
    yield Case("your choice", choice, " or ".join(SYSTEMS), choice.strip().lower() in SYSTEMS)
    yield _at_least("words", len(defence.split()), 80)
    for system, right in results.groupby("system")["correct"].sum().items():
        is_quoted = bool(re.search(rf"(?<![\d.]){right}(?!\.?\d)", defence))
        hint = "Give the count in digits."
        yield Case(
            f"right answers of {system}", "quoted" if is_quoted else "missing", str(right), is_quoted, hint
        )


sheet = Sheet(
    Exercise("tools and descriptions", _tools, "This check reads words, not meaning."),
    Exercise("tasks", _tasks),
    Exercise("a chain and an agent, benched", _bench),
    Exercise("a defence", _defence, "No check can judge an argument. Use the rubric."),
)
check, summary = sheet.check, sheet.summary
