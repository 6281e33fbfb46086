"""Link a question's everyday words to the terms of a plan, as text-to-SQL systems link words to columns.

A small model copies well and infers badly. The links stand beside the question as hints, and the model
still writes the plan.
"""

from labkit.bank.bounded.grammar import CHARGES
from labkit.bank.bounded.scope import Scope
from labkit.bank.bounded.vocabulary import (
    COMPARISON,
    EVERY_KIND,
    LESS,
    LOOK_UPS,
    ON_TOP,
    OUTGOING,
    kinds_named,
    mentions,
)
from labkit.bank.selection import OUTGOINGS
from labkit.bank.summary import PICKS
from labkit.bank.transactions import Transactions
from labkit.reading.figures import Figure, figures_in


def hints(scope: Scope, ledger: Transactions) -> list[str]:
    names = [name for name, words in LOOK_UPS.items() if mentions(scope.rest, words)]
    kinds = [kind for kind in kinds_named(scope.rest) if kind in ledger.kinds]
    return _on_rows(scope, names, kinds) if scope.customers else _on_an_amount(scope.rest, names, kinds)


def _on_rows(scope: Scope, names: list[str], kinds: list[str]) -> list[str]:
    compares = mentions(scope.rest, COMPARISON)
    # Beside other kinds, "cash machine" is one more kind, and not the description of that name.
    described = [text for text in scope.descriptions if len(kinds) < 2 or not kinds_named(text)]
    subjects = described[:3] or (kinds if compares or not kinds else [" and ".join(kinds)])
    # Cash and transfers have no price of their own, so what they cost is their fee.
    if not names and kinds in (["atm_withdrawal"], ["transfer"]) and mentions(scope.rest, r"\bcost"):
        names = ["fees"]
    if not subjects and mentions(scope.rest, OUTGOING):
        subjects = [OUTGOINGS]
    if not subjects and mentions(scope.rest, EVERY_KIND):
        subjects = ["all"]
    if names[1:] == ["fees"] and names[0] in PICKS and subjects:
        return ["fees", f"{names[0]} {subjects[0]}"]
    needs_total = (
        mentions(scope.rest, f"{ON_TOP}|{OUTGOING}")
        if "fees" in names
        else (scope.periods or subjects) and names in ([], ["rule"])
    )
    return [*["total"] * bool(needs_total), *names, *subjects, *[_subtraction(scope)] * compares]


def _on_an_amount(question: str, names: list[str], kinds: list[str]) -> list[str]:
    figures = figures_in(question)
    amounts = [f"${figure.value:f}" for figure in figures if figure.unit == "$"]
    counts = [f"{figure.value:f} *" for figure in figures if kinds and _counts_transactions(figure)]
    if not figures:
        return ["rule"]
    if not amounts:
        return [*counts, "+ rule"] if counts and mentions(question, r"\b(?:and|plus|also)\b") else counts
    charges = [name for name in names if name in CHARGES]
    terms = [*charges, *kinds] if charges and kinds else []
    terms += ["rule"] * ("rule" in names)
    if mentions(question, ON_TOP):
        return [f"{amounts[0]} +", *counts, *terms]
    if mentions(question, "interest|earn") and terms == ["rule"]:
        return [f"{amounts[0]} *", *counts, *terms]
    return counts + terms


def _subtraction(scope: Scope) -> str:
    """Which comes off which, where two customers or two periods are compared."""
    if sorted([len(scope.customers), len(scope.periods)]) not in ([0, 2], [1, 2]):
        return "-"
    sides = max(scope.customers, scope.periods, key=len)
    if sides is scope.periods and not mentions(scope.rest, r"\bthan\b|exceed|compar"):
        sides = sorted(sides, reverse=True)  # A change is the later less the earlier.
    return " - ".join(sides[::-1] if mentions(scope.rest, LESS) else sides)


def _counts_transactions(figure: Figure) -> bool:
    following = " ".join(figure.match.string[figure.match.end() :].split()[:2])
    return (
        not figure.unit and figure.value > 1 and bool(kinds_named(following) or following.startswith("times"))
    )
