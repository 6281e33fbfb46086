"""Our text ReAct loop: lesson 2's, with a forgiving parser. Each step is a chat turn of its own."""

from collections.abc import Sequence
from functools import partial

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool

from labkit.model.capture import CORRECTION_EVENT, capture
from labkit.model.chat import chat_model
from labkit.systems.parser import Action, FinalAnswer, parse_reply
from labkit.tools.as_text import listed, observe
from labkit.tools.own import Tools, load_tools
from labkit.trace import Trace

MAX_TURNS = 8
STOP = ["Observation:"]

# The tools come last, so that Ollama need not read the rest again after a description is edited.
INSTRUCTIONS = """Answer the question by using tools, one at a time. Use this format:

Thought: one short sentence on what you need next
Action: the name of one tool
Action Input: the input for that tool
Observation: the tool's result

Repeat those lines as often as you need. When the observations give the answer, write:

Thought: I have the answer
Final Answer: the answer, in one sentence

The tools:
{tools}"""


def opening_messages(question: str, tools: Sequence[BaseTool]) -> list[tuple[str, str]]:
    """All that the model sees before its first move."""
    listing = "\n".join(map(listed, tools))
    return [("system", INSTRUCTIONS.format(tools=listing)), ("user", f"Question: {question}")]


def react(
    question: str,
    tools: Tools,
    llm: BaseChatModel | None = None,
    max_turns: int = MAX_TURNS,
) -> Trace:
    offered = load_tools(tools)
    return capture(lambda text: _loop(text, offered, llm or chat_model(), max_turns), question)


def _loop(question: str, tools: Sequence[BaseTool], llm: BaseChatModel, max_turns: int) -> str | None:
    messages = opening_messages(question, tools)
    parser = RunnableLambda(partial(parse_reply, tools=tools))  # A runnable, so the trace sees it fail.
    for _ in range(max_turns):
        reply = llm.invoke(messages, stop=STOP).text.strip()
        try:
            step = parser.invoke(reply)
        except OutputParserException as error:
            observation = str(error.observation)
            dispatch_custom_event(CORRECTION_EVENT, {"output": observation})
        else:
            if isinstance(step, FinalAnswer):
                return step.text
            observation = _run(step, tools)
        messages += [("assistant", reply), ("user", f"Observation: {observation}")]
    return None


def find_tool(name: str, tools: Sequence[BaseTool]) -> BaseTool | None:
    return next((tool for tool in tools if tool.name.lower() == name.lower()), None)


def _run(action: Action, tools: Sequence[BaseTool]) -> str:
    if tool := find_tool(action.tool, tools):
        return observe(tool, action.input)
    complaint = f"Error: there is no tool {action.tool}. Use one of: {', '.join(t.name for t in tools)}."
    dispatch_custom_event(CORRECTION_EVENT, {"output": complaint, "problem": "unknown tool"})
    return complaint
