"""Search the bundled facts or the real web. The first line of every result says which it was."""

import threading
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from pydantic import BaseModel
lazy from ddgs import DDGS
lazy from ddgs.exceptions import DDGSException

from labkit.files import paths
from labkit.files.text import read_json_lines
from labkit.model import settings
from labkit.tools.ranking import Index

DEADLINE_SECONDS = 10  # ddgs times each engine separately, and may try many in turn.
_SNIPPET_CHARACTERS = 300


class Fact(BaseModel):
    topic: str  # A query finds the fact only if it holds one of these words.
    text: str
    source: str


def search_bundled_facts(query: str) -> str:
    facts, index = _facts(paths.data_dir() / "facts.jsonl")
    found = [f"- {facts[position]}" for position in index.search(query, limit=2, on_topic=True)]
    return "\n".join(["From the bundled facts:", *found]) if found else "No results in the bundled facts."


def search_real_web(query: str) -> str:
    if settings.mode() == "replay":
        return f"The live web is off in replay mode.\n{search_bundled_facts(query)}"
    results: Future[list[dict[str, str]]] = Future()
    threading.Thread(target=_ask_engines, args=(query, results), daemon=True).start()
    try:
        hits = results.result(DEADLINE_SECONDS)
    except TimeoutError:
        return f"The live web was too slow.\n{search_bundled_facts(query)}"
    if not hits:
        return (
            f"The live web gave nothing (offline, rate-limited or no match).\n{search_bundled_facts(query)}"
        )
    lines = [f"- {hit['title']}: {hit['body'][:_SNIPPET_CHARACTERS]} ({hit['href']})" for hit in hits]
    return "\n".join(["From the live web:", *(" ".join(line.split()) for line in lines)])


def _ask_engines(query: str, results: Future[list[dict[str, str]]]) -> None:
    try:
        results.set_result(DDGS(timeout=5).text(query, max_results=3))
    except DDGSException:  # A rate limit arrives as "No results found", so the causes cannot be told apart.
        results.set_result([])


@cache
def _facts(path: Path) -> tuple[list[str], Index]:
    facts = read_json_lines(path, Fact)
    texts = [f"{fact.text} (Source: {fact.source})" for fact in facts]
    return texts, Index((fact.topic, fact.text) for fact in facts)
