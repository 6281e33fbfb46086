"""The whole life of a reply through a real Ollama, with a tiny model: set-up, live, record, replay."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import ollama
import pytest
from granite_prompt import granite_prompt
from jinja2.sandbox import SandboxedEnvironment
from langchain_core.utils.function_calling import convert_to_openai_tool
from tenacity import Retrying, stop_after_delay, wait_fixed
from test_course import printed

import labkit
from labkit.commands import notebooks
from labkit.experiments.descriptions import load_questions, load_variants
from labkit.files.paths import SHIPPED_COURSE
from labkit.model import server
from labkit.model.catalog import COURSE_MODEL, RECIPES
from labkit.model.player import the_player
from labkit.views.lab import DescriptionLab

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


def check_own_tools(folder):
    shop, tasks = SHIPPED_COURSE / "data/shop/shop.py", folder / "tasks.csv"
    tasks.write_text("question,answer\nWho makes the lantern?,Tarn & Vale\nIs the bulb in stock?,yes\n")
    files = ["--report", folder / "shop.html", "--save", folder / "shop.json"]
    command("bench", "--tools", shop, "--tasks", tasks, "--systems", f"react,{shop}:my_chain", *files)
    results = labkit.load_results(folder / "shop.json")
    assert len(results) == 4 and "live" in results["source"][0] and results["model_calls"].min() > 0
    assert '"boxes": <integer>' in results["trace"][0].model_calls[0].input
    assert results["read_by"][2:].tolist() == ["system"] * 2
    assert "Who makes the lantern?" in (folder / "shop.html").read_text()


def check_a_live_sweep_and_a_live_edit():
    def capital(country):
        return {"said": labkit.chat_model(num_predict=20).invoke(f"What is the capital of {country}?").text}

    table = labkit.sweep(capital, ["Italy", "Japan"])
    assert table["source"][0] == "labkit-smollm2:135m, live"
    assert "Rome" in table["said"][0] and "Tokyo" in table["said"][1]

    lab = DescriptionLab(load_variants(), load_questions()[:2], "when and when not")
    lab.update.click()
    lab.boxes["calculator"].value = "Use this first, for every question."
    assert "lab-bar" in lab.bars.value and "live" in lab.status.value
    assert sum("Use this first, for" in json.dumps(one.request) for one in the_player().cached) >= 2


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
    check_own_tools(tmp_path)
    check_a_live_sweep_and_a_live_edit()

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
    path = Path("notebooks/01_fixed_chain.ipynb").resolve()
    path.write_text(path.read_text().replace("Tokyo", "Nairobi"))
    command("record", path.stem)
    recordings = Path("data/recordings/01_fixed_chain.jsonl").read_text()
    digests = {json.loads(line)["build"]["digest"] for line in recordings.splitlines()}
    assert "Nairobi" in recordings and digests == {server.installed_build(labkit.MODEL)["digest"]}

    os.kill(server_pid, signal.SIGTERM)
    for attempt in Retrying(stop=stop_after_delay(20), wait=wait_fixed(0.2), reraise=True):
        with attempt:
            assert not is_running()
    replayed = notebooks.run(path, {"LABKIT_CACHE": str(tmp_path / "empty")})
    assert printed(replayed) == printed(notebooks.read(path)) and "Nairobi" in "".join(printed(replayed))
