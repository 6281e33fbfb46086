"""The language of plans: a formula whose terms are numbers from the question, or look-ups."""

import re
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel, Field, create_model

from labkit.figures import Figure, figures_in
from labkit.systems.bounded.scope import Scope
from labkit.tools.transactions import Transactions

MEASURES = ("total", "count", "average", "largest", "smallest", "first", "last")
CHARGES = ("fees", "cashback")
NO_PLAN = "none"
MAX_FIGURES = 30
MAX_COUNT = 30  # Up to this, a bare whole number counts transactions. It is no amount.

LOOK_UP = re.compile(rf"\b({'|'.join([*MEASURES, *CHARGES, 'rule'])})\(([^()]*)\)")
NUMBER = re.compile(r"\$?\d+(?:\.\d+)?%?")
_WORD = "[A-Za-zÀ-ÿ_&'-]+"
_FILLER = {"a", "an", "the", "of", "for", "on", "per", "each", "one", "single", "rate"}

# Figures that a question gives in words of another sort.
_IMPLIED = {
    r"\b(?:half|twice|double|square|average)": ["0.5", "2"],
    r"\b(?:cube|triple)": ["3"],
    r"\bmonth(?:s|ly)\b|\b(?:a|one|per|each) month\b": ["12"],
    r"\bweek": ["7", "52"],
    r"\d days\b": ["365"],
    r"\b(?:per ?cent(?:age)?|share) of\b.*(?:§|\d)|§.*\b(?:per ?cent|share)": ["100"],
}


class Rows(NamedTuple):
    """The arguments of `summarize_transactions`."""

    customer: str
    period: str
    what: str


class LookUp(NamedTuple):
    name: str
    what: str  # A kind or a description. For `rule`, its topic.
    rows: Rows | None = None  # None unless it reads the ledger.
    amount: str = ""  # For a charge on an amount from the question, as in $70, or on a count, as in 7.


def plan_schema(scope: Scope) -> type[BaseModel]:
    """The plans that this question allows. Ollama turns the pattern into a grammar for the model's reply.

    Words stay free. Forced to choose among the kinds, a model would turn "overdraft" into one of them.
    """
    what = f"{_WORD}( {_WORD}){{0,3}}"
    rule = f"rule[(]{_WORD}( {_WORD}| [0-9]+){{0,11}}[)]"
    number = _any_of(numbers_in(scope))
    factors, charges, measures = [rule], [], []
    if number:
        factors += [number, rf"({'|'.join(CHARGES)})[(]{what}, {number}[)]"]
    if scope.customers:
        choices = _any_of([part for parts in (scope.customers, scope.periods) if len(parts) > 1 for part in parts])
        rows = "[(]" + what + f"( (over|under) {number})?" * bool(number) + f"(, {choices}){{0,2}}" * bool(choices) + "[)]"
        measures, charges = [f"({'|'.join(MEASURES)}){rows}"], [f"({'|'.join(CHARGES)}){rows}"]
    # Charges on rows are already summed, so only a number may multiply them.
    divisor = _bracketed([*factors, *measures, *charges])
    scaled = f"( / {divisor}" + f"| [*] {_bracketed([number])}" * bool(number) + ")*"
    powered = f"| [*][*] {number}" * bool(number)
    products = [f"{_bracketed([*factors, *measures])}( [*] {_bracketed([*factors, *measures])}| / {divisor}{powered})*"]
    product = f"({'|'.join([*products, *(_bracketed([one]) + scaled for one in charges)])})"
    return _schema(f"^({NO_PLAN}|{product}( [-+] {product})*)$")


def numbers_in(scope: Scope) -> list[str]:
    """All the figures that a plan may hold, in each spelling that it may use."""
    implied = [size for words, sizes in _IMPLIED.items() if re.search(words, scope.rest.lower()) for size in sizes]
    given = [text for figure in figures_in(scope.rest)[:MAX_FIGURES] for text in _spellings(figure)]
    return list(dict.fromkeys([*given, *implied]))


def read_plan(plan: str, scope: Scope, ledger: Transactions) -> dict[str, LookUp]:
    """Each look-up of a plan that fits the schema, by its text. Raises `ValueError` with what to mend."""
    if plan.count("(") != plan.count(")"):
        raise ValueError("the brackets do not match")
    found = {match[0]: _look_up(match[1], match[2], plan, scope, ledger) for match in LOOK_UP.finditer(plan)}
    written = NUMBER.findall(plan)
    for figure in figures_in(scope.rest):
        if figure.unit and set(written).isdisjoint(_spellings(figure)):
            raise ValueError(f"the plan leaves out {figure.match[0]}")
    read = " ".join(f"{one.rows.customer} {one.rows.period}" for one in found.values() if one.rows)
    if missing := [part for part in [*scope.customers, *scope.periods] if read and part not in read]:
        raise ValueError(f"the plan leaves out {missing[0]}")
    if scope.periods and not read and not written:
        raise ValueError("the customer's transactions are needed. Use total, count or fees")
    if any(f"{text} - {text}" in plan for text in found):
        raise ValueError("it takes a look-up from itself")
    return found


def _look_up(name: str, arguments: str, plan: str, scope: Scope, ledger: Transactions) -> LookUp:
    if name == "rule":
        if arguments.lower() not in map(str.lower, scope.descriptions):
            return _rule(arguments, ledger)
        name = "total"
    if name == "total" and arguments.partition(",")[0] in CHARGES:
        name, arguments = arguments.partition(",")[0], re.sub(r"^\w+", "all", arguments)
    what, *others = arguments.split(", ")
    kinds = ledger.kinds_in(what)
    if others and others[0] not in [*scope.customers, *scope.periods]:
        if len(kinds) != 1:
            raise ValueError(f"{what} is no kind of transaction. For its price, use rule(topic)")
        amount = f"${others[0]}" if f"${others[0]}" in numbers_in(scope) else others[0]
        return LookUp(name, kinds[0], amount=amount)
    customers, periods = ([part for part in others if part in parts] for parts in (scope.customers, scope.periods))
    if len(scope.customers) > 1 and len(scope.periods) > 1 and not others:
        raise ValueError("give each look-up its own customer and period")
    # Asked about rent, a small model often selects every transfer.
    unused = [text for text in scope.descriptions if text.lower() not in plan.lower()]
    if len(narrower := [text for text in unused if ledger.descriptions.get(text) == set(kinds)]) == 1:
        what = re.sub(r"^.*?(?= (over|under) |$)", lambda _: narrower[0], what, count=1)
    who = " and ".join(customers or scope.customers)
    return LookUp(name, what, Rows(who, " and ".join(periods) or scope.whole_period, what))


def _rule(topic: str, ledger: Transactions) -> LookUp:
    """A topic that is only a kind's fee is read as `fees` reads it, so that the two never disagree."""
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", topic.lower())} - _FILLER
    for kind in ledger.kinds_in(topic):
        if words - {"fee", "charge", "price", "cost", "domestic"} <= set(kind.split("_")):
            return LookUp("fees", kind)
    return LookUp("rule", topic)


def _spellings(figure: Figure) -> list[str]:
    size, text = f"{abs(figure.value).normalize():f}", figure.match.string
    if figure.unit == "%":
        return [f"{size}%", f"{(abs(figure.value) / 100).normalize():f}"]
    # Interest is stated by the year.
    if re.match(r"[ -]months?\b", text[figure.match.end() :]) and re.search("interest|saving", text):
        return [f"{size} / 12"]
    if not figure.unit and size.isdigit() and int(size) <= MAX_COUNT:
        return [size]
    return [size, f"${size}", *[f"${figure.value:.2f}"] * (figure.unit == "$" and "." in size)]


def _any_of(texts: list[str]) -> str:
    """Ollama's patterns know few escapes, so each special character stands in a class of its own."""
    escaped = [re.sub(r"[$.*+?(){}|]", r"[\g<0>]", text) for text in texts if not re.search(r'[\[\]^"\\]', text)]
    return f"({'|'.join(escaped)})" if escaped else ""


def _bracketed(patterns: list[str]) -> str:
    return f"[(]*({'|'.join(patterns)})[)]*"


@lru_cache(maxsize=64)
def _schema(pattern: str) -> type[BaseModel]:
    return create_model("Plan", plan=(str, Field(pattern=pattern)))
