"""Every system on a user's tools, from a list, a file or an MCP server."""

import json
import threading
from datetime import date

import pytest
import uvicorn
from fastmcp import FastMCP
from langchain_core.tools import StructuredTool
from tenacity import retry, stop_after_delay, wait_fixed
from typer.testing import CliRunner

import labkit
from labkit.commands.cli import app
from labkit.files.paths import SHIPPED_COURSE

SHOP = SHIPPED_COURSE / "data" / "shop"
agents = pytest.mark.parametrize("system", ["react", "classic", "native"])


def postage(carrier: str, boxes: int) -> float:
    """What a carrier charges."""
    return {"Redwing": 6.5}[carrier] * boxes


def call(system, name, arguments):
    if system == "native":
        return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}
    return f"Action: {name}\nAction Input: {json.dumps(arguments)}"


def observed(ollama, system, tools, *calls):
    ollama.script = [*(call(system, *one) for one in calls), "Final Answer: 13"]
    trace = getattr(labkit, system)("How much?", tools)
    assert trace.value == 13
    return [span.output for span in trace.spans if span.kind in ("tool", "correction")]


@agents
@pytest.mark.parametrize("name", ["postage", "shop.postage", "Postage Due"])
def test_several_arguments_under_any_name(ollama, system, name):
    tools = [StructuredTool.from_function(postage, name=name)]
    assert observed(ollama, system, tools, (name, {"carrier": "Redwing", "boxes": 2})) == ["13.0"]
    assert "boxes" in json.dumps(ollama.requests[0])


@agents
def test_a_tool_that_raises_and_bad_input_are_observations(ollama, system):
    inputs = [{"carrier": "Owl", "boxes": 2}, {"carrier": "Redwing"}, {"carrier": "Redwing", "boxes": 2}]
    raised, rejected, result = observed(ollama, system, [postage], *(("postage", one) for one in inputs))
    assert "KeyError: 'Owl'" in raised and "boxes" in rejected and result == "13.0"


@pytest.mark.parametrize(
    "text",
    [
        "Redwing, 2",
        '"Redwing", 2',
        "carrier=Redwing, boxes=2",
        "boxes: 2\ncarrier: Redwing",
        "{'carrier': 'Redwing', 'boxes': '2'}",
    ],
)
def test_arguments_as_a_text_agent_writes_them(ollama, text):
    ollama.script = [f"Action: postage\nAction Input: {text}", "Final Answer: 13"]
    assert labkit.react("How much?", [postage]).tool_calls[0].output == "13.0"


def test_an_argument_that_the_tool_lacks_is_never_dropped(ollama):
    [said] = observed(ollama, "react", [postage], ("postage", {"carrier": "Redwing", "boxes": 2, "rush": 1}))
    assert "no argument rush" in said


def test_async_tools_typed_arguments_and_none(ollama):
    async def weekday(day: date) -> str:
        return f"{day:%A}"

    def carriers() -> list[str]:
        return ["Redwing", "Owl"]

    calls = ("weekday", {"day": "2026-03-04"}), ("carriers", {})
    assert observed(ollama, "react", [weekday, carriers], *calls) == ["Wednesday", "Redwing\nOwl"]


@pytest.fixture
def mcp_url(unused_port):
    shop = FastMCP("shop")
    shop.tool(postage, name="shop.postage")
    server = uvicorn.Server(uvicorn.Config(shop.http_app(), port=0, log_level="critical", ws="none"))
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    listening = retry(stop=stop_after_delay(60), wait=wait_fixed(0.05))(lambda: server.servers[0].sockets[0])
    yield f"http://127.0.0.1:{listening().getsockname()[1]}/mcp"
    server.should_exit = True
    thread.join()


@agents
def test_tools_from_an_mcp_server(ollama, mcp_url, system):
    calls = [("shop.postage", {"carrier": carrier, "boxes": 2}) for carrier in ("Owl", "Redwing")]
    raised, result = observed(ollama, system, mcp_url, *calls)
    assert "Owl" in raised and result == "13.0"


def run(*arguments):
    return CliRunner().invoke(app, [str(one) for one in arguments])


def test_ask_takes_a_file_of_tools_and_a_system(ollama):
    ollama.script = [call("react", "delivery_days", {"carrier": "Slowboat"}), "Final Answer: 9 days"]
    asked = json.loads(run("ask", "How long?", "--tools", SHOP / "shop.py", "--json").stdout)
    assert (asked["tool_calls"][0]["output"], asked["value"]) == ("9", 9)
    ollama.script = [json.dumps({"asks_for": "maker"})]
    asked = json.loads(
        run("ask", "Who makes the lantern?", "--system", f"{SHOP / 'shop.py'}:my_chain", "--json").stdout
    )
    assert (asked["result"], asked["read_by"]) == ("Tarn & Vale", "system")


@pytest.mark.parametrize(
    ("source", "systems", "complaint"),
    [
        (None, "native", "names the tool get_item, and native has only calculator"),
        ("def other() -> int: ...\ntools = [other]", "react", "names the tool get_item"),
        ("def item() -> int: ...", "react", "does not define `tools`. It has: item"),
        ("def item() -> int: ...\ntools = [item()]", "react", "with no brackets"),
        ("\nimport absent_package", "react", "line 2: ModuleNotFoundError"),
        ("def item() -> int: ...\ntools = [item]", "narrow", "only on a bank's tools"),
        ("def item() -> int: ...\ntools = [item]", "{}:absent", "does not define `absent`"),
    ],
)
def test_a_mistake_is_named_before_any_run(ollama, tmp_path, source, systems, complaint):
    (file := tmp_path / "mine.py").write_text(source or "")
    tools = ["--tools", file] if source else []
    done = run("bench", "--tasks", SHOP / "tasks.csv", "--systems", systems.format(file), *tools)
    assert (done.exit_code, ollama.requests) == (1, []) and complaint in done.stderr


def test_a_server_that_is_not_there(unused_port):
    with pytest.raises(labkit.LabkitError, match="No MCP server answers"):
        labkit.load_tools(f"http://127.0.0.1:{unused_port}/mcp")
