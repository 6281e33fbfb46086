"""Bring a student's copy of the course to today's format. Format 1 imports modules that have since moved."""

import re
from pathlib import Path

from labkit.files.saving import replace_file

FORMAT = "2"
FOLDER = ".labkit"
MOVED = {
    "answers": "reading.answers",
    "environment": "model.environment",
    "figures": "reading.figures",
    **{f"systems.bounded.{name}": f"bank.bounded.{name}" for name in ("grammar", "graph", "run", "scope")},
    "systems.chain": "bank.chain",
    "tools.ledger": "bank.ledger",
    "tools.narrow": "bank.narrow",
}
# On bytes, so that nothing else in a file changes, be it a notebook's layout or a line's ending.
_IMPORT = re.compile(rf"(?<=from labkit\.)(?:{'|'.join(map(re.escape, MOVED))})(?= )".encode())


def migrate(course: Path, parts: tuple[str, ...]) -> list[Path]:
    """Returns the files that changed. Each is first kept as it was, under `.labkit/format-1`."""
    if (marker := course / FOLDER / "format").exists():
        return []
    changed = []
    for path in sorted(path for part in parts for path in (course / part).rglob("*")):
        if path.suffix in (".py", ".ipynb") and path.is_file() and _IMPORT.search(old := path.read_bytes()):
            kept = course / FOLDER / "format-1" / path.relative_to(course)
            kept.parent.mkdir(parents=True, exist_ok=True)
            replace_file(kept, old)
            replace_file(path, _IMPORT.sub(lambda found: MOVED[found[0].decode()].encode(), old))
            changed.append(path)
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.write_text(f"{FORMAT}\n")
    return changed
