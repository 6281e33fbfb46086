"""A question's units. Code converts them, since a small model multiplies where it should divide."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

lazy import pint

from labkit.reading.figures import figures_in
from labkit.reading.units import quantity_of, registry, size_of, unit_named, units_in
from labkit.systems.bounded.signatures import Function, Schema, sort_of
from labkit.systems.bounded.values import has_unit


class Units:
    def __init__(self, question: str, functions: Iterable[Function]) -> None:
        figures = [quantity_of(figure) for figure in figures_in(question)]
        self._given = set(map(size_of, figures))
        self._percents = {one.magnitude: one for one in figures if has_unit(one) and one.units == "percent"}
        self._asked = units_in(question)
        self._named = [*self._asked, *(one.units for one in figures if has_unit(one))]
        self.functions = [self._with_units(one) for one in functions]
        schemas = json.dumps([[one.parameters, one.returns] for one in self.functions], default=str)
        self._of_tools = [
            unit for name in re.findall(r'"unit": "([^"]+)"', schemas) if (unit := unit_named(name))
        ]
        measured = {dimension for unit in self._of_tools for dimension in unit.dimensionality}
        self._of_figures = {
            one.magnitude: one.units
            for one in figures
            if has_unit(one) and set() < set(one.dimensionality) <= measured
        }

    def attached(self, number: float) -> Any:
        """The 600 of "600 g" weighs something, so a tool that takes kilograms gets 0.6."""
        return number * self._of_figures[number] if number in self._of_figures else number

    def compared(self, sides: list[Any]) -> list[Any]:
        """Beside a rate, the 0.5 of "0.5%" is no half."""
        if not any(has_unit(one) and one.units == "percent" for one in sides):
            return sides
        return [self._percents.get(one, one) if isinstance(one, int | float) else one for one in sides]

    def only_converts(self, amount: Any, factor: Any) -> bool:
        """Whether the factor is the model's own try at another unit, as in grams ÷ 1000."""
        if (
            not has_unit(amount)
            or not isinstance(factor, int | float)
            or factor <= 3
            or factor in self._given
        ):
            return False
        return any(
            math.isclose(max(size := (1 * part).m_as(target), 1 / size), factor, rel_tol=0.01)
            for part in map(registry().Unit, dict(amount.unit_items()))
            for unit in [*self._of_tools, *self._named]
            for target in map(registry().Unit, ["", *dict((1 * unit).unit_items())])
            if part.is_compatible_with(target)
        )

    def as_asked(self, result: Any) -> Any:
        fitting = [unit for unit in self._asked if has_unit(result) and result.is_compatible_with(unit)]
        return result.to(fitting[0]) if fitting else result

    def _with_units(self, function: Function) -> Function:
        """A plain number gets the unit that its name or description gives, where the question has another."""

        def measured(schema: Schema, name: str, about: str = "") -> Schema:
            last = name.rpartition("_")[2] if "per_" not in name else ""
            stated: list[pint.Unit] = units_in(f"in {last}") or units_in(about)
            if sort_of(schema) != "number" or "unit" in schema or len(stated) != 1:
                return schema
            differs = any(unit != stated[0] and unit.is_compatible_with(stated[0]) for unit in self._named)
            return schema | {"unit": str(stated[0])} if differs else schema

        if not self._named:
            return function
        return replace(
            function,
            parameters={name: measured(one, name) for name, one in function.parameters.items()},
            returns=measured(
                function.returns, function.name, "" if function.field else function.tool.description
            ),
        )
