"""What each tool takes and gives, as JSON schemas with two more keys: `kind` for a NewType, and `unit`."""

import inspect
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, is_dataclass, replace
from keyword import iskeyword
from types import NoneType, UnionType
from typing import Annotated, Any, NewType, TypeAliasType, get_args, get_origin, get_type_hints, is_typeddict

from langchain_core.tools import BaseTool
from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel, PydanticUserError, TypeAdapter

from labkit.reading.words import words_in
from labkit.tools.as_text import arguments_schema
from labkit.tools.own import RETURNS

type Schema = dict[str, Any]

MAX_DEPTH = 4  # Of records within records. One that holds its own kind would never end.
WRAPPER = "result"  # The one field of the record in which MCP sends a result that is no record.
_SORTS = {"integer": "number", "number": "number", "boolean": "yes/no", "array": "list", "object": "record"}


@dataclass(frozen=True, eq=False)
class Function:
    """What a plan calls: a tool, or one field of the record that a tool gives."""

    name: str
    tool: BaseTool
    parameters: dict[str, Schema]
    required: list[str]
    returns: Schema
    field: str = ""
    record: str = ""  # The name of the class that has the field.

    def noun_for(self, parameter: str) -> str:
        """What a parameter stands for. In `get_item(name)`, only the rest of the signature says so."""
        words = [word for word in words_in(parameter) if word not in ("name", "id")]
        return " ".join(words or words_in(self.record) or words_in(self.tool.name)[-1:])

    @property
    def subject(self) -> str:
        """The parameter, if it needs nothing but one name."""
        return (
            self.required[0] if [sort_of(self.parameters[one]) for one in self.required] == ["name"] else ""
        )

    @property
    def description(self) -> str:
        notes = [
            f"{name}: {one['description']}" for name, one in self.parameters.items() if "description" in one
        ]
        return " ".join(" ".join([self.tool.description, *notes]).split())

    def stub(self) -> str:
        listed = [
            (self.noun_for(name).replace(" ", "_") if name == self.subject and self.field else name)
            + f": {shown(one)}" * bool(shown(one))
            + f"={one.get('default')!r}" * (name not in self.required)
            for name, one in self.parameters.items()
        ]
        return f"{self.name}({', '.join(listed)})" + f" -> {shown(self.returns)}" * bool(shown(self.returns))


def functions_of(tools: Iterable[BaseTool]) -> list[Function]:
    """Each field of a record is a function of its own, since a small model garbles `order("A-17").item`."""
    found = []
    for whole in map(_function, tools):
        fields = whole.returns.get("properties", {})
        found += [
            replace(
                whole, name=_spelled(name), returns=one, field=name, record=whole.returns.get("title", "")
            )
            for name, one in fields.items()
        ] or [whole]
    counts = Counter(one.name for one in found)
    return [
        replace(one, name=_spelled(f"{one.tool.name}_{one.field}"))
        if one.field and counts[one.name] > 1
        else one
        for one in found
    ]


def sort_of(schema: Schema) -> str:
    match schema:
        case {"format": "date" | "time" | "date-time"}:
            return "date"
    return _SORTS.get(str(schema.get("type")), "name")


def shown(schema: Schema) -> str:
    """Only what the name of a parameter or a function cannot say."""
    match schema:
        case {"kind": name} | {"unit": name}:
            return str(name)
        case {"enum": choices}:
            return "|".join(map(json.dumps, choices))
        case {"format": "date" | "time" | "date-time" as name}:
            return name.replace("-", "")
        case {"items": item}:
            return f"list[{shown(item)}]".removesuffix("[]")
        case {"properties": fields}:
            return (
                "{"
                + ", ".join(f"{name}: {shown(one)}".removesuffix(": ") for name, one in fields.items())
                + "}"
            )
    return ""


def _function(tool: BaseTool) -> Function:
    code = getattr(tool, "func", None)
    hints = get_type_hints(code, include_extras=True) if inspect.isroutine(code) else {}
    schema = arguments_schema(tool)
    parameters = {}
    for name, field in schema.get("properties", {}).items():
        parameters[name] = one = _simplified(field) | _described(hints.get(name, Any))
        if "unit" in one:  # LangChain took it for a description.
            one.pop("description", None)
    served = _simplified(dereference_refs((tool.metadata or {}).get(RETURNS) or {}))
    if list(served.get("properties", [])) == [WRAPPER]:
        served = _simplified(served["properties"][WRAPPER])
    returned = hints.get("return", Any)
    if tool.response_format != "content":  # A pair: words for a model, and a value for code.
        returned = [Any, *get_args(returned)][-1]
    return Function(
        _spelled(tool.name), tool, parameters, schema.get("required", []), served | _described(returned)
    )


def _spelled(name: str) -> str:
    name = re.sub(r"\W+", "_", name)
    return name if name.isidentifier() and not iskeyword(name) else f"_{name}"


def _simplified(schema: Schema) -> Schema:
    """An optional value is shown as the value."""
    options = [one for one in schema.get("anyOf", []) if one.get("type") != "null"]
    return options[0] | schema if len(options) == 1 else schema


def _described(hint: Any, depth: int = 0) -> Schema:
    origin, parts = get_origin(hint), [part for part in get_args(hint) if part not in (NoneType, ...)]
    if depth > MAX_DEPTH:
        return {}
    if isinstance(hint, TypeAliasType):
        return _described(hint.__value__, depth + 1)
    if isinstance(hint, NewType):
        return _described(hint.__supertype__, depth) | {"kind": hint.__name__}
    if origin is Annotated:
        schema = _described(parts[0], depth)
        # Longer text is what LangChain takes for a description.
        units = [note for note in parts[1:] if isinstance(note, str) and " " not in note.replace(" per ", "")]
        return (
            schema | {"unit": units[0]} if units and schema.get("type") in ("number", "integer") else schema
        )
    if origin is UnionType and len(parts) == 1:
        return _described(parts[0], depth)
    if origin in (list, set, tuple) and len(parts) == 1:
        return {"type": "array", "items": _described(parts[0], depth + 1)}
    is_a_class = isinstance(hint, type) and (issubclass(hint, BaseModel) or hasattr(hint, "_fields"))
    if is_a_class or is_dataclass(hint) or is_typeddict(hint):
        fields = get_type_hints(hint, include_extras=True)
        names = getattr(hint, "model_fields", fields)
        return {
            "type": "object",
            "title": hint.__name__,
            "properties": {name: _described(fields[name], depth + 1) for name in names},
        }
    try:
        return TypeAdapter(hint).json_schema()
    except PydanticUserError:  # A class of the user's own. Its fields show once a tool returns one.
        return {}
