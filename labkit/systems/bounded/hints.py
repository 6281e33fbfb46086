"""Link a question's everyday words to the terms of a plan, as text-to-SQL systems link words to columns.

A small model copies well and infers badly. The links are hints beside the question, and the model still
writes the plan: a wording that is missing here costs a hint, not the answer.
"""

import re

from labkit.figures import figures_in
from labkit.systems.bounded.scope import Scope
from labkit.tools.transactions import Transactions

_LOOK_UPS = {
    "count": r"how many|how often|number of|\bcount\b",
    "average": r"\baverage|\bmean\b",
    "largest": r"largest|biggest|highest|most expensive|priciest",
    "smallest": r"smallest|lowest|cheapest|least expensive",
    "fees": r"\bfees?\b|charge[sd]?\b|commission",
    "cashback": r"cash[ -]?back|\brewards?\b",
    "rule": r"\blimit\b|\binterest\b|\bsavings?\b",
}
_KINDS = {
    "purchase": r"domestic|at home|\blocal",
    "foreign_purchase": r"foreign|abroad|overseas|international",
    "atm_withdrawal": r"\batms?\b|withdr[ae]w|cash ?(?:machine|point)|(?:took|take|taken|drew) (?:\w+ )?out",
    "transfer": r"transfer|\bsen[dt]|\bwir(?:e|ing)",
    "deposit": r"deposit|paid in(?:to)?\b(?! (?:\w+ ){0,2}(?:fee|charge|total|all))|c[ao]me in|income",
}
_ON_TOP = re.compile(
    r"includ|\bplus (?:the|any|its)\b|with (?:\S+ ){0,2}fees?\b|fees? and all|balance|worth|end up|grow to"
)


def hints(scope: Scope, ledger: Transactions) -> list[str]:
    text = scope.rest.lower()
    names = [name for name, words in _LOOK_UPS.items() if re.search(words, text)]
    kinds = [kind for kind, words in _KINDS.items() if kind in ledger.kinds and re.search(words, text)]
    if scope.customers:
        needs_total = _ON_TOP.search(text) if "fees" in names else scope.periods and names in ([], ["rule"])
        return [*["total"] * bool(needs_total), *names, *(scope.descriptions[:3] or kinds)]
    amounts = [f"${figure.value:f}" for figure in figures_in(text) if figure.unit == "$"]
    if not amounts:
        return []
    charges = [name for name in names if name in ("fees", "cashback")] if kinds else []
    return [
        *[f"{amounts[0]} +"] * bool(_ON_TOP.search(text)),
        *(["rule"] if "rule" in names else [*charges, *kinds] if charges else []),
    ]
