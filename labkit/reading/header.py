"""Find a table's header, and the column that each required name stands for."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from labkit.files.text import error_at
from labkit.reading.spanish import english_name

MAX_HEADING_WORDS = 5

Layout = Mapping[str, Collection[str]]  # Each required column, and the other names that it goes by.


class Header(NamedTuple):
    place: int
    names: list[str]
    required: set[str]


def find_header(path: Path, top: list[tuple[int, list[str]]], layouts: Sequence[Layout]) -> Header | None:
    fits = []
    for place, (_, cells) in enumerate(top):
        names = [english_name(cell) for cell in cells]
        for layout in layouts:
            found = {column: _places(names, column, others) for column, others in layout.items()}
            if len({places[0] for places in found.values() if places}) == len(layout):
                inexact = sum(column not in names for column in layout)
                is_unclear = any(len(places) > 1 for places in found.values())
                # A row of exact names comes first, since a title may hold the same words.
                fits.append(((inexact > 0, place, is_unclear, inexact), names, found))
    if not fits:
        return None
    (_, place, _, _), names, found = min(fits, key=lambda fit: fit[0])
    line, cells = top[place]
    known = {column for layout in layouts for column in layout}
    names = [f"other_{name}" if name in known else name for name in names]
    for column, (first, *more) in found.items():
        if more:
            both = f"{cells[first]!r} and {cells[more[0]]!r}"
            raise error_at(path, line, f"two columns could be the {column}: {both}. Call just one {column}")
        names[first] = column
    return Header(place, names, set(found))


def _places(names: list[str], column: str, others: Collection[str]) -> list[int]:
    """The best matches. Where no heading is "Answer", "Expected answer" will do."""
    for spellings in ([column], others):
        for test in (str.__eq__, _holds):
            if found := [
                place for place, name in enumerate(names) if any(test(name, one) for one in spellings)
            ]:
                return found
    return []


@lru_cache(maxsize=1024)
def _holds(name: str, wanted: str) -> bool:
    words = name.split("_")
    return len(words) <= MAX_HEADING_WORDS and f"_{wanted}_" in f"_{'_'.join(map(english_name, words))}_"
