"""A lesson for live coding, made from the lesson itself, and the call that reveals a finished cell.

A cell's `teach` metadata holds a `cue`, and the fragments of its code to `blank`.
"""

import copy
import re
from itertools import count, groupby

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
lazy from IPython import get_ipython

from labkit.commands import notebooks
from labkit.errors import LabkitError
from labkit.files import paths

BLANK = "____"  # Three underscores would be a variable of IPython's, and run without complaint.


def for_teaching(lesson: NotebookNode, number: int) -> NotebookNode:
    blanked = copy.deepcopy(lesson)
    cells, key_cells = [], count(1)
    for cell in blanked.cells:
        cells.append(cell)
        if cell.cell_type != "code":
            cell.source = _folded(cell.source)
            continue
        cell.outputs, cell.execution_count = [], None
        if teach := cell.metadata.pop("teach", None):
            for fragment in teach["blank"]:
                # A leading `keyword=` stays, so that the cell still reads as Python.
                cell.source = cell.source.replace(fragment, re.sub(r"^(\w+=)?.+", rf"\1{BLANK}", fragment))
            cell.source = f"# Type: {teach['cue']}\n{cell.source}"
            cells.append(
                new_code_cell(f"# labkit.reveal({number}, {next(key_cells)})", id=f"{cell.id}-reveal")
            )
    blanked.cells = cells
    return blanked


def reveal(lesson: int, cell: int) -> None:
    """Replace the notebook cell that calls this with the finished one, and run that."""
    found = sorted((paths.course_dir() / "notebooks").glob(f"{lesson:02}_*.ipynb"))
    # The shortest name is the lesson itself, and not a copy that was saved beside it.
    source = notebooks.read(min(found, key=lambda path: len(path.name))).cells if found else []
    cells = [one for one in source if "teach" in one.metadata]
    if not 1 <= cell <= len(cells):
        raise LabkitError(f"Lesson {lesson} has {len(cells)} cells to reveal, and no number {cell}.")
    if (shell := get_ipython()) is None:
        raise LabkitError("labkit.reveal works only in a notebook.")
    shell.set_next_input(cells[cell - 1].source, replace=True)
    shell.run_cell(cells[cell - 1].source)


def _folded(markdown: str) -> str:
    """Fold the prose away, since on a projector it would give away the answer to each prediction."""
    parts = []
    for stays, blocks in groupby(markdown.split("\n\n"), lambda block: block.startswith(_STAYS_IN_VIEW)):
        text = "\n\n".join(blocks)
        parts.append(text if stays else f"<details><summary>Notes</summary>\n\n{text}\n\n</details>")
    return "\n\n".join(parts)


_STAYS_IN_VIEW = ("#", "**Predict", "```mermaid", "|")
