"""The systems as the lessons call them: on the bank, unless they are given other tools."""

from collections.abc import Callable
from typing import Any

from labkit.bank import SYSTEM_NAMES
from labkit.bank.folder import BankTool, bank_of
from labkit.bank.narrow import narrow_tools
from labkit.bank.text_tools import all_tools
from labkit.errors import LabkitError
from labkit.tools import own
from labkit.trace import Trace
lazy from labkit.bank.bounded.graph import bounded as run_banks_graph
lazy from labkit.bank.chain import chain as run_chain
lazy from labkit.systems.bounded.run import bounded as run_bounded
lazy from labkit.systems.classic import classic as run_classic
lazy from labkit.systems.native import native as run_native
lazy from labkit.systems.react import react as run_react

ON_A_BANK = ("chain", "narrow")  # The others take any tools.


def load_tools(tools: own.Tools | None = None) -> own.Domain:
    """LangChain tools from a list, a file or an MCP server. By default, the course's four."""
    return own.load_tools(all_tools() if tools is None else tools)


def chain(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """The bank's fixed chain. It also takes `llm`."""
    return run_chain(question, load_tools(tools), *more, **options)


def react(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """The text ReAct loop. It also takes `llm` and `max_turns`."""
    return run_react(question, load_tools(tools), *more, **options)


def classic(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """Stock `AgentExecutor`. It also takes `llm` and `max_turns`."""
    return run_classic(question, load_tools(tools), *more, **options)


def native(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """Stock `create_agent`. It also takes `llm`, `max_turns` and `system_prompt`."""
    return run_native(question, load_tools(tools), *more, **options)


def narrow(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """`native`, with the narrow tools of the bank that `tools` reads."""
    return run_native(question, narrow_tools(tools), *more, **options)


def bounded(question: str, tools: own.Tools | None = None, *more: Any, **options: Any) -> Trace:
    """The model writes one plan, and code checks and runs it. It also takes `llm` and `design`."""
    if not isinstance(question, str):
        raise LabkitError(f"The question comes first, as text, and then the tools. It is {question!r:.80}.")
    if not (offered := load_tools(tools)):
        raise LabkitError("`tools` is empty. List at least one function.")
    # The bank's text tools give rows and passages, so they have a graph of their own.
    run: Callable[..., Trace] = (
        run_banks_graph if any(isinstance(one, BankTool) for one in offered) else run_bounded
    )
    return run(question, offered, *more, **options)


def system_called(name: str, tools: own.Tools) -> Callable[..., Trace]:
    if name not in SYSTEM_NAMES:
        names = ", ".join(SYSTEM_NAMES)
        raise LabkitError(f"There is no system {name!r}. Use {names}, or FILE:NAME for your own.")
    if name in ON_A_BANK:
        bank_of(tools, name)
    return {one.__name__: one for one in (chain, react, classic, native, narrow, bounded)}[name]
