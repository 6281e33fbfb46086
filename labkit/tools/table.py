"""Read a table from a workbook, or from text as a spreadsheet saves it, in English or Spanish settings."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from labkit.errors import LabkitError
from labkit.spanish import english_name
from labkit.tools.columns import number_reader as number_reader
from labkit.tools.files import read_text
from labkit.tools.workbook import Rows, Uncomputed, read_sheets

MAX_ROWS_ABOVE_HEADER = 100
MAX_HEADING_WORDS = 5

Row = dict[str, str]
Layout = Mapping[str, Collection[str]]  # Each required column, and the other names that it goes by.

_NUMBER = re.compile(r"[^\w,]*\d[\d.,]*\W*")
_THOUSANDS = re.compile(r"[^\w.]*[1-9]\d{0,2},\d{3}(\.\d+)?\W*(\b[^\W\d]+)?")
_DECIMALS = re.compile(r"[^\w.]*\d+,\d\d?\W*")
_OPEN_QUOTE = 'a quote (") opens a cell and is not closed on its line. Close it or remove it'


def read_rows(path: Path, required: Collection[str]) -> Iterator[tuple[int, Row]]:
    """The rows under the header, with their line numbers."""
    return iter(read_table(path, [dict.fromkeys(required, ())]))


def read_table(
    path: Path, layouts: Sequence[Layout], is_remark: Callable[[Row], bool] = lambda row: False
) -> list[tuple[int, Row]]:
    """The rows under the first header that fits a layout, less the remarks, which may have any width."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise LabkitError(f"Cannot read {path}, which is a {path.suffix} file. Save it as .xlsx or CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        readings = (("", sheet) for sheet in read_sheets(path))
    else:
        text = unicodedata.normalize("NFC", read_text(path))
        readings = ((separator, _records(path, text, separator)) for separator in ",;\t|")
    for separator, records in readings:
        top = list(islice(records, MAX_ROWS_ABOVE_HEADER + 1))
        # Exact names come first, since a title may hold the same words.
        headers = (
            (place, names)
            for loosely in (False, True)
            for place, (line, cells) in enumerate(top)
            for layout in layouts
            if (names := _names(path, line, cells, layout, loosely=loosely))
        )
        for place, names in headers:
            required = {name for layout in layouts for name in layout}.intersection(names)
            body = [
                row for row in chain(top[place + 1 :], records) if any(row[1]) and row[1] != top[place][1]
            ]
            named = [(line, cells, _named(names, cells)) for line, cells in body]
            kept = [(line, cells, row) for line, cells, row in named if not is_remark(row)]
            body = [(line, cells) for line, cells, _ in kept]
            if separator == ",":
                _check_commas(path, body, names, required)
            if separator:
                _check_widths(path, body, names, required)
            else:
                _check_formulas(path, body, len(names))
            return [(line, row) for line, _, row in kept]
    raise LabkitError(f"{path} needs a header with the columns {', '.join(layouts[0])}.")


def error_at(path: Path, line: int, cause: object) -> LabkitError:
    return LabkitError(f"{path}, line {line}: {cause}.")


def _records(path: Path, text: str, separator: str) -> Rows:
    """Each record with the line that it starts on. Under the wrong separator there is no header."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines, start, width = text.split("\n"), 1, 2
    try:
        for raw in reader:
            if reader.line_num > start:
                # A cell may hold line breaks, but not lines that are rows in their own right.
                spanned = (line.split(separator) for line in lines[start - 1 : reader.line_num])
                if sum(len(row) >= width and any(map(_NUMBER.fullmatch, row)) for row in spanned) > 1:
                    raise error_at(path, start, f"in {lines[start - 1][:200]!r}, {_OPEN_QUOTE}")
            elif start <= MAX_ROWS_ABOVE_HEADER and not any(map(_NUMBER.fullmatch, raw)):
                width = max(width, sum(map(bool, raw)))
            yield start, [" ".join(cell.split()) for cell in raw]
            start = reader.line_num + 1
    except csv.Error as error:
        cause = _OPEN_QUOTE if reader.line_num > start else error
        raise error_at(path, start, cause) from error


def _names(path: Path, line: int, cells: list[str], layout: Layout, *, loosely: bool) -> list[str] | None:
    """The columns' names, if this row is the header. Loosely, "Expected answer" names the answer."""
    if len(cells) < len(layout):
        return None
    names = [english_name(cell) for cell in cells]
    places = {}
    for column, others in layout.items():
        tests: list[Callable[[str, str], bool]] = [str.__eq__, _holds][: 1 + loosely]
        matches = (
            [place for place, name in enumerate(names) if any(test(name, one) for one in spellings)]
            for spellings in ([column], others)
            for test in tests
        )
        if not (found := next(filter(None, matches), None)):
            return None
        places[column] = found
    if len({found[0] for found in places.values()}) < len(layout):
        return None
    for column, (place, *more) in places.items():
        if more:
            both = f"{cells[place]!r} and {cells[more[0]]!r}"
            raise error_at(path, line, f"two columns could be the {column}: {both}. Call just one {column}")
        names[place] = column
    return names


def _holds(name: str, wanted: str) -> bool:
    words = name.split("_")
    return len(words) <= MAX_HEADING_WORDS and f"_{wanted}_" in f"_{'_'.join(map(english_name, words))}_"


def _named(names: list[str], cells: list[str]) -> Row:
    return dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))


def _check_widths(
    path: Path, body: list[tuple[int, list[str]]], names: list[str], required: set[str]
) -> None:
    least = max(map(names.index, required)) + 1
    for line, cells in body:
        if len(cells) < least or any(cells[len(names) :]):
            listed = ", ".join(repr(cell[:40]) for cell in cells[:12])
            raise error_at(path, line, f"{len(cells)} fields, where the header has {len(names)}: {listed}")


def _check_commas(
    path: Path, body: list[tuple[int, list[str]]], names: list[str], required: set[str]
) -> None:
    """An unquoted 1,950 spills into a spare column, unless the other rows show that it holds numbers."""
    for place in (place for place, name in enumerate(names[:-1]) if name in required):
        if names[place + 1] in required:
            continue
        suspects, others = [], []
        for line, cells in body:
            left, right = (*cells[place : place + 2], "", "")[:2]
            if _THOUSANDS.fullmatch(joined := f"{left},{right}") or _DECIMALS.fullmatch(joined):
                suspects.append((line, joined, len(cells)))
            else:
                others.append(bool(_NUMBER.fullmatch(right)))
        # Small whole numbers side by side are common, so 12,5 needs some evidence against it.
        doubts_thousands, doubts_decimals = not (others and all(others)), others and not any(others)
        for line, joined, width in suspects:
            if width > len(names) or (doubts_thousands if _THOUSANDS.fullmatch(joined) else doubts_decimals):
                raise error_at(
                    path,
                    line,
                    f"the comma in {joined!r} splits it between {names[place]} and the next column. "
                    "Put the number in quotes or, if these are two cells, write the first with .00",
                )


def _check_formulas(path: Path, body: list[tuple[int, list[str]]], width: int) -> None:
    for line, cells in body:
        for cell in cells[:width]:
            if isinstance(cell, Uncomputed):
                cause = f"the formula {cell!r} has no stored value. Open it in a spreadsheet and save it"
                raise error_at(path, line, cause)
