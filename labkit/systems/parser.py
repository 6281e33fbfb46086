"""Read a reply in the text ReAct format, as forgivingly as a person would."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from langchain_core.exceptions import OutputParserException
from langchain_core.tools import BaseTool

from labkit.model.capture import without_thinking
from labkit.reading.spanish import REPLY_MARKERS
from labkit.tools.as_text import needs_input

_MARKERS = {
    "input": r"action[ _]?\d* ?input",
    "short_input": r"input",
    "action": r"action",
    "answer": r"final[ _]answer",
    "observation": r"observation",
    "thought": r"thought|question",
}
# A marker may be numbered, bulleted or bold. "**Action:** x" and "**Action**: x" both occur.
_MARKER = re.compile(
    r"(?:(?P<line_start>^[ \t>#*-]{0,8}(?:\d\d?[.)] )?[*_]{0,2})|(?<=[\s,;.])(?:\*\*)?)(?:"
    + "|".join(f"(?P<{name}>{words}|{REPLY_MARKERS.get(name, words)})" for name, words in _MARKERS.items())
    + r") ?\d{0,2}[*_]{0,2} ?[:：](?:\*\*|__)?",
    re.IGNORECASE | re.MULTILINE,
)
_NO_ACTION = re.compile(r"(none|n/?a|null|no action|no tool|ninguna|final[ _]answer)\b|\W*$", re.IGNORECASE)
# A name that is not on offer is one word, or several with capitals.
_NAMING = (
    r"(?:(?:use|call) (?:the )?)?[\[*`'\"<(]*"
    r"(?P<name>(?P<offered>OFFERED)(?![\w-]|\.\w)|(?-i:[A-Z]\w*(?: [A-Z]\w*)+)|[\w-]+(?:\.\w+)*)"
    r"[\]*`'\">)]*(?P<rest>.*)"
)
_CALL = re.compile(r" ?[\w.-]+[(\[]")
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_HALF_STOP_WORD = re.compile(r"\n[\s*]{0,8}(?:O|Obs?|Obse|Obser|Observ\w{0,6})?[ *]{0,3}\Z")


class Action(NamedTuple):
    tool: str
    input: str


class FinalAnswer(NamedTuple):
    text: str


def parse_reply(reply: str, tools: Iterable[BaseTool | str] = ()) -> Action | FinalAnswer:
    """An action wins over whatever follows it, since the model cannot have seen its result.

    `tools` are those on offer, or their names. Raises `OutputParserException`, whose `observation`
    tells the model what to mend.
    """
    offered = {tool if isinstance(tool, str) else tool.name: tool for tool in tools}
    # The longest first, so that "Ferry Times" is not read as "Ferry".
    names = "|".join(map(re.escape, sorted(offered, key=len, reverse=True))) or "(?!)"
    naming = re.compile(_NAMING.replace("OFFERED", names), re.DOTALL | re.IGNORECASE)
    sections = _sections(reply)
    for position, (marker, text) in enumerate(sections):
        if marker == "answer" and text:
            return FinalAnswer(text)
        if marker != "action":
            continue
        named = naming.match(text)
        if not (named and named["offered"]) and _NO_ACTION.match(text.strip("[]*`'\"( ")):
            continue
        if not named:
            raise _format_error("After Action, write only the name of a tool.")
        action = Action(named["name"], _input(named["rest"], sections[position + 1 : position + 2]))
        tool = offered.get(action.tool, "")
        if not action.input and (isinstance(tool, str) or needs_input(tool)):
            raise _format_error("After Action, write a line that starts with Action Input.")
        is_finish = action.tool.lower() == "finish" and not named["offered"]  # As in the ReAct paper.
        return FinalAnswer(action.input) if is_finish else action
    raise _format_error("Write either Action and Action Input, or Final Answer.")


def _sections(reply: str) -> list[tuple[str, str]]:
    text = without_thinking(reply.replace("\r\n", "\n"))
    text = _FENCE.sub("", re.sub(r"</?response>", "", text))
    # Inside a line, "the next action: …" is prose. Only a capital makes it a marker there.
    found = [
        m for m in _MARKER.finditer(text) if m["line_start"] is not None or m[0].lstrip("*")[0].isupper()
    ]
    found = [m for m, before in zip(found, [None, *found], strict=False) if _is_in_place(m, before)]
    # And there, an action needs its input too.
    found = [m for m, after in zip(found, [*found[1:], None], strict=False) if not _is_only_a_word(m, after)]
    ends = [match.start() for match in found[1:]] + [len(text)]
    return [
        (str(m.lastgroup), _content(m[0], text[m.end() : end])) for m, end in zip(found, ends, strict=False)
    ]


def _is_in_place(marker: re.Match[str], before: re.Match[str] | None) -> bool:
    return not marker["short_input"] or bool(before and before["action"])


def _is_only_a_word(marker: re.Match[str], after: re.Match[str] | None) -> bool:
    has_input = (after and str(after.lastgroup).endswith("input")) or _CALL.match(marker.string, marker.end())
    return bool(marker["action"]) and marker["line_start"] is None and not has_input


def _content(marker: str, text: str) -> str:
    if marker.count("**") == 1:  # The bold runs on to the end of the line.
        text = re.sub(r"(?m)\*\*[ \t]*$", "", text, count=1)
    return text.strip()


def _input(after_name: str, following: list[tuple[str, str]]) -> str:
    if following and following[0][0].endswith("input"):
        given = _without_chatter(following[0][1])
    else:
        rest = _without_chatter(after_name)
        given = rest[1:-1].strip() if rest[:1] + rest[-1:] in ("()", "[]") else ""
    return given and _unquoted(given)


def _without_chatter(text: str) -> str:
    """An input may run over several lines, but a blank line or a line of prose ends it."""
    return re.split(r"\n(?:[ \t]*\n|\(?[A-Z][a-z']*,? \w)", _HALF_STOP_WORD.sub("", text), maxsplit=1)[
        0
    ].strip()


def _unquoted(text: str) -> str:
    """Drop quotes around the whole input, and keep those that belong to it."""
    quote = text[0]
    inside = text.strip("`") if quote == "`" else text[1:-1]
    return inside if quote in "\"'`" and text.endswith(quote) and inside and quote not in inside else text


def _format_error(advice: str) -> OutputParserException:
    return OutputParserException(advice, observation=f"Error: that is not the format. {advice}")
