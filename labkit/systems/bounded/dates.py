"""Find the dates in a question as people type them, and refuse those that would have to be guessed."""

import re
from datetime import timedelta

from labkit.months import MONTH_NUMBERS
from labkit.systems.bounded.vocabulary import COMPARISON, mentions
from labkit.tools.periods import Period, read_periods
from labkit.tools.summary import check_on_record
from labkit.tools.transactions import Transactions

_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_YEAR = r"(?:19|20)\d\d(?![.,]?\d| dollars)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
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
    r"\b(?:(?:last|this|current|past) (?:\w+ )?(?:week|month|year)s?(?! on record)"
    r"|today|yesterday|tomorrow)\b"
)
_NOT_SUPPORTED = re.compile(
    r"\b(?:(?:next|previous|following) (?:week|month|year)|month (?:before|after)|week(?:end|day)s?"
    r"|(?:first|second|third|last) (?:\w+ )?(?:week|half|days|months)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4})\b"
    r"|(?<![\w$.,])\d\d?(?:st|nd|rd|th)? ?(?:to|and|through|-|–) ?(?:the )?@"
)
_RANGE = re.compile(r"@ ?(?:to|through|until|-|–) ?(?:the end of )?@|between @ and @")


def find_dates(question: str, ledger: Transactions) -> tuple[list[Period], str]:
    """Each date of a question in lower case, and the question with @ in their places."""

    def month_or_verb(may: re.Match[str]) -> str:
        return "may" if re.search(r"\b(in|for|of|and) $", question[: may.start()]) else "can"

    text = _MAY_AS_A_VERB.sub(month_or_verb, question).replace("@", " at ")
    text = re.sub(r"\bfirst (?:three|3) months\b", "first quarter", text)
    dates, rest = list(DATE.finditer(text)), DATE.sub("@", text)
    if vague := _NOT_SUPPORTED.search(rest) or (None if dates else _RELATIVE.search(rest)):
        raise ValueError(f"I cannot tell which dates {vague[0].strip('@ ')!r} means")
    periods = [_period(date, dates, ledger) for date in dates]
    check_on_record(ledger, periods)
    return periods, rest


def joined(dates: list[Period], rest: str, ledger: Transactions) -> list[str]:
    """The periods as the tools take them. A range or a list is one period, unless its parts are compared."""
    labels = list(dict.fromkeys(date.label for date in dates))
    if len(labels) == 1 and (side := re.search(r"\b(since|after|before|until) (?:the )?@", rest)):
        return [_open_ended(side[1], dates[0], ledger)]
    if mentions(rest, COMPARISON):
        return labels
    if len(labels) == 2 and _RANGE.search(rest):
        return [" to ".join(labels)]
    is_one_list = len(re.findall(r"@(?:(?:,? (?:and|&|plus) |, |/)(?:in )?@)*", rest)) == 1
    return [" and ".join(labels)] if is_one_list else labels


def _period(date: re.Match[str], dates: list[re.Match[str]], ledger: Transactions) -> Period:
    if whole := date["numeric"] or date["whole_year"]:
        return read_periods(whole, ledger.years)[0]
    if date["month"]:
        day = (date["day_first"] or date["day"] or "").rstrip("stndrh")
        within_year = f"-{MONTH_NUMBERS[date['month']]}" + (f"-{day}" if day else "")
    else:
        within_year = f" q{date['quarter'] or _QUARTERS[date['ordinal']]}"
    # "January and March 2026": a month takes the next year that is named, or else the last.
    dated = [other for other in dates if other["year"] or other["whole_year"]]
    if nearest := next((other for other in dated if other.start() >= date.start()), [None, *dated][-1]):
        year = re.sub("['’]", "20", nearest["year"] or nearest["whole_year"])
        return read_periods(year + within_year, [])[0]
    options = [read_periods(f"{year}{within_year}", [])[0] for year in ledger.years]
    recorded = [
        one for one in options if one.first <= ledger.rows[-1].date and one.last >= ledger.rows[0].date
    ]
    if len(recorded) > 1:
        raise ValueError(f"the records have more than one {date[0].title()}, and no year is given")
    return (recorded or options)[0]


def _open_ended(side: str, period: Period, ledger: Transactions) -> str:
    first, last, day = ledger.rows[0].date, ledger.rows[-1].date, timedelta(days=1)
    start, end = {
        "since": (period.first, last),
        "after": (period.last + day, last),
        "before": (first, period.first - day),
        "until": (first, period.last),
    }[side]
    if start > end:
        raise ValueError(f"the records cover {ledger.span}, and nothing {side} {period.label}")
    return f"{start} to {end}"
