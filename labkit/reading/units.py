"""Units of measure, by pint, with three currencies added. No currency converts into another."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

lazy import pint

from labkit.reading.figures import Figure
from labkit.reading.words import FILLER

CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£"}


@cache
def registry() -> pint.UnitRegistry:
    units: pint.UnitRegistry = pint.UnitRegistry()
    for definition in "USD = [USD] = _ = dollar", "EUR = [EUR] = _ = euro", "GBP = [GBP]":
        units.define(definition)
    return units


@lru_cache(maxsize=5000)
def unit_named(name: str) -> pint.Unit | None:
    for code, sign in CURRENCIES.items():
        name = name.replace(sign, code)
    for spelling in name, name.replace(" ", "_"), name.lower(), name.upper():
        with suppress(Exception):  # Its parser passes on whatever its tokenizer raised.
            return registry().Unit(spelling) if spelling else None
    return None


def currency_in(unit: pint.Unit) -> str:
    """The code of the currency that the unit counts, as USD per kg does, or nothing."""
    return next((code for code in CURRENCIES if unit.dimensionality.get(f"[{code}]")), "")


def size_of(value: Any) -> Any:
    """Without its unit, if it has one."""
    return getattr(value, "magnitude", value)


def quantity_of(figure: Figure) -> Any:
    """The figure with the unit that stands beside it, or as a bare number."""
    following = re.findall(r"^[ -]?([a-z/]*)", figure.match.string[figure.match.end() :])[0]
    money = (figure.match["sign"] or figure.match["money"] or "").strip().removeprefix("us ")
    name = money or figure.unit or following
    # To the library, "in" is an inch and "a" a year.
    unit = None if name in FILLER else unit_named(name)
    return (
        float(figure.value) * unit if unit and (unit.dimensionality or name == "%") else float(figure.value)
    )


def units_in(text: str) -> list[pint.Unit]:
    """The units that a text names with no figure, as in "how many minutes" and "in kg"."""
    words = re.findall(r"(?i)(?<!\d )(?<!\d)(?<!per )\b(?:in ([\w/$€£%]+)|(\w{3,}s)\b)", text)
    found = (unit_named(word) for word in map("".join, words) if word not in FILLER and not word.isdigit())
    return list(dict.fromkeys(unit for unit in found if unit and unit.dimensionality))
