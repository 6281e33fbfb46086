"""Keyword search over short passages, by the BM25 and the stemmer that are built into SQLite."""

import re
import sqlite3
import threading
from collections.abc import Iterable

from labkit.reading.words import FILLER

MAX_QUERY_WORDS = 100


class Index:
    def __init__(self, passages: Iterable[tuple[str, str]]) -> None:
        """Index pairs of a topic and a text."""
        self._lock = threading.Lock()  # LangChain runs parallel tool calls in threads.
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("CREATE VIRTUAL TABLE passage USING fts5(topic, text, tokenize=porter)")
        self._database.executemany("INSERT INTO passage VALUES (?, ?)", passages)

    def search(self, query: str, limit: int, *, on_topic: bool = False) -> list[int]:
        """Positions of the best passages. With `on_topic`, the query must name a word of the topic."""
        words = [word for word in re.findall(r"[^\W_]+", query.lower()) if word not in FILLER]
        if not words:
            return []
        # Quoted, so that no word is read as a search operator.
        any_word = " OR ".join(f'"{word}"' for word in list(dict.fromkeys(words))[:MAX_QUERY_WORDS])
        match = f"topic: ({any_word}) AND ({any_word})" if on_topic else any_word
        statement = "SELECT rowid - 1 FROM passage WHERE passage MATCH ? ORDER BY rank, rowid LIMIT ?"
        with self._lock:
            return [position for (position,) in self._database.execute(statement, (match, limit))]
