"""A user's own tools: a list, a Python file that defines `tools`, or an MCP server."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import TypeAdapter, ValidationError
lazy from fastmcp import Client
lazy from langchain.mcp import MCPAdapter

from labkit.errors import LabkitError
from labkit.files.user_code import defined_in
from labkit.model import environment
from labkit.model.loop import wait_for
from labkit.reading.words import stems

type Tools = str | Path | Iterable[BaseTool | Callable[..., Any]]

# In a tool's metadata: the JSON schema of its result, and worked examples that come with it.
RETURNS, EXAMPLES = "returns", "plan_examples"
MAX_PHRASE = 8  # Words in a synonym.


class Domain(list[BaseTool]):
    """A list of tools, with what `bounded` may know besides.

    `examples` maps a question to its plan, and `synonyms` maps a term of the tools to everyday words for it.
    """

    def __init__(
        self,
        tools: Iterable[BaseTool | Callable[..., Any]],
        examples: Mapping[str, str] | None = None,
        synonyms: Mapping[str, str | Iterable[str]] | None = None,
    ) -> None:
        super().__init__(map(_as_tool, tools))
        if twice := [name for name, count in Counter(tool.name for tool in self).items() if count > 1]:
            raise LabkitError(f"Two tools are called {twice[0]}, so a model cannot choose between them.")
        self.examples = checked(examples or {}, dict[str, str], "`examples` maps each question to its plan")
        for tool in self:
            self.examples |= (tool.metadata or {}).get(EXAMPLES, {})
        terms = checked(synonyms or {}, dict[str, str | list[str]], "`synonyms` maps each term to its words")
        self.synonyms = {
            term: [word.strip() for word in (words.split(",") if isinstance(words, str) else words)]
            for term, words in terms.items()
        }

    def terms_in(self, text: str) -> list[str]:
        """The terms that the text names in any of their words, in the order of `synonyms`."""
        words, sizes = stems(text), range(1, MAX_PHRASE + 1)
        phrases = (tuple(words[start : start + size]) for start in range(len(words)) for size in sizes)
        return [
            term for _, term in sorted({one for phrase in phrases for one in self._terms.get(phrase, [])})
        ]

    @cached_property
    def _terms(self) -> dict[tuple[str, ...], list[tuple[int, str]]]:
        found = defaultdict(list)
        for place, (term, phrases) in enumerate(self.synonyms.items()):
            for phrase in phrases:
                found[tuple(stems(phrase))].append((place, term))
        return found


def checked[Type](given: object, wanted: type[Type], rule: str) -> Type:
    try:
        return TypeAdapter(wanted).validate_python(given)
    except ValidationError as error:
        raise LabkitError(f"{rule}, as text. It has {error.errors()[0]['input']!r:.80}.") from None


def load_tools(tools: Tools) -> Domain:
    """LangChain tools that any system can call, async ones too."""
    given: Any = tools
    if isinstance(tools, str | Path):
        is_url = str(tools).lower().startswith(("http://", "https://"))
        if not is_url and Path(tools).suffix.lower() != ".py":
            raise LabkitError(
                f"Tools come from a .py file, or an address that starts with http://, not {tools}."
            )
        given = _served_at(str(tools)) if is_url else defined_in(tools, "tools")
        if not given:
            raise LabkitError(f"{tools} offers no tools.")
    if isinstance(given, str | dict | BaseTool) or not isinstance(given, Iterable):
        raise LabkitError(f"`tools` must be a list of functions or tools, not a {type(given).__name__}.")
    if isinstance(given, Domain) and all(isinstance(tool, BaseTool) for tool in given):
        return given  # With the index of its synonyms.
    return Domain(given, given.examples, given.synonyms) if isinstance(given, Domain) else Domain(given)


def _as_tool(given: Any) -> BaseTool:
    tool = given if isinstance(given, BaseTool) else _from_function(given)
    if getattr(tool, "func", ...) is None and (coroutine := getattr(tool, "coroutine", None)):
        return tool.model_copy(update={"func": lambda *args, **named: wait_for(coroutine(*args, **named))})
    return tool


def _from_function(function: Any) -> BaseTool:
    if not inspect.isroutine(function):
        raise LabkitError(f"{function!r:.80} is no tool. List the functions themselves, with no brackets.")
    name = function.__name__
    sync, coroutine = (None, function) if inspect.iscoroutinefunction(function) else (function, None)
    try:
        tool = StructuredTool.from_function(sync, coroutine, description=inspect.getdoc(function) or name)
        tool.args  # noqa: B018  (a type that has no JSON schema fails here, and not in mid-run)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise LabkitError(f"Cannot make a tool of {name}: {cause}") from error
    return tool


def _served_at(url: str) -> list[BaseTool]:
    try:
        if (host := urlsplit(url).hostname) in ("localhost", "127.0.0.1", "::1"):
            environment.bypass_proxy_for(host)
        with suppress_langchain_beta_warning():
            return wait_for(_with_return_types(url))
    except Exception as error:  # The client passes on whatever its transport raised.
        fix = "Start the server, and check the address, which mostly ends in /mcp."
        raise LabkitError(f"No MCP server answers at {url} ({error}). {fix}") from error


async def _with_return_types(url: str) -> list[BaseTool]:
    """LangChain's adapter leaves out what each tool returns."""
    async with Client(url) as client:
        schemas = {tool.name: tool.output_schema for tool in await client.list_tools()}
    return [
        tool.model_copy(update={"metadata": (tool.metadata or {}) | {RETURNS: schemas.get(tool.name)}})
        for tool in await MCPAdapter(url).list_tools()
    ]
