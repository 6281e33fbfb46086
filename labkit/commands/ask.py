"""Run one question through one system."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from tqdm import tqdm

from labkit.bank.suite import kit_for
from labkit.errors import LabkitError
from labkit.experiments.entrants import entrant
from labkit.experiments.reader import read
from labkit.model.capture import NoModel
from labkit.trace import Trace


class _Progress(BaseCallbackHandler):
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def on_llm_new_token(self, *_: Any, **__: Any) -> None:
        self._bar.refresh()

    def on_llm_end(self, *_: Any, **__: Any) -> None:
        self._bar.update()


def run_question(question: str, system: str, tools: str | None, data: Path | None, web: bool) -> Trace:
    """Always a trace, so that a script gets the same object on failure."""
    # Standard output is for the result, and a user's tools may print.
    bar = tqdm(bar_format="{n} model calls done, {elapsed}", leave=False, disable=None)
    try:
        with bar, redirect_stdout(sys.stderr):
            kit = kit_for(tools, data, web=web)
            trace = entrant(system, kit, callbacks=[_Progress(bar)]).run(question)
            return read(trace)
    except NoModel as error:
        return error.trace
    except LabkitError as error:
        return Trace.failed(question, str(error))
