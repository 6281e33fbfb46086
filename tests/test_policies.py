"""The policy tool and the bank's typed tools. The scripted model confirms any rule unless told otherwise."""

import json
import re
from pathlib import Path

import pytest
from test_plans import doubting

import labkit
from labkit.bank import typed_tools
from labkit.bank.folder import bank_of

LEDGER = """date,customer,kind,description,amount
2030-11-02,Z-11,atm_withdrawal,Cash,100.00
2030-11-20,Z-11,atm_withdrawal,Cash,40.00
2030-11-21,Z-11,transfer,Rent,500.00
2030-12-05,Z-11,transfer,Rent,700.00
2030-12-06,Z-11,foreign_purchase,Hotel Oslo,80.00
2031-01-09,Z-12,purchase,Café Luna,30.00
"""
RULES = "Each ATM withdrawal has a fee of 2%.\n\nThe fee for a transfer is $4."


@pytest.fixture
def ask(ollama, tmp_path):
    def run(question, plan, *replies, rules=RULES):
        (tmp_path / "policies").mkdir(exist_ok=True)
        (tmp_path / "policies/all.md").write_text(rules)
        (tmp_path / "transactions.csv").write_text(LEDGER)
        ollama.script = [plan, *replies, "Yes"]
        design = labkit.Design(review=False, retry=False)
        return labkit.bounded(question, labkit.typed_tools(tmp_path), design=design)

    return run


@pytest.mark.parametrize(
    ("question", "plan", "result"),
    [
        ("Z-11's fees in November?", 'fees("Z-11", "all", "November")', 6.8),
        ("The fee on a $900 withdrawal?", 'fee_on("atm_withdrawal", 900)', 18),
        ("z11's rent up to Nov 30?", 'total("z11", "rent", "until Nov 30")', 500),
        ("Z-11's purchases?", 'count("Z-11", "purchases")', 0),
        ("Z-11's Oslo hotel?", 'total("Z-11", "Oslo hotel")', 80),
        ("What did all spend at the cafe?", 'total("all", "cafe")', 30),
        ("Z-11's last transfer?", 'transactions("Z-11", "transfer")[-1].date', "2030-12-05"),
        ("Who spent least?", 'min(customers(), key=lambda x: total(x, "outgoings"))', "Z-12"),
    ],
)
def test_the_banks_tools_work_from_its_own_rows_and_rates(ask, question, plan, result):
    trace = ask(question, plan)
    assert (trace.result or trace.value) == result, trace.answer


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('"Z-11", "pending transfer"', "no kind or description"),
        ('"Z-11", "transfer", "excluding 2030-11"', "cannot read the period"),
        ('"Z-11", "transfer", "November onwards"', "cannot read the period"),
        ('"Z-11", "transfer", "2031-11"', "the records cover"),
        ('"Z-11 and Z-99"', "no customer Z-99"),
    ],
)
def test_no_word_of_a_request_is_passed_over(ask, arguments, cause):
    trace = ask(f"What of {arguments}?", f"total({arguments})")
    assert trace.outcome == "refused" and cause in trace.answer


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        ("The fee for a transfer is 1%.", 2),
        ("The fee for a transfer is 1%. The fee for an ATM withdrawal is $3.", 2),
        ("- The fee for a transfer is 1%.\n- A new card is $9.", 2),
        ("The fee for a transfer is 1%. The minimum fee is $5.", None),
        ("The fee for a transfer is 1%.\n\nTransfer fees are capped at $1.", None),
        ("The fee for a transfer is 1%, and at least $5.", None),
        ("The fee for a transfer is $4. The first in each month is free.", None),
        ("The fee for a transfer is $4, after two free ones.", None),
        ("The fee for a transfer is nothing.", 0),
        ("The fee for a transfer is nothing. After the third, each costs $2.", None),
        ("The fee for a transfer is nothing. Abroad, it is $2.", None),
        ("The fee for a transfer is 4 stamps.", None),
    ],
)
def test_a_rule_with_a_minimum_a_cap_or_an_allowance_is_quoted_and_not_applied(ask, rules, value):
    trace = ask("The fee on a $200 transfer?", 'fee_on("transfer", 200)', rules=rules)
    assert trace.value == value and "The fee for a transfer is" in trace.answer


def test_a_fee_that_no_rule_states_is_not_taken_for_zero(ask):
    nothing = json.dumps({"figure": "none"})
    trace = ask("Z-11's fees abroad?", 'fees("Z-11", "foreign_purchase")', nothing)
    assert trace.answer == "I cannot answer that: no rule states the fee for a foreign purchase."


@pytest.mark.parametrize(
    ("picked", "doubt", "value"), [("$9", 0.1, 18), ("$9", 0.95, None), ("$35", 0.1, None)]
)
def test_a_rule_in_other_words_is_picked_by_its_figure_and_confirmed(ollama, tmp_path, picked, doubt, value):
    (tmp_path / "rules.md").write_text("Late books cost $0.25 a day.\n\nWe bill $9 if a pass goes missing.")
    ollama.script = ['2 * rule("price of a lost card")', json.dumps({"figure": picked}), doubting(doubt)]
    design = labkit.Design(review=False)
    assert labkit.bounded("Two lost cards?", [labkit.policy_tool(tmp_path)], design=design).value == value


def test_the_banks_examples_hold_none_of_its_rates_or_customers():
    facts = re.findall(r"\$\d[\d.]*\d|[\d.]+%|C-\d+", bank_of(labkit.all_tools()).documents.whole + " C-101")
    ours = Path(typed_tools.__file__).with_name("domain.yaml").read_text()
    assert len(facts) > 5 and [one for one in facts if re.search(rf"{re.escape(one)}(?!\d)", ours)] == []
