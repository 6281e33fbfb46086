"""Where the course and the user's own files are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the course inside the package; a checkout has it beside the package.
SHIPPED_COURSE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent


def course_dir() -> Path:
    """The copy of the course that we are running in, so that edits to its data take effect."""
    here = Path.cwd()
    copies = (folder for folder in (here, *here.parents) if (folder / "data" / "recordings").is_dir())
    return next((folder for folder in copies if (folder / "notebooks").is_dir()), SHIPPED_COURSE)


def data_dir() -> Path:
    return course_dir() / "data"


def cache_dir() -> Path:
    return Path(os.environ.get("LABKIT_CACHE") or user_cache_path("labkit", appauthor=False))
