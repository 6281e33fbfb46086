"""The names of the months, in English and in Spanish."""

import re

_ENGLISH = "january february march april may june july august september october november december"
_SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"

MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(_ENGLISH.split(), 1) for spelling in (name, name[:3])
} | {"sept": 9}

_IN_FULL = dict(zip(_SPANISH.split(), _ENGLISH.split(), strict=True)) | {"setiembre": "september"}
_SHORT = {name[:3]: english for name, english in _IN_FULL.items()}
# A short name counts only before a year, since "mar" and "ago" are also words.
_SPANISH_MONTH = re.compile(
    rf"\b(?:({'|'.join(_IN_FULL)})|({'|'.join(_SHORT)})\.?(?=[ /-](?:del? )?\d\d))(?!\w)"
    r"(?: del?(?= \d{4}))?",
    re.IGNORECASE,
)


def with_english_months(text: str) -> str:
    """As in 15 January 2026, for 15 de enero de 2026."""
    named = _SPANISH_MONTH.sub(
        lambda month: (_IN_FULL | _SHORT)[(month[1] or month[2]).lower()].title(), text
    )
    return re.sub(rf"(?i)(?<=\d) de (?=(?:{'|'.join(MONTH_NUMBERS)})\b)", " ", named)
