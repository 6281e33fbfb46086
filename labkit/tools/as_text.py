"""A text agent writes a tool's input as one string. Say what to write, and turn that into arguments."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml
from langchain_core.callbacks import Callbacks, dispatch_custom_event
from langchain_core.messages import ToolCall
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, Tool
from langchain_core.utils.json_schema import dereference_refs

from labkit.errors import LabkitError
from labkit.model.capture import CORRECTION_EVENT, tool_text

READS_TEXT = "reads_text"  # In a tool's metadata: it reads one string itself, and its description says how.


def reads_text(tool: BaseTool) -> bool:
    return isinstance(tool, Tool) or READS_TEXT in (tool.metadata or {})


def listed(tool: BaseTool) -> str:
    """The tool's line in a prompt."""
    about = tool.description if reads_text(tool) else f"{tool.description} Input: {_input_of(tool)}".strip()
    return f"{tool.name}: {about}" if about else tool.name


def needs_input(tool: BaseTool) -> bool:
    return reads_text(tool) or bool(arguments_schema(tool).get("required"))


def observe(tool: BaseTool, text: str, callbacks: Callbacks = None) -> str:
    """Run the tool. Bad input and a tool that raises are observations too, so that the run goes on."""
    config: RunnableConfig | None = {"callbacks": callbacks} if callbacks else None

    def rejection(error: Any) -> str:
        return f"Error: {cause_of(error)}. Send this input: {_input_of(tool)}"

    try:
        call = (
            text
            if reads_text(tool)
            else ToolCall(name=tool.name, args=_arguments(tool, text), id="text", type="tool_call")
        )
    except ValueError as error:
        dispatch_custom_event(
            CORRECTION_EVENT, {"output": rejection(error), "problem": "tool error"}, config=config
        )
        return rejection(error)
    try:
        result = tool.model_copy(update={"handle_validation_error": rejection}).invoke(call, config)
    except Exception as error:
        if complaint := complaint_about(error):
            return complaint
        raise
    return str(result) if isinstance(call, str) else tool_text(result) or "nothing"


def cause_of(error: Any) -> str:
    """Pydantic's own text holds its version, which must stay out of a prompt."""
    faults = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in getattr(error, "errors", list)()]
    return "; ".join(faults) or str(error)


def complaint_about(error: Exception) -> str | None:
    """What the model is told of a tool's exception. None for labkit's own, which are meant for the user."""
    return None if isinstance(error, LabkitError) else f"Error: {type(error).__name__}: {error}"


def arguments_schema(tool: BaseTool) -> dict[str, Any]:
    schema: Any = tool.tool_call_schema
    return dereference_refs(schema if isinstance(schema, dict) else schema.model_json_schema())


def _input_of(tool: BaseTool) -> str:
    schema = arguments_schema(tool)
    fields = {}
    for name, field in schema.get("properties", {}).items():
        optional = "" if name in schema.get("required", []) else "optional"
        fields[name] = ", ".join(filter(None, [_type_of(field), optional, field.get("description")]))
    if len(fields) < 2:
        return next((f"the {name} ({about})" for name, about in fields.items()), "none")
    return "{" + ", ".join(f'"{name}": <{about}>' for name, about in fields.items()) + "}"


def _type_of(field: dict[str, Any]) -> str:
    match field:
        case {"enum": choices}:
            return " or ".join(map(json.dumps, choices))
        case {"anyOf": options}:
            return " or ".join(map(_type_of, options))
        case {"properties": parts}:
            return "{" + ", ".join(f'"{name}": {_type_of(part)}' for name, part in parts.items()) + "}"
        case {"items": item}:
            return f"list of {_type_of(item)}"
        case {"format": "date"}:
            return "YYYY-MM-DD"
    return str(field.get("type", "any"))


def _arguments(tool: BaseTool, text: str) -> dict[str, Any]:
    """From JSON, from `name=value` pairs, or from values in order. The tool's schema then judges them."""
    schema = arguments_schema(tool)
    fields = schema.get("properties", {})
    if not fields or (not schema.get("required") and text.lower() in ("", "none")):
        return {}
    pairs, count = re.subn(
        rf"(^|[{{(,\n]) *[\"']?({'|'.join(map(re.escape, fields))})[\"']? *[=:]", r"\1 \2: ", text
    )
    given = _parsed(text, "{" + re.sub(r"(?<!,)\n", ",", pairs.strip("{}() \n")) + "}" if count else "")
    if len(fields) == 1 and not (isinstance(given, dict) and given.keys() == fields.keys()):
        [(name, field)] = fields.items()
        if isinstance(given, dict) and len(given) == 1 and field.get("type") != "object":
            [given] = given.values()  # Under any name, one value can only be meant for the one argument.
        elif field.get("type") == "array":
            given = _parsed(f"[{text.strip('[]')}]")
        elif field.get("type") != "object":
            given = text
        given = {name: given}
    elif not isinstance(given, dict):
        values = _parsed(f"[{text.strip('[]()')}]")
        if not isinstance(values, list) or len(values) > len(fields):
            raise ValueError("that is not the tool's input")
        given = dict(zip(fields, values, strict=False))
    # Left out, an argument would change the result unseen.
    if unknown := [name for name in given if name not in fields]:
        raise ValueError(f"there is no argument {unknown[0]}")
    return {name: _as_type(value, fields[name].get("type")) for name, value in given.items()}


def _parsed(text: str, loosely: str = "") -> Any:
    """JSON, or else YAML, which is JSON that needs no quotes. Its base loader makes only text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(yaml.YAMLError, RecursionError):
        return yaml.load(loosely or text, yaml.BaseLoader) if (loosely or text)[:1] in "[{" else None
    return None


def _as_type(value: Any, wanted: str | None) -> Any:
    """Quotes are a model's weak point, and an MCP server may be strict about them."""
    if wanted == "string" and isinstance(value, int | float):
        return str(value)
    if wanted in ("integer", "number", "boolean") and isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value.lower())
    return value
