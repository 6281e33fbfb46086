"""The whole life of a reply through a real Ollama, with a tiny model: set-up, live, record, replay."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import nbformat
import ollama
import pytest
from granite_prompt import granite_prompt
from jinja2.sandbox import SandboxedEnvironment
from langchain_core.utils.function_calling import convert_to_openai_tool
from tenacity import Retrying, stop_after_delay, wait_fixed

import labkit
from labkit.commands import notebooks
from labkit.model import server
from labkit.model.catalog import COURSE_MODEL, RECIPES

pytestmark = pytest.mark.ollama

QUESTION = [{"role": "user", "content": "Why?"}]
SCHEMAS = [convert_to_openai_tool(tool) for tool in labkit.all_tools()]


def command(*arguments):
    done = subprocess.run(
        [Path(sys.executable).with_name("labkit"), *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def server_pid(tmp_path):
    os.environ.update(
        LABKIT_MODEL="smollm2:135m", OLLAMA_MODELS=str(tmp_path / "models"), OLLAMA_NO_CLOUD="1"
    )
    pid = int(re.search(r"as process (\d+)", command("setup", "--from-hub").stderr)[1])
    yield pid
    if is_running():
        os.kill(pid, signal.SIGTERM)


def is_running():
    try:
        return bool(server.version())
    except labkit.LabkitError:
        return False


def check_granites_template():
    """Lesson 5 writes the prompt out by hand. Any weights will do to have Ollama fill in the template."""
    ollama.Client(str(server.address())).create(
        "layout", from_=labkit.MODEL, template=RECIPES[COURSE_MODEL].template
    )
    request = {
        "model": "layout",
        "messages": QUESTION,
        "tools": SCHEMAS,
        "_debug_render_only": True,
        "stream": False,
    }
    reply = httpx.post(server.address().join("/api/chat"), json=request, timeout=60, trust_env=False).json()
    assert reply["_debug_info"]["rendered_template"] == granite_prompt("Why?", labkit.all_tools(), "ours")


def test_lesson_5_compares_with_what_ibms_own_template_prints():
    from huggingface_hub import hf_hub_download

    config = Path(hf_hub_download(RECIPES[COURSE_MODEL].repository, "tokenizer_config.json"))
    jinja = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)  # As transformers sets it up.
    jinja.filters["tojson"] = json.dumps
    printed = jinja.from_string(json.loads(config.read_bytes())["chat_template"]).render(
        messages=QUESTION, tools=SCHEMAS, add_generation_prompt=True, strftime_now=lambda _: "April 16, 2025"
    )
    assert printed == granite_prompt("Why?", labkit.all_tools(), "IBM's")


def test_set_up_ask_record_and_replay(server_pid, tmp_path, monkeypatch):
    assert "Downloading" not in command("setup", "--from-hub").stderr
    assert "FIX" not in command("doctor").stdout

    # A right answer shows that the weights, the tokenizer and the template all survived conversion.
    assert "Paris" in labkit.chat_model(num_predict=20).invoke("What is the capital of France?").text
    assert 0 < sum(labkit.probe("What is 2 + 2?", labkit.all_tools()).values()) <= 1.001
    assert "context window" in labkit.capture(labkit.chat_model(), "many words " * 5000).error
    assert (
        "no support for native"
        in labkit.capture(labkit.chat_model().bind_tools(labkit.all_tools()), "Hi").error
    )
    nile = tmp_path / "nile.jsonl"
    nile.write_text(
        '{"id": "1", "kind": "simple", "question": "How long is the Nile?", "answer": 6650}', "utf-8"
    )
    # So small a model may repeat one digit in the chain's formula until Ollama ends the reply.
    line = command("bench", "--tasks", nile, "--systems", "chain", "--json").stdout
    asked = json.loads(line)
    assert (asked["source"], len(asked["tool_calls"]) > 0) == ("labkit-smollm2:135m, live", True)
    assert asked["model_calls"] == 3 or "repeating one token" in asked["error"]
    check_granites_template()

    # Ollama must turn a plan's pattern into a grammar. This model would not write one unaided.
    first = labkit.bounded("What is C-101's largest transfer?").model_calls[0].output
    assert re.match(r'\{\s*"plan"\s*:\s*"(none|[a-z]+\()', first)

    # What `setup` does after a pull. Ollama's library is not needed once the model is there.
    client = ollama.Client(str(server.address()))
    client.copy("labkit-smollm2:135m", "smollm2:135m")
    client.delete("labkit-smollm2:135m")
    assert "Ready: labkit-smollm2:135m" in command("setup").stderr

    command("start", tmp_path / "course", "--no-launch")
    monkeypatch.chdir(tmp_path / "course")
    path = Path("notebooks/mine.ipynb").resolve()
    code = (
        "import labkit; print(labkit.chat_model(num_predict=9, temperature=1, seed=3).invoke('A poem').text)"
    )
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), path)
    command("record", "mine")
    recording = json.loads(Path("data/recordings/mine.jsonl").read_bytes())
    assert recording["build"]["digest"] == server.installed_build(labkit.MODEL)["digest"]

    os.kill(server_pid, signal.SIGTERM)
    for attempt in Retrying(stop=stop_after_delay(20), wait=wait_fixed(0.2), reraise=True):
        with attempt:
            assert not is_running()
    replayed = notebooks.run(path, {"LABKIT_CACHE": str(tmp_path / "empty")})
    assert replayed.cells[0].outputs[0].text == recording["reply"]["message"]["content"] + "\n"
