"""Call the tools for a plan: each argument held to its type, and each call made once."""

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import ToolCall

from labkit.errors import CannotAnswer, LabkitError
from labkit.model.capture import tool_text
from labkit.systems.bounded.signatures import WRAPPER, Function
from labkit.systems.bounded.values import Fault, Name, handed_out, taken_in, worded
from labkit.systems.breaker import Breaker
from labkit.tools.as_text import cause_of
from labkit.tools.own import RETURNS

type Found = tuple[Any, list[str]]  # A value, and the steps to it in words.


class Toolbox:
    def __init__(self, functions: Iterable[Function], breaker: Breaker | None) -> None:
        self.functions = {function.name: function for function in functions}
        self.notes: list[str] = []  # What the tools that ran are about.
        self._breaker = breaker
        # Kept over the retry too, since a tool may do more than read.
        self._results: dict[str, tuple[Any, str] | Fault] = {}

    def call(self, function: Function, values: dict[str, Any]) -> Found:
        arguments = {
            name: handed_out(value, function.parameters[name], name)
            for name, value in values.items()
            if value is not None or name in function.required
        }
        if (key := repr((function.tool.name, sorted(arguments.items())))) not in self._results:
            call = ToolCall(name=function.tool.name, args=arguments, id="plan", type="tool_call")
            if self._breaker:
                self._breaker.admit([call])
            try:
                self._results[key] = _run(function, call)
            except LabkitError, CannotAnswer:
                raise
            except Exception as error:
                cause = cause_of(error).strip(".\"' \n")[:300]
                self._results[key] = Fault(f"“{cause}”")
        if isinstance(outcome := self._results[key], Fault):
            raise Fault(f"{function.name} says {outcome}")
        result, words = outcome
        if field := function.field:
            result = taken_in(result, {"properties": {field: function.returns}}).get(Name(field))
        value = result if field else taken_in(result, function.returns)
        step = f"{function.name.replace('_', ' ').strip()} ({worded([*values.values()])})".removesuffix(
            " (none)"
        )
        if value is None:
            raise Fault(f"{step} finds nothing")
        self.notes.append(words or function.field.replace("_", " ") or function.tool.description.rstrip("."))
        return value, [words if words and not field else f"{step}: {worded(value)}"]


def _run(function: Function, call: ToolCall) -> tuple[Any, str]:
    """The result, and the tool's own words for it if it has any."""
    tool, words = function.tool, ""
    if tool.response_format == "content":
        result = tool.invoke(call["args"])
    elif (message := tool.invoke(call)).status == "error":
        raise ValueError(tool_text(message))
    elif message.artifact is None:
        result = tool_text(message)
    elif RETURNS in (tool.metadata or {}):
        result = message.artifact["structured_content"]
        result = result[WRAPPER] if list(result) == [WRAPPER] else result
    else:
        result, words = message.artifact, tool_text(message)
    if isinstance(result, str) and result.startswith("Error"):  # As LangChain words a failed call.
        raise ValueError(result)
    return result, words
