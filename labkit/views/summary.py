"""A bench in tables and notes, for the terminal and for the report."""

from datetime import date
from typing import Any

import pandas as pd

from labkit.experiments import statistics
from labkit.experiments.failures import failure_counts
from labkit.views.lines import harmless

_READERS = {"system": "The system gave", "rules": "The grader read", "model": "The model read"}


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By title."""
    card = statistics.scorecard(results)
    right = _by_system(statistics.rates(results, ["system", "kind"]))
    right.loc["all"] = statistics.spelled(card)
    marks = results.value_counts(["mark", "system"]).unstack(fill_value=0)
    order = [mark for mark in ("right", "wrong", *statistics.UNMARKED) if mark in marks.index]
    costs = card.drop(columns=["rate", "low", "high", "n", *statistics.UNMARKED], errors="ignore")
    parts = {
        "Right answers, with 95% intervals": right,
        "Marks": marks.loc[order, card.index],
        "Task by task": statistics.differences(results),
        "Cost of a run": costs.T.map(lambda cost: f"{cost:g}" if abs(cost) < float("inf") else "-"),
        "Failures (a wrong run can show several)": failure_counts(results).T,
    }
    if results["repeat"].max() > 1:
        parts["pass^k: k tries at one task all succeed"] = _by_system(statistics.pass_k(results))
    return {
        title: table.rename_axis(index=None, columns=None) for title, table in parts.items() if len(table)
    }


def notes(results: pd.DataFrame) -> list[str]:
    errors = pd.Series([trace.error for trace in results["trace"]]).value_counts().head(3)
    said = [f"{count} of {len(results)} runs ended with: {error!r:.200}" for error, count in errors.items()]
    if unread := (results["read_by"].isna() & (results["mark"] == "unclear")).sum():
        said.append(
            f"Unclear, since no model could read them: {unread} of {len(results)} replies. "
            "`labkit doctor` checks the model. A system can also return labkit.Answer or labkit.Refusal."
        )
    return [*said, f"{results['id'].nunique()} tasks · {statistics.sources(results)}"]


def as_text(results: pd.DataFrame) -> str:
    results = statistics.by_system_and_model(results)
    parts = [f"{title}\n{table.to_string()}" for title, table in tables(results).items()]
    return harmless("\n\n".join([*parts, "\n".join(notes(results))]))


def expected(run: Any) -> str:
    """The key of a row of results, in words."""
    match run.expected:
        case _ if run.kind == "trap":
            return "a refusal"
        case bool():
            return "yes" if run.expected else "no"
        case str() | date():
            return str(run.expected)
    return f"{run.expected:,.15g} {run.unit}".strip()


def reading(run: Any) -> str:
    """What was taken as the run's result, and by whom."""
    trace = run.trace
    if trace.answer is None:
        return "There was no answer"
    if not trace.read_by:
        return "The reply was not read"
    found = f"“{trace.result}”" if trace.result else "no single result"
    found = found if trace.value is None else f"{trace.value:,.15g}"
    return f"{_READERS[trace.read_by]} {found if trace.outcome == 'answered' else 'a refusal'}"


def _by_system(rates: pd.DataFrame) -> pd.DataFrame:
    return statistics.spelled(rates).unstack(0, sort=False)
