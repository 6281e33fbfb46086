"""Run a notebook in a fresh kernel."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from labkit.errors import LabkitError
from labkit.files.saving import replace_file

_WIDGET = "application/vnd.jupyter.widget-view+json"


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(), as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise LabkitError(f"Cannot read the notebook {path}: {error}") from error


def write(notebook: NotebookNode, path: Path) -> None:
    replace_file(path, f"{nbformat.writes(notebook)}\n".encode())  # As bytes: UTF-8 with LF on every system.


def run(
    path: Path, environment: Mapping[str, str], after_cell: Callable[[], object] = lambda: None
) -> NotebookNode:
    """The notebook with fresh outputs. Its file is left as it is."""
    notebook = read(path)
    # No kernel folders: the kernel is this very Python, whatever else the user has registered.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=manager,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        on_cell_executed=lambda **_: after_cell(),
    )
    no_bars = {"TQDM_DISABLE": "1"}  # Whether a bar shows depends on how busy the machine is.
    try:
        client.execute(cwd=str(path.parent), env=os.environ | no_bars | dict(environment), cleanup_kc=True)
    except CellExecutionError as error:
        ran = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
        failed = ran[client.code_cells_executed - 1]
        where = f"code cell {client.code_cells_executed} of {path.name}"
        raise LabkitError(f"{error.ename} in {where}: {error.evalue}\n\n{failed.source}") from error
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if _WIDGET in output.get("data", {}):  # Saved without its kernel, a widget shows only an error.
                output.data = {"text/plain": "(Run this cell to use the widget.)"}
    notebook.metadata.language_info = {"name": "python"}
    return notebook
