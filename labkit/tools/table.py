"""Read a table as a spreadsheet saves it, in English or Spanish settings."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

from dateutil import parser as date_parser

from labkit.errors import LabkitError
from labkit.months import with_english_months
from labkit.numbers import read_number
from labkit.spanish import english_name
from labkit.tools.files import read_text

_SHOWS_A_DECIMAL = {
    mark: re.compile(rf"[{mark}](\d\d?|\d{{4,}})$|^0[{mark}]|[{other}]\d{{3}}[.,]")
    for mark, other in (",.", ".,")
}
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WEEKDAY = re.compile(r"(?i)^(?:lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo),? ")


def read_rows(path: Path, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, with their line numbers. The header's line shows the separator."""
    text = unicodedata.normalize("NFC", read_text(path))
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        header: list[str] = []
        heading: list[str] = []
        try:
            for raw in reader:
                cells = [" ".join(cell.split()) for cell in raw]
                if not header and set(required) <= set(names := [english_name(cell) for cell in cells]):
                    header, heading = names, cells
                    if twice := [name for name in required if names.count(name) > 1]:
                        raise csv.Error(f"two columns are called {twice[0]}")
                elif header and any(cells) and cells != heading:
                    if (
                        len(cells) < len(header)
                        and header[len(cells)] in required
                        or any(cells[len(header) :])
                    ):
                        raise csv.Error(f"{len(cells)} fields, where the header has {len(header)}")
                    yield reader.line_num, dict(zip(header, cells, strict=False))
        except csv.Error as error:
            raise LabkitError(f"{path}, line {reader.line_num}: {error}.") from error
        if header:
            return
    raise LabkitError(f"{path} needs a header with the columns {', '.join(required)}, saved as CSV.")


def date_reader(column: Iterable[str]) -> Callable[[str], date]:
    """Settle whether the day or the month comes first from the whole column, never row by row."""
    pairs = [match for text in set(column) if (match := re.match(r"(\d\d?)[/.-](\d\d?)[/.-]", text))]
    day_first, month_first = (any(int(pair[place]) > 12 for pair in pairs) for place in (1, 2))
    unsettled = {pair.string for pair in pairs} if day_first == month_first else set()

    @cache
    def read(text: str) -> date:
        if text in unsettled:
            raise ValueError(f"cannot tell the day from the month in {text!r}. Write dates as YYYY-MM-DD")
        english = with_english_months(_WEEKDAY.sub("", text))
        with suppress(ValueError, OverflowError):
            # Two defaults: a date that lacks its day, month or year comes out differently under each.
            first, second = (
                date_parser.parse(english, default=default, dayfirst=day_first and not text[:4].isdigit())
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
            if first == second:
                return first.date()
        raise ValueError(f"cannot read the date {text!r}. Write dates as YYYY-MM-DD")

    return read


def number_reader(column: Iterable[str], *, is_money: bool) -> Callable[[str], Decimal]:
    """Likewise, the whole column settles what 1.850 and 1,850 mean. Money never has three decimals."""
    spellings = {_digits(text) for text in set(column)}
    decimal_marks = [mark for mark, sign in _SHOWS_A_DECIMAL.items() if any(map(sign.search, spellings))]

    @cache
    def read(text: str) -> Decimal:
        digits = _digits(text)
        if scientific := re.fullmatch(r"\d[.,]?(\d*)[eE]([+-]?\d\d?)", digits):
            digits = digits.replace(",", ".")
            if int(scientific[2]) > len(scientific[1]):
                raise ValueError(f"{text!r} has lost digits. Format the column as numbers, and save it again")
        if either := _EITHER_WAY.fullmatch(digits):
            if decimal_marks == [either[1]] and not is_money:
                digits = digits.replace(",", ".")
            elif either[1] not in decimal_marks and (decimal_marks or is_money and either[1] == ","):
                digits = digits.replace(either[1], "")
            else:
                raise ValueError(
                    f"the {either[1]!r} in {text!r} could mark thousands or decimals. Write two decimals"
                )
        return read_number(digits) * (-1 if re.search("(?<![eE])[-−(]", text) else 1)

    return read


def _digits(text: str) -> str:
    """A number without its sign, its unit and the spaces between its groups."""
    bare = re.sub(r"US\$|USD|EUR|[\s$€£%'’]", "", unicodedata.normalize("NFKC", text))
    return re.sub(r"^\((.*)\)$|^[-+−]|[-−]$", r"\1", bare)
