"""Run a bench for the terminal: results on standard output, and all else on standard error."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from labkit.bank.suite import bench
from labkit.errors import LabkitError
from labkit.experiments.results import save_results, start_of
from labkit.experiments.sweep import Row
from labkit.files.saving import check_own
from labkit.views.pages import PAGE_START, save_html
from labkit.views.summary import as_text

_ADDED_FIELDS = ("id", "system", "correct", "mark", "kind", "model", "repeat", "failures")


def run_bench(as_json: bool, report: Path | None, saved: list[Path], **options: Any) -> bool:
    """False if the server went down, and the bench ended early."""
    output = sys.stdout

    def print_row(row: Row) -> None:
        added = {name: row[name] for name in _ADDED_FIELDS}
        print(json.dumps(row["trace"].summary() | added), file=output, flush=True)

    for path, start in [
        *((path, start_of(path)) for path in saved),
        *([(report, PAGE_START)] if report else []),
    ]:
        check_own(path, start)
    if report in saved:
        raise LabkitError("--report and --save need two different files.")
    with redirect_stdout(sys.stderr):
        results = bench(on_row=print_row if as_json else None, **options)
        if not as_json:
            print(as_text(results), file=output, flush=True)
        for path in saved:
            print(f"Saved the results as {save_results(results, path)}")
        if report:
            print(f"Saved the report as {save_html(results, report)}")
    return not results.attrs["outage"]
