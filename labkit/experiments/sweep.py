"""Run one function on every item under every condition, on one build, into one table."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd
from ollama import ResponseError
from tqdm import tqdm

from labkit.errors import LabkitError, ModelError
from labkit.model import settings
from labkit.model.player import NOT_RECORDED, the_player
from labkit.model.relay import unwrapped
from labkit.trace import Span, mixes_builds, source_of

LIVE_SUBSET = 4
_LONG_REPLAY_SECONDS = 15  # No bar before that: in a lesson it would only litter the outputs.

Row = dict[str, Any]


def sweep(
    run: Callable[..., Mapping[str, Any]],
    items: Sequence[Any],
    *,
    full: bool = False,
    **conditions: Sequence[Any],
) -> pd.DataFrame:
    """Call `run(item, name=value, ...)` for each item under each combination of the conditions.

    A row holds the conditions, the item's position and what `run` returned. If all is recorded, all
    is replayed. If not, every condition runs on the installed model, on the first `LIVE_SUBSET`
    items unless `full` is set. After an interrupt, the same call resumes.
    """
    if single := [name for name, values in conditions.items() if isinstance(values, str | int | float)]:
        raise LabkitError(f"Give each condition a list, as in {single[0]}=[{conditions[single[0]]!r}].")
    cells = [dict(zip(conditions, values, strict=True)) for values in product(*conditions.values())]
    return run_cells(run, items, cells, full)


def run_cells(
    run: Callable[..., Mapping[str, Any]],
    items: Sequence[Any],
    cells: Sequence[Row],
    full: bool,
    on_row: Callable[[Row], object] | None = None,
    typical_seconds: float = 0,
) -> pd.DataFrame:
    """A sweep over combinations that are already listed. `on_row` hears of each row once it is final."""
    if not items or not cells:
        raise LabkitError("A sweep needs at least one item, and one value for each condition.")
    report = on_row or (lambda _: None)

    def rows(count: int, label: str, delay: float) -> Iterator[Row]:
        # Items vary fastest, so that Ollama reuses the start of the previous prompt.
        jobs = list(product(cells, range(count)))
        for cell, index in tqdm(jobs, label, unit="run", delay=delay, smoothing=0, file=sys.stdout):
            yield {**cell, "item": index, **run(items[index], **cell)}

    if replay := replayed(lambda: list(rows(len(items), "Replay", _LONG_REPLAY_SECONDS))):
        for row in replay[0]:
            report(row)
        return _table(*replay)
    count = len(items) if full or settings.recording_log() else min(len(items), LIVE_SUBSET)
    if (runs := count * len(cells)) * typical_seconds > 120:
        print(f"{runs} runs on a live model: about {_duration(runs * typical_seconds)} on 2 CPU cores.")
    began, results = time.perf_counter(), []
    with the_player().comparison(replay_only=False) as comparison:
        for row in rows(count, "Live", delay=1):
            results.append(row)
            report(row)
    if count < len(items):
        seconds = max(time.perf_counter() - began, sum(call.seconds for call in comparison.calls))
        print(
            f"This sweep needs a live model, so it ran on the first {count} of {len(items)} items. "
            f"Pass full=True for all of them: about {_duration(seconds / count * len(items))}."
        )
    return _table(results, comparison.calls)


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds / 60))} min" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


def replayed[Result](work: Callable[[], Result]) -> tuple[Result, list[Span]] | None:
    """What `work` returns and the calls it made, if recordings of a single build cover them all."""
    if settings.mode() == "live" or settings.recording_log():
        return None
    try:
        with the_player().comparison(replay_only=True) as comparison:
            result = work()
    except (ResponseError, ModelError) as error:
        if unwrapped(error).status != NOT_RECORDED or settings.mode() == "replay":
            raise
        return None
    if not mixes_builds(comparison.calls):
        return result, comparison.calls
    if settings.mode() == "replay":
        raise ModelError("These recordings come from two builds of the model. Set LABKIT_MODE=auto to rerun.")
    return None


def sources(results: pd.DataFrame) -> str:
    """Which model is behind a sweep's table, and whether it was recorded or live."""
    return "; ".join(results["source"].unique()) if "source" in results else ""


def _table(rows: list[Row], calls: list[Span]) -> pd.DataFrame:
    # In a column, since `attrs` would not survive joining two tables.
    return pd.DataFrame(rows).assign(source=source_of(calls))
