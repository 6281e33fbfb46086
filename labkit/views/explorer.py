"""A bench's results as bars that open onto the runs behind them."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import pandas as pd
from markupsafe import escape

from labkit.experiments.failures import FAILURES
from labkit.experiments.statistics import sources
from labkit.views.cards import show
from labkit.views.summary import expected, reading
from labkit.views.theme import BLUE, GREY, ORANGE

_ANY = "any"
_BAR_PIXELS = 460
_PARTS = {
    "right": ("✓", BLUE, "white"),
    "wrong": ("✗", ORANGE, "black"),
    "unclear": ("?", GREY, "white"),
    "not measured": ("–", GREY, "white"),
}


class Explorer(widgets.VBox):
    """Each bar is a button for each mark, as wide as its share of the runs."""

    def __init__(self, results: pd.DataFrame, by: str) -> None:
        self._chosen = results
        self.heading, self.cards = widgets.HTML(), widgets.HTML()
        self.failure = widgets.Dropdown(description="Failure", options=[_ANY])
        self.run = widgets.Dropdown(description="Run", layout={"width": "90%"})
        self.failure.observe(self._list_runs, "value")
        self.run.observe(self._draw_run, "value")
        self.bars: dict[tuple[str, str, str], widgets.Button] = {}
        groups = results.groupby([by, "kind"], sort=False)
        rows = [self._bar(str(name), str(kind), runs) for (name, kind), runs in groups]
        advice = widgets.HTML(f"Click a part of a bar to read its runs. {escape(sources(results))}")
        super().__init__([advice, *rows, self.heading, self.failure, self.run, self.cards])
        next(iter(self.bars.values())).click()

    def _bar(self, name: str, kind: str, runs: pd.DataFrame) -> widgets.HBox:
        parts = [widgets.HTML(f"{escape(name)}, {kind}", layout={"width": "15em"})]
        for mark, (sign, colour, ink) in _PARTS.items():
            if count := len(some := runs[runs["mark"] == mark]):
                title = f"{name}, {kind}: {count} {mark} of {len(runs)}"
                button = widgets.Button(
                    description=f"{sign}{count}",
                    tooltip=title,
                    style={"button_color": colour, "text_color": ink},
                    layout={"width": f"{_BAR_PIXELS * count / len(runs):.0f}px", "min_width": "23px"},
                )
                button.layout.padding, button.layout.margin = "0", "1px 0"
                button.on_click(partial(self._open, title, some))
                self.bars[name, kind, mark] = button
                parts.append(button)
        return widgets.HBox(parts)

    def _open(self, title: str, runs: pd.DataFrame, _: widgets.Button) -> None:
        self._chosen = runs
        self.heading.value = f"<b>{escape(title)}</b>"
        seen = set(runs["failures"].explode())
        self.failure.options = [_ANY, *(name for name in FAILURES if name in seen)]
        self.failure.value, self.failure.disabled = _ANY, len(self.failure.options) == 1
        self._list_runs()

    def _list_runs(self, _: object = None) -> None:
        self.run.options = [
            (f"{run.id}: {run.question}", place)
            for place, run in enumerate(self._chosen.itertuples())
            if self.failure.value in (_ANY, *run.failures)  # type: ignore[misc]
        ]
        self.run.index = 0 if self.run.options else None
        self._draw_run()

    def _draw_run(self, _: object = None) -> None:
        if self.run.value is None or self.run.value >= len(self._chosen):
            return
        [run] = self._chosen.iloc[[self.run.value]].itertuples()
        trace: Any = run.trace
        failures = f" Failures: {', '.join(run.failures)}." if run.failures else ""  # type: ignore[arg-type]
        verdict = f"Expected {expected(run)}. {reading(run)}.{failures}"
        self.cards.value = f"<p>{escape(verdict)}</p>{show(trace).html}"


def explore(results: pd.DataFrame, by: str = "system") -> Explorer:
    return Explorer(results, by)
