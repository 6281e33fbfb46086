"""Turn each system that a user names into a function from a question to a trace."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from labkit.errors import LabkitError
from labkit.experiments.tasks import Task
from labkit.files.user_code import named_by
from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.trace import Trace

type System = str | Runnable[Any, Any] | Callable[..., Any]
type Systems = System | Sequence[System] | Mapping[str, System]


class Kit(NamedTuple):
    """The systems that go by a name, and the tools that they get."""

    system_called: Callable[[str], Callable[..., Trace]]
    tools: list[BaseTool]
    is_chosen: bool  # Tools that the user chose also go to any function that takes `tools`.


class Entrant(NamedTuple):
    run: Callable[[str], Trace]
    tools: list[BaseTool] | None  # None if it brings its own.


def named(systems: Systems) -> Mapping[str, System]:
    if isinstance(systems, Mapping):
        return systems
    listed = [systems] if isinstance(systems, str | Runnable) or callable(systems) else systems
    names = [
        one.rpartition(":")[2] if isinstance(one, str) else getattr(one, "__name__", type(one).__name__)
        for one in listed
    ]
    if len(set(names)) == len(listed):
        return dict(zip(names, listed, strict=True))
    if all(isinstance(one, str) for one in listed):
        return {str(one): one for one in listed}
    raise LabkitError('Two systems have the same name. Name them, as in {"mine": agent, "stock": "native"}.')


def entrant(system: System, kit: Kit, **model_options: Any) -> Entrant:
    if isinstance(system, str) and (":" in system or system.endswith(".py")):
        system = named_by(system)
    elif isinstance(system, str):
        run = partial(kit.system_called(system), tools=kit.tools, llm=chat_model(**model_options))
        return Entrant(run, kit.tools)
    if isinstance(system, Runnable):
        wrap = _input_for(system)
        return Entrant(lambda question: capture(system, wrap(question)), None)
    if not callable(system):
        raise LabkitError(f"A system is a name, a runnable or a function, not {type(system).__name__}.")
    signature = inspect.signature(system)
    wanted = signature.parameters.get("tools")
    given = {"tools": kit.tools} if wanted and (kit.is_chosen or wanted.default is wanted.empty) else {}
    try:
        signature.bind("the question", **given)
    except TypeError as error:
        name = getattr(system, "__name__", "A system")
        raise LabkitError(
            f"{name}{signature} must take the question as its only required argument."
        ) from error
    return Entrant(partial(capture, partial(system, **given)), given.get("tools"))


def with_whole_names(task: Task, tools: Sequence[BaseTool]) -> Task:
    """A table's cell is split at every space, and "Ferry Times" may be one tool."""
    names = sorted((re.escape(tool.name) for tool in tools), key=len, reverse=True)
    spelled = {tool.name.lower(): tool.name for tool in tools}
    found = re.findall(rf"(?i)(?:{'|'.join([*names, r'\S+'])})(?!\S)", " ".join(task.tools))
    return task.model_copy(update={"tools": tuple(spelled.get(name.lower(), name) for name in found)})


def check_tools(name: str, tools: Sequence[BaseTool], tasks: Sequence[Task]) -> None:
    offered = [tool.name for tool in tools]
    for task in tasks:
        if lacking := [tool for tool in task.tools if tool not in offered]:
            raise LabkitError(
                f"Task {task.id} names the tool {lacking[0]}, and {name} has only {', '.join(offered)}. "
                "Give it your tools with --tools FILE (in Python, tools=), or mend the task."
            )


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
