"""Run one question through one system."""

from pathlib import Path
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from tqdm import tqdm

import labkit
from labkit.errors import LabkitError
from labkit.model.capture import NoModel
from labkit.trace import Span, Trace


class _Progress(BaseCallbackHandler):
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def on_llm_new_token(self, *_: Any, **__: Any) -> None:
        self._bar.refresh()

    def on_llm_end(self, *_: Any, **__: Any) -> None:
        self._bar.update()


def run_question(question: str, system: str, data: Path | None, web: bool) -> Trace:
    """Always a trace, so that a script gets the same object on failure."""
    try:
        tools = labkit.all_tools(data, web=web)
        with tqdm(bar_format="{n} model calls done, {elapsed}", leave=False, disable=None) as bar:
            return getattr(labkit, system)(question, tools, labkit.chat_model(callbacks=[_Progress(bar)]))
    except NoModel as error:
        return error.trace
    except LabkitError as error:
        spans = [Span(kind="question", output=question), Span(kind="error", output=str(error))]
        return Trace(spans=spans, outcome="failed")
