"""`labkit start` on a copy of the course in format 1."""

import importlib

from labkit.commands.migrate import MOVED
from labkit.commands.start import copy_course

SHEET = b"# mine\r\nfrom labkit.answers import read_answer\r\nfrom labkit.errors import LabkitError\r\n"
LESSON = b'{"cells": [{"source": ["from labkit.systems.bounded.run import Design\\n", "my_note = 1"]}]}'


def test_only_the_moved_imports_change_and_the_originals_are_kept(tmp_path):
    files = {"exercises/sheet02.py": SHEET, "notebooks/mine.ipynb": LESSON}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    copy_course(tmp_path)
    assert (tmp_path / "exercises/sheet02.py").read_bytes() == SHEET.replace(b".answers", b".reading.answers")
    assert (tmp_path / "notebooks/mine.ipynb").read_bytes() == LESSON.replace(b"systems.", b"bank.")
    assert {name: (tmp_path / ".labkit/format-1" / name).read_bytes() for name in files} == files


def test_a_copy_in_todays_format_is_left_alone(tmp_path):
    copy_course(tmp_path)
    (tmp_path / "notebooks/mine.ipynb").write_bytes(LESSON)
    copy_course(tmp_path)
    assert (tmp_path / "notebooks/mine.ipynb").read_bytes() == LESSON


def test_each_name_that_format_1_imports_is_at_its_new_place():
    names = {
        "answers": ["read_answer"],
        "environment": ["bypass_proxy_for"],
        "figures": ["figures_in"],
        "systems.bounded.grammar": ["plan_schema"],
        "systems.bounded.graph": ["MODEL_NODES", "graph"],
        "systems.bounded.run": ["Design"],
        "systems.bounded.scope": ["read_scope"],
        "systems.chain": ["read_request", "run_route"],
        "tools.ledger": ["Transaction"],
        "tools.narrow": ["bank_of"],
    }
    for old, wanted in names.items():
        assert set(wanted) <= set(dir(importlib.import_module(f"labkit.{MOVED[old]}")))
