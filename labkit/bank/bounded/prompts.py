"""What the bounded agent says to its model.

Every call opens with the same messages, so Ollama reads them once and each later call costs only its
last few words. The examples show the form of a reply. They hold no rate, and no real customer.
"""

import json
from collections import Counter, defaultdict
from functools import lru_cache
from string import ascii_uppercase

from labkit.bank.transactions import Transactions

Messages = list[tuple[str, str]]

NOT_STATED = "not stated"
DESCRIPTIONS_SHOWN = 4

PLANNING = """Turn a question about a bank into a plan: one formula of its numbers and these look-ups.
total(what), count(what), average(what), largest(what), smallest(what), first(what), last(what): \
of a customer's transactions
fees(what), cashback(what): all that the bank charges, or pays back, on them
rule(topic): one price, rate, limit or deadline
"what" is all, a description, or a kind:
{kinds}
If the look-ups cannot answer it, the plan is none. Reply as JSON."""

# A question, the words that code would link to it, and its plan.
EXAMPLES = [
    ("how often has the customer used a cash machine?", "count, atm_withdrawal", "count(atm_withdrawal)"),
    (
        "the customer paid overseas. what were the charges?",
        "fees, foreign_purchase",
        "fees(foreign_purchase)",
    ),
    ("how much is in the customer's account now?", "", "none"),
    ("what did the customer pay the dentist?", "total, Dentist", "total(Dentist)"),
    ("what was the sum of the customer's charges?", "fees", "fees(all)"),
    (
        "how much higher was income in 2019-07 than in 2019-05?",
        "total, deposit, 2019-07 - 2019-05",
        "total(deposit, 2019-07) - total(deposit, 2019-05)",
    ),
    (
        "how many more deposits did A-3 make than A-7?",
        "count, deposit, A-3 - A-7",
        "count(deposit, A-3) - count(deposit, A-7)",
    ),
    ("What is 8% of 41 squared?", "", "8% * 41 ** 2"),
    ("what rewards did the customer get?", "cashback", "cashback(purchase)"),
    (
        "what did the transfers cost with fees included?",
        "total, fees, transfer",
        "total(transfer) + fees(transfer)",
    ),
    ("how many payments were above $80?", "count", "count(purchase over $80)"),
    (
        "how much more could the customer send under the limit?",
        "total, rule, transfer",
        "rule(limit on transfers) - total(transfer)",
    ),
    (
        "I spend $50 overseas. What do I pay, fee and all?",
        "$50 +, fees, foreign_purchase",
        "$50 + fees(foreign_purchase, $50)",
    ),
    (
        "What is a $400 bond worth after 3 years?",
        "$400 +, rule",
        "$400 + $400 * rule(yearly rate of a bond) * 3",
    ),
    ("What do 6 drafts and a new PIN cost?", "6 *", "6 * rule(price of a draft) + rule(price of a new PIN)"),
    ("What does a $900 bond yield in 5 years?", "$900 *, rule", "$900 * rule(yearly rate of a bond) * 5"),
    ("How long until a new PIN arrives?", "rule", "rule(time for a new PIN to arrive)"),
    ("What would I be charged for sending $70 3 times?", "3 *, fees, transfer", "3 * fees(transfer, $70)"),
    ("what did the customer spend in shops?", "total", "total(purchase)"),
]

READING_ROOM = "The reading room is open for 9 hours a day."
RULES = f"The bank's rules, which may use other words than I do:\n{{rules}}\n{READING_ROOM}\n\n"


def opening(ledger: Transactions, rules: str) -> Messages:
    """The rules come late, since a small model misreads what lies far behind. Three plans follow them."""
    plans = [(ask_for_plan(question, [links]), {"plan": plan}) for question, links, plan in EXAMPLES]
    findings = [
        (
            RULES.format(rules=rules) + ask_for_rule("library's opening time"),
            {"rule": READING_ROOM, "figure": "9"},
        ),
        (
            ask_for_rule("number of seats in the reading room"),
            {"rule": "There is none.", "figure": NOT_STATED},
        ),
    ]
    messages = [("system", PLANNING.format(kinds=_kinds(ledger)))]
    for request, reply in [*plans[:-3], *findings, *plans[-3:]]:
        messages += [("user", request), ("assistant", json.dumps(reply))]
    return messages


def ask_for_plan(question: str, links: list[str]) -> str:
    return f"Plan: {question}" + f"\nUse: {', '.join(links)}" * any(links)


def ask_for_rule(topic: str, found: str = "") -> str:
    """`found` is what a search gave, where the rules are too long for the opening."""
    lead = f"More of the bank's rules:\n{found}\n\n" * bool(found)
    return f"{lead}Quote the rule that states the {topic}."


def ask_to_pick(topic: str, rules: list[str]) -> str:
    listed = "".join(f"{letter}. {rule}\n" for letter, rule in zip(ascii_uppercase, rules, strict=False))
    question = f"Which of these rules, perhaps in other words, states the {topic}?"
    return f"{listed}{question} Reply with its letter, or none."


def ask_to_confirm(topic: str, rule: str) -> str:
    return f"Rule: {rule}\nDoes this rule state the {topic}? Yes or no."


def ask_to_translate(question: str) -> str:
    return f"Translate into English, and do not answer: {question}"


@lru_cache(maxsize=4)
def _kinds(ledger: Transactions) -> str:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for row in ledger.rows:
        seen[row.kind][row.description[:30]] += 1
    return "\n".join(
        f"{kind} ({', '.join(sorted(text for text, _ in seen[kind].most_common(DESCRIPTIONS_SHOWN)))})"
        for kind in ledger.kinds
    )
