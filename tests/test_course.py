"""Every notebook, run as a student gets it: in a copy, on recordings, with no model."""

import re

import pytest
from make_sheets import sheet_from

from labkit.commands import notebooks
from labkit.commands.start import copy_course
from labkit.files.paths import SHIPPED_COURSE as ROOT
from labkit.model.recordings import Shelf, key_of

FINISHED = sorted(path for part in ("notebooks", "solutions") for path in (ROOT / part).glob("*.ipynb"))
SHEETS = sorted((ROOT / "exercises").glob("*.ipynb"))


@pytest.fixture(scope="module")
def run_in_copy(tmp_path_factory):
    """The copy is as hostile as Windows can be: CRLF, and a path with spaces and accents."""
    course = tmp_path_factory.mktemp("año de curso")
    copy_course(course)
    for path in (path for path in course.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    strict = {"LABKIT_MODE": "replay"}
    return lambda path: notebooks.run(course / path.relative_to(ROOT), strict)


def without_seconds(text):
    return re.sub(r"\d+\.\d\b" if "median s" in text else r"[\d.]+ s\b", "s", text)


def printed(notebook):
    """Each cell's text, less the seconds, which include a few live milliseconds of tool time."""
    return [
        without_seconds(str(out.get("text") or out.get("evalue") or out.data["text/plain"]))
        for cell in notebook.cells
        for out in cell.get("outputs", [])
        if "image/png" not in out.get("data", {}) and "machine-dependent" not in cell.metadata.get("tags", [])
    ]


@pytest.mark.parametrize("path", FINISHED, ids=lambda path: path.stem)
def test_a_replay_gives_the_outputs_that_the_prose_was_written_for(run_in_copy, path):
    assert printed(run_in_copy(path)) == printed(notebooks.read(path)) != []


@pytest.mark.parametrize("path", SHEETS, ids=lambda path: path.stem)
def test_an_unfinished_sheet_runs_to_the_end_and_says_what_is_left(run_in_copy, path):
    summary = printed(run_in_copy(path))[-1]
    assert "left" in summary and "done" not in summary


@pytest.mark.parametrize("path", SHEETS, ids=lambda path: path.stem)
def test_a_sheet_matches_its_solution_and_that_passes(path):
    solution = notebooks.read(ROOT / "solutions" / path.name)
    assert notebooks.read(path) == sheet_from(solution), "Run scripts/make_sheets.py"
    assert "left" not in printed(solution)[-1]


def test_recordings_are_filed_under_their_keys_and_the_docs_name_their_build():
    recordings = list(Shelf([ROOT / "data/recordings"]))
    assert all(recording.key == key_of(recording.request) for recording in recordings)
    documented = (ROOT / "docs/recordings.md").read_text()
    assert [
        digest for digest in {one.build["digest"] for one in recordings} if digest not in documented
    ] == []


def test_links_lead_somewhere():
    for path in [*FINISHED, *SHEETS, ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        cells = notebooks.read(path).cells if path.suffix == ".ipynb" else []
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for target in re.findall(r"\]\((?!http)([\w./-]+)[#)]", prose or path.read_text()):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"


def test_troubleshooting_quotes_messages_that_labkit_gives():
    ours = (ROOT / "docs/troubleshooting.md").read_text().split("\n## ")[1]
    quoted = re.findall("`(.+?)`", " ".join(re.findall(r"(?m)^\| (`.+?) \|", ours)))
    source = "".join(path.read_text() for path in (ROOT / "labkit").rglob("*.py"))
    assert quoted and [message for message in quoted if message not in source] == []
