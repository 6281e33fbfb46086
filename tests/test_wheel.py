import os
import subprocess

import pytest

from labkit.files.paths import SHIPPED_COURSE as ROOT

pytestmark = pytest.mark.wheel


def test_an_installed_wheel_needs_no_checkout(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run("uv", "build", ROOT, "--out-dir", "dist")
    run("uv", "venv", "venv")
    run("uv", "pip", "install", "--python", "venv", *tmp_path.glob("dist/*.whl"))
    assert "692684296192" in run(programs / "python", "-c", EVEREST)
    run(programs / "labkit", "start", "course", "--no-launch")
    shop, tasks = "course/data/shop/shop.py", "course/data/shop/tasks.csv"
    (tmp_path / "mine.py").write_text("def nine(question):\n    return 9\n")
    run(
        programs / "labkit",
        "bench",
        "--tools",
        shop,
        "--tasks",
        tasks,
        "--systems=mine.py:nine",
        "--report=r.html",
    )
    assert "Who makes the lantern?" in (tmp_path / "r.html").read_text()
    run(programs / "jupyter", "execute", "course/notebooks/01_fixed_chain.ipynb")
    run(programs / "jupyter", "execute", "course/solutions/01_descriptions.ipynb")


EVEREST = """import labkit
print(labkit.react("What is the height of Mount Everest in metres, cubed?", labkit.all_tools()[:2]))"""
