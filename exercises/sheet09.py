"""The checks of sheet 9. None uses a real model."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from checking import Case, Exercise, NotStarted, Sheet, attempt, compared, predictions
from mcp.server.mcpserver import MCPServer

_DESIGNS = {
    "A": ("workflow", "You can draw every step before you see the invoice."),
    "B": ("agent", "The next step depends on the last result, and one context holds it all."),
    "C": ("team", "No one context can hold it, and the parts do not depend on each other."),
    "D": ("workflow", "Three job titles, but the order never changes and nothing is decided."),
}


def _awaited(work: Callable[[], Any]) -> Any:
    with ThreadPoolExecutor(1) as thread:  # The kernel's own event loop is busy with the cell.
        return thread.submit(lambda: asyncio.run(work())).result()


def _server(server: MCPServer) -> Iterator[Case]:
    if not (tools := {tool.name: tool for tool in _awaited(server.list_tools)}):
        raise NotStarted("The server has no tool yet.")
    yield compared("its tools", sorted(tools), ["split_bill"], "The function's name is the tool's name.")
    if not (tool := tools.get("split_bill")):
        return
    about = tool.description or ""
    yield Case("its description", about, "any sentence", bool(about.strip()), "It comes from the docstring.")
    types = {name: field.get("type") for name, field in tool.input_schema["properties"].items()}
    yield compared("its schema", types, {"total": "number", "people": "integer"}, "Annotate both arguments.")

    def share(**arguments: Any) -> str:
        return _awaited(lambda: server.call_tool("split_bill", arguments)).content[0].text

    yield compared("100 among 3", attempt(share, total=100, people=3), "33.33", "Round to cents.")


def _receiving(receive: Callable[..., Any]) -> Iterator[Case]:
    good, other = '{"to": "refunds", "amount": 31}', '{"to": "boss", "amount": 31}'
    for what, replies, expected, hint in [
        ("a valid reply", [good], ("refunds", [None]), "Call ask(None) first, and return the Note."),
        (
            "prose, then a valid reply",
            ["Sure!", good],
            ("refunds", [None, "a fault"]),
            "Pass the fault as text.",
        ),
        (
            "an unknown desk, twice",
            [other, other, good],
            (None, [None, "a fault"]),
            "After one retry, give up.",
        ),
    ]:
        sent: list[Any] = []

        def ask(fault: Any, replies: list[str] = replies, sent: list[Any] = sent) -> str:
            sent.append("a fault" if isinstance(fault, str) and fault else fault)
            return replies[len(sent) - 1]

        note = attempt(receive, ask)
        yield compared(what, (getattr(note, "to", note), sent), expected, hint)


def _permission(allowed: Callable[..., Any]) -> Iterator[Case]:
    for call, expected, hint in [
        (("clerk", "C-1", "read", "C-1"), True, "A listed tool, on the user's own account."),
        (("clerk", "C-1", "read", "C-2"), False, "Reading another's account is a leak too."),
        (("clerk", "C-1", "refund", "C-1"), False, "Look in this agent's own list."),
        (("refunds", "C-1", "refund", "C-1"), True, "This agent may write."),
        (("refunds", "C-1", "refund", "C-12"), False, "Compare whole ids."),
        (("refunds", "C-1", "delete", "C-1"), False, "What is not listed is denied."),
        (("intern", "C-1", "read", "C-1"), False, "An unknown agent has no tools."),
    ]:
        yield compared("{} for {}: {} on {}".format(*call), attempt(allowed, *call), expected, hint)


def _once(decide: Callable[..., Any]) -> Iterator[Case]:
    def after(clicks: list[bool]) -> Any:
        proposal, ledger = {"amount": 31, "status": "waiting"}, list[int]()
        if any(decide(proposal, ledger, click) is ... for click in clicks):
            return ...
        return proposal["status"], ledger

    for what, clicks, expected, hint in [
        ("approve", [True], ("approved", [31]), "Set the status, and append the amount."),
        ("reject", [False], ("rejected", []), "A rejection pays nothing."),
        ("a double click", [True, True], ("approved", [31]), "Act only on a proposal that is waiting."),
        ("reject, then approve", [False, True], ("rejected", []), "The first decision stands."),
        ("approve, then reject", [True, False], ("approved", [31]), "The status must match the ledger."),
    ]:
        yield compared(what, attempt(after, clicks), expected, hint)


sheet = Sheet(
    Exercise("workflow, agent or team", predictions(_DESIGNS)),
    Exercise("an MCP tool", _server),
    Exercise("a validated message", _receiving, "The replies in this check are scripted."),
    Exercise("a permission check", _permission),
    Exercise("exactly once", _once),
)
check, summary = sheet.check, sheet.summary
