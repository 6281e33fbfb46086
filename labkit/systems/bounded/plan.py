"""The language of plans: a formula whose terms are numbers from the question, or look-ups."""

import re
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from pydantic import BaseModel, Field, create_model

from labkit.figures import Figure, figures_in, plain
from labkit.systems.bounded.scope import Scope
from labkit.systems.bounded.vocabulary import COMBINES, COMPARISON, ON_TOP, SERVICE, mentions
from labkit.tools.transactions import Transactions

MEASURES = ("total", "count", "average", "largest", "smallest", "first", "last")
CHARGES = ("fees", "cashback")
NO_PLAN = "none"
MAX_FIGURES = 30
MAX_COUNT = 30  # Up to this, a bare whole number is a count, and no amount.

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
    amount: str = ""  # For a charge on an amount from the question.


def plan_schema(scope: Scope) -> type[BaseModel]:
    """The plans that this question allows. Ollama turns the pattern into a grammar for the model's reply.

    Words stay free. Forced to choose among the kinds, a model would turn "overdraft" into one of them.
    """
    what = f"{_WORD}( {_WORD}){{0,4}}"
    rule = f"rule[(]{_WORD}( {_WORD}){{0,11}}[)]"
    number = _any_of(numbers_in(scope))
    amount = _any_of([text for text in numbers_in(scope) if text.startswith("$")])
    factors, charges, measures = [rule, *[number] * bool(number)], [], []
    if amount:
        factors += [f"({'|'.join(CHARGES)})[(]{what}, {amount}[)]"]
    if scope.customers:
        rows = _with_arguments(what + f"( (over|under) {number})?" * bool(number), scope)
        measures, charges = [f"({'|'.join(MEASURES)}){rows}"], [f"({'|'.join(CHARGES)}){rows}"]
    if not (
        figures_in(scope.rest)
        or scope.is_plural
        or len(scope.descriptions) > 1
        or mentions(scope.rest, COMBINES)
    ):
        return _schema(f"^({'|'.join([NO_PLAN, rule, *measures, *charges])})$")
    # Charges on rows are already summed, so only a number may multiply them.
    divisor = _bracketed([*factors, *measures, *charges])
    scaled = f"( / {divisor}" + f"| [*] {_bracketed([number])}" * bool(number) + ")*"
    powered = f"| [*][*] {number}" * bool(number)
    products = [
        f"{_bracketed([*factors, *measures])}( [*] {_bracketed([*factors, *measures])}| / {divisor}{powered})*"
    ]
    product = f"({'|'.join([*products, *(_bracketed([one]) + scaled for one in charges)])})"
    return _schema(f"^({NO_PLAN}|{product}( [-+] {product})*)$")


def numbers_in(scope: Scope) -> list[str]:
    """All the figures that a plan may hold, in each spelling that it may use."""
    implied = [
        size for words, sizes in _IMPLIED.items() if re.search(words, scope.rest.lower()) for size in sizes
    ]
    given = [text for figure in figures_in(scope.rest)[:MAX_FIGURES] for text in _spellings(figure)]
    return list(dict.fromkeys([*given, *implied]))


def read_plan(plan: str, scope: Scope, ledger: Transactions, *, is_retry: bool) -> dict[str, LookUp]:
    """Each look-up of a plan that fits the schema, by its text. Raises `ValueError` with what to mend."""
    if plan.count("(") != plan.count(")"):
        raise ValueError("the brackets do not match")
    found = {match[0]: _look_up(match[1], match[2], plan, scope, ledger) for match in LOOK_UP.finditer(plan)}
    written = NUMBER.findall(plan)
    for figure in figures_in(scope.rest):
        # A bare number may be mere chatter, so the model is asked about it only once.
        is_needed = figure.unit or not (is_retry or scope.customers or figure.value == 1)
        if is_needed and set(written).isdisjoint(NUMBER.findall(" ".join(_spellings(figure)))):
            raise ValueError(f"the plan leaves out {figure.match[0]}")
        size = f"{figure.value:f}"
        if (
            found
            and not figure.unit
            and written.count(size) > max(plain(scope.rest).count(size), 1) + mentions(scope.rest, ON_TOP)
        ):
            raise ValueError(f"it uses {size} too often")
    read = " ".join(f"{one.rows.customer} {one.rows.period}" for one in found.values() if one.rows)
    if missing := [part for part in [*scope.customers, *scope.periods] if read and part not in read]:
        raise ValueError(f"the plan leaves out {missing[0]}")
    if scope.periods and not read and not written:
        raise ValueError("the customer's transactions are needed. Use total, count or fees")
    if any(f"{text} - {text}" in plan for text in found):
        raise ValueError("it takes a look-up from itself")
    on_a_kind = [one for one in found.values() if one.name in CHARGES and not one.rows]
    if on_a_kind and (service := re.search(SERVICE, scope.rest.lower())):
        # The fee for cancelling a transfer is not the fee for making one.
        found = {
            text: LookUp("rule", f"fee to {service[0]}") if one in on_a_kind else one
            for text, one in found.items()
        }
    if scope.is_plural and mentions(scope.rest, COMPARISON) and not re.search(" [-/] ", plan):
        raise ValueError("the question compares two figures. Take one look-up from another")
    if re.search(r"total\(all\b", plan) and not mentions(scope.rest, "transaction|everything"):
        raise ValueError("total(all) would add money in to money out. Name the kinds")
    return found


def _look_up(name: str, arguments: str, plan: str, scope: Scope, ledger: Transactions) -> LookUp:
    if name == "rule":
        if arguments.lower() not in map(str.lower, scope.descriptions):
            return _rule(arguments, ledger)
        name = "total"
    if name == "total" and arguments.partition(",")[0] in CHARGES:
        name, arguments = arguments.partition(",")[0], re.sub(r"^\w+", "all", arguments)
    parts = arguments.split(", ")
    customers, periods = (
        [part for part in parts if part in named] for named in (scope.customers, scope.periods)
    )
    what, *amount = [part for part in parts if part not in customers + periods] or ["all"]
    kinds = ledger.kinds_in(what)
    if amount:
        if len(kinds := kinds or [*ledger.descriptions.get(what.capitalize(), [])]) != 1:
            raise ValueError(
                f"{what} is none of the kinds {', '.join(ledger.kinds)}. Name one, or use rule(topic)"
            )
        return LookUp(name, kinds[0], amount=amount[0])
    if len(scope.customers) > 1 and len(scope.periods) > 1 and not (customers or periods):
        raise ValueError("give each look-up its own customer and period")
    # Asked about rent, a small model often selects every transfer.
    unused = [text for text in scope.descriptions if text.lower() not in plan.lower()]
    if len(narrower := [text for text in unused if ledger.descriptions.get(text) == set(kinds)]) == 1:
        what = re.sub(
            r"^(largest |smallest |).*?(?= (over|under) |$)",
            lambda kept: kept[1] + narrower[0],
            what,
            count=1,
        )
    who = " and ".join(customers or scope.customers)
    return LookUp(name, what, Rows(who, " and ".join(periods) or scope.whole_period, what))


def _rule(topic: str, ledger: Transactions) -> LookUp:
    """A topic that is only a kind's fee is read as `fees` reads it, so that the two never disagree."""
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", topic.lower())} - _FILLER
    for kind in ledger.kinds_in(topic):
        if words - {"fee", "charge", "price", "cost", "cashback", "domestic"} <= set(kind.split("_")):
            return LookUp("cashback" if "cashback" in words else "fees", kind)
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


def _with_arguments(what: str, scope: Scope) -> str:
    """A look-up names a customer or a period only where the question has several, and then one of each."""
    who, when = (_any_of(named) if len(named) > 1 else "" for named in (scope.customers, scope.periods))
    optional = [choice for choice in (who, when) if choice]
    orders = [
        order
        for size in range(len(optional) + 1)
        for some in combinations(optional, size)
        for order in permutations([what, *some])
    ]
    return f"[(]({'|'.join(', '.join(order) for order in orders)})[)]"


def _any_of(texts: list[str]) -> str:
    """Ollama's patterns know few escapes, so each special character stands in a class of its own."""
    escaped = [
        re.sub(r"[$.*+?(){}|]", r"[\g<0>]", text) for text in texts if not re.search(r'[\[\]^"\\]', text)
    ]
    return f"({'|'.join(escaped)})" if escaped else ""


def _bracketed(patterns: list[str]) -> str:
    return f"[(]*({'|'.join(patterns)})[)]*"


@lru_cache(maxsize=64)
def _schema(pattern: str) -> type[BaseModel]:
    return create_model("Plan", plan=(str, Field(pattern=pattern)))
