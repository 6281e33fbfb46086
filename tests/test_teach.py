import ast

import pytest

import labkit
from labkit.commands import notebooks
from labkit.commands.start import add_lectures, copy_course
from labkit.commands.teach import BLANK, for_teaching
from labkit.files.paths import SHIPPED_COURSE as ROOT
from labkit.model.recordings import Shelf, as_text

LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def strings(source):
    nodes = ast.walk(ast.parse(source))
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


@pytest.fixture(scope="module")
def prompts():
    return "\n".join({as_text(recording.request) for recording in Shelf([ROOT / "data/recordings"])})


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_key_cells_are_blanked_and_no_prompt_text_is(path, prompts):
    lesson = notebooks.read(path)
    blanked = {cell.id: cell.source for cell in for_teaching(lesson, 1).cells}
    key_cells = [cell for cell in lesson.cells if "teach" in cell.metadata]
    assert len(key_cells) >= 3
    for cell in key_cells:
        assert blanked[cell.id].count(BLANK) >= len(cell.metadata.teach.blank)
        assert [text for text in strings(cell.source) - strings(blanked[cell.id]) if text in prompts] == []


def test_a_lecture_of_reveals_alone_gives_the_lessons_outputs(tmp_path):
    copy_course(tmp_path)
    add_lectures(tmp_path)
    path = tmp_path / "teach" / LESSONS[1].name
    lecture = notebooks.read(path)
    lecture.cells = [cell for cell in lecture.cells if BLANK not in cell.source]
    for cell in lecture.cells:
        cell.source = cell.source.replace("# labkit.reveal", "labkit.reveal")
    notebooks.write(lecture, path)
    add_lectures(tmp_path)  # Leaves the instructor's version alone.
    outputs = [out for cell in notebooks.run(path, {}).cells for out in cell.get("outputs", [])]
    assert len(outputs) == sum(len(cell.get("outputs", [])) for cell in notebooks.read(LESSONS[1]).cells)
    assert "invented by the model" in str(outputs)


def test_revealing_a_cell_that_is_not_there():
    with pytest.raises(labkit.LabkitError, match="no number 99"):
        labkit.reveal(1, 99)
