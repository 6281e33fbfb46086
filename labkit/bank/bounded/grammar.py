"""The language of plans: a formula whose terms are numbers from the question, or look-ups.

Each question gets a schema of its own, which Ollama turns into a grammar for the model's reply. A figure
that the question does not give cannot be written at all.
"""

import re
from functools import lru_cache
from itertools import combinations, permutations

from pydantic import BaseModel, Field, create_model

from labkit.bank.bounded.scope import Scope
from labkit.bank.bounded.vocabulary import COMBINES, IMPLIED, ON_TOP, TAKES_OFF, mentions
from labkit.bank.summary import PICKS
from labkit.reading.figures import Figure, figures_in

MEASURES = ("total", "count", "average", *PICKS)
CHARGES = ("fees", "cashback")
NO_PLAN = "none"
MAX_FIGURES = 30
MAX_COUNT = 30  # Up to this, a bare whole number is a count, and no amount.

LOOK_UP = re.compile(rf"\b({'|'.join([*MEASURES, *CHARGES, 'rule'])})\(([^()]*)\)")
NUMBER = re.compile(r"\$?\d+(?:\.\d+)?%?")

# Words stay free. Forced to choose among the kinds, a model would turn "overdraft" into one of them.
_WORD = "[A-Za-zÀ-ÿ_&'-]+"
_WHAT = f"{_WORD}( {_WORD}){{0,4}}"
_RULE = f"rule[(]{_WORD}( {_WORD}){{0,11}}[)]"


def plan_schema(scope: Scope) -> type[BaseModel]:
    numbers = _numbers_in(scope.rest)
    number, amount = _any_of(numbers), _any_of([text for text in numbers if text.startswith("$")])
    terms, charges = [_RULE], []
    if number:
        terms.append(number)
    if amount:
        terms.append(f"{_any_of(CHARGES)}[(]{_WHAT}, {amount}[)]")
    if scope.customers:
        rows = _arguments(f"{_WHAT}( (over|under) {number})?" if number else _WHAT, scope)
        terms.append(_any_of(MEASURES) + rows)
        charges.append(_any_of(CHARGES) + rows)
    if not _needs_a_formula(scope):
        single = [term for term in terms if term != number]
        return _schema(f"^({'|'.join([NO_PLAN, *single, *charges])})$")

    factor, divisor = _bracketed(terms), _bracketed(terms + charges)
    power, scale = (f"| [*][*] {number}", f"| [*] {_bracketed([number])}") if number else ("", "")
    products = [f"{factor}( [*] {factor}| / {divisor}{power})*"]
    if charges:  # Charges on rows are already summed, so only a number may multiply them.
        products.append(f"{_bracketed(charges)}( / {divisor}{scale})*")
    product = f"({'|'.join(products)})"
    sign = "[+]" if mentions(scope.rest, ON_TOP) and not mentions(scope.rest, TAKES_OFF) else "[-+]"
    return _schema(f"^({NO_PLAN}|{product}( {sign} {product})*)$")


def spellings(figure: Figure) -> list[str]:
    """How a plan may write a figure of the question."""
    size, text = f"{abs(figure.value).normalize():f}", figure.match.string
    if figure.unit == "%":
        return [f"{size}%", f"{(abs(figure.value) / 100).normalize():f}"]
    if re.match(r"[ -]months?\b", text[figure.match.end() :]) and mentions(text, "interest|saving"):
        return [f"{size} / 12"]  # Interest is stated by the year.
    if not figure.unit and size.isdigit() and int(size) <= MAX_COUNT:
        return [size]
    with_cents = [f"${abs(figure.value):.2f}"] if figure.unit == "$" and "." in size else []
    return [size, f"${size}", *with_cents]


def _numbers_in(question: str) -> list[str]:
    given = [text for figure in figures_in(question)[:MAX_FIGURES] for text in spellings(figure)]
    implied = [size for words, sizes in IMPLIED.items() if mentions(question, words) for size in sizes]
    return list(dict.fromkeys(given + implied))


def _needs_a_formula(scope: Scope) -> bool:
    several = scope.is_plural or len(scope.descriptions) > 1
    return bool(several or figures_in(scope.rest) or mentions(scope.rest, COMBINES))


def _arguments(what: str, scope: Scope) -> str:
    """A look-up names a customer or a period only where the question has several, and then one of each."""
    optional = [_any_of(named) for named in (scope.customers, scope.periods) if len(named) > 1]
    chosen = [some for size in range(len(optional) + 1) for some in combinations(optional, size)]
    return f"[(]({'|'.join(', '.join(order) for some in chosen for order in permutations([what, *some]))})[)]"


def _any_of(texts: list[str] | tuple[str, ...]) -> str:
    """Ollama's patterns know few escapes, so each special character stands in a class of its own."""
    plain = [text for text in texts if not re.search(r'[\[\]^"\\]', text)]
    escaped = [re.sub(r"[$.*+?(){}|]", r"[\g<0>]", text) for text in plain]
    return f"({'|'.join(escaped)})" if escaped else ""


def _bracketed(patterns: list[str]) -> str:
    return f"[(]*({'|'.join(patterns)})[)]*"


@lru_cache(maxsize=64)
def _schema(pattern: str) -> type[BaseModel]:
    return create_model("Plan", plan=(str, Field(pattern=pattern)))
