"""Run one function on every item under every condition, on one build, into one table."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import copy_context
from itertools import product
from typing import Any

import pandas as pd
from tenacity import retry, retry_if_exception, stop_after_attempt
from tqdm import tqdm

from labkit.errors import LabkitError, ModelError
from labkit.model import settings
from labkit.model.faults import PASSING
from labkit.model.player import Comparison, the_player
from labkit.trace import source_of

SAMPLE = 4
TRIES = 3
_LONG_REPLAY_SECONDS = 15  # No bar before that: in a lesson it would only litter the outputs.

Row = dict[str, Any]


def sweep(
    run: Callable[..., Mapping[str, Any]],
    items: Sequence[Any],
    *,
    full: bool = True,
    **conditions: Sequence[Any],
) -> pd.DataFrame:
    """Call `run(item, name=value, ...)` for each item under each combination of the conditions.

    A row holds the conditions, the item's position and what `run` returned. If all is recorded, all
    is replayed. If not, every condition runs on the installed model, and `full=False` then takes only
    `SAMPLE` items. After an interrupt, the same call resumes.
    """
    if single := [name for name, values in conditions.items() if isinstance(values, str | int | float)]:
        raise LabkitError(f"Give each condition a list, as in {single[0]}=[{conditions[single[0]]!r}].")
    cells = [dict(zip(conditions, values, strict=True)) for values in product(*conditions.values())]
    with the_player().comparison() as comparison:

        def row(item: Any, **cell: Any) -> Mapping[str, Any]:
            return measured(lambda: run(item, **cell), comparison)

        rows = list(each_row(row, items, cells, comparison, full))
    # In a column, since `attrs` would not survive joining two tables.
    return pd.DataFrame(rows).assign(source=source_of(comparison.calls))


def is_passing(error: BaseException) -> bool:
    """A timeout, a 500 or a dropped reply, as against a server that is down."""
    return isinstance(error, ModelError) and error.status == PASSING


@retry(retry=retry_if_exception(is_passing), stop=stop_after_attempt(TRIES), reraise=True)
def measured[Result](work: Callable[[], Result], comparison: Comparison) -> Result:
    """What `work` returns, provided that the model answered each of its requests."""
    comparison.faults.clear()
    try:
        result = work()
    except Exception:
        if not comparison.faults:
            raise
    if comparison.faults:
        raise comparison.faults.popitem()[1] from None
    return result


def each_row(
    run: Callable[..., Mapping[str, Any]],
    items: Sequence[Any],
    cells: Sequence[Row],
    comparison: Comparison,
    full: bool,
    typical_seconds: float = 0,
) -> Iterator[Row]:
    """The rows of a sweep, each as soon as it is final. A replayed row waits, since it may need a rerun."""
    if not items or not cells:
        raise LabkitError("A sweep needs at least one item, and one value for each condition.")
    full = full or bool(settings.recording_log())
    # Items vary fastest, so that Ollama reuses the start of the previous prompt.
    jobs = list(product(range(len(cells)), range(len(items))))
    done: dict[tuple[int, int], Row] = {}

    def row(cell: int, index: int) -> Row:
        return {**cells[cell], "item": index, **run(items[index], **cells[cell])}

    def estimate() -> None:
        if typical_seconds and full:
            left = len(jobs) - len(done)
            print(f"{left} runs on a live model: about {_duration(left * typical_seconds)} on 2 CPU cores.")

    first = 0
    if comparison.is_live:
        estimate()
    else:
        here = copy_context()  # The relay calls this, and a notebook must know which cell is printing.
        comparison.on_live = lambda: here.run(estimate)
        for cell, first in _progress(jobs, "Replay", _LONG_REPLAY_SECONDS):
            done[cell, first] = row(cell, first)
            if comparison.is_live or comparison.is_mixed:
                break
        else:
            yield from done.values()
            return
        if comparison.is_mixed:
            done.clear()
            comparison.start_again()

    # A sample holds the item that had no recording, since that is the one which the student changed.
    chosen = set([*dict.fromkeys([first, *range(len(items))])][: None if full else SAMPLE])
    yield from (one for (_, index), one in done.items() if index in chosen)
    left = [job for job in jobs if job[1] in chosen and job not in done]
    began = time.perf_counter()
    for job in _progress(left, "Live", delay=1):
        one = row(*job)
        comparison.check()
        yield one
    if len(chosen) < len(items):
        seconds = max(time.perf_counter() - began, sum(call.seconds for call in comparison.calls))
        print(
            f"This sweep needs a live model, so it ran on {len(chosen)} of {len(items)} items. "
            f"Pass full=True for all of them: about {_duration(seconds / len(chosen) * len(items))}."
        )


def _progress[Job](jobs: list[Job], label: str, delay: float) -> Iterable[Job]:
    return tqdm(jobs, label, unit="run", delay=delay, smoothing=0, file=sys.stdout)


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds / 60))} min" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
