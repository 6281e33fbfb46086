"""The bench as the lessons call it: on the bank's tools and tasks, unless it is given others."""

from functools import partial
from pathlib import Path
from typing import Any

lazy import pandas as pd

from labkit.bank.defaults import ON_A_BANK, load_tools, system_called
from labkit.bank.text_tools import all_tools
from labkit.errors import LabkitError
from labkit.experiments import entrants, task_files
from labkit.experiments.tasks import Task, Tasks
from labkit.files import paths
from labkit.tools.own import Tools
lazy from labkit.experiments.bench import bench as run_bench

BENCHED = ("chain", "react", "classic", "native", "bounded")


def load_tasks(tasks: Tasks | None = None) -> list[Task]:
    """Read a task file, by default the course's suite. A list of dictionaries is checked likewise."""
    return task_files.load_tasks(paths.data_dir() / "bank" / "tasks.jsonl" if tasks is None else tasks)


def kit_for(tools: Tools | None, data: str | Path | None, *, web: bool = False) -> entrants.Kit:
    if tools is not None and data is not None:
        raise LabkitError("Give your own tools or another bank's data, not both.")
    offered = all_tools(data, web=web) if tools is None else load_tools(tools)
    return entrants.Kit(partial(system_called, tools=offered), offered, (tools, data) != (None, None))


def bench(
    systems: entrants.Systems | None = None,
    tasks: Tasks | None = None,
    *,
    tools: Tools | None = None,
    data: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """One row for each run, with its mark, its cost and its trace.

    A system is a name, `FILE:NAME`, a LangChain runnable, or a function of the question. The options are
    `grader`, `models`, `repeats`, `temperature`, `full` and `on_row`. Every fault that can be seen before
    a run is reported first.
    """
    kit = kit_for(tools, data)
    if tools is not None and tasks is None:
        raise LabkitError(
            "The course's tasks are about its bank. Give your own with --tasks FILE (in Python, tasks=)."
        )
    suite = [entrants.with_whole_names(task, kit.tools) for task in load_tasks(tasks)]
    if systems is None:
        systems = [name for name in BENCHED if tools is None or name not in ON_A_BANK]
    field = {name: entrants.entrant(system, kit) for name, system in entrants.named(systems).items()}
    for name, one in field.items():
        if one.tools is not None:
            entrants.check_tools(name, one.tools, suite)
        elif data is not None:
            fix = "Build it on labkit.all_tools(data), and leave `data` out."
            raise LabkitError(f"`data` cannot reach a system that has tools of its own. {fix}")
    on_default = [name for name, one in field.items() if one.tools is not None and not kit.is_chosen]
    if on_default and not any(task.tools for task in suite) and isinstance(tasks, str | Path):
        print(f"{', '.join(on_default)}: using the course's tools. For yours, pass --tools or tools=.")
    return run_bench(field, suite, **options)
