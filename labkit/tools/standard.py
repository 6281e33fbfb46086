"""The calculator and the web search, as ordinary LangChain tools that read one string."""

from langchain_core.tools import BaseTool, StructuredTool

from labkit.tools.arithmetic import calculate
from labkit.tools.as_text import READS_TEXT
from labkit.tools.web import search_bundled_facts, search_real_web

# Every recording depends on these descriptions.
calculator = StructuredTool.from_function(
    calculate,
    name="calculator",
    description="Use for any arithmetic on numbers you already have. Not for finding facts. "
    "Input: one expression, digits and operators only.",
    metadata={READS_TEXT: True},
)
web_search, live_web_search = (
    StructuredTool.from_function(
        search,
        name="web_search",
        description="Use to look up a public fact about the world, such as a population or a height. "
        "Not for arithmetic or bank matters. Input: a few keywords.",
        metadata={READS_TEXT: True},
    )
    for search in (search_bundled_facts, search_real_web)
)


def relabel(tool: BaseTool, *, name: str | None = None, description: str | None = None) -> BaseTool:
    """The same tool under another name or description. The original is left as it is."""
    changes = {"name": name, "description": description}
    return tool.model_copy(update={field: text for field, text in changes.items() if text is not None})
