"""Read dates and numbers. The whole column settles what a cell means, never the cell alone."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache

from dateutil import parser as date_parser

from labkit.reading import spanish
from labkit.reading.numbers import read_number
from labkit.reading.spanish import with_english_months
from labkit.reading.workbook import Exact

_SHOWS_A_DECIMAL = {
    mark: re.compile(rf"[{mark}](\d\d?|\d{{4,}})$|^0[{mark}]|[{other}]\d{{3}}[.,]")
    for mark, other in (",.", ".,")
}
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_PLAIN = re.compile(r"-?\d+(?:\.\d\d?)?")
_CURRENCY = re.compile(r"US\$|USD|EUR|GBP|[$€£]")
_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP"}
_TIME = re.compile(r"(?i)[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.? ?m\.?|Z| ?[+-]\d\d:?\d\d)?")


def date_reader(column: Iterable[str]) -> Callable[[str], date]:
    days = {_TIME.sub("", text) for text in set(column)}
    numeric = [
        match for text in days if (match := re.search(r"(?<![\d/.-])(\d\d?)[/. -](\d\d?)[/. -](\d+)", text))
    ]
    day_first, month_first = (any(int(match[place]) > 12 for match in numeric) for place in (1, 2))
    doubts = {match.string: "the day from the month" for match in numeric if day_first == month_first}
    if day_first and _may_start_with_the_year(short := [match for match in numeric if len(match[3]) <= 2]):
        doubts |= {match.string: "the day from the year" for match in short}

    @cache
    def parse(text: str) -> date | None:
        english = with_english_months(spanish.WEEKDAY.sub("", text))
        is_day_first = day_first and not re.search(r"\d{4}[/. -]\d|\d{6}", text)
        with suppress(ValueError, OverflowError):
            # Two defaults: a date that lacks its day, month or year comes out differently under each.
            first, second = (
                date_parser.parse(english, default=default, dayfirst=is_day_first, ignoretz=True)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
            # Six digits in a row have three readings, and dateutil would pick one.
            if first == second and not re.fullmatch(r"\d{6}", text):
                return first.date()
        return None

    @cache
    def read(text: str) -> date:
        if doubt := doubts.get(day := _TIME.sub("", text)):
            raise ValueError(f"cannot tell {doubt} in {text!r}. Write dates as YYYY-MM-DD")
        if not (found := parse(day)):
            raise ValueError(f"cannot read the date {text!r}. Write dates as YYYY-MM-DD")
        return found

    return read


def _may_start_with_the_year(dates: list[re.Match[str]]) -> bool:
    """In 26-01-05, either end could be the year. It is the last only if the days vary more than it does."""
    firsts, lasts = ([int(match[place]) for match in dates] for place in (1, 3))
    could_be = dates and all(len(match[1]) == 2 and 1 <= int(match[3]) <= 31 for match in dates)
    return bool(could_be) and max(firsts) - min(firsts) <= max(lasts) - min(lasts)


def number_reader(column: Iterable[str], *, is_money: bool) -> Callable[[str], Decimal]:
    """The column settles what 1.850 and 1,850 mean. Money that is typed never has three decimals."""
    typed = {text for text in column if not isinstance(text, Exact)}

    @cache
    def decimal_marks() -> list[str]:
        spellings = set(map(_digits, typed))
        return [mark for mark, sign in _SHOWS_A_DECIMAL.items() if any(map(sign.search, spellings))]

    def read(text: str) -> Decimal:
        if is_money and "%" in text:
            raise ValueError(f"{text!r} is a percentage, and no amount of money")
        if isinstance(text, Exact) or _PLAIN.fullmatch(text):
            return Decimal(text.removesuffix("%"))
        digits = _digits(text)
        if scientific := re.fullmatch(r"\d[.,]?(\d*)[eE]([+-]?\d\d?)", digits):
            digits = digits.replace(",", ".")
            if int(scientific[2]) > len(scientific[1]):
                raise ValueError(f"{text!r} has lost digits. Format the column as numbers, and save it again")
        if either := _EITHER_WAY.fullmatch(digits):
            mark, marks = either[1], decimal_marks()
            if marks == [mark] and not is_money:
                digits = digits.replace(",", ".")
            elif mark not in marks and (marks or mark == "," and (is_money or currency_of(text))):
                digits = digits.replace(mark, "")
            else:
                fix = f"Write {digits.replace(mark, '')} or {digits}0"
                raise ValueError(f"the {mark!r} in {text!r} could mark thousands or decimals. {fix}")
        try:
            return read_number(digits) * (-1 if re.search("(?<![eE])[-−–(]", text) else 1)
        except ValueError:
            raise ValueError(f"cannot read the number {text!r}") from None

    return read


def currency_of(text: str) -> str:
    """The code of the currency that a cell shows, if it shows one."""
    sign = text.currency if isinstance(text, Exact) else (found := _CURRENCY.search(text)) and found[0]
    return _CODES.get(sign, sign) if sign else ""


def _digits(text: str) -> str:
    """A number without its sign, its unit and the spaces between its groups."""
    bare = _CURRENCY.sub("", unicodedata.normalize("NFKC", text)).replace("%", "")
    bare = re.sub(r"(?<!\d)\s|\s(?!\d)|[\s'’](?=\d{3}(?!\d))|^'", "", bare)  # "12 50" is not 1250.
    return re.sub(r"^\((.*)\)$|^[-+−–]|[-+−–]$", r"\1", bare)
