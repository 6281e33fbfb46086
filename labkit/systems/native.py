"""Stock LangChain: `create_agent`, on the model's native tool calls."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware, ToolErrorMiddleware
from langchain_core.language_models import BaseChatModel

from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.systems.react import MAX_TURNS
from labkit.tools.as_text import complaint_about
from labkit.tools.own import Tools, load_tools
from labkit.trace import Trace


def native(
    question: str,
    tools: Tools,
    llm: BaseChatModel | None = None,
    max_turns: int = MAX_TURNS,
    system_prompt: str | None = None,
) -> Trace:
    middleware: list[AgentMiddleware[Any, Any]] = [
        ModelCallLimitMiddleware(run_limit=max_turns),
        ToolErrorMiddleware(lambda error, _: complaint_about(error)),
    ]
    agent = create_agent(
        llm or chat_model(), load_tools(tools), system_prompt=system_prompt, middleware=middleware
    )
    # Several calls in one reply run in turn, so that a trace lists them in the same order every time.
    return capture(agent.with_config(max_concurrency=1), {"messages": [("user", question)]})
