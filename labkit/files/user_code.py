"""Take tools, a system or a grader out of a user's Python file."""

import sys
import traceback
from functools import cache
from hashlib import sha256
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from labkit.errors import LabkitError


def defined_in(file: str | Path, name: str) -> Any:
    path = Path(file).expanduser()
    if path.suffix.lower() != ".py" or not path.is_file():
        raise LabkitError(f"There is no Python file {path}.")
    module = _run_once(path.resolve(), path.read_bytes())
    if not hasattr(module, name):
        own = [key for key, one in vars(module).items() if not key.startswith("_") and callable(one)]
        raise LabkitError(f"{path} does not define `{name}`. It has: {', '.join(own) or 'nothing'}.")
    return getattr(module, name)


def named_by(reference: str) -> Any:
    """What `FILE:NAME` names."""
    file, _, name = reference.rpartition(":")  # The last colon, since a Windows path has one too.
    if not (file and name.isidentifier()):
        raise LabkitError(f"Write {reference!r} as FILE:NAME, as in shop.py:my_chain.")
    return defined_in(file, name)


@cache
def _run_once(path: Path, source: bytes) -> ModuleType:
    """A file's tools and its systems share one copy of its data. An edited file is run again."""
    # Pydantic and dataclasses look a module up by name. The name must not hide an installed package.
    name = f"{path.stem}_{sha256(bytes(path)).hexdigest()[:8]}"
    sys.modules[name] = module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path))))
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # For the files beside it.
    try:
        exec(compile(source, path, "exec"), vars(module))  # noqa: S102  (the user's file, never a model's text)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f"{path}, line {lines[-1]}" if lines else str(path)
        raise LabkitError(f"{where}: {type(error).__name__}: {error}") from error
    return module
