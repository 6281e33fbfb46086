"""Run systems on a suite of tasks, and mark every run."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product, zip_longest
from typing import Any

import pandas as pd
from tqdm import tqdm

from labkit.errors import LabkitError, ModelError
from labkit.experiments import entrants
from labkit.experiments.results import Grader, Run, as_table
from labkit.experiments.sweep import TRIES, Row, each_row, is_passing, measured
from labkit.experiments.tasks import Task
from labkit.files.user_code import named_by
from labkit.model import settings
from labkit.model.catalog import installed_name
from labkit.model.player import the_player
from labkit.trace import source_of

REPEAT_TEMPERATURE = 0.7
MAX_REPEATS = 100
TYPICAL_SECONDS = 20  # A run of the course model on 2 cores, for the estimate that comes before any run.


def bench(
    field: Mapping[str, entrants.Entrant],
    tasks: list[Task],
    *,
    grader: Grader | str | None = None,
    models: str | Sequence[str] = (),
    repeats: int = 1,
    temperature: float | None = None,
    full: bool = True,
    on_row: Callable[[Row], object] | None = None,
) -> pd.DataFrame:
    """One row for each run, with its mark, its cost and its trace.

    `models`, `temperature` and each repeat's seed are set in the relay, so they reach a runnable that was
    built with another model. `grader(task, trace)` gives True, False or None, in place of labkit's mark.
    With `full=False`, a live bench takes only a few tasks. After an interrupt, the same call resumes.
    """
    if not 1 <= repeats <= MAX_REPEATS:
        raise LabkitError(f"repeats is {repeats}. Give a number from 1 to {MAX_REPEATS}.")
    if repeats > 1 and temperature is None:
        temperature = REPEAT_TEMPERATURE  # At 0, each repeat would be a copy of the first.
    judge = named_by(grader) if isinstance(grader, str) else grader
    suite = _mixed(tasks)
    chosen = [installed_name(name) for name in ([models] if isinstance(models, str) else models)]
    # The model varies slowest, since loading one takes longer than a run.
    grid = product(dict.fromkeys(chosen) or [None], field, range(1, repeats + 1))
    cells: list[Row] = [{"model": model, "system": name, "repeat": repeat} for model, name, repeat in grid]

    def attempt(task: Task, model: str | None, system: str, repeat: int) -> Row:
        sampling = {"temperature": temperature} | ({"seed": repeat} if temperature else {})
        options, before = {} if temperature is None else sampling, len(comparison.calls)
        try:
            with the_player().overriding(model, options):
                trace = measured(lambda: field[system].run(task.question), comparison)
        except ModelError as error:
            if not is_passing(error):
                raise
            return {"run": Run.lost(task, system, model, repeat, str(error))}
        if (model or options) and trace.model_calls and len(comparison.calls) == before and not trace.error:
            fix = "Build it on labkit.chat_model(), or leave out models, repeats and temperature."
            raise LabkitError(f"{system} does not call its model through labkit.url(). {fix}")
        return {"run": Run(task, system, model, repeat, trace)}

    def settle(run: Run) -> None:
        if judge:
            run.regrade(judge)
        if on_row:
            on_row(run.as_row())

    runs: list[Run] = []
    in_doubt: list[Run] = []
    outage = ""
    try:
        with the_player().comparison() as comparison:
            for run in _until_down(each_row(attempt, suite, cells, comparison, full, TYPICAL_SECONDS)):
                runs.append(run)
                run.grade(ask_model=False)
                if run.mark == "unclear":
                    in_doubt.append(run)
                else:
                    settle(run)
    except ModelError as error:
        if all(run.is_lost for run in runs) or comparison.is_mixed:
            raise
        outage = _how_to_resume(error)
        print(outage)
    # Read last: between two runs, the reader's prompt would push the system's out of Ollama's cache.
    delay = 0 if comparison.is_live and in_doubt else 8  # A replay should leave no bar in a lesson.
    for run in tqdm(in_doubt, "Reading replies", unit="reply", delay=delay, file=sys.stdout):
        run.grade(ask_model=not outage)
        settle(run)
    if outage:
        ran = {(run.model, run.system, run.repeat, run.task.id) for run in runs}
        left = [(cell, task) for cell in cells for task in suite if (*cell.values(), task.id) not in ran]
        runs += [Run.lost(task, reason="The bench ended before this run.", **cell) for cell, task in left]
    results = as_table([run.as_row() for run in runs]).assign(source=source_of(comparison.calls))
    results.attrs["outage"] = outage
    return results


def _mixed(tasks: list[Task]) -> list[Task]:
    """One of each kind in turn, so that the first few, or a run cut short, cover every kind."""
    kinds = dict.fromkeys(task.kind for task in tasks)
    turns = zip_longest(*([task for task in tasks if task.kind == kind] for kind in kinds))
    return [task for turn in turns for task in turn if task]


def _until_down(rows: Iterator[dict[str, Any]]) -> Iterator[Run]:
    """A server that loses one run after another is as good as down."""
    lost = 0
    for row in rows:
        yield (run := row["run"])
        if (lost := lost + 1 if run.is_lost else 0) == TRIES:
            raise ModelError(run.trace.error)


def _how_to_resume(error: ModelError) -> str:
    # Live mode keeps its replies too, and only this process would look at them.
    mode = " In a new process, set LABKIT_MODE=auto, so that they are used." * (settings.mode() == "live")
    return f"The bench ended early. {error}\nTo resume, run it again: the replies so far are kept.{mode}"
