"""A plan's values. A tool's types go with its result, so that no name or unit lands in the wrong place."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

lazy import pint

from labkit.reading.units import CURRENCIES, currency_in, registry, unit_named
from labkit.reading.words import words_in
from labkit.systems.bounded.signatures import Schema

MAX_NAME_WORDS = 5
MAX_SHOWN = 6  # Items of a list, in an answer's working.


class Fault(Exception):
    """What is wrong with a plan, in words for the model and for the user."""


class Name(str):
    """Text that is equal in any letter case. `kind` is its NewType, if it has one."""

    kind = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and self.casefold() == other.casefold()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.casefold())


def taken_in(value: Any, schema: Schema) -> Any:
    """A tool's result as plain data. Nothing else is within a plan's reach, so it can call no method."""
    match value:
        case None | bool() | date() | time():
            return value
        case Enum():
            return taken_in(value.value, schema)
        case str():
            with suppress(ValueError):
                if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?|\d\d:\d\d(:\d\d)?", value):
                    return (time if ":" in value[:3] else datetime if value[10:] else date).fromisoformat(
                        value
                    )
            name = Name(value)
            name.kind = schema.get("kind", "")
            return name
        case Real() | Decimal():
            number = int(value) if isinstance(value, Integral) else float(value)
            return number * unit if "unit" in schema and (unit := unit_named(schema["unit"])) else number
        case timedelta():
            return span_of(value)
        case Mapping():
            fields = schema.get("properties", {})
            return {Name(key): taken_in(one, fields.get(key, {})) for key, one in value.items()}
        case object(magnitude=size, units=unit):
            return registry().Quantity(size, str(unit))
        case object(_fields=names) | object(__dataclass_fields__=names) | object(__pydantic_fields__=names):
            return taken_in({name: getattr(value, name) for name in names}, schema)
        case Iterable():
            items = sorted(value, key=str) if isinstance(value, set) else value
            return [taken_in(one, schema.get("items", {})) for one in items]
    return taken_in(str(value), schema)


def handed_out(value: Any, schema: Schema, name: str) -> Any:
    """A value as the argument that `schema` describes."""
    match value:
        case Name(kind=kind) if kind and schema.get("kind", kind) != kind:
            raise Fault(f"{value} is a {kind}, and no {schema['kind']}")
        case str() if "enum" in schema:
            # By its words alone, "A-" is also "A+".
            for spelled in str, str.casefold, words_in:
                if (
                    len(fitting := [one for one in schema["enum"] if spelled(str(one)) == spelled(value)])
                    == 1
                ):
                    return fitting[0]
            raise Fault(f"{value} is no {name}: there are {worded(schema['enum'])}")
        case dict() if schema.get("type") == "string":
            raise Fault(f"a whole record is no {name}")
        case list():
            return [handed_out(one, schema.get("items", {}), name) for one in value]
        case date() | time():
            return value.isoformat()
        case str():
            return str(value)
    if has_unit(value):
        value = value.m_as(unit_named(schema.get("unit", "")) or reduced(value).units)
    is_a_number = isinstance(value, Real) and not isinstance(value, bool)
    return worded(value) if is_a_number and schema.get("type") == "string" else tidied(value)


def is_prose(value: Any) -> bool:
    """Whether a tool has answered in a sentence, and not with one name."""
    return isinstance(value, str) and len(value.split()) > MAX_NAME_WORDS


def has_unit(value: Any) -> bool:
    return hasattr(value, "units")


def combined(left: Any, symbol: Callable[[Any, Any], Any], right: Any) -> Any:
    """A bare number takes the unit of the other side, and beside a date it counts days."""
    if isinstance(left, date | time) or isinstance(right, date | time):
        return _on_the_calendar(left, symbol, right)
    if symbol in (operator.mul, operator.truediv, math.pow):
        if not all(has_unit(one) or isinstance(one, Real) for one in (left, right)):
            raise TypeError
        return tidied(left ** float(right) if symbol is math.pow and has_unit(left) else symbol(left, right))
    left, right = reduced(left), reduced(right)
    if has_unit(left) != has_unit(right):
        bare, unit = (right, left.units) if has_unit(left) else (left, right.units)
        # The 1 in 1 + rate is the whole, and not one per cent.
        bare = registry().Quantity(bare, "" if unit.dimensionless and abs(bare) <= 1 else unit)
        left, right = (left, bare) if has_unit(left) else (bare, right)
    return tidied(symbol(left, right))


def reduced(value: Any) -> Any:
    """With the units cancelled that can be."""
    if not has_unit(value) or value.units == "percent":
        return value
    if "percent" in (powers := dict(value.unit_items())):
        value = value.to(value.units / registry().percent ** powers["percent"])
    value = value.to_reduced_units()
    if (code := currency_in(value.units)) and value.dimensionality[f"[{code}]"] > 1:
        raise Fault("it multiplies money by money")
    return tidied(value.m_as("") if value.dimensionless else value)


def tidied(value: Any) -> Any:
    """Without the noise of binary fractions, which would make 0.1 * 3 more than 0.3."""
    if has_unit(value):
        return registry().Quantity(tidied(value.magnitude), value.units)
    return float(f"{value:.14g}") if isinstance(value, float) else value


def span_of(span: timedelta) -> pint.Quantity:
    return span.total_seconds() / 3600 * registry().hour if span.seconds else span.days * registry().day


def worded(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{Decimal(f'{value:.6f}' if abs(value) >= 1 else f'{value:.6g}').normalize():f}"
        case list():
            more = f" and {len(value) - MAX_SHOWN} more" * (len(value) > MAX_SHOWN)
            return ", ".join(map(worded, value[:MAX_SHOWN])) + more or "none"
        case dict():
            return f"({', '.join(f'{key} {worded(one)}' for key, one in value.items())})"
    if not has_unit(value := reduced(value)):
        return worded(value) if isinstance(value, float) else str(value)
    if sign := CURRENCIES.get(str(value.units)):
        return f"{'-' * (value.magnitude < 0)}{sign}{rounded(abs(value.magnitude), 2):,.2f}"
    if value.check("[time]"):  # "90 d" is not how people write it.
        return f"{worded(value.magnitude)} {value.units}{'s' * (value.magnitude != 1)}"
    return f"{worded(value.magnitude)} {value.units:~P}".replace(" %", "%")


def rounded(value: Any, places: int = 0) -> Any:
    """As a bank rounds. Python's own `round` sends a half to the even neighbour."""
    if has_unit(value := reduced(value)):
        return rounded(value.magnitude, places) * value.units
    return float(Decimal(str(value)).quantize(Decimal(1).scaleb(-places), "ROUND_HALF_UP"))


def _on_the_calendar(left: Any, symbol: Callable[[Any, Any], Any], right: Any) -> Any:
    if not isinstance(left, date | time):
        left, right = (right, left) if symbol is operator.add else (left, right)
    if isinstance(left, time):
        ends = [
            datetime.combine(date(2000, 1, 2), one) if isinstance(one, time) else one for one in (left, right)
        ]
        result = _on_the_calendar(ends[0], symbol, ends[1])
        return result.time() if isinstance(result, datetime) else result
    if not isinstance(right, date):
        if isinstance(left, datetime) and not has_unit(right):
            raise Fault("say what is added to the time, as in timedelta(minutes=5)")
        right = timedelta(days=right.m_as("day") if has_unit(right) else right)
    return span_of(result) if isinstance(result := symbol(left, right), timedelta) else result
