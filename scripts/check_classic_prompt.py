"""Is `classic` a fair stock baseline? Bench its prompt against the one in LangChain's own docstring."""

import inspect
import re

import typer
from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.prompts import PromptTemplate

import labkit
from labkit.systems.react import MAX_TURNS
from labkit.views.summary import as_text


def main(every: int = 5) -> None:
    """Run on every fifth task of the suite, or on all with `--every 1`."""
    [example] = re.findall(r"template = '''(.+?)'''", inspect.getdoc(create_react_agent) or "", re.S)
    prompt = PromptTemplate.from_template(re.sub(r"\n +", "\n", example))
    tools = labkit.all_tools()
    agent = create_react_agent(labkit.chat_model(), tools, prompt)
    theirs = AgentExecutor(agent=agent, tools=tools, max_iterations=MAX_TURNS, handle_parsing_errors=True)
    print(as_text(labkit.bench({"ours": "classic", "docstring's": theirs}, labkit.load_tasks()[::every])))


if __name__ == "__main__":
    typer.run(main)
