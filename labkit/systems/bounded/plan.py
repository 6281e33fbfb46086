"""The language of plans: a formula whose terms are numbers from the question, or look-ups."""

import re
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from pydantic import BaseModel, Field, create_model

from labkit.figures import Figure, figures_in, plain
from labkit.systems.bounded.scope import Scope
from labkit.systems.bounded.vocabulary import (
    COMBINES,
    COMPARISON,
    EVERY_KIND,
    LOOK_UPS,
    ON_TOP,
    SERVICE,
    TAKES_OFF,
    TRANSACTIONS,
    kinds_named,
    mentions,
)
from labkit.tools.summary import descriptions_in, stems
from labkit.tools.transactions import Transactions

MEASURES = ("total", "count", "average", "largest", "smallest", "first", "last")
CHARGES = ("fees", "cashback")
NO_PLAN = "none"
MAX_FIGURES = 30
MAX_COUNT = 30  # Up to this, a bare whole number is a count, and no amount.

LOOK_UP = re.compile(rf"\b({'|'.join([*MEASURES, *CHARGES, 'rule'])})\(([^()]*)\)")
NUMBER = re.compile(r"\$?\d+(?:\.\d+)?%?")
_SUBJECT = r"^(largest |smallest |first |last |).*?(?= (over|under) |$)"
_WORD = "[A-Za-zÀ-ÿ_&'-]+"
_FILLER = re.findall(
    r"\w+",
    "a an the of for on per each one single rate percentage fee charge price cost commission cashback "
    "additional extra standard flat bank money cash machine purchase transaction making using",
) + [""]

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
    only_adds = mentions(scope.rest, ON_TOP) and not mentions(scope.rest, TAKES_OFF)
    return _schema(f"^({NO_PLAN}|{product}( {'[+]' if only_adds else '[-+]'} {product})*)$")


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
    if (
        not is_retry
        and mentions(scope.rest, r"\bfees?\b")
        and read
        and not re.search(r"fee|charge|price|cost", plan)
    ):
        raise ValueError("the question asks about fees. Use fees(what)")
    if (
        not is_retry
        and "cashback" in plan
        and mentions(scope.rest, r"added|\bfees?\b|charge")
        and not mentions(scope.rest, LOOK_UPS["cashback"])
    ):
        raise ValueError("the question asks about a fee, and not about cashback")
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
    what = (
        re.sub(r"^(?:all|any|every|total) (?:bank )?(?:charge|fee|transaction)s?\b.*", "all", what)
        if not kinds_named(what)
        else what
    )
    if (
        name == "count"
        and mentions(scope.rest, EVERY_KIND)
        and not (
            kinds_named(scope.rest)
            or scope.descriptions
            or mentions(scope.rest, r"purchase|shop|card|cash|\d")
        )
    ):
        what = "all"
    kinds = ledger.kinds_in(what)
    if not (kinds or descriptions_in(what, ledger)) and len(named := kinds_named(what)) == 1:
        what, kinds = named[0], named
    if amount:
        if len(kinds := kinds or [*_kinds_of(what.title(), ledger)]) != 1:
            raise ValueError(
                f"{what} is none of the kinds {', '.join(ledger.kinds)}. Name one, or use rule(topic)"
            )
        return LookUp(name, kinds[0], amount=amount[0])
    if len(scope.customers) > 1 and len(scope.periods) > 1 and not (customers or periods):
        raise ValueError("give each look-up its own customer and period")
    # A description that the question names is spelled as the ledger has it. And asked about rent, a
    # small model often selects every transfer.
    named = [text for text in scope.descriptions if set(stems(text)) <= set(stems(what))]
    unused = [text for text in scope.descriptions if not set(stems(text)) <= set(stems(plan))]
    narrower = [text for text in unused if kinds and _kinds_of(text, ledger) == set(kinds)]
    if meant := (named if " and " not in what else []) or narrower[: len(narrower) == 1]:
        what = re.sub(_SUBJECT, lambda kept: kept[1] + " ".join(meant), what, count=1)
    who = " and ".join(customers or scope.customers)
    return LookUp(name, what, Rows(who, " and ".join(periods) or scope.whole_period, what))


def _kinds_of(words: str, ledger: Transactions) -> set[str]:
    return {kind for text, kinds in ledger.descriptions.items() if words in text for kind in kinds}


def counts_something_else(plan: str, scope: Scope) -> str | None:
    """The ledger counts transactions. Asked for litres of fuel, a model counts the fuel purchases."""
    asked = re.search(
        r"how many (?:more |fewer )?(.+?)(?: (?:of|did|does|do|has|have|were|was|are|is)\b|$)", scope.rest
    )
    if not (asked and plan.startswith("count(")) or mentions(asked[1], TRANSACTIONS) or kinds_named(asked[1]):
        return None
    return None if any(set(stems(text)) & set(stems(asked[1])) for text in scope.descriptions) else asked[1]


def _rule(topic: str, ledger: Transactions) -> LookUp:
    """A topic that is only a kind's fee is read as `fees` reads it, so that the two never disagree."""
    words = [word for word in re.findall("[a-z]+", topic.lower()) if word.removesuffix("s") not in _FILLER]
    kinds = kinds_named(topic.replace("_", " ")) or ledger.kinds_in(topic)
    if len(kinds) == 1 and all(kinds_named(word) == kinds for word in words):
        return LookUp("cashback" if "cashback" in topic.lower() else "fees", kinds[0])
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
