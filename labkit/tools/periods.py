"""Find the days, months, quarters and years that a model's request names."""

import calendar
import re
from datetime import date
from typing import NamedTuple

from labkit.months import MONTH_NUMBERS, with_english_months

_YEAR = r"(?:19|20)\d\d"
_PERIOD = re.compile(
    rf"\b(?:(?P<iso_year>{_YEAR})[-/](?P<iso_month>\d\d?)(?:[-/](?P<day>\d\d?))?"
    rf"|(?P<month>\d\d?)[-/](?P<month_year>{_YEAR})"
    rf"|(?P<name>{'|'.join(MONTH_NUMBERS)})|q(?P<quarter>[1-4])|(?P<year>{_YEAR}))\b"
)
_RANGE = re.compile(r"\b(to|through|until|between|end_date)\b|\.\.|\s[-–]\s|[a-z][-–][a-z]")


class Period(NamedTuple):
    first: date
    last: date
    label: str


def is_within(day: date, periods: list[Period]) -> bool:
    """With no period named, every day is."""
    return not periods or any(period.first <= day <= period.last for period in periods)


def read_periods(text: str, known_years: list[int]) -> list[Period]:
    """Raises `ValueError` where a date would have to be guessed."""
    text = with_english_months(text).lower()
    if re.search(r"\d", _PERIOD.sub("", text)):
        raise ValueError("cannot read that date")
    if re.search(r"\b(last|this|next|previous|current) (week|month|quarter|year)\b", _PERIOD.sub("@", text)):
        raise ValueError("today's date is not known")
    matches = list(_PERIOD.finditer(text))
    years = [match for match in matches if match["year"]]
    periods = []
    for match in [match for match in matches if not match["year"]] or years:
        # "January and March 2026": a month takes the next year that is named, or else the last.
        nearest = next(
            (year for year in years if year.start() >= match.start()), years[-1] if years else None
        )
        year = match["iso_year"] or match["month_year"] or (nearest and nearest["year"])
        if not year and len(known_years) != 1:
            raise ValueError("the year is missing")
        periods.append(_period(match, int(year or known_years[0])))
    if len(periods) == 2 and _RANGE.search(text):
        start, end = sorted(periods)
        return [Period(start.first, end.last, f"{start.label} to {end.label}")]
    return periods


def _period(match: re.Match[str], year: int) -> Period:
    if match["year"]:
        return Period(date(year, 1, 1), date(year, 12, 31), str(year))
    if match["quarter"]:
        last_month = int(match["quarter"]) * 3
        return Period(
            date(year, last_month - 2, 1), _last_day(year, last_month), f"{year} Q{match['quarter']}"
        )
    month = int(match["iso_month"] or match["month"] or MONTH_NUMBERS[match["name"]])
    if match["day"]:
        day = date(year, month, int(match["day"]))
        return Period(day, day, day.isoformat())
    return Period(date(year, month, 1), _last_day(year, month), f"{year}-{month:02}")


def _last_day(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])
