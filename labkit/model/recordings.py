"""Recordings: real replies, each under a key made of all that determined it. See docs/recordings.md."""

import difflib
import hashlib
import json
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from labkit.errors import LabkitError
from labkit.model.environment import notify

Json = dict[str, Any]

_TRANSPORT_FIELDS = ("stream", "keep_alive")
# LangChain's approval middleware quotes a random tool-call id. Other UUIDs are data, and stay.
_RANDOM_ID = re.compile(r"(?<=with id )[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_KEY_AT_START = re.compile(rb'\{\s*"key":\s*"(\w+)"')


class Recording(BaseModel):
    key: str  # First on its line, so that a file can be indexed without parsing it.
    format: Literal[1] = 1
    build: Json
    request: Json
    reply: Json


def canonical(request: Json) -> Json:
    """The request, less all that cannot change the reply, so that any client reaches the same key."""
    fields = _tidy({name: value for name, value in request.items() if name not in _TRANSPORT_FIELDS})
    if "options" in fields:
        fields["options"] = _tidy(fields["options"])
    if "messages" in fields:
        fields["messages"] = [_tidy(message) for message in fields["messages"]]
    return fields


def _tidy(fields: Json) -> Json:
    # One level only: the order of a schema's fields does steer the model.
    kept = ((name, value) for name, value in sorted(fields.items()) if value not in (None, "", [], {}))
    return {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in kept}


def key_of(request: Json) -> str:
    return hashlib.sha256(_RANDOM_ID.sub("ID", json.dumps(canonical(request))).encode()).hexdigest()[:32]


def is_repeatable(request: Json) -> bool:
    """False for sampling without a seed, where a stored reply would fake repeatability."""
    options = request.get("options", {})
    return bool(options.get("temperature") == 0 or options.get("seed", -1) >= 0)


def append(path: Path, recording: Recording) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(recording.model_dump_json().encode() + b"\n")


def as_text(request: Json) -> str:
    """A request as a person reads it: the settings, then each message in full."""
    lines = [
        f"{name}: {json.dumps(v, ensure_ascii=False)}" for name, v in request.items() if name != "messages"
    ]
    for message in request.get("messages", []):
        lines += ["", f"[{message.get('role')}]", str(message.get("content", ""))]
        lines += [json.dumps(call, ensure_ascii=False) for call in message.get("tool_calls", [])]
    return "\n".join(lines)


class Shelf:
    """The recordings in some folders. A line is parsed only when it is asked for."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._lines: dict[str, list[tuple[Path, bytes]]] = defaultdict(list)
        self._own_file = _new_file_name()
        self._writing = threading.Lock()
        self._has_warned = False
        for path in (path for folder in folders for path in sorted(folder.glob("*.jsonl"))):
            for line in path.read_bytes().splitlines(keepends=True):
                # A line with no end was cut off by a crash; its reply will be asked for again.
                if line.endswith(b"\n") and (match := _KEY_AT_START.match(line)):
                    self._lines[match[1].decode()].append((path, line))

    def find(self, key: str) -> Iterator[Recording]:
        for path, line in self._lines.get(key, []):
            try:
                yield Recording.model_validate_json(line)
            except ValidationError as error:
                cause = error.errors()[0]["msg"]
                raise LabkitError(f"{path} has a damaged recording ({cause}). Delete that file.") from error

    def __iter__(self) -> Iterator[Recording]:
        return (recording for key in list(self._lines) for recording in self.find(key))

    def keep(self, recording: Recording, folder: Path) -> None:
        """A reply that cannot be written is still an answer, and is remembered while this process lasts."""
        with self._writing:
            path = folder / self._own_file
            self._lines[recording.key].append((path, recording.model_dump_json().encode()))
            try:
                append(path, recording)
            except OSError as error:
                with suppress(OSError):
                    if path.stat().st_size:  # It may end in half a line, which is harmless only as its last.
                        self._own_file = _new_file_name()
                if not self._has_warned:
                    fix = "They last until Python exits. Free some space, or set LABKIT_CACHE."
                    notify(f"Cannot save new replies in {folder}: {error.strerror}. {fix}")
                self._has_warned = True


def _new_file_name() -> str:
    return f"{time.time_ns()}-{os.getpid()}.jsonl"  # So that kernels never interleave their lines.


def difference_from_nearest(request: Json, recordings: Iterable[Recording]) -> str:
    """The lines in which `request` differs from the recorded request that is most like it."""
    mine = as_text(request)
    words = set(mine.split())
    requests = [recording.request for recording in recordings]
    same_model = [other for other in requests if other["model"] == request["model"]]
    texts = map(as_text, same_model or requests)
    nearest = min(texts, key=lambda text: len(words.symmetric_difference(text.split())), default=None)
    if nearest is None:
        return ""
    if sorted(nearest.split("\n")) == sorted(mine.split("\n")):
        return "Nearest recording: the same lines as yours, in another order."
    changes = list(difflib.unified_diff(nearest.split("\n"), mine.split("\n"), n=0, lineterm=""))[2:]
    shown = [f"  {line[0]} {line[1:240]!r}" for line in changes if not line.startswith("@@")]
    return "\n".join(["Nearest recording (-) against yours (+):", *shown[:12]])
