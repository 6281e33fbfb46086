"""Find the figures in prose, in digits or in words. Ids, dates and the numbers of a list are no figures."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from text_to_num import alpha2digit

from labkit.reading.dates import DATE
from labkit.reading.numbers import SCALES, read_number

_NOT_FIGURES = re.compile(
    r"\b(?!usd)[a-z]+-?\d+\b|\b\d\d?/\d\d?/\d{4}|https?://\S+|\b\d+(?:st|nd|rd|th)\b|^ {0,8}\d\d?[.)] (?=\S)",
    re.MULTILINE,
)
_SCALES: dict[str, int | Decimal] = {**SCALES, "k": 10**3, "bn": 10**9, "cents": Decimal("0.01")}
_FIGURE = re.compile(
    r"(?P<minus>(?<![\w)%] )(?<![\w)%])[-−]|(?<=[a-z] )[-−]|negative )?(?P<sign>(?:[$€£]|usd) ?)?"
    r"(?P<digits>(?:(?<=usd)|(?<![\w.]))\.?\d+(?:[.,]\d+)*)"
    rf"(?:(?:e| ?[x×*] ?10 ?\^ ?)(?P<exponent>[+-]?\d{{1,3}})\b)?(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?:(?P<percent> ?%| per ?cent)|(?P<money> (?:us )?(?:dollars?|usd|euros?)\b))?"
)
# A scale after digits is read with those digits, and "one" is mostly a pronoun.
_KEPT_AS_WORDS = re.compile(
    rf"(\d (?:{'|'.join(SCALES)})\b"
    r"|\b(?:no|the|this|that|which|each|any|new|first|second|last|other) one\b"
    r"|\bone(?: (?:of|to|at|for|from|on|in|was)\b|-time))"
)


class Figure(NamedTuple):
    value: Decimal
    unit: str  # "$", "%" or "".
    match: re.Match[str]  # In the text as `plain` returns it.


def plain(text: str) -> str:
    """Lower case, with numbers in digits, no markup, and "@" for whatever only looks like a figure."""
    text = re.sub(r"([$€£])([-−])", r"\2\1", re.sub(r"(?<=\d)M\b", " million", text.replace("¢", " cents")))
    text = re.sub(r"\\(?:boxed|text|mathbf)|\\[()\[\]]|\\(?=[$%])|(?<=\d)\{(?=,)|(?<=,)\}", "", text.lower())
    text = (
        text.replace("’", "'")
        .replace("\\times", "×")
        .replace("\\approx", "≈")
        .replace("{", "")
        .replace("}", "")
    )
    pieces = _KEPT_AS_WORDS.split(text)
    text = "".join(piece if n % 2 else alpha2digit(piece, "en", 0) for n, piece in enumerate(pieces))
    text = re.sub(r"(\d+) dollars?,? and (\d\d?) cents?", lambda m: f"${m[1]}.{m[2]:0>2}", text)
    # A year alone stays, since "a total of 1950" looks just like one.
    text = _NOT_FIGURES.sub("@", DATE.sub(lambda found: found[0] if found["whole_year"] else "@", text))
    # Groups of three set off by spaces or apostrophes, as in 6 373 628.
    grouped = r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)"
    return re.sub(grouped, lambda m: re.sub(r"\D", "", m[0]), text)


def figures_in(text: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(plain(text)):
        with suppress(ValueError):  # Such as a version, 1.2.3.
            value = read_number(match["digits"])
            if match["scale"] or match["exponent"]:
                value *= _SCALES.get(match["scale"], 1) * Decimal(10) ** int(match["exponent"] or 0)
            is_money = match["sign"] or match["money"] or match["scale"] == "cents"
            unit = "%" if match["percent"] else "$" if is_money else ""
            if value < 1e300:
                found.append(Figure(value.copy_negate() if match["minus"] else value, unit, match))
    return found
