"""Read the sheets of an `.xlsx` workbook as rows of text."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

lazy import openpyxl

from labkit.errors import LabkitError
from labkit.files.text import MAX_FILE_BYTES, read_bytes

Rows = Iterator[tuple[int, list[str]]]


class Exact(str):
    """The text of a numeric cell. Its point is a decimal point, whatever the other cells hold."""

    currency = ""  # The sign that the cell's format shows.


class Uncomputed(str):
    """A formula whose value the workbook does not hold."""


def read_sheets(path: Path) -> Iterator[Rows]:
    data = read_bytes(path)
    with _as_a_workbook(path):
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > MAX_FILE_BYTES:
            raise LabkitError(
                f"{path} unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB. Save it as CSV."
            )

    @cache
    def sheets(*, values: bool) -> list[Any]:
        with _as_a_workbook(path):
            found = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=values).worksheets
        for sheet in found:
            sheet.reset_dimensions()  # Some programs state too small a size, which would cut rows off.
        return list(found)

    def cells_of(index: int, *, values: bool) -> Iterator[tuple[int, Any]]:
        yield from enumerate(sheets(values=values)[index].iter_rows(), 1)

    def rows(index: int) -> Rows:
        # openpyxl gives values or formulas, so a second reader follows as far as a blank is in doubt.
        with_formulas = cells_of(index, values=False)
        for line, cells in cells_of(index, values=True):
            texts = [_text(cell) for cell in cells]
            if blanks := [place for place, cell in enumerate(cells) if _may_be_a_formula(cell)]:
                twins = next(twins for number, twins in with_formulas if number == line)
                for place in blanks:
                    if twins[place].data_type == "f":
                        texts[place] = Uncomputed(getattr(twins[place].value, "text", twins[place].value))
            yield line, texts

    def guarded(unread: Rows) -> Rows:
        while True:
            with _as_a_workbook(path):
                batch = list(islice(unread, 1000))
            if not batch:
                return
            yield from batch

    return (guarded(rows(index)) for index in range(len(sheets(values=True))))


@contextmanager
def _as_a_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            yield
    except LabkitError:
        raise
    except Exception as error:  # Damage surfaces as any error of zipfile, zlib, the XML parser or openpyxl.
        raise LabkitError(
            f"{path} is no readable .xlsx workbook: it is damaged, has a password, or is another kind of "
            "file under that name. Save it again as .xlsx or CSV."
        ) from error


def _may_be_a_formula(cell: Any) -> bool:
    """A formula that gave "" has the type of text. A cell that the file lacks has no row."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return " ".join(unicodedata.normalize("NFC", value).split())
        case bool():
            return str(value).lower()
        case datetime():
            return value.date().isoformat()
        case date():
            return value.isoformat()
        case time():
            return f"{value:%H:%M}"
        case timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    percent, currency = _units(cell.number_format)
    # A spreadsheet shows 15 digits, and any after those are the float's noise.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}") * (100 if percent else 1)
    text = Exact(f"{number.normalize():f}{percent}")
    text.currency = currency
    return text


@lru_cache
def _units(number_format: str) -> tuple[str, str]:
    """The percent sign, unless it is quoted and so scales nothing, and the currency sign."""
    percent = "%" * ("%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format))
    shown = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[.*?\]|[_*].", r"\1", number_format)  # [$€-407] shows €.
    currency = re.search(r"[$€£¥]|\b(?!([A-Z])\1\1)[A-Z]{3}\b", shown)
    return percent, currency[0] if currency else ""
