"""Trace each figure that a run wrote back to the question or to an observation."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from labkit.reading.figures import Figure, figures_in
from labkit.trace import Trace

NO_SOURCE = "no source"
ANSWER = "the answer"


class Finding(NamedTuple):
    figure: float
    written_in: str  # "the answer", or the model's step before a call to the calculator.
    source: str

    @property
    def is_grounded(self) -> bool:
        return NO_SOURCE not in self.source


def audit(trace: Trace) -> list[Finding]:
    """A finding for each figure in a formula or in the answer. A source shows where, never that it fits."""
    years = map(Decimal, re.findall(r"\b\d{4}\b", trace.question))
    known = dict.fromkeys([*_spellings(figures_in(trace.question)), *years], "the question")
    rows, written_in = 0, "the code"
    findings: list[Finding] = []
    for step, span in enumerate(trace.spans):
        if span.kind == "model":
            written_in = f"step {step}"
        if span.kind != "tool" or span.problem:
            continue
        source = f"step {step}, {span.name}"
        if span.name == "calculator":
            # Inside a function's brackets, a comma separates arguments.
            formula = span.input.replace(",", ", ") if re.search(r"[a-z]\(", span.input) else span.input
            used = _looked_up(formula, written_in, _CONSTANTS | known, rows)
            findings += used
            if not all(finding.is_grounded for finding in used):  # Or the calculator would launder it.
                source += f", from a figure with {NO_SOURCE}"
        else:
            rows += len(re.findall(r"(?m)^\d", span.output))
        known = dict.fromkeys(_spellings(figures_in(span.output)), source) | known
    return findings + _looked_up(trace.answer or "", ANSWER, known, rows)


_CONSTANTS = dict.fromkeys(map(Decimal, (0, 1, 2, 100)), "a constant")


def _looked_up(text: str, place: str, known: dict[Decimal, str], rows: int) -> list[Finding]:
    findings = {}
    for figure in figures_in(text):
        size = abs(figure.value)
        could_count = figure.unit not in ("$", "%") and size <= rows and size == int(size)
        source = known.get(size, "perhaps a count of rows" if could_count else NO_SOURCE)
        findings[size] = Finding(float(figure.value), place, source)
    return list(findings.values())


def _spellings(figures: list[Figure]) -> list[Decimal]:
    """Each figure as it stands, and rounded up or down to cents. 3% may also be written 0.03 or 1.03."""
    sizes = [abs(figure.value) for figure in figures]
    shares = [abs(figure.value) / 100 for figure in figures if figure.unit == "%"]
    rounded = [Decimal(cut(size * 100)) / 100 for size in sizes for cut in (math.floor, math.ceil)]
    return [*sizes, *rounded, *shares, *(1 + share for share in shares)]
