"""Whether a result is the same as a task's key. None means that it could be either."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache

lazy import pint

from labkit.answers import is_in_doubt
from labkit.dates import Period, find_dates
from labkit.figures import Figure, figures_in

_ARTICLES = {"a", "an", "the"}


def same_number(key: float, decimals: int, unit: str, value: float, reply: str) -> bool:
    """Rounded to the key's decimals, and to two at least, the value must be the key."""
    given, wanted = Decimal(str(value)), Decimal(str(key))
    if unit and (written := next((one for one in figures_in(reply) if one.value == given), None)):
        given *= _factor(written, unit)
    places = max(2, decimals)
    if len(given.normalize().as_tuple().digits) >= 3:  # A key that was never rounded: 5.28 is 5.2794.
        places = min(places, max(2, decimals_of(given)))
    return abs(given - wanted) <= Decimal("0.5").scaleb(-places) + abs(wanted).scaleb(-15)


def decimals_of(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def same_day(key: date, result: str) -> bool | None:
    """A day and a month with no year are taken to be in the key's."""
    with suppress(ValueError):
        if len(periods := find_dates(result, Period(key, key, ""))[0]) == 1:
            return periods[0].first == periods[0].last == key
    return None


def same_name(key: str, result: str, question: str) -> bool | None:
    """Letter case, accents, articles and plurals do not matter. Another word for the same thing is wrong."""
    wanted, said, asked = _words(key), _words(result), set(_words(question))
    if sorted(wanted) == sorted(said):
        return True
    telling = set(wanted) - asked or set(wanted)
    if telling.isdisjoint(said):
        return False
    # A capital or a digit marks another name. At the start of a sentence, only if the key follows at once.
    marked = re.findall(rf"(?<=[^.!?:\s] )[A-Z]\w*|[A-Z]\w*(?= {re.escape(key)})|\w*\d\w*", result)
    rivals = set(_words(" ".join(marked))) - set(wanted) - asked
    if not telling.issubset(said):
        return False if rivals else None
    is_listed = bool(re.search(r"[,/;\n]| and ", re.sub(re.escape(key), "", result, flags=re.IGNORECASE)))
    is_a_choice = asked.issuperset(wanted) and not asked.isdisjoint(set(said) - set(wanted))
    is_whole = f" {' '.join(wanted)} " in f" {' '.join(said)} " or set(said) <= set(wanted)
    return (
        True
        if is_whole and not (rivals or is_listed or is_a_choice or is_in_doubt(result, question))
        else None
    )


def _words(text: str) -> list[str]:
    bare = re.sub("[\u0300-\u036f]|['’]s\\b", "", unicodedata.normalize("NFKD", text.casefold()))
    words = re.findall(r"[^\W_]+|[+#]", bare.replace("&", " and "))
    if re.search(r"\w [A-Z]\W*$", text) or len(words) == 1:  # The A of "Ward A" is no article.
        return [word.removesuffix("s") or word for word in words[:-1] if word not in _ARTICLES] + [
            words[-1].removesuffix("s") or "s"
        ]
    return [word.removesuffix("s") or word for word in words if word not in _ARTICLES]


def _factor(figure: Figure, unit: str) -> Decimal:
    """From the unit that follows a figure to the key's. A word that is no such unit changes nothing."""
    following = re.match(r"[ -]?([^\W\d]+)", figure.match.string[figure.match.end() :])
    # "in" is an inch to the library, and a preposition to nearly every reply.
    if following and following[1] not in ("in", unit.lower()):
        with suppress(pint.PintError, ValueError, TypeError, AssertionError):
            return Decimal(f"{_units().Quantity(1, following[1]).m_as(unit):.12g}")
    return Decimal(1)


@cache
def _units() -> pint.UnitRegistry:
    return pint.UnitRegistry()
