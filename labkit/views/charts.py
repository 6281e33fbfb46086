"""Charts. Each returns a Matplotlib figure that names its model, and whether that was recorded or live."""

import math
import re
import textwrap
from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from labkit.experiments.failures import failure_counts
from labkit.experiments.statistics import scorecard, sources, spelled
from labkit.trace import Trace
from labkit.views.theme import AUTHOR_COLOURS, BLUE, GREEN, ORANGE, RED


def timeline(trace: Trace) -> Figure:
    """When each step ran, and how many tokens the model read and wrote in it."""
    steps = [(number, span) for number, span in enumerate(trace.spans) if span.kind in ("model", "tool")]
    figure, (clock, tokens) = new_figure(1.7 + 0.34 * len(steps), columns=2)
    for row, (_, span) in enumerate(steps):
        colour = AUTHOR_COLOURS[span.author]
        bar = clock.barh(row, span.seconds, left=span.start, color=colour, edgecolor=colour, linewidth=2)
        clock.bar_label(bar, [f"{span.seconds:.1f} s"], padding=4)
        if span.kind == "model":
            tokens.barh(row, span.prompt_tokens, **_READ)
            bar = tokens.barh(row, span.reply_tokens, left=span.prompt_tokens, color=BLUE)
            tokens.bar_label(bar, [f"{span.prompt_tokens} + {span.reply_tokens}"], padding=4)
    labels = [f"{number}. {'model' if span.kind == 'model' else span.name}" for number, span in steps]
    clock.set_yticks(range(len(steps)), labels)
    clock.invert_yaxis()
    clock.set(xlabel="seconds since the question", xlim=(0, max(trace.seconds, 0.1) * 1.18))
    longest = max((call.prompt_tokens + call.reply_tokens for call in trace.model_calls), default=0)
    tokens.set(xlabel="tokens", xlim=(0, max(longest, 1) * 1.3))
    key = [Patch(label="read (the prompt)", **_READ), Patch(label="written (the reply)", color=BLUE)]
    tokens.legend(handles=key, ncols=2, frameon=False, loc="lower left", bbox_to_anchor=(0, 0.97))
    return titled(figure, trace.question, trace.source)


def plot_rates(table: pd.DataFrame, title: str, label: str | None = None) -> Figure:
    """Draw what `rates` returned. A second grouping column gets a colour and a marker of its own."""
    label = label or ("right answers" if table.attrs.get("of") == "correct" else "right first choices")
    names = list(dict.fromkeys(table.index.get_level_values(0)))
    series = list(table.groupby(level=1, sort=False)) if table.index.nlevels > 1 else [("", table)]
    figure, (axes,) = new_figure(1.6 + 0.3 * len(names) * max(len(series), 1.4))
    for place, (name, part) in enumerate(series):
        offset = (place - (len(series) - 1) / 2) * 0.7 / len(series)
        heights = [names.index(group) + offset for group in part.index.get_level_values(0)]
        errors = [part["rate"] - part["low"], part["high"] - part["rate"]]
        marker, colour = _SERIES[place % len(_SERIES)]
        axes.errorbar(
            part["rate"], heights, xerr=errors, fmt=marker, color=colour, capsize=3, label=str(name)
        )
        for height, high, text in zip(heights, part["high"].fillna(0), spelled(part), strict=True):
            axes.text(high + 0.012, height, text, va="center")
    axes.set_yticks(range(len(names)), [str(name) for name in names])
    axes.set(
        xlim=(-0.01, 1.24),
        xticks=[0, 0.25, 0.5, 0.75, 1],
        ylim=(len(names) - 0.5, -0.5),
        ylabel=table.index.names[0],
    )
    axes.set_xlabel(f"{label}, with 95% interval (n = {_sizes(table)} questions each)")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.3)
    if len(series) > 1:
        axes.legend(title=table.index.names[1], frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return titled(figure, title, table.attrs.get("source", ""))


def plot_confusion(results: pd.DataFrame, by: str, order: Sequence[str] = ()) -> Figure:
    """Count each pair of the columns `needed` and `chosen`, in one matrix for each value of `by`."""
    groups = list(results.groupby(by, sort=False))
    needed = list(dict.fromkeys([*order, *results["needed"]]))
    chosen = list(dict.fromkeys([*needed, *results["chosen"]]))
    figure, panels = new_figure(4, columns=len(groups))
    for axes, (name, part) in zip(panels, groups, strict=True):
        tally = part.value_counts(["needed", "chosen"]).to_dict()
        counts = [[tally.get((row, column), 0) for column in chosen] for row in needed]
        _draw_grid(axes, counts, darkest=part["needed"].value_counts().max(), spelling="d")
        axes.set_xticks(range(len(chosen)), chosen, rotation=35, ha="right")
        axes.set_yticks(range(len(needed)), needed)
        axes.set(title=f"{name} (n = {len(part)})", xlabel="tool chosen")
    panels[0].set_ylabel("tool needed")
    return titled(figure, "Which tool got the work?", sources(results))


def plot_cost(results: pd.DataFrame, by: str = "system") -> Figure:
    """A bench's success against its cost, in tokens and in seconds. Up and to the left is better."""
    card = scorecard(results, by)
    figure, panels = new_figure(4, columns=2)
    costs = {"tokens": "mean tokens a run", "median s": "median seconds a run"}
    for axes, (column, label) in zip(panels, costs.items(), strict=True):
        for (name, row), (marker, colour) in zip(card.iterrows(), cycle(_SERIES)):
            errors = [[row["rate"] - row["low"]], [row["high"] - row["rate"]]]
            axes.errorbar(
                row[column], row["rate"], errors, fmt=marker, color=colour, capsize=3, ms=8, label=name
            )
        axes.set(xlabel=label, xlim=(0, max(0.1, card[column].max()) * 1.1), ylim=(-0.02, 1.02))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(f"right, with 95% interval (n = {_sizes(card)})")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[1].legend(title=by, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return titled(figure, "Success against cost", sources(results))


def plot_ranking(results: pd.DataFrame, title: str, cost: str = "s per right answer") -> Figure:
    """A row for each system of a bench: its right answers, beside one column of its scorecard."""
    card = scorecard(results)
    figure, (right, costs) = new_figure(1.7 + 0.4 * len(card), columns=2)
    places, counts = range(len(card)), (card["rate"] * card["n"]).fillna(0).round().astype(int)
    errors = [card["rate"] - card["low"], card["high"] - card["rate"]]
    right.barh(places, card["rate"], xerr=errors, color=BLUE, capsize=3)
    for place, count, high in zip(places, counts, card["high"].fillna(0), strict=True):
        right.text(high + 0.02, place, str(count), va="center")
    right.set(xlim=(0, 1.1), xlabel=f"right answers, with 95% interval (n = {_sizes(card)})")
    right.xaxis.set_major_formatter(PercentFormatter(1))
    right.set_yticks(places, card.index)
    right.invert_yaxis()
    finite = card[cost].replace(math.inf, math.nan)  # With no right answer, there is no bar.
    costs.bar_label(costs.barh(places, finite, color=ORANGE), fmt="%.1f", padding=4)
    costs.set_xlabel(re.sub(r"\bs\b", "seconds", cost))
    costs.margins(x=0.15)
    return titled(figure, title, sources(results))


def plot_failures(results: pd.DataFrame, by: str = "system") -> Figure:
    """How many of a bench's wrong runs show each failure."""
    counts, wrong = failure_counts(results, by).T, (~results["correct"]).groupby(results[by]).sum()
    figure, (axes,) = new_figure(4.4)
    _draw_grid(axes, counts.to_numpy().tolist(), darkest=max(counts.max().max(), 1), spelling="d")
    names = [f"{name}\n{wrong[name]} wrong runs" for name in counts.columns]
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(counts)), counts.index)
    axes.set(xlabel=by, ylabel="failure")
    return titled(figure, "What went wrong? (one run can show several failures)", sources(results))


def plot_shares(results: pd.DataFrame) -> Figure:
    """The lab's bars for the right tool: a row for each question, and a column for each variant."""
    groups = list(results.groupby("names", sort=False))
    figure, panels = new_figure(4.4, columns=len(groups))
    for axes, (names, part) in zip(panels, groups, strict=True):
        grid = part.pivot_table(index="question", columns="variant", values="share", sort=False)
        _draw_grid(axes, grid.to_numpy().tolist(), darkest=1, spelling=".0%")
        axes.set_xticks(range(grid.shape[1]), grid.columns, rotation=35, ha="right")
        axes.set_yticks(range(len(grid)), [textwrap.fill(text, 28) for text in grid.index])
        axes.set(title=f"{names} names", xlabel="variant")
    return titled(figure, "The probe's probability of the right tool", sources(results))


def _sizes(table: pd.DataFrame) -> str:
    return " to ".join(map(str, sorted({table["n"].min(), table["n"].max()})))


def _draw_grid(axes: Axes, values: Sequence[Sequence[float]], darkest: float, spelling: str) -> None:
    axes.imshow(values, cmap="Blues", vmin=0, vmax=darkest, aspect="auto")
    for y, row in enumerate(values):
        for x, value in enumerate(row):
            ink = "white" if value > darkest * 0.6 else "black"
            axes.text(x, y, format(value, spelling), ha="center", va="center", color=ink)


def new_figure(height: float, columns: int = 1) -> tuple[Figure, list[Axes]]:
    figure, grid = plt.subplots(
        1, columns, figsize=(9, height), sharey=True, squeeze=False, layout="constrained"
    )
    plt.close(figure)  # Or a notebook would show it twice: as pyplot's figure, and as the cell's value.
    for axes in grid[0]:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, list(grid[0])


def titled(figure: Figure, title: str, source: str) -> Figure:
    figure.suptitle(textwrap.shorten(title, 95, placeholder="…"), fontweight="bold")
    figure.supxlabel(source, x=0.99, ha="right", fontsize=9, color="#555555")
    for text in figure.findobj(Text):  # Names and questions hold $ signs, which would start a formula.
        text.set_parse_math(False)
    return figure


_READ: dict = {"facecolor": "white", "edgecolor": BLUE, "hatch": "///"}
_SERIES = [("o", BLUE), ("s", ORANGE), ("^", GREEN), ("D", RED), ("v", "#000000")]
