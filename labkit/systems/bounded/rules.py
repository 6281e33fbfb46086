"""The model reads a figure out of the bank's rules. Code accepts it only if a rule really holds it."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel, Field, create_model

from labkit.figures import figures_in
from labkit.systems.bounded.prompts import in_words

_NOTHING_DUE = re.compile(r"(?i)\b(?:no|none|nothing|not|free)\b")


class Finding(BaseModel):
    """The quotation comes first, so that the figure is read from a rule and not recalled."""

    rule: str = Field(max_length=300)
    figure: str = Field(max_length=16)


class Rate(NamedTuple):
    text: str  # Such as $2.50, 3% or 60.
    rule: str


@lru_cache(maxsize=64)
def rate_card(kinds: tuple[str, ...], rules: str) -> type[BaseModel]:
    """The schema of a reply that gives each of these kinds a figure from the rules, or none."""
    written = re.findall(r"\d+(?:[.,]\d+)*%?", rules)
    choices = list(dict.fromkeys([*written, *(f"${text}" for text in written if "%" not in text), "none"]))
    # Only the server enforces the choices. `grounded` is the check, and it also reads "3% of the amount".
    fields: dict = {in_words(kind): (str, Field(json_schema_extra={"enum": [*choices]})) for kind in kinds}
    return create_model("Rates", **fields)


def grounded(figure: str, quotation: str, rules: str) -> Rate | None:
    """The figure with the unit that its rule gives it, or None if the model found none.

    Raises `ValueError` if the model wrote a figure that no rule holds.
    """
    sentences = re.split(r"\n|(?<=[.!?]) ", rules)

    def closeness(sentence: str) -> float:
        return SequenceMatcher(None, quotation.lower(), sentence.lower()).ratio()

    if not (claimed := figures_in(figure)) or claimed[0].value == 0:
        rule = max(sentences, key=closeness)
        says_so = figure != "not stated" and closeness(rule) > 0.8 and _NOTHING_DUE.search(rule)
        return Rate("$0", rule) if says_so else None
    value, unit, _ = claimed[0]
    holders = [
        (one, sentence)
        for sentence in sentences
        for one in figures_in(sentence)
        if one.value == value and unit in ("", one.unit)
    ]
    if not holders:
        raise ValueError(f"no rule holds {figure}")
    found, rule = max(holders, key=lambda holder: closeness(holder[1]))
    return Rate({"$": f"${found.value:f}", "%": f"{found.value:f}%", "": f"{found.value:f}"}[found.unit], rule)
