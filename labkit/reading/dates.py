"""Find dates as people and models type them, and refuse those that would have to be guessed."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from labkit.reading.numbers import MONTH_NUMBERS
from labkit.reading.spanish import with_english_months

_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_YEAR = r"(?:19|20)\d\d(?![.,]?\d| dollars)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
# For text in lower case. Alone, four digits are a year only after a word such as "in".
DATE = re.compile(
    rf"(?<![\w$])(?!(?<=[.,/-])\d)(?:(?P<numeric>{_YEAR}[-/]\d\d?(?:[-/]\d\d?)?|\d\d?[-/]{_YEAR})"
    rf"|(?:(?:(?P<day_first>{_DAY}) (?:of )?)?(?P<month>{'|'.join(MONTH_NUMBERS)})\b\.?"
    rf"(?: (?:the )?(?P<day>{_DAY})\b(?![.,]?\d))?"
    rf"|q(?P<quarter>[1-4])|(?P<ordinal>{'|'.join(_QUARTERS)}) quarter)"
    rf"(?:,? ?(?:of )?(?P<year>{_YEAR}|['’]\d\d))?"
    rf"|(?:in|of|for|during|year) (?P<whole_year>{_YEAR})(?![-/]\d))(?!\w)"
)
_MAY_AS_A_VERB = re.compile(r"\bmay\b(?= +(?:i|we|he|she|they|be|have|not|the|a|still)\b| §)")
_RELATIVE = re.compile(
    r"\b(?:(?:last|this|current|past) (?:\w+ )?(?:week|month|quarter|year)s?(?! on record)"
    r"|today|yesterday|tomorrow)\b"
)
_NOT_SUPPORTED = re.compile(
    r"\b(?:(?:next|previous|following) (?:week|month|quarter|year)|month (?:before|after)|week(?:end|day)s?"
    r"|(?:first|second|third|last) (?:\w+ )?(?:week|half|days|months)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4})\b"
    r"|(?<![\w$.,])\d\d?(?:st|nd|rd|th)? ?(?:to|and|through|-|–) ?(?:the )?@"
)
RANGE = re.compile(r"@ ?(?:to|through|until|-|–|\.\.) ?(?:the end of )?@|between @ and @|@.*end_date.*@")
_SIDE = re.compile(r"\b(since|after|before|until) (?:the )?@")
_WHOLE_PERIOD = re.compile(r"(?:(?:in|on|since|after|before|until) )?@(?:(?:,| and) @)*")
PERIODS = "a day, a month, Q1, May to July, or since, after, before or until one"
# What may stand before a date in a request. Any other word could change its meaning, as "late" does.
_PLAIN_WORDS = (
    "in for during on from to through until between and since after before all whole month year date"
)


class Period(NamedTuple):
    first: date
    last: date
    label: str


def is_within(day: date, periods: list[Period]) -> bool:
    """With no period named, every day is."""
    return not periods or any(period.first <= day <= period.last for period in periods)


def find_dates(text: str, known: Period) -> tuple[list[Period], str]:
    """Each date in some prose, and the prose with @ in their places. `known` supplies a missing year.

    Raises `ValueError` where a date would have to be guessed.
    """

    def month_or_verb(may: re.Match[str]) -> str:
        return "may" if re.search(r"\b(in|for|of|and) $", may.string[: may.start()]) else "can"

    text = _MAY_AS_A_VERB.sub(month_or_verb, with_english_months(text).lower()).replace("@", " at ")
    text = re.sub(r"\bfirst (?:three|3) months\b", "first quarter", text)
    dates, rest = list(DATE.finditer(text)), DATE.sub("@", text)
    if vague := _NOT_SUPPORTED.search(rest):
        raise ValueError(f"I cannot tell which dates {vague[0].strip('@ ')!r} means")
    if not dates and (relative := _RELATIVE.search(rest)):
        raise ValueError(f"I cannot tell which dates {relative[0]!r} means, since today's date is not known")
    # In "March in 2026", the year is the month's, and no period of its own.
    is_lent = any(not (one["year"] or one["numeric"] or one["whole_year"]) for one in dates)
    return [_period(one, dates, known) for one in dates if not (is_lent and one["whole_year"])], rest


def read_periods(request: str, known: Period, other_words: Iterable[str] = ()) -> list[Period]:
    """The periods in a request to a tool. No number is passed over, nor an unknown word before a date."""
    text = _with_years_marked(request)
    periods, rest = find_dates(text, known)
    if re.search(r"\d", rest):
        raise ValueError("cannot read that date")
    plain = {*_PLAIN_WORDS.split(), *other_words}
    before = [re.search(r"\b([a-z]+)[ -]+$", re.sub(r"\b(?:of|the) ", "", part)) for part in rest.split("@")]
    for word, found in zip(before, DATE.finditer(text), strict=False):
        is_said_plainly = found["numeric"] or re.search(
            rf"\b(?:in|for|during|year) {found['whole_year']}", request
        )
        if word and not is_said_plainly and {word[1], word[1].removesuffix("s")}.isdisjoint(plain):
            raise ValueError(f"cannot tell which dates {word[1]!r} means")
    if len(periods) == 2 and RANGE.search(rest):
        start, end = sorted(periods)
        return [Period(start.first, end.last, f"{start.label} to {end.label}")]
    return [open_ended(periods[0], rest, known)] if len(periods) == 1 else periods


def read_period(text: str, known: Period) -> list[Period]:
    """Like `read_periods`, for a text that is a period and nothing else. No word is passed over."""
    rest = DATE.sub("@", _with_years_marked(text))
    if not (_WHOLE_PERIOD.fullmatch(rest) or RANGE.fullmatch(rest.removeprefix("from "))):
        raise ValueError(f"cannot read the period {text!r}. Write {PERIODS}")
    return read_periods(text, known)


def open_ended(period: Period, rest: str, known: Period) -> Period:
    """What "since", "after", "before" or "until" makes of the only period in `rest`."""
    if not (side := _SIDE.search(rest)):
        return period
    start, end = {
        "since": (period.first, known.last),
        "after": (period.last + timedelta(days=1), known.last),
        "before": (known.first, period.first - timedelta(days=1)),
        "until": (known.first, period.last),
    }[side[1]]
    if start > end:
        raise ValueError(f"the records cover {known.label}, and nothing {side[1]} {period.label}")
    return Period(start, end, f"{start} to {end}")


def _with_years_marked(request: str) -> str:
    """In a request to a tool, four digits can only be a year."""
    return re.sub(rf"{DATE.pattern}|\b(?P<bare>{_YEAR})", _as_a_year, with_english_months(request).lower())


def _as_a_year(found: re.Match[str]) -> str:
    return f"year {found[0]}" if found["bare"] else found[0]


def _period(found: re.Match[str], dates: list[re.Match[str]], known: Period) -> Period:
    if found["whole_year"]:
        return _months(int(found["whole_year"]), 1, 12, found["whole_year"])
    if found["numeric"]:
        parts = [int(part) for part in re.split("[-/]", found["numeric"])]
        return _month_or_day(*(parts if parts[0] > 99 else parts[::-1]))
    # "January and March 2026": a month takes the next year that is named, or else the last.
    dated = [other for other in dates if other["year"] or other["whole_year"]]
    if nearest := next((other for other in dated if other.start() >= found.start()), [None, *dated][-1]):
        return _in_year(found, int(re.sub("['’]", "20", nearest["year"] or nearest["whole_year"])))
    options = [_in_year(found, year) for year in range(known.first.year, known.last.year + 1)]
    recorded = [one for one in options if one.first <= known.last and one.last >= known.first]
    if len(recorded) > 1:
        raise ValueError(f"the records have more than one {found[0].title()}, and no year is given")
    return (recorded or options)[0]


def _in_year(found: re.Match[str], year: int) -> Period:
    if found["month"]:
        day = (found["day_first"] or found["day"] or "").rstrip("stndrh")
        return _month_or_day(year, MONTH_NUMBERS[found["month"]], int(day) if day else None)
    quarter = int(found["quarter"] or _QUARTERS[found["ordinal"]])
    return _months(year, quarter * 3 - 2, quarter * 3, f"{year} Q{quarter}")


def _month_or_day(year: int, month: int, day: int | None = None) -> Period:
    if day is None:
        return _months(year, month, month, f"{year}-{month:02}")
    return Period(only := date(year, month, day), only, only.isoformat())


def _months(year: int, first: int, last: int, label: str) -> Period:
    return Period(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]), label)
