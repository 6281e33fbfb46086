"""Give a student a copy of the course, and open it in JupyterLab."""

import os
import sys
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from labkit.commands.migrate import FOLDER, migrate
from labkit.errors import LabkitError
from labkit.files.paths import SHIPPED_COURSE
from labkit.files.saving import replace_file
lazy from labkit.commands import notebooks, teach

DEFAULT_FOLDER = Path("my-course")
FIRST_LESSON = "notebooks/01_fixed_chain.ipynb"
FIRST_LECTURE = "teach/01_fixed_chain.ipynb"
_PARTS = ("notebooks", "exercises", "solutions", "data")


def copy_course(target: Path) -> tuple[int, int]:
    """Copy what `target` lacks. Returns how many files were copied, and how many were left alone."""
    sources = [
        path.relative_to(SHIPPED_COURSE)
        for part in _PARTS
        for path in sorted((SHIPPED_COURSE / part).rglob("*"))
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts[-2:])
    ]
    if any(target.resolve().is_relative_to(SHIPPED_COURSE / part) for part in _PARTS):
        raise LabkitError(f"{target} is inside the course's own files. Choose another folder.")
    missing = [name for name in sources if not os.path.lexists(target / name)]
    try:
        if target == DEFAULT_FOLDER and not target.exists():
            target.mkdir()
            (target / ".gitignore").write_text("*\n")
        if target.resolve() != SHIPPED_COURSE and (changed := migrate(target, (*_PARTS, "teach"))):
            print(f"Updated the imports in {len(changed)} files. The originals are in {target / FOLDER}.")
        for name in missing:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            # A half-copied file would pass for the student's own ever after.
            replace_file(target / name, (SHIPPED_COURSE / name).read_bytes())
    except OSError as error:
        raise LabkitError(f"Cannot copy the course to {target}: {error.strerror}.") from error
    return len(missing), len(sources) - len(missing)


def add_lectures(target: Path) -> None:
    """Write the live-coding version of each lesson into `teach/`, unless it is there."""
    (target / "teach").mkdir(exist_ok=True)
    for name in sorted(path.name for path in (SHIPPED_COURSE / "notebooks").glob("*.ipynb")):
        if not (lecture := target / "teach" / name).exists():
            notebooks.write(
                teach.for_teaching(notebooks.read(target / "notebooks" / name), int(name[:2])), lecture
            )


def jupyter_arguments(folder: Path, first_page: str) -> list[str]:
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Usual in containers.
    return [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{first_page}",
        # JupyterLab would otherwise call home for news, updates and a list of extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        *(["--allow-root"] if as_root else []),
    ]


def launch(folder: Path, first_page: str, extra_arguments: list[str]) -> None:
    """Run JupyterLab in this process, so that Ctrl+C reaches it directly."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # A "python3" kernel of the user's own would lack labkit.
    # Defaults that suit a class: no pop-up about news, and long lines wrap on a projector.
    config_folders = [str(Path(__file__).with_name("jupyter")), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_folders))
    sys.argv = ["jupyter-lab", *jupyter_arguments(folder, first_page), *extra_arguments]
    LabApp.launch_instance(sys.argv[1:])
