"""Stock LangChain: `create_agent`, on the model's native tool calls."""

from collections.abc import Sequence

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.systems.react import MAX_TURNS
from labkit.tools import all_tools
from labkit.tools.narrow import narrow_tools
from labkit.trace import Trace


def native(
    question: str,
    tools: Sequence[BaseTool] | None = None,
    llm: BaseChatModel | None = None,
    max_turns: int = MAX_TURNS,
    system_prompt: str | None = None,
) -> Trace:
    agent = create_agent(
        llm or chat_model(),
        all_tools() if tools is None else tools,
        system_prompt=system_prompt,
        middleware=[ModelCallLimitMiddleware(run_limit=max_turns)],
    )
    # Several calls in one reply run in turn, so that a trace lists them in the same order every time.
    return capture(agent.with_config(max_concurrency=1), {"messages": [("user", question)]})


def narrow(question: str, tools: Sequence[BaseTool] | None = None, llm: BaseChatModel | None = None) -> Trace:
    """The same stock agent with the tools of `bounded`, to tell what they buy from what the graph buys."""
    return native(question, narrow_tools(tools), llm)
