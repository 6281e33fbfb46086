"""Whom and when a question is about. Ids and dates have a fixed form, so code reads them, not the model."""

import re
from datetime import timedelta
from typing import NamedTuple

from labkit.systems.bounded.vocabulary import (
    COMPARISON,
    LEAVING_OUT,
    LOOK_UPS,
    NO_FIGURE_ASKED,
    kinds_named,
    mentions,
)
from labkit.tools.periods import MONTH_NUMBERS, Period, read_periods
from labkit.tools.summary import EVERYONE, check_on_record, descriptions_in, stems
from labkit.tools.transactions import Transactions

_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_YEAR = r"(?:19|20)\d\d(?![.,]?\d| dollars)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?<![\w$])(?!(?<=[.,/-])\d)(?:(?P<numeric>{_YEAR}[-/]\d\d?(?:[-/]\d\d?)?|\d\d?[-/]{_YEAR})"
    rf"|(?:(?:(?P<day_first>{_DAY}) (?:of )?)?(?P<month>{'|'.join(MONTH_NUMBERS)})\b\.?"
    rf"(?: (?:the )?(?P<day>{_DAY})\b(?![.,]?\d))?"
    rf"|q(?P<quarter>[1-4])|(?P<ordinal>{'|'.join(_QUARTERS)}) quarter)"
    rf"(?:,? ?(?:of )?(?P<year>{_YEAR}|['’]\d\d))?"
    rf"|(?:in|of|for|during|year) (?P<whole_year>{_YEAR})(?![-/]\d))(?!\w)"
)
_MAY_AS_A_VERB = re.compile(r"\bmay\b(?= +(?:i|we|he|she|they|be|have|not|the|a|still)\b| §)")
_RELATIVE = re.compile(
    r"\b(?:(?:last|this|current|past) (?:\w+ )?(?:week|month|year)s?(?! on record)|today|yesterday|tomorrow)\b"
)
_NOT_SUPPORTED = re.compile(
    r"\b(?:(?:next|previous|following) (?:week|month|year)|month (?:before|after)|week(?:end|day)s?"
    r"|(?:first|second|third|last) (?:\w+ )?(?:week|half|days)|(?:mon|tues|wednes|thurs|fri|satur|sun)days"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4})\b"
    r"|(?<![\w$.,])\d\d?(?:st|nd|rd|th)? ?(?:to|and|through|-|–) ?(?:the )?@"
)
_RANGE = re.compile(r"@ ?(?:to|through|until|-|–) ?(?:the end of )?@|between @ and @")
_WITH_PREPOSITION = re.compile(
    r"(?:,? ?\b(?:in|for|during|on|of|over|from|to|through|until|between|and|since|after"
    r"|before|the|month))*,? ?@(?:'s)?"
)
_TELL_NOTHING = (
    "cash card bank account money payment purchase monthly shop shopping store market machine from with "
    "that this total bill order online customer"
)
_EVERYONE = re.compile(r"\b(?:all|every) (?:\w+ ){0,3}(?:customer|client)s?\b|\bbank-wide\b")


class Scope(NamedTuple):
    customers: list[str]
    periods: list[str]  # As the tools take them.
    whole_period: str  # All the periods together. Empty for all that is on record.
    descriptions: list[str]  # Those of the ledger that the question holds.
    rest: str  # The question without its ids and dates.
    shown: str  # The question as the model sees it.

    @property
    def is_plural(self) -> bool:
        return len(self.customers) > 1 or len(self.periods) > 1


def read_scope(question: str, ledger: Transactions) -> Scope:
    """Raises `ValueError` for a customer or a time that the records cannot speak of."""
    customers, rest = ledger.split_customers(_with_full_ids(question.lower(), ledger), "§")
    if stranger := re.search(r"\b[a-z]{1,4}-\d{2,}\b|\b(?:customer|client) #?\d+", _DATE.sub("", rest)):
        raise ValueError(f"there is no customer {stranger[0].split()[-1].upper()}")
    customers = customers or [EVERYONE] * bool(_EVERYONE.search(rest))
    if not customers:
        return Scope([], [], "", [], question, question)
    rest = _MAY_AS_A_VERB.sub(
        lambda verb: "may" if re.search(r"\b(in|for|of|and) $", rest[: verb.start()]) else "can", rest
    )
    dates = list(_DATE.finditer(rest))
    if vague := _NOT_SUPPORTED.search(_DATE.sub("@", rest)) or (None if dates else _RELATIVE.search(rest)):
        raise ValueError(f"I cannot tell which dates {vague[0].strip('@ ')!r} means")
    periods = list(dict.fromkeys(_period(date, dates, ledger) for date in dates))
    check_on_record(ledger, periods)
    rest = re.sub(f",? ?{LEAVING_OUT}", "", _DATE.sub("@", rest))  # What is left out needs no look-up.
    labels = [period.label for period in periods]
    if len(periods) == 1 and (side := re.search(r"\b(since|after|before|until) (?:the )?@", rest)):
        labels = [_open_ended(side[1], periods[0], ledger)]
    elif not mentions(rest, COMPARISON):
        if len(periods) == 2 and _RANGE.search(rest):
            labels = [" to ".join(labels)]
        elif len(re.findall(r"@(?:(?:,? (?:and|&|plus) |, |/)(?:in )?@)*", rest)) == 1:
            labels = [" and ".join(labels)]
    if mentions(rest, NO_FIGURE_ASKED):
        raise ValueError("I work out amounts and counts, and nothing else")
    if mentions(rest, r"\bbalance\b") and not mentions(rest, LOOK_UPS["rule"]):
        raise ValueError("the records hold transactions, and no balances")
    # An only customer or period is settled. Shown to a small model, it ends up garbled in the plan.
    shown = rest if len(labels) > 1 else _WITH_PREPOSITION.sub("", rest)
    for date in dates:
        shown = shown.replace("@", _period(date, dates, ledger).label, 1)
    shown = (
        " ".join(re.sub(r"(?:customer |client |account )?§", "the customer", shown).split())
        if len(customers) == 1
        else question
    )
    return Scope(customers, labels, " and ".join(labels), _descriptions(rest, customers, ledger), rest, shown)


def _descriptions(question: str, customers: list[str], ledger: Transactions) -> list[str]:
    """Those that the question holds in full. Or else a telling word of one, as "hotel" is of Hotel Lisbon."""
    asked = set(stems(question)) - set(stems(_TELL_NOTHING))
    theirs = dict.fromkeys(row.description for name in customers for row in ledger.by_customer.get(name, []))
    words = [word for text in theirs for word in text.split() if len(word) > 3 and not kinds_named(word)]
    return descriptions_in(question, ledger) or list(
        dict.fromkeys(word for word in words if asked & set(stems(word)))
    )


def _with_full_ids(question: str, ledger: Transactions) -> str:
    """ "Customer 104" is C-104, if no other id ends in that number."""

    def full_id(match: re.Match[str]) -> str:
        ids = [name for name in ledger.by_customer if re.sub(r"^\D+", "", name) == match[1]]
        return ids[0] if len(ids) == 1 else match[0]

    return re.sub(r"\b(?:customer|client|account) #?(\d+)\b", full_id, question)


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
