import asyncio
import json
import os
import subprocess
import sys
import urllib.request
import uuid

import httpx
import pytest
from langchain_ollama import ChatOllama, OllamaLLM
from ollama import ResponseError
from scripted_ollama import MODEL

import labkit
from labkit.files import paths
from labkit.model import server
from labkit.model.player import the_player
from labkit.model.recordings import key_of


def say(text="Hi", **options):
    return labkit.chat_model(**options).invoke(text).text


def test_a_reply_is_kept_and_outlives_the_server_and_the_kernel(ollama):
    assert say() == say() == "Hello."
    assert len(ollama.requests) == 1
    ollama.stop()
    the_player.cache_clear()
    assert say() == "Hello."


def test_every_kind_of_client_reaches_the_same_recording(ollama):
    llm = ChatOllama(model=labkit.MODEL, base_url=labkit.url(), temperature=0, validate_model_on_init=True)
    assert [chunk.text for chunk in llm.stream("Hi")][:2] == ["Hel", "lo."]
    assert asyncio.run(llm.ainvoke("Hi")).text == "Hello."
    body = {"stream": False, "options": {"temperature": 0}, "model": MODEL}
    data = json.dumps(body | {"messages": [{"content": "Hi", "role": "user"}]}).encode()
    with urllib.request.urlopen(f"{labkit.url()}/api/chat", data) as response:
        assert json.load(response)["message"]["content"] == "Hello."
    assert len(ollama.requests) == 1


def test_the_completion_endpoint_replays_too(ollama):
    llm = OllamaLLM(model=MODEL, base_url=labkit.url(), temperature=0)
    assert (llm.invoke("Hi"), llm.invoke("Hi"), len(ollama.requests)) == ("Hello.", "Hello.", 1)


def test_all_that_determines_a_reply_is_in_the_key(ollama):
    variants = [
        {},
        {"seed": 1},
        {"seed": 2},
        {"seed": 2, "temperature": 1},
        {"format": "json"},
        {"stop": ["x"]},
    ]
    for options in variants * 2:
        say(**options)
    labkit.chat_model().bind_tools(labkit.all_tools()).invoke("Hi")
    assert len(ollama.requests) == len(variants) + 1


def test_langchains_random_ids_are_normalised_and_other_ids_are_not():
    def key(template):
        return key_of(
            {"model": "m", "messages": [{"role": "tool", "content": template.format(uuid.uuid4())}]}
        )

    rejected = "User rejected the tool call for `refund` with id {}"
    assert key(rejected) == key(rejected)
    assert key("Look up order {}") != key("Look up order {}")


def test_sampling_without_a_seed_is_never_replayed(ollama):
    ollama.script = ["one", "two"]
    assert (say(temperature=0.8), say(temperature=0.8)) == ("one", "two")
    labkit.configure(mode="replay")
    with pytest.raises(ResponseError, match="without a seed"):
        say(temperature=0.8)


def test_live_mode_always_asks(ollama):
    labkit.configure(mode="live")
    ollama.script = ["one", "two"]
    assert (say(), say()) == ("one", "two")


def test_a_new_build_is_not_served_the_old_builds_replies(ollama):
    ollama.script = ["old", "new"]
    say()
    ollama.models[MODEL] = "c" * 64
    assert say() == "new"


def test_a_miss_in_replay_mode_shows_the_difference_and_the_way_out(ollama):
    say("What is the colour of a zebra crossing?")
    labkit.configure(mode="replay")
    with pytest.raises(ResponseError, match=r"(?s)mode=\"auto\".*- .*the colour of.*\+ .*the color of"):
        say("What is the color of a zebra crossing?")
    assert len(ollama.requests) == 1


@pytest.mark.parametrize(
    ("program", "cause"), [(None, "not installed"), ("ollama", "installed, but not running")]
)
def test_no_server(monkeypatch, program, cause):
    monkeypatch.setattr(server.shutil, "which", lambda _: program)
    with pytest.raises(ResponseError, match=f"{cause}.*labkit setup"):
        say()


def test_no_model(ollama):
    labkit.configure(model="other:1b")
    with pytest.raises(ResponseError, match="lacks the model other:1b. Run: labkit setup --model other:1b"):
        say()
    os.environ["UV"] = "uv"
    with pytest.raises(ResponseError, match="Run: uv run labkit setup --model other:1b"):
        say()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"fault": "hang"}, "sent nothing for 0.5 s"),
        ({"content": "Half a rep", "fault": "die"}, "broke off in mid-reply"),
        ({"content": "Half a rep", "fault": "error"}, "runner crashed"),
        ({"status": 500, "error": "out of memory"}, "too little memory"),
        ({"status": 400, "error": "scripted does not support tools"}, "no support for native tool calls"),
        ({"thinking": "Next I write"}, "is a thinking model"),
    ],
)
def test_a_fault_is_named_and_nothing_partial_is_kept(ollama, step, message):
    # By prompt and not by turn: a busy machine may read the request that timed out after the next one.
    steps = {"Earlier": "Finished work.", "Hi": step}
    ollama.script = [lambda request: steps[request["messages"][0]["content"]]]
    say("Earlier")
    os.environ["LABKIT_TIMEOUT"] = "0.5" if step.get("fault") == "hang" else ""
    with pytest.raises(ResponseError, match=message):
        say()
    del os.environ["LABKIT_TIMEOUT"]
    steps.update(Hi="Whole.", Earlier="Asked again.")
    the_player.cache_clear()
    assert (say(), say("Earlier")) == ("Whole.", "Finished work.")


def test_ollama_is_told_not_to_cut_prompts_or_to_think(ollama):
    say()
    assert [ollama.requests[0][name] for name in ("truncate", "shift", "think")] == [False] * 3


def test_a_server_too_old_to_obey_that_is_refused(ollama):
    ollama.version = "0.9.6"
    with pytest.raises(ResponseError, match="needs 0.12.11 or later"):
        say()


def test_a_cache_that_cannot_be_written_costs_one_notice_and_no_answer(ollama, caplog):
    paths.cache_dir().write_text("a file where the folder should be")
    assert [say(text) for text in ("one", "two", "one")] == ["Hello."] * 3 and len(ollama.requests) == 2
    [notice] = caplog.messages
    assert "Cannot save new replies" in notice and "LABKIT_CACHE" in notice


def test_a_line_cut_by_a_full_disk_spoils_no_other(ollama):
    pytest.importorskip("resource")
    program = """if True:
        import resource, labkit
        from labkit.files import paths
        say = lambda text: print(labkit.chat_model().invoke(text).text)
        say("before")
        [file] = (paths.cache_dir() / "replies").iterdir()
        roomy = resource.getrlimit(resource.RLIMIT_FSIZE)
        for text, room in ("cut", file.stat().st_size + 100), ("lost", 0), ("lost too", 0):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, roomy[1]))
            say(text)
        resource.setrlimit(resource.RLIMIT_FSIZE, roomy)
        say("after")
    """
    done = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["Hello."] * 5 and done.stderr.count("Cannot save new replies") == 1
    assert [one.request["messages"][0]["content"] for one in the_player().cached] == ["before", "after"]


def test_a_cache_cut_by_a_crash_still_opens(ollama):
    say("first"), say("second")
    [file] = (paths.cache_dir() / "replies").iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    the_player.cache_clear()
    assert (say("first"), say("second"), len(ollama.requests)) == ("Hello.", "Hello.", 3)


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("myhost", "http://myhost:11434"),
        ("myhost:8080", "http://myhost:8080"),
        (' "myhost:8080" ', "http://myhost:8080"),
        ("::", "http://[::1]:11434"),
        ("https://myhost/ollama", "https://myhost/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, address):
    labkit.configure(host=host)
    assert str(server.address()) == address


def test_bad_settings_are_named():
    with pytest.raises(labkit.LabkitError, match="auto, replay or live"):
        labkit.configure(mode="offline")
    labkit.configure(host="myhost:port")
    with pytest.raises(ResponseError, match="OLLAMA_HOST is 'myhost:port'"):
        say()


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"content": "{"}, 400),
        ({"json": {"model": MODEL, "options": {"seed": "one"}}}, 400),
        ({"json": {"model": MODEL}, "headers": {"Origin": "https://example.org"}}, 403),
    ],
)
def test_bad_requests_are_refused(ollama, request_parts, status):
    assert httpx.post(f"{labkit.url()}/api/chat", **request_parts).status_code == status
    assert not ollama.requests


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
def test_leftover_proxy_and_langsmith_variables_do_no_harm(ollama, unused_port, scheme):
    program = (
        "import labkit; from langchain_ollama import ChatOllama;"
        "from langchain_core.tracers.langchain import wait_for_all_tracers as flush;"
        "print(ChatOllama(model=labkit.MODEL, base_url=labkit.url()).invoke('Hi').text); flush();"
        "from langsmith.utils import tracing_is_enabled; print(tracing_is_enabled())"
    )
    leftovers = {
        **dict.fromkeys(["HTTP_PROXY", "ALL_PROXY"], f"{scheme}://127.0.0.1:{unused_port}"),
        **dict.fromkeys(["LANGCHAIN_TRACING_V2", "LANGSMITH_TRACING", "LANGCHAIN_TRACING"], "true"),
        "LANGCHAIN_HANDLER": "langchain",
        "LANGSMITH_ENDPOINT": f"http://{ollama.host}",
    }
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | leftovers, capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr, ollama.other_posts) == (["Hello.", "False"], "", [])
