"""Search a folder of policy documents. One paragraph is one passage."""

import re
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files.text import read_text
from labkit.tools.ranking import Index

MAX_PASSAGES = 4
MAX_READ_WHOLE = 3000  # Characters, or about 750 tokens.


class Documents:
    def __init__(self, folder: Path) -> None:
        # Hidden files are left out, such as the ._fees.md in which macOS keeps a file's attributes.
        # Sorted by name as text, since Windows orders paths without regard to case.
        files = sorted(folder.glob("[!.]*.[mM][dD]"), key=lambda path: path.name)
        self._passages = [(path.stem, text) for path in files for text in _paragraphs(read_text(path))]
        if not folder.is_dir():
            raise LabkitError(f"There is no folder {folder}. Policies are Markdown files (*.md) in a folder.")
        if not self._passages:
            raise LabkitError(f"{folder} holds no policies. Put Markdown files (*.md) there.")
        self._index = Index(self._passages)
        whole = "\n".join(text for _, text in self._passages)
        self.whole = whole if len(whole) <= MAX_READ_WHOLE else None

    def search(self, query: str) -> str:
        found = [self._passages[position] for position in self._index.search(query, MAX_PASSAGES)]
        return "\n".join(f"[{name}] {text}" for name, text in found) or "No passage matches those words."

    def nearest(self, query: str, limit: int) -> list[str]:
        """All the passages if they are few, since a search would miss one in other words."""
        places = (
            range(len(self._passages)) if len(self._passages) <= limit else self._index.search(query, limit)
        )
        return [self._passages[place][1] for place in places]


def _paragraphs(markdown: str) -> list[str]:
    body = re.sub(r"(?m)^#+\s.*$", "", markdown)
    return [" ".join(block.split()) for block in re.split(r"\n\s*\n", body) if block.strip()]
