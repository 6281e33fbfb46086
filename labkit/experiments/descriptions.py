"""The tool-choice experiment: its questions, and the tools as each condition shows them."""

from collections.abc import Mapping
from string import ascii_lowercase

from langchain_core.tools import BaseTool, Tool
from pydantic import BaseModel

from labkit.errors import LabkitError
from labkit.experiments.choice import NO_TOOL, first_action, probe
from labkit.files import paths
from labkit.files.text import read_json, read_json_lines
from labkit.tools.standard import relabel

NAMINGS = ("real", "opaque")


class Question(BaseModel, frozen=True, extra="forbid"):  # A misspelt field would mark every choice wrong.
    question: str
    right: tuple[str, ...] = ()  # Every tool that is a sound first choice.
    level: str = ""
    rotation: int = 0  # How far the list of tools is turned for this question.


def load_questions(name: str = "questions") -> list[Question]:
    return read_json_lines(paths.data_dir() / "descriptions" / f"{name}.jsonl", Question)


def load_variants() -> dict[str, dict[str, str]]:
    """For each style of description, each tool's line."""
    return read_json(paths.data_dir() / "descriptions" / "variants.json", dict[str, dict[str, str]])


def offer(descriptions: Mapping[str, str], names: str = "real", rotation: int = 0) -> dict[str, BaseTool]:
    """The tools in the order and under the names that the model will see, keyed by their real names."""
    if names not in NAMINGS:
        raise LabkitError(f"names is {names!r}. Use 'real' or 'opaque'.")
    known = next(iter(load_variants().values()))
    if not descriptions or set(descriptions) - set(known):
        raise LabkitError(f"Describe one or more of {', '.join(known)}; got {list(descriptions)}.")
    tools = [Tool(name, None, "") for name in known if name in descriptions]  # They are chosen, never run.
    turn = rotation % len(tools)
    return {
        tool.name: relabel(
            tool, name=f"tool_{letter}" if names == "opaque" else None, description=descriptions[tool.name]
        )
        for letter, tool in zip(ascii_lowercase, tools[turn:] + tools[:turn], strict=False)
    }


def agent_choice(question: str, offered: Mapping[str, BaseTool]) -> str:
    """`first_action`, under the tool's real name."""
    return _real_names(offered)[first_action(question, list(offered.values()))]


def probe_shares(question: str, offered: Mapping[str, BaseTool]) -> dict[str, float]:
    """`probe`, under the tools' real names."""
    real = _real_names(offered)
    return {real[name]: share for name, share in probe(question, list(offered.values())).items()}


def _real_names(offered: Mapping[str, BaseTool]) -> dict[str, str]:
    return {tool.name: real for real, tool in offered.items()} | {NO_TOOL: NO_TOOL}
