"""Two ways to learn which tool a model reaches for first: let it act, or read one token."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from labkit.errors import LabkitError
from labkit.model.chat import chat_model
from labkit.systems.parser import Action, parse_reply
from labkit.systems.react import STOP, find_tool, opening_messages

NO_TOOL = "no tool"
_WORTH_A_CALL = 0.02  # A shared start of a name that is less likely than this is not followed further.


def first_action(question: str, tools: Sequence[BaseTool], llm: BaseChatModel | None = None) -> str:
    """The tool that the real agent calls on its first turn, after its Thought."""
    reply = (llm or chat_model()).invoke(opening_messages(question, tools), stop=STOP).text
    try:
        step = parse_reply(reply, tools)
    except OutputParserException:
        return NO_TOOL
    tool = find_tool(step.tool, tools) if isinstance(step, Action) else None
    return tool.name if tool else NO_TOOL


def probe(question: str, tools: Sequence[BaseTool]) -> dict[str, float]:
    """Each tool's probability when the reply is made to start with `Action:`, with no Thought."""
    llm = chat_model(num_predict=1, logprobs=True, top_logprobs=20)
    messages = opening_messages(question, tools)
    spellings = {f" {tool.name.lower()}": tool.name for tool in tools}
    if len(spellings) < len(tools):
        raise LabkitError("Two tools have the same name, so a model cannot choose between them.")
    shares: dict[str, float] = dict.fromkeys(spellings.values(), 0.0)
    # Where every name starts alike, as tool_a and tool_b do, writing that start saves two calls.
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*spellings, strict=False))
    shared_start = "".join(letters[0] for letters in alike) if len(tools) > 1 else ""
    pending = [(shared_start[: shared_start.rfind("_") + 1], 1.0)]
    while pending:
        written, reached = pending.pop()
        reply = llm.invoke([*messages, ("assistant", f"Action:{written}")])
        for candidate in _next_tokens(reply.response_metadata, reply.text):
            text, chance = written + candidate["token"], reached * math.exp(candidate["logprob"])
            fitting = [name for spelling, name in spellings.items() if spelling.startswith(text.lower())]
            if len(fitting) == 1 and text.strip():
                shares[fitting[0]] += chance
            elif fitting and text != written and chance >= _WORTH_A_CALL:  # Several names go on from here.
                pending.append((text, chance))
            elif not fitting and written.lower() in spellings:  # A whole name that also starts another.
                shares[spellings[written.lower()]] += chance
    return shares | {NO_TOOL: max(0.0, 1 - sum(shares.values()))}


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _next_tokens(metadata: dict[str, Any], text: str) -> list[Any]:
    if logprobs := metadata.get("logprobs"):
        return list(logprobs[0]["top_logprobs"])
    if text:
        raise LabkitError("This Ollama gives no log probabilities. Update it; `labkit doctor` checks that.")
    return []  # The model ended its turn, and Ollama reports nothing for that token.
