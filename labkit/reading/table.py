"""Read a table from a workbook, or from text as a spreadsheet saves it, in English or Spanish settings."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files.text import error_at, read_text
from labkit.reading.columns import number_reader as number_reader
from labkit.reading.header import Layout, find_header
from labkit.reading.workbook import Rows, Uncomputed, read_sheets

MAX_ROWS_ABOVE_HEADER = 100

Row = dict[str, str]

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
        if not (header := find_header(path, top, layouts)):
            continue
        place, names, required = header
        rows, body = [], []
        for line, cells in chain(top[place + 1 :], records):
            if any(cells) and cells != top[place][1]:
                row = dict(zip(names, chain(cells, repeat("")), strict=False))
                if not is_remark(row):
                    rows.append((line, row))
                    body.append((line, cells))
        if separator == ",":
            _check_commas(path, body, names, required)
        if separator:
            _check_widths(path, body, names, required)
        else:
            _check_formulas(path, body, len(names))
        return rows
    raise LabkitError(f"{path} needs a header with the columns {', '.join(layouts[0])}.")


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
