"""Save a trace, a comparison or a bench as one page that needs no kernel and no network."""

import base64
import io
from pathlib import Path
from typing import Any

from markupsafe import Markup
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from labkit.errors import LabkitError
from labkit.files.saving import save_own
from labkit.trace import Trace
from labkit.views.cards import show
from labkit.views.theme import TEMPLATES, View
lazy from labkit.experiments import statistics
lazy from labkit.views import charts, summary

PAGE_START = (
    "<!doctype html>\n<!-- Written by labkit, which replaces this file when it saves here again. -->\n"
)

_WORST_FIRST = {"wrong": 0, "unclear": 1, "not measured": 2, "right": 3}


def save_html(shown: Trace | View | pd.DataFrame, path: str | Path) -> Path:
    """Save a trace, what `compare` returned, or a bench's results. Only a page of labkit's is replaced."""
    if isinstance(shown, Trace):
        title, body = shown.question, show(shown).html
    elif isinstance(shown, View):
        title, body = "Traces", shown.html
    elif isinstance(shown, pd.DataFrame) and {"trace", "mark"} <= set(shown.columns) and len(shown):
        results = statistics.by_system_and_model(shown)
        title = f"Bench: {', '.join(results['system'].unique())}"
        body = _report(results, title)
    else:
        raise LabkitError(
            "save_html takes a trace, a comparison, or the results of a bench with at least one row."
        )
    page = TEMPLATES.get_template("page.html").render(title=title, body=Markup(body))
    return save_own(path, PAGE_START + page, PAGE_START)


def _report(results: pd.DataFrame, title: str) -> str:
    tasks: dict[tuple[str, str], list[Any]] = {}
    for run in sorted(results.itertuples(), key=lambda run: _WORST_FIRST[str(run.mark)]):
        tasks.setdefault((str(run.id), str(run.question)), []).append(run)

    def trouble(runs: list[Any]) -> list[int]:
        return [-sum(run.mark == mark for run in runs) for mark in _WORST_FIRST]

    figures = {
        "Right answers and seconds per right answer": charts.plot_ranking(
            results, "Right answers, and their cost"
        ),
        "Right answers by kind of task": charts.plot_rates(
            statistics.rates(results, ["kind", "system"]), "Right answers, by kind of task"
        ),
        "Success against tokens and seconds": charts.plot_cost(results),
        "Wrong runs by failure": charts.plot_failures(results),
    }
    return TEMPLATES.get_template("report.html").render(
        title=title,
        tables=summary.tables(results),
        notes=summary.notes(results),
        pictures={about: _as_png(figure) for about, figure in figures.items()},
        tasks=sorted(tasks.values(), key=trouble),
        words=summary,
        cards=lambda trace: Markup(show(trace).html),
    )


def _as_png(figure: Figure) -> str:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=140)
    return base64.b64encode(picture.getvalue()).decode()
