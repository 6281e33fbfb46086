"""Name what went wrong in a run, from its trace. These are symptoms, and one run can show several."""

from collections import Counter

import pandas as pd

from labkit.experiments.grounding import ANSWER, NO_SOURCE, audit
from labkit.experiments.tasks import Task
from labkit.trace import Trace

FAILURES = (
    "wrong tool",
    "never tried the needed tool",
    "malformed call",
    "empty reply",
    "loop",
    "arithmetic in the head",
    "invented figure",
    "none of these",
)
_MALFORMED = {"parse error", "tool call as text", "unknown tool"}


def name_failures(task: Task, trace: Trace) -> tuple[str, ...]:
    """The first two need the task's `tools`. Skipping the calculator counts as arithmetic in the head."""
    needed, used = set(task.tools) - {"calculator"}, {call.name for call in trace.tool_calls}
    problems = {span.problem for span in trace.spans}
    calls = Counter((call.name, call.input.strip().lower()) for call in trace.tool_calls)
    replies = Counter(call.output for call in trace.model_calls)

    unsourced = [finding for finding in audit(trace) if finding.source == NO_SOURCE]
    in_formula = any(finding.written_in != ANSWER for finding in unsourced)
    in_result = any(finding.figure == trace.value for finding in unsourced)
    had_the_figures = needed <= used and ("calculator" in task.tools if task.tools else bool(used))
    worked_it_out = in_result and had_the_figures and task.kind != "trap"

    signs = [
        task.tools and used - needed - {"calculator"},
        needed - used,
        # On a trap, a tool's error is often the right reply to a sound call: there is no such customer.
        problems & _MALFORMED or ("tool error" in problems and task.kind != "trap"),
        "empty reply" in problems,
        max([*calls.values(), *replies.values()], default=0) >= 3,
        worked_it_out,
        in_formula or (in_result and not worked_it_out),
    ]
    return tuple(name for name, sign in zip(FAILURES, [*signs, not any(signs)], strict=True) if sign)


def failure_counts(results: pd.DataFrame, by: str = "system") -> pd.DataFrame:
    """How many wrong runs of each group show each failure."""
    marks = {name: results["failures"].map(lambda named, name=name: name in named) for name in FAILURES}
    return pd.DataFrame(marks).groupby(results[by].to_numpy(), sort=False).sum().rename_axis(by)
