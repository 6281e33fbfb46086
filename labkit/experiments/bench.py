"""Run systems on a suite of tasks, and grade every run."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

import labkit
from labkit.errors import LabkitError
from labkit.experiments.failures import name_failures
from labkit.experiments.sweep import Row, run_cells
from labkit.experiments.tasks import Task, Tasks, is_correct, load_tasks
from labkit.model import settings
from labkit.model.capture import capture
from labkit.model.catalog import installed_name, library_name
from labkit.model.chat import chat_model
from labkit.model.player import the_player
from labkit.systems import BENCHED, NAMES
from labkit.tools import all_tools
from labkit.trace import Trace

REPEAT_TEMPERATURE = 0.7
MAX_REPEATS = 100
TYPICAL_SECONDS = 20  # A run of the course model on 2 cores, for the estimate that comes before any run.

System = str | Runnable[Any, Any] | Callable[..., Any]


def bench(
    systems: System | Sequence[System] | Mapping[str, System] = BENCHED,
    tasks: Tasks = None,
    *,
    models: str | Sequence[str] = (),
    repeats: int = 1,
    temperature: float | None = None,
    data: str | Path | None = None,
    full: bool = False,
    on_row: Callable[[Row], object] | None = None,
) -> pd.DataFrame:
    """One row for each run, with its grade, its cost and its trace.

    A system is a name, a LangChain runnable, or a function of the question. `models`, `temperature` and
    each repeat's seed are set in the relay, so they reach a runnable that was built with another model.
    Like a sweep, a live bench takes only a few tasks unless `full` is set, and resumes after an interrupt.
    """
    suite, tools = _mixed(load_tasks(tasks)), all_tools(data)
    runners = {name: _runner(system, tools, data) for name, system in _named(systems).items()}
    chosen = [installed_name(name) for name in ([models] if isinstance(models, str) else models)]
    if not 1 <= repeats <= MAX_REPEATS:
        raise LabkitError(f"repeats is {repeats}. Give a number from 1 to {MAX_REPEATS}.")
    if repeats > 1 and temperature is None:
        temperature = REPEAT_TEMPERATURE  # At 0, each repeat would be a copy of the first.

    def run(task: Task, model: str | None, system: str, repeat: int) -> Row:
        sampling = {"temperature": temperature} | ({"seed": repeat} if temperature else {})
        options = {} if temperature is None else sampling
        with the_player().overriding(model, options):
            trace = runners[system](task.question)
        if (model or options) and not all(call.build for call in trace.model_calls):
            fix = "Build it on labkit.chat_model(), or leave out models, repeats and temperature."
            raise LabkitError(f"{system} does not call its model through labkit.url(). {fix}")
        return _row(task, trace, model)

    # The model varies slowest, since loading one takes longer than a run.
    grid = product(dict.fromkeys(chosen) or [None], runners, range(1, repeats + 1))
    cells = [{"model": model, "system": system, "repeat": repeat} for model, system, repeat in grid]
    return run_cells(run, suite, cells, full, on_row, TYPICAL_SECONDS)


def _row(task: Task, trace: Trace, model: str | None) -> Row:
    correct, calls = is_correct(task, trace), trace.model_calls
    return {
        "model": library_name(model or (calls[0].name if calls else settings.model())),
        "item": task.id,  # What `rates` and `paired` count by. As the id, it survives joining two tables.
        "id": task.id,
        "kind": task.kind,
        "question": task.question,
        "answer": trace.answer,
        "value": trace.value,
        "expected": task.answer,
        "outcome": trace.outcome,
        "correct": correct,
        "failures": () if correct else name_failures(task, trace),
        "tools_used": tuple(call.name for call in trace.tool_calls),
        "model_calls": len(calls),
        "empty_replies": sum(call.problem == "empty reply" for call in calls),
        "prompt_tokens": sum(call.prompt_tokens for call in calls),
        "reply_tokens": sum(call.reply_tokens for call in calls),
        "tokens": trace.tokens,
        "seconds": trace.seconds,
        "trace": trace,
    }


def _mixed(tasks: list[Task]) -> list[Task]:
    """One of each kind in turn, so that the first few, or a run cut short, cover every kind."""
    kinds = dict.fromkeys(task.kind for task in tasks)
    turns = zip_longest(*([task for task in tasks if task.kind == kind] for kind in kinds))
    return [task for turn in turns for task in turn if task]


def _named(systems: System | Sequence[System] | Mapping[str, System]) -> Mapping[str, System]:
    if isinstance(systems, Mapping):
        return systems
    listed = [systems] if isinstance(systems, str | Runnable) or callable(systems) else systems
    named = {
        one if isinstance(one, str) else getattr(one, "__name__", type(one).__name__): one for one in listed
    }
    if len(named) < len(listed):
        raise LabkitError(
            'Two systems have the same name. Name them, as in {"mine": agent, "stock": "native"}.'
        )
    return named


def _runner(system: System, tools: list[BaseTool], data: str | Path | None) -> Callable[[str], Trace]:
    if isinstance(system, str):
        if system not in NAMES:
            raise LabkitError(f"There is no system {system!r}. The names are {', '.join(NAMES)}.")
        return partial(getattr(labkit, system), tools=tools, llm=chat_model())
    if not (isinstance(system, Runnable) or callable(system)):
        raise LabkitError(f"A system is a name, a runnable or a function, not {type(system).__name__}.")
    if data is not None:
        if isinstance(system, Runnable) or "tools" not in inspect.signature(system).parameters:
            fix = "Build it on labkit.all_tools(data), and leave `data` out."
            raise LabkitError(f"`data` cannot reach a system that has tools of its own. {fix}")
        system = partial(system, tools=tools)
    wrap = _input_for(system) if isinstance(system, Runnable) else str
    return lambda question: capture(system, wrap(question))


def _input_for(runnable: Runnable[Any, Any]) -> Callable[[str], Any]:
    """An agent wants messages, a prompt wants its one blank filled, and a model takes plain text."""
    schema = runnable.get_input_jsonschema()
    fields = schema.get("required") or list(schema.get("properties", []))
    if "messages" in fields:
        return lambda question: {"messages": [("user", question)]}
    if hasattr(runnable, "input_keys") and not fields:  # AgentExecutor does not publish its input.
        fields = ["input"]
    if len(fields) > 1:
        fix = "Pass a function that takes the question and invokes it."
        raise LabkitError(f"This runnable has several inputs: {', '.join(fields)}. {fix}")
    return (lambda question: {fields[0]: question}) if fields else str
