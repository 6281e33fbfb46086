"""Make a notebook's recordings, then save it with the outputs that they give."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from labkit.commands import notebooks
from labkit.errors import LabkitError
from labkit.files import paths
from labkit.files.saving import replace_file
from labkit.model import settings
from labkit.model.catalog import library_name
from labkit.model.player import Served
from labkit.model.recordings import Shelf
from labkit.trace import mixes_builds


def record_notebooks(names: Sequence[Path]) -> None:
    course = paths.course_dir()
    if course.name == "bundle" and course == paths.SHIPPED_COURSE:
        raise LabkitError("Run `labkit record` inside a copy of the course. `labkit start DIR` makes one.")
    known = [path for part in ("notebooks", "solutions") for path in sorted((course / part).glob("*.ipynb"))]
    for path in [_find(name, known) for name in names] or known:
        _record_one(path, course)
    if not names:
        replace_file(course / settings.MODEL_FILE, f"{library_name(settings.model())}\n".encode())


def _find(name: Path, known: list[Path]) -> Path:
    matches = [path for path in known if path == name.resolve() or path.stem.startswith(name.stem)]
    if len(matches) != 1:
        choices = ", ".join(path.stem for path in matches or known)
        raise LabkitError(f"{name} must name one notebook in notebooks/ or solutions/: {choices}.")
    return matches[0]


def _record_one(path: Path, course: Path) -> None:
    cells = sum(cell.cell_type == "code" for cell in notebooks.read(path).cells)
    with TemporaryDirectory() as scratch, tqdm(desc=path.stem, total=cells, unit="cell") as progress:
        # Each live reply lands in the user's cache at once, which is what lets a second run resume.
        logging = {"LABKIT_MODE": "auto", "LABKIT_RECORDING_LOG": str(Path(scratch) / "used.jsonl")}
        notebooks.run(path, logging, progress.update)
        used = {recording.key: recording for recording in Shelf([Path(scratch)])}
        if mixes_builds([Served(recording, recorded=True).as_span() for recording in used.values()]):
            raise LabkitError(f"{path.name} would mix two builds. Run `labkit setup`, then record it again.")
        text = "".join(f"{recording.model_dump_json()}\n" for recording in used.values())
        replace_file(course / "data" / "recordings" / f"{path.stem}.jsonl", text.encode())
        progress.set_postfix_str(f"{len(used)} replies")

        # With an empty cache, to prove that the file just written is all that a student needs.
        before = path.read_bytes()
        replayed = notebooks.run(path, {"LABKIT_MODE": "replay", "LABKIT_CACHE": scratch})
    if path.read_bytes() != before:
        raise LabkitError(f"{path.name} was edited during its replay, and is left as it is. Record it again.")
    notebooks.write(replayed, path)
