"""Read a number as people write it, and know the words that stand for one."""

import re
from decimal import Decimal

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MONTHS = "january february march april may june july august september october november december"
MONTHS = _MONTHS.split()
MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name, name[:3])
} | {"sept": 9}

_SPELLINGS = [  # Pattern, thousands mark, decimal mark. The first match wins: 1,850 is 1850, 1.850 is 1.85.
    (r"(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", "", "."),
    (r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", ",", "."),
    (r"\d+,\d+", "", ","),
    (r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", ".", ","),
]


def read_number(text: str, thousands: str = "") -> Decimal:
    """Read unsigned digits with their separators, or raise `ValueError`. `thousands="."` makes 1.850 1850."""
    for pattern, thousands_mark, decimal_mark in [_SPELLINGS[-1]] * (thousands == ".") + _SPELLINGS:
        if re.fullmatch(pattern, text):
            return Decimal(text.replace(thousands_mark, "").replace(decimal_mark, "."))
    raise ValueError(f"cannot read the number {text}")
