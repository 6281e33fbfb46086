"""Rates with intervals, and paired comparisons and costs, for the table of a sweep or a bench.

A run with no mark, because it was unclear or not measured, is left out of every rate and test.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from labkit.errors import LabkitError

NOISE = 0.05  # A difference with a larger p is within noise.
UNMARKED = ("unclear", "not measured")


def rates(results: pd.DataFrame, by: str | Sequence[str], of: str | None = None) -> pd.DataFrame:
    """How often the column `of` is true in each group, with a 95% Wilson interval.

    The item is the unit. Several rows of one item count as one, at their mean, so repeating a
    question never narrows an interval.
    """
    groups = [by] if isinstance(by, str) else list(by)
    of = of or _grade(results)
    per_item = results.astype({of: float}).groupby([*groups, "item"], sort=False)[of].mean()
    table = per_item.groupby(groups, sort=False).agg(["mean", "count"]).set_axis(["rate", "n"], axis=1)
    intervals = [_wilson(rate, n) for rate, n in zip(table["rate"], table["n"], strict=True)]
    table[["low", "high"]] = intervals
    table.attrs.update(source=sources(results), of=of)
    return table[["rate", "low", "high", "n"]].round(3)


def paired(results: pd.DataFrame, by: str, first: Any, second: Any, of: str | None = None) -> pd.Series:
    """Compare two conditions item by item. `p` is from a two-sided sign test on the items that differ."""
    of = of or _grade(results)
    table = results.astype({of: float}).pivot_table(index="item", columns=by, values=of, dropna=False)
    if missing := [value for value in (first, second) if value not in table]:
        raise LabkitError(f"No row has {by}={missing[0]!r}. The values are {list(table.columns)}.")
    wins, losses = int((table[first] > table[second]).sum()), int((table[first] < table[second]).sum())
    ties = int((table[first] == table[second]).sum())
    p = binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    counts = {f"only {first}": wins, f"only {second}": losses, "no difference": ties, "p": float(f"{p:.2g}")}
    return pd.Series(counts, dtype=object, name=f"{of}, by item")


def differences(results: pd.DataFrame) -> pd.DataFrame:
    """`paired` for each two systems of a bench, with what it shows in words."""
    rows = {}
    for first, second in combinations(results["system"].unique(), 2):
        wins, losses, ties, p = paired(results, "system", first, second)
        verdict = "within noise" if p >= NOISE else f"{first if wins > losses else second} is ahead"
        rows[f"{first} / {second}"] = wins, losses, ties, p, verdict
    columns = ["only the first", "only the second", "no difference", "p", "verdict"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def pass_k(results: pd.DataFrame, by: str = "system") -> pd.DataFrame:
    """For each k, the chance that k tries at one task all succeed, as a mean over tasks with its interval.

    The estimate is that of Yao et al. (2024), arXiv:2406.12045.
    """
    tries = results.groupby([by, "item"], sort=False)[_grade(results)].agg(["sum", "count", "size"])
    chances = [
        {
            by: group,
            "k": k,
            "item": item,
            "chance": math.comb(right, k) / math.comb(marked, k) if marked >= k else None,
        }
        for group, item, right, marked, _ in tries.reset_index().to_numpy()
        for k in range(1, tries["size"].min() + 1)
    ]
    return rates(pd.DataFrame(chances).assign(source=sources(results)), [by, "k"], of="chance")


def scorecard(results: pd.DataFrame, by: str | Sequence[str] = "system") -> pd.DataFrame:
    """A bench's success beside its cost. Calls and tokens are the means for one run."""
    keys = by if isinstance(by, str) else list(by)
    marks = results.get("mark", pd.Series("", results.index))
    groups = results[marks != "not measured"].groupby(keys, sort=False)
    replies = groups[["empty_replies", "model_calls"]].sum()
    marked = results.dropna(subset="correct").groupby(keys, sort=False)[["correct", "seconds"]].sum()
    costs = {
        "model calls": groups["model_calls"].mean().round(1),
        "tokens": groups["tokens"].mean().round().astype(int),
        "median s": groups["seconds"].median().round(1),
        "p95 s": groups["seconds"].quantile(0.95).round(1),
        "s per right answer": (marked["seconds"] / marked["correct"].astype(float)).round(1),
        "empty replies": (replies["empty_replies"] / replies["model_calls"]).round(3),
    }
    apart = {
        mark: results.assign(has_it=marks == mark).groupby(keys)["has_it"].sum()
        for mark in UNMARKED
        if (marks == mark).any()
    }
    return rates(results, by).assign(**apart, **costs)


def by_system_and_model(results: pd.DataFrame) -> pd.DataFrame:
    """Where a system ran on several models, each counts as a system of its own."""
    if results.groupby("system")["model"].nunique().max() > 1:
        return results.assign(system=results["system"] + " on " + results["model"])
    return results


def sources(results: pd.DataFrame) -> str:
    """Which model is behind a table, whether it was recorded or live, and which runs have no mark."""
    models = list(results["source"].unique()) if "source" in results else []
    counts = Counter(results.get("mark", ()))
    return "; ".join([*models, *(f"{counts[mark]} {mark}, left out" for mark in UNMARKED if mark in counts)])


def spelled(table: pd.DataFrame) -> pd.Series:
    """What `rates` returned, as "40% (22–61)"."""
    return table.apply(
        lambda row: f"{row.rate:.0%} ({row.low * 100:.0f}-{row.high * 100:.0f})" if row.n else "no marks",
        axis=1,
    )


def _grade(results: pd.DataFrame) -> str:
    """A bench marks whole answers `correct`. A sweep's usual column is `right`."""
    return "right" if "right" in results else "correct"


def _wilson(rate: float, n: int) -> tuple[float, float]:
    if not n:
        return math.nan, math.nan
    # Means of repeats give a count that is not whole; rounding it outwards keeps the interval safe.
    successes = round(rate * n, 9)
    low = binomtest(int(successes // 1), n).proportion_ci(method="wilson").low
    high = binomtest(int(-(-successes // 1)), n).proportion_ci(method="wilson").high
    return float(low), float(high)
