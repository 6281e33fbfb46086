"""Fill a plan with the figures that were looked up, and word the result."""

import ast
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from labkit.bank.bounded.grammar import CHARGES, LOOK_UP, NUMBER
from labkit.bank.bounded.plan import LookUp, Rows
from labkit.bank.bounded.rules import Need, Rate
from labkit.bank.bounded.vocabulary import FREE_UNLESS_STATED, in_words, mentions
from labkit.bank.summary import Summary, spelled

Rates = Mapping[Need, Rate | None]


class Working(NamedTuple):
    formula: str
    facts: list[str]  # Where its figures came from.


def needs_of(look_up: LookUp, summaries: Mapping[Rows, Summary]) -> list[Need]:
    """The figures that this look-up takes from the rules."""
    if not look_up.rows:
        return [Need(look_up.name, look_up.what)]
    kinds = summaries[look_up.rows].by_kind if look_up.name in CHARGES else []
    return [Need(look_up.name, kind) for kind in kinds if look_up.name == "fees" or "purchase" in kind]


def fill_in(
    plan: str, look_ups: Mapping[str, LookUp], summaries: Mapping[Rows, Summary], rates: Rates
) -> Working:
    """Raises `ValueError` where the data holds no figure for a look-up."""
    parts = {}
    for text, one in look_ups.items():
        if one.name in CHARGES:
            parts[text] = _charge(one, summaries, rates)
        elif one.rows:
            parts[text] = _measure(one.name, summaries[one.rows])
        elif rate := rates[Need(one.name, one.what)]:
            parts[text] = Working(rate.text, [_quoted(rate)])
        else:
            raise ValueError(f"no rule states the {one.what}")

    quoted = [str(parts[text]) for text, one in look_ups.items() if one.name == "rule"]
    if len(set(quoted)) < len(quoted):
        raise ValueError("two different look-ups led to the same rule, so one of them is wrong")

    for (text, one), (other_text, other) in permutations(look_ups.items(), 2):
        if f"{text} - {other_text}" in plan and one.name == other.name and one.rows and other.rows:
            first, second = summaries[one.rows].by_kind, summaries[other.rows].by_kind
            if one.rows[:2] == other.rows[:2] and first and first == second:
                raise ValueError("the plan takes the same transactions from themselves")

    def filled(match: re.Match[str]) -> str:
        formula = parts[match[0]].formula
        return f"({formula})" if " " in formula and match[0] != plan else formula

    facts = dict.fromkeys(fact for part in parts.values() for fact in part.facts)
    return Working(LOOK_UP.sub(filled, plan), list(facts))


def as_asked(working: Working, question: str) -> Working:
    """A difference has no direction, so it has no sign."""
    has_no_sign = " - " in working.formula and mentions(question, r"difference|\bgap\b")
    return working._replace(formula=f"abs({working.formula})") if has_no_sign else working


def result_of(formula: str, calculator: Callable[[str], str]) -> str:
    """The result with its unit. Raises `ValueError` for a formula that makes no sense."""
    if NUMBER.fullmatch(formula):
        return formula
    unit, bare = _unit_of(formula), formula.replace("$", "")
    # Money is rounded to cents, and a percentage stays one.
    result = calculator({"$": f"round({bare}, 2)", "%": f"({bare}) * 100", "": bare}[unit])
    if result.startswith("Error:"):
        raise ValueError(result.removeprefix("Error: ").partition(". ")[0])
    return spelled("money", Decimal(result)) if unit == "$" else result + unit


def sentence(working: Working, result: str) -> str:
    steps = list(working.facts)
    if not (steps and NUMBER.fullmatch(working.formula)):
        steps.append(f"I work out {working.formula.replace('**', '^').replace('*', '×')}")
    text = "; ".join(steps)
    return f"{text[0].upper()}{text[1:]}, so the answer is {result}."


def _measure(name: str, summary: Summary) -> Working:
    needed = ["total", "count"] if name == "average" else [name]
    if name not in ("total", "count") and not summary.figures["count"]:
        raise ValueError(f"there are no transactions for {summary.asked}")
    figures = [spelled(measure, summary.figures[measure]) for measure in needed]
    listed = " and ".join(
        f"the {measure} is {figure}" for measure, figure in zip(needed, figures, strict=True)
    )
    return Working(" / ".join(figures), [f"for {summary.asked}, {listed}"])


def _charge(look_up: LookUp, summaries: Mapping[Rows, Summary], rates: Rates) -> Working:
    """A percentage applies to the total, and a flat fee to the count. The rule's unit says which."""
    terms, facts = [], []
    for _, kind in needs_of(look_up, summaries):
        if not (rate := rates[Need(look_up.name, kind)]):
            if kind not in FREE_UNLESS_STATED[look_up.name]:  # The model may have missed the rule.
                raise ValueError(f"I found no rule on the {look_up.name} for each {in_words(kind)}")
            facts.append(f"the rules give no {look_up.name} on any {in_words(kind)}")
            continue
        if rate.text == "$0":
            facts.append(_quoted(rate))
            continue
        is_share = rate.text.endswith("%")
        if look_up.rows:
            summary = summaries[look_up.rows]
            asked = f"{summary.asked.rpartition(', ')[0]}, {kind}" if look_up.what == "all" else summary.asked
            base = _measure("total" if is_share else "count", Summary(asked, summary.by_kind[kind], {}))
            facts += base.facts
            terms.append(f"{base.formula} * {rate.text}")
        else:
            terms.append(f"{look_up.amount} * {rate.text}" if is_share and look_up.amount else rate.text)
        facts.append(_quoted(rate))
    if look_up.rows and not facts:
        facts = _measure("count", summaries[look_up.rows]).facts
    return Working(" + ".join(terms) or "$0", facts)


def _quoted(rate: Rate) -> str:
    return f"a rule says “{rate.rule.rstrip('.')}”"


def _unit_of(formula: str) -> str:
    named = NUMBER.sub(
        lambda one: "money" if "$" in one[0] else "share" if "%" in one[0] else "plain", formula
    )
    if not re.search(r"money|plain|[*/]", named):
        return "%"
    try:
        power = _power_of_money(ast.parse(named, mode="eval").body)  # Parsed, and never run.
    except SyntaxError:
        raise ValueError("that is not a formula") from None
    if power > 1:
        raise ValueError("it multiplies money by money. For a fee on an amount, use fees(kind, amount)")
    return "$" if power == 1 else ""


def _power_of_money(node: ast.expr) -> int:
    """1 for dollars, 0 for a plain number, and 2 for dollars times dollars."""
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            return _power_of_money(left) + _power_of_money(right)
        case ast.BinOp(left, ast.Div(), right):
            return _power_of_money(left) - _power_of_money(right)
        case ast.BinOp(left, _, right):
            sides = {side: _power_of_money(side) for side in (left, right)}
            if any(sides.values()) and any("share" in ast.dump(side) for side in sides if not sides[side]):
                raise ValueError("it adds a percentage to money. Write amount + amount * percentage")
            return max(sides.values())
        case ast.UnaryOp(_, operand) | ast.Call(args=[operand]):
            return _power_of_money(operand)
    return int(isinstance(node, ast.Name) and node.id == "money")
