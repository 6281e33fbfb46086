"""The settings. They live in the environment, so that subprocesses share them."""

import os
from functools import cache
from pathlib import Path
from typing import Literal, cast, get_args

from labkit.errors import LabkitError
from labkit.files import paths
from labkit.model.catalog import COURSE_MODEL, installed_name

Mode = Literal["auto", "replay", "live"]
MODEL_FILE = "data/recordings/model.txt"

# Ollama is silent while it loads a model and reads a prompt. Two idle cores take about 150 s to read a full
# context window, and busy ones up to five times that.
DEFAULT_TIMEOUT_SECONDS = 900


def configure(*, model: str | None = None, mode: Mode | None = None, host: str | None = None) -> None:
    """Set `LABKIT_MODEL`, `LABKIT_MODE` or `OLLAMA_HOST`. Make a new chat model after changing `model`."""
    if mode is not None:
        _checked_mode(mode)
    wanted = {"LABKIT_MODEL": model, "LABKIT_MODE": mode, "OLLAMA_HOST": host}
    os.environ.update({name: value for name, value in wanted.items() if value is not None})


def model() -> str:
    """The chosen model, under the name that Ollama knows it by."""
    return installed_name(os.environ.get("LABKIT_MODEL", "").strip() or _model_of_course(paths.course_dir()))


@cache
def _model_of_course(course: Path) -> str:
    """A copy of the course that was recorded with another model names it, so that a class sets nothing."""
    named = course / MODEL_FILE
    return (named.read_text("utf-8-sig").strip() if named.exists() else "") or COURSE_MODEL


def mode() -> Mode:
    return _checked_mode(os.environ.get("LABKIT_MODE") or "auto")


def timeout_seconds() -> float:
    text = os.environ.get("LABKIT_TIMEOUT") or str(DEFAULT_TIMEOUT_SECONDS)
    if not text.replace(".", "", 1).isdecimal() or float(text) == 0:
        raise LabkitError(f"LABKIT_TIMEOUT is {text!r}. Set it to a number of seconds above 0.")
    return float(text)


def recording_log() -> str | None:
    """Set by `labkit record`: the file that collects every recording that a notebook uses."""
    return os.environ.get("LABKIT_RECORDING_LOG")


def _checked_mode(text: str) -> Mode:
    name = text.strip().lower()
    if name not in get_args(Mode):
        raise LabkitError(f"LABKIT_MODE is {text!r}. Use auto, replay or live.")
    return cast(Mode, name)
