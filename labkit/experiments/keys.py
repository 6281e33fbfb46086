"""Whether a result is the same as a task's key. None means that it could be either."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import partial

lazy import pint

from labkit.reading.answers import is_in_doubt
from labkit.reading.dates import Period, find_dates
from labkit.reading.figures import Figure, figures_in
from labkit.reading.units import currency_in, registry, unit_named

_ARTICLES = {"a", "an", "the"}


def same_number(key: float, decimals: int, unit: str, value: float, reply: str) -> bool | None:
    """Rounded to the key's decimals, and to two at least, the value must be the key."""
    given, wanted = Decimal(str(value)), Decimal(str(key))
    if unit and (written := next((one for one in figures_in(reply) if one.value == given), None)):
        try:
            given = _converted(written, reply, unit)
        except pint.DimensionalityError:  # Or a word that only looks like a unit, such as "at".
            return None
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
    """Letter case, accents and articles do not matter. Another word for the same thing is wrong."""
    words = partial(_words, ending="s" if key.islower() else "")  # Bulbs are a bulb, but Mars is not Mar.
    wanted, said, asked = words(key), words(result), set(words(question))
    if wanted == said:
        return True
    telling = set(wanted) - asked or set(wanted)
    if telling.isdisjoint(said):
        return False
    # A capital or a digit marks another name. At the start of a sentence, only if the key follows at once.
    marked = re.findall(rf"(?<=[^.!?:\s] )[A-Z]\w*|[A-Z]\w*(?= {re.escape(key)})|\w*\d\w*", result)
    rivals = set(words(" ".join(marked))) - set(wanted) - asked
    if not telling.issubset(said):
        return False if rivals else None
    is_listed = bool(re.search(r"[,/;\n]| and ", re.sub(re.escape(key), "", result, flags=re.IGNORECASE)))
    is_a_choice = asked.issuperset(wanted) and not asked.isdisjoint(set(said) - set(wanted))
    shorter, longer = sorted((f" {' '.join(one)} " for one in (wanted, said)), key=len)
    is_plain = not (rivals or is_listed or is_a_choice or is_in_doubt(result, question))
    return True if shorter in longer and is_plain else None


def _words(text: str, ending: str) -> list[str]:
    bare = re.sub("[\u0300-\u036f]|['’]s\\b", "", unicodedata.normalize("NFKD", text.casefold()))
    words = re.findall(r"[^\W_]+|[+#]", bare.replace("&", " and "))
    kept = [word for word in words[:-1] if word not in _ARTICLES] + words[-1:]  # "Ward A" keeps its A.
    return [word.removesuffix(ending) or word for word in kept]


def _converted(figure: Figure, reply: str, unit: str) -> Decimal:
    """The figure in the key's unit. A word that the library does not know changes nothing, nor does money."""
    # The reply has the unit's letter case, and the figure's own text has a number that was in words.
    pattern = rf"(?<![\d.,]){re.escape(figure.match['digits'])}[ -]?(°\w|[^\W\d]+)"
    following = re.search(pattern, reply) or re.search(pattern, figure.match.string)
    word = figure.unit or (following[1] if following else "")
    # "in" is an inch to the library, and a preposition to nearly every reply.
    if word.lower() in ("", "in") or word == unit or (wanted := _unit(unit)) is None:
        return figure.value
    if (given := _unit(word)) is None and word != "$":
        return figure.value
    return Decimal(f"{registry().Quantity(float(figure.value), given).m_as(wanted):.12g}")


def _unit(name: str) -> pint.Unit | None:
    return unit if (unit := unit_named(name)) and not currency_in(unit) else None
