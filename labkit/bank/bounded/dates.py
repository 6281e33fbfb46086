"""Put a question's dates together into the periods that the tools take."""

import re

from labkit.bank.bounded.vocabulary import COMPARISON, mentions
from labkit.reading.dates import RANGE, Period, open_ended


def joined(dates: list[Period], rest: str, known: Period) -> list[str]:
    """A range or a list is one period, unless its parts are compared."""
    labels = list(dict.fromkeys(date.label for date in dates))
    if len(labels) == 1:
        return [open_ended(dates[0], rest, known).label]
    if mentions(rest, COMPARISON):
        return labels
    if len(labels) == 2 and RANGE.search(rest):
        return [" to ".join(labels)]
    is_one_list = len(re.findall(r"@(?:(?:,? (?:and|&|plus) |, |/)(?:in )?@)*", rest)) == 1
    return [" and ".join(labels)] if is_one_list else labels
