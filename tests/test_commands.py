import errno
import json
import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from unittest.mock import Mock

import nbformat
import pytest
from typer.testing import CliRunner

import labkit
from labkit.commands import doctor
from labkit.commands.cli import app
from labkit.commands.start import FIRST_LESSON
from labkit.model.catalog import COURSE_MODEL, RECIPES


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_start_restores_what_is_missing_and_overwrites_nothing(tmp_path):
    course = tmp_path / "mi curso ñ"
    assert run("start", course, "--no-launch").exit_code == 0
    (course / FIRST_LESSON).write_text("my work")
    (course / "exercises/sheet01.py").unlink()
    assert "1 files copied" in run("start", course, "--no-launch").output
    assert (course / FIRST_LESSON).read_text() == "my work" and (course / "exercises/sheet01.py").exists()


def test_the_default_folder_hides_itself_from_git(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("start", "--no-launch")
    assert Path("my-course/.gitignore").read_text() == "*\n" and Path("my-course", FIRST_LESSON).exists()


def test_start_on_a_file_names_the_cause(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot copy the course" in run("start", tmp_path / "file", "--no-launch").stderr


def test_ask_prints_one_object(ollama):
    ollama.script = ["Action: calculator\nAction Input: 6*7", "Final Answer: It is 42."]
    result = run("ask", "Six sevens?", "--json")
    expected = {"answer": "It is 42.", "value": 42, "outcome": "answered", "model_calls": 2}
    assert result.exit_code == 0 and json.loads(result.stdout).items() >= expected.items()


@pytest.mark.parametrize(
    ("reply", "outcome"), [("Final Answer: I cannot answer that.", "refused"), ("Hm.", "stopped")]
)
def test_only_failure_gives_a_bad_exit_status(ollama, reply, outcome):
    ollama.script = [reply]
    result = run("ask", "Why?", "--json")
    assert (result.exit_code, json.loads(result.stdout)["outcome"]) == (0, outcome)


@pytest.mark.parametrize("system", ["chain", "react", "classic"])
def test_ask_with_no_model_still_prints_the_object(system):
    result = run("ask", "A new question?", "--json", "--system", system)
    assert (result.exit_code, json.loads(result.stdout)["outcome"]) == (1, "failed")
    assert "labkit setup" in result.stderr


def test_bad_arguments_and_data_stop_before_any_model_call(ollama, tmp_path):
    assert run("ask", "Why?", "--system", "magic").exit_code == run("ask", " ").exit_code == 2
    assert "transactions.csv" in json.loads(run("ask", "Why?", "--data", tmp_path, "--json").stdout)["error"]
    assert not ollama.requests


def test_ask_survives_a_cp1252_terminal(ollama):
    ollama.script = ["Final Answer: 東京 ≈ 42"]
    command = [sys.executable, "-c", "from labkit.commands.cli import app; app()", "ask", "Tokyo?"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and b"ANSWERED" in done.stdout


def test_doctor_names_the_next_command(ollama, monkeypatch):
    assert run("doctor").exit_code == 0
    monkeypatch.setenv("LABKIT_MODEL", "granite3.3:2b")
    monkeypatch.setattr(doctor.metadata, "requires", lambda _: ["langchain==0.1"])
    result = run("doctor")
    assert result.exit_code == 1 and "uv sync" in result.output and "Run: labkit setup\n" in result.output


def test_an_outdated_template_is_found_and_replaced_with_no_download(ollama):
    os.environ["LABKIT_MODEL"] = "granite3.3:2b"
    ollama.models["labkit-granite3.3:2b"] = "c" * 64
    assert "outdated prompt template" in run("doctor").stdout
    assert run("setup").exit_code == 0 and [path for path, _ in ollama.other_posts] == ["/api/create"]
    assert "FIX" not in run("doctor").stdout


def test_setup_pulls_then_adds_our_template_and_does_so_once(ollama):
    for _ in range(2):
        assert run("setup", "--model", "granite3.3:2b").exit_code == 0
    assert [path for path, _ in ollama.other_posts] == ["/api/pull", "/api/create"]
    created = json.loads(ollama.other_posts[1][1])
    assert (created["model"], created["from"]) == ("labkit-granite3.3:2b", "granite3.3:2b")
    assert "<|start_of_role|>" in created["template"]


def test_setup_points_to_the_hub_when_the_library_is_out_of_reach(ollama):
    ollama.pull_error = "pull model manifest: no such host"
    result = run("setup", "--model", "granite3.3:2b")
    assert result.exit_code == 1 and "labkit setup --from-hub" in result.stderr


def test_record_resumes_drops_what_is_unused_and_saves_the_replay(ollama, tmp_path, monkeypatch):
    for folder in ("notebooks", "data/recordings"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    path, recorded = Path("notebooks/mine.ipynb"), Path("data/recordings/mine.jsonl")

    def record(*prompts):
        code = [f"import labkit; labkit.capture(labkit.chat_model(), {text!r}).source" for text in prompts]
        nbformat.write(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(line) for line in code]), path
        )
        return run("record", "mine")

    ollama.script = ["One.", {"status": 500, "error": "crashed"}, "Two."]
    message = record("one", "two").stderr
    assert all(part in message for part in ("crashed", "code cell 2", "'two'")) and not recorded.exists()
    assert record("one", "two").exit_code == 0
    assert (len(recorded.read_bytes().splitlines()), len(ollama.requests)) == (2, 3)
    assert "scripted:latest, recorded" in path.read_text()
    assert record("two").exit_code == run("record").exit_code == 0
    assert Path("data/recordings/model.txt").read_text() == "scripted:latest\n"
    assert [
        json.loads(line)["reply"]["message"]["content"] for line in recorded.read_bytes().splitlines()
    ] == ["Two."]


@pytest.mark.parametrize(
    ("reason", "advice"),
    [
        ("write /models/blobs/sha256-77bc-partial: no space left on device", "The disk is full"),
        ("write C:\\blobs\\sha256-77bc: There is not enough space on the disk.", "The disk is full"),
        ("pull model manifest: 412: \nThe model requires a newer version of Ollama.", "Update Ollama"),
        ("pull model manifest: 401: denied", "ollama signin"),
        ("pull model manifest: 503: no healthy upstream", "busy or down"),
        ("pull model manifest: file does not exist", "Check the model's name"),
        ("max retries exceeded: unexpected EOF", "Run the same command to resume"),
    ],
)
def test_a_failed_pull_gets_the_advice_that_fits(ollama, reason, advice):
    ollama.pull_error = reason
    message = run("setup", "--model", "other:1b").stderr
    assert advice in message and ("model's name" in message) == ("model's name" in advice)
    assert ("--from-hub" in run("setup", "--model", COURSE_MODEL).stderr) == ("disk" not in advice)


def test_a_cut_download_from_the_hub_says_how_to_resume(ollama, monkeypatch):
    hub = pytest.importorskip("labkit.model.hub", exc_type=ModuleNotFoundError)
    httpx2 = pytest.importorskip("httpx2")
    for error, advice in [
        (httpx2.RemoteProtocolError("peer closed connection"), "Run the same command to resume"),
        (httpx2.ReadTimeout(""), "ReadTimeout. Run the same command to resume"),
        (RuntimeError("Data processing error"), "Run the same command to resume"),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "The disk is full"),
        (MemoryError(), "too little memory"),
    ]:
        monkeypatch.setattr(hub, "snapshot_download", Mock(side_effect=error))
        result = run("setup", "--model", COURSE_MODEL, "--from-hub")
        assert result.exit_code == 1 and advice in result.stderr


def test_a_build_from_the_hub_gets_the_template_that_the_recordings_were_made_with(ollama, monkeypatch):
    hub = pytest.importorskip("labkit.model.hub", exc_type=ModuleNotFoundError)
    monkeypatch.setattr(hub, "download", lambda recipe: Path("weights"))
    monkeypatch.setattr(hub, "write_gguf", lambda recipe, folder, target: target.write_bytes(b"GGUF"))
    ollama.canned[f"/api/blobs/sha256:{sha256(b'GGUF').hexdigest()}"] = (201, b"")
    os.environ["LABKIT_MODEL"] = COURSE_MODEL
    assert run("setup", "--from-hub").exit_code == run("setup").exit_code == 0
    assert len(ollama.other_posts) == 1 and "FIX  Model" not in run("doctor").stdout
    sent = ollama.templates["labkit-granite3.3:2b"]
    assert sha256(sent.encode()).hexdigest()[:16] == "d5bf8f0862411d3c"


@pytest.mark.parametrize("is_installed", [False, True])
def test_pulled_weights_keep_our_template_on_an_ollama_that_prefers_theirs(ollama, is_installed):
    os.environ["LABKIT_MODEL"] = COURSE_MODEL
    ollama.choose_template = lambda given: given if 'eq .Role "tool"' in given else "{# Jinja #}"
    if is_installed:
        ollama.models[labkit.MODEL], ollama.templates[labkit.MODEL] = "c" * 64, RECIPES[COURSE_MODEL].template
        assert "outdated prompt template" in run("doctor").stdout
    assert run("setup").exit_code == run("setup").exit_code == 0
    assert [path for path, _ in ollama.other_posts] == ["/api/pull"] * (not is_installed) + ["/api/create"]
    assert "FIX  Model" not in run("doctor").stdout


def test_a_template_that_setup_cannot_enforce_is_not_called_outdated(ollama):
    os.environ["LABKIT_MODEL"] = COURSE_MODEL
    ollama.choose_template = lambda given: "{# Jinja #}"
    for command in ("setup", "doctor", "setup"):
        output = run(command).output
        assert "OLLAMA_GO_TEMPLATE=1" in output and "outdated" not in output
    assert [path for path, _ in ollama.other_posts] == ["/api/pull", "/api/create"]
