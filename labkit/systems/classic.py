"""Stock LangChain: `create_react_agent` in an `AgentExecutor`, with its own parser."""

from typing import Any

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import BaseTool, render_text_description

from labkit.model.capture import capture
from labkit.model.chat import chat_model
from labkit.systems.react import INSTRUCTIONS, MAX_TURNS
from labkit.tools.as_text import listed, observe, reads_text
from labkit.tools.own import Tools, load_tools
from labkit.trace import Trace

# One message that grows, in the shape that `create_react_agent` asks for.
PROMPT = PromptTemplate.from_template(
    INSTRUCTIONS + "\n\nEach Action is one of: {tool_names}\n\nQuestion: {input}\nThought:{agent_scratchpad}"
)


def classic(
    question: str,
    tools: Tools,
    llm: BaseChatModel | None = None,
    max_turns: int = MAX_TURNS,
) -> Trace:
    offered = load_tools(tools)
    agent = create_react_agent(llm or chat_model(), offered, PROMPT, tools_renderer=_listing)
    by_text = [_ByText(name=tool.name, description=tool.description, tool=tool) for tool in offered]
    executor = AgentExecutor(agent=agent, tools=by_text, max_iterations=max_turns, handle_parsing_errors=True)
    return capture(executor, {"input": question})


def _listing(tools: list[BaseTool]) -> str:
    return "\n".join(render_text_description([tool]) if reads_text(tool) else listed(tool) for tool in tools)


class _ByText(BaseTool):
    """The stock executor passes one string, and ends the run at a tool's exception."""

    tool: BaseTool

    def run(self, tool_input: Any, *args: Any, **options: Any) -> str:
        return observe(self.tool, tool_input, options.get("callbacks"))  # Only the real tool leaves a span.

    _run = run
