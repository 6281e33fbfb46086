"""Read the look-ups of a plan, and put the model's loose words into the ledger's own."""

import re
from typing import NamedTuple

from labkit.bank.bounded.grammar import CHARGES, LOOK_UP
from labkit.bank.bounded.scope import Scope
from labkit.bank.bounded.vocabulary import A_SHOP, EVERY_KIND, FEE_WORDS, SERVICE, kinds_named, mentions
from labkit.bank.summary import descriptions_in, stems
from labkit.bank.transactions import Transactions

# The subject of "largest transfer over 100" is "transfer".
_SUBJECT = re.compile(r"^(largest |smallest |first |last |).*?(?= (over|under) |$)")
_EVERYTHING = re.compile(r"(?:all|any|every|total) (?:bank )?(?:charge|fee|transaction)s?\b")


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


def read_plan(plan: str, scope: Scope, ledger: Transactions) -> dict[str, LookUp]:
    """Each look-up of a plan that fits the schema, by its text. Raises `ValueError` with what to mend."""
    found = {match[0]: _look_up(match[1], match[2], plan, scope, ledger) for match in LOOK_UP.finditer(plan)}
    if service := re.search(SERVICE, scope.rest.lower()):  # Cancelling a transfer is not making one.
        on_a_kind = [text for text, one in found.items() if one.name in CHARGES and not one.rows]
        found |= dict.fromkeys(on_a_kind, LookUp("rule", f"fee to {service[0]}"))
    return found


def _look_up(name: str, arguments: str, plan: str, scope: Scope, ledger: Transactions) -> LookUp:
    if name == "rule" and arguments.lower() not in map(str.lower, scope.descriptions):
        return _rule(arguments, ledger)
    if name == "total" and mentions(arguments, r"\blimit$"):
        return LookUp("rule", arguments)
    parts = arguments.split(", ")
    customers = [part for part in parts if part in scope.customers]
    periods = [part for part in parts if part in scope.periods]
    what, *amount = [part for part in parts if part not in customers + periods] or ["all"]
    if name in ("rule", "total"):  # The model writes rule(Salary) for a total, and total(fees) for fees.
        name, what = (what, "all") if what in CHARGES else ("total", what)
    what = _in_the_ledgers_words(what, ledger)
    if amount:
        if len(kinds := ledger.kinds_in(what) or [*_kinds_of(what.title(), ledger)]) != 1:
            if mentions(what, "card$|shop|spend|payment"):
                raise ValueError(f"{what} is no kind. Write purchase, or foreign_purchase if it is abroad")
            choices = ", ".join(ledger.kinds)
            raise ValueError(f"{what} is none of the kinds {choices}. Name one, or use rule(topic)")
        return LookUp(name, kinds[0], amount=amount[0])
    if len(scope.customers) > 1 and len(scope.periods) > 1 and not (customers or periods):
        raise ValueError("give each look-up its own customer and period")
    what = "all" if name == "count" and _asks_for_every_kind(scope) else _as_asked(what, plan, scope, ledger)
    if (name, what) == ("fees", "purchase") and not mentions(
        scope.rest, "purchas|shop|card|bought|spen|domestic"
    ):
        what = "all"  # The model copied the kind from a look-up beside this one.
    who, when = " and ".join(customers or scope.customers), " and ".join(periods or scope.periods)
    return LookUp(name, what, Rows(who, when, what))


def _rule(topic: str, ledger: Transactions) -> LookUp:
    """A topic that is only a kind's fee is read as `fees` reads it, so that the two never disagree."""
    words = [word for word in re.findall("[a-z]{2,}", topic.lower()) if not re.fullmatch(FEE_WORDS, word)]
    kinds = kinds_named(topic.replace("_", " ")) or ledger.kinds_in(topic)
    if len(kinds) == 1 and all(kinds_named(word) == kinds for word in words):
        return LookUp("cashback" if "cashback" in topic.lower() else "fees", kinds[0])
    if not kinds and mentions(topic, r"cashback (?:\w+ )?(?:on|for) "):  # Groceries are purchases too.
        return LookUp("cashback", "purchase")
    return LookUp("rule", topic)


def _in_the_ledgers_words(what: str, ledger: Transactions) -> str:
    if shop := re.search(rf"^purchases? {A_SHOP}", what.lower()):  # Not all purchases.
        return what[shop.start(1) :]
    kinds = kinds_named(what)
    if not kinds and _EVERYTHING.match(what):
        return "all"
    return (
        kinds[0] if len(kinds) == 1 and not (ledger.kinds_in(what) or descriptions_in(what, ledger)) else what
    )


def _asks_for_every_kind(scope: Scope) -> bool:
    narrows = (
        kinds_named(scope.rest) or scope.descriptions or mentions(scope.rest, r"purchase|shop|card|cash|\d")
    )
    return mentions(scope.rest, EVERY_KIND) and not narrows


def _as_asked(what: str, plan: str, scope: Scope, ledger: Transactions) -> str:
    """Asked about rent, a small model often selects every transfer, or even every purchase."""
    kinds = set(ledger.kinds_in(what))
    meant = [text for text in scope.descriptions if _holds(what, text) and " and " not in what]
    unused = [text for text in scope.descriptions if not _holds(plan, text)]
    of_that_kind = [text for text in unused if kinds and _kinds_of(text, ledger) == kinds]
    is_unfounded = kinds.isdisjoint(kinds_named(scope.rest) + ledger.kinds_in(scope.rest))
    if not meant and len(of_that_kind) == 1:
        meant = of_that_kind
    elif not meant and kinds and is_unfounded and len(unused) == 1 and unused[0] in ledger.descriptions:
        meant = unused if len(LOOK_UP.findall(plan)) == 1 else []
    return _SUBJECT.sub(lambda kept: kept[1] + " ".join(meant), what, count=1) if meant else what


def _holds(text: str, words: str) -> bool:
    return set(stems(words)) <= set(stems(text))


def _kinds_of(words: str, ledger: Transactions) -> set[str]:
    return {kind for text, kinds in ledger.descriptions.items() if words in text for kind in kinds}
