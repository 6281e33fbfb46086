"""`bounded` on a bank's text tools, against a scripted model that makes each mistake on purpose."""

import json
import math
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents import create_agent

import labkit
from labkit.bank.bounded.graph import MODEL_NODES, graph
from labkit.bank.bounded.run import Design
from labkit.bank.bounded.scope import read_scope
from labkit.bank.bounded.working import Working, sentence
from labkit.bank.folder import bank_of
from labkit.files.paths import SHIPPED_COURSE as ROOT
from labkit.reading.answers import read_answer
from labkit.systems.breaker import BreakerMiddleware, Limits

LEDGER = """date,customer,kind,description,amount
2030-11-02,Z-11,atm_withdrawal,Cash,100.00
2030-11-20,Z-11,atm_withdrawal,Cash,40.00
2030-11-21,Z-11,transfer,Rent,500.00
2030-11-22,Z-11,transfer,Gift,20.00
2030-12-05,Z-11,transfer,Rent,700.00
2031-01-09,Z-12,purchase,Café Luna,30.00
"""
RULES = [
    "Each ATM withdrawal costs 2% of the sum.",
    "A transfer is charged at $4.",
    "We post a new card for $9.",
]


def plan(formula):
    return json.dumps({"plan": formula})


def quote(rule, figure):
    return json.dumps({"rule": rule, "figure": figure})


@pytest.fixture
def bank(tmp_path):
    def write(rules=RULES):
        (tmp_path / "policies").mkdir(exist_ok=True)
        (tmp_path / "policies/all.md").write_text("\n\n".join(rules))
        (tmp_path / "transactions.csv").write_text(LEDGER)
        return labkit.all_tools(tmp_path)

    return write


@pytest.fixture
def ask(ollama, bank):
    def run(question, *replies, rules=RULES, **design):
        ollama.script = list(replies) or ["never asked"]
        return labkit.bounded(question, bank(rules), design=Design(**design))

    return run


def test_few_nodes_call_the_model_and_every_move_is_declared():
    edges = {(edge.source, edge.target) for edge in graph().get_graph().edges}
    assert len(MODEL_NODES) / len(graph().builder.nodes) < 0.3
    assert {edge for edge in edges if edge[0] in MODEL_NODES} == {
        ("translate", "check_english"),
        ("plan", "check_plan"),
        ("look_up", "ground"),
        ("confirm", "weigh"),
    }


@pytest.mark.parametrize(
    ("question", "formula", "value"),
    [
        ("Z-11's fees in November 2030?", "fees(all)", 140 * 0.02 + 2 * 4),
        ("What is the fee on a $900 transfer?", "fees(transfer, $900)", 4),
        ("What is the fee on a $900 withdrawal?", "fees(atm_withdrawal, $900)", 18),
        ("What rent did z11 pay in Nov 2030?", "total(transfer)", 500),
        ("Z-11's transfers, Nov-Dec 2030?", "total(transfer)", 1220),
        ("Z-11's transfers in November 2030, before fees?", "total(transfer)", 520),
        ("Z-11's average withdrawal?", "average(atm_withdrawal)", 70),
        ("The fee on Z-11's largest withdrawal?", "fees(largest atm_withdrawal)", 2),
        ("How many transfers over $100 did Z-11 make?", "count(transfer over $100)", 2),
        ("How many transfers did Z-12 make in January?", "count(transfer)", 0),
        ("What did customer 12 spend at the cafe?", "total(cafe)", 30),
        ("What did all customers transfer in December?", "total(transfer)", 700),
        (
            "The difference between Z-11's rent in November and December?",
            "total(Rent, 2030-11) - total(Rent, 2030-12)",
            200,
        ),
        ("What is 4 divided by 2?", "4 / 2", 2),
    ],
)
def test_code_works_out_a_plan_from_this_banks_rates(ask, question, formula, value):
    trace = ask(question, plan(formula))
    assert (trace.outcome, trace.value, len(trace.model_calls)) == ("answered", pytest.approx(value), 1)


def test_the_answer_shows_its_working_and_the_audit_finds_every_figure(ask):
    trace = ask("Z-11's ATM fees in November 2030?", plan("fees(atm_withdrawal)"))
    assert RULES[0][:-1] in trace.answer and "$140.00 × 2%, so the answer is $2.80" in trace.answer
    assert [finding for finding in labkit.audit(trace) if not finding.is_grounded] == []


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What did Z-99 spend?", "no customer Z-99"),
        ("What did Z-11 spend in November 2031?", "not 2031-11"),
        ("What did Z-11 spend last month?", "'last month'"),
        ("What did Z-11 spend in the first week of November?", "'first week'"),
        ("What did Z-11 spend on 03/11/2030?", "03/11/2030"),
        ("What did Z-11 spend on 31 November 2030?", "day"),
        ("What is Z-11's balance?", "no balance"),
        ("How many cups of coffee did Z-12 have?", "not cups"),
    ],
)
def test_what_the_records_lack_is_refused_before_any_model_call(ask, question, cause):
    trace = ask(question)
    assert (trace.outcome, trace.model_calls) == ("refused", []) and cause in trace.answer


@pytest.mark.parametrize(
    ("words", "periods"),
    [
        ("in 11/2030", ["2030-11"]),
        ("on the 2nd of November, 2030", ["2030-11-02"]),
        ("in November and December '30", ["2030-11 and 2030-12"]),
        ("from November 2030 to January 2031", ["2030-11 to 2031-01"]),
        ("more in January than in December", ["2031-01", "2030-12"]),
        ("since December", ["2030-12-01 to 2031-01-09"]),
        ("in the fourth quarter of 2030", ["2030 Q4"]),
        ("of the $2030 that they may have had", []),
    ],
)
def test_dates_as_people_type_them(bank, words, periods):
    assert read_scope(f"What did Z-11 send {words}?", bank_of(bank()).transactions).periods == periods


@pytest.mark.parametrize(
    "bad",
    [
        "Sure!",
        "",
        plan("$900 * 5%"),
        plan("rule(transfer fee)"),
        plan("$900 * rule(transfer fee)"),
        plan("($900"),
    ],
)
def test_a_bad_plan_gets_one_retry_and_then_a_refusal(ask, bad):
    mended = ask("What is the fee on a $900 transfer?", bad, plan("fees(transfer, $900)"))
    assert (mended.value, [span.kind for span in mended.spans].count("correction")) == (4, 1)
    hopeless = ask("And the fee on a $900 transfer?", bad)
    assert (hopeless.outcome, len(hopeless.model_calls)) == ("refused", 2)


@pytest.mark.parametrize(
    ("topic", "finding", "value", "calls"),
    [
        ("price of a new card", quote(RULES[2], "9"), 9, 2),
        ("overdraft fee", quote("An overdraft costs $35.", "$35"), None, 3),
        ("overdraft fee", quote("An overdraft or a bounced cheque costs $9.", "$9"), None, 3),
        ("price of a new card", quote(RULES[2], "9%"), None, 3),
        ("overdraft fee", quote("There is none.", "not stated"), None, 3),
        ("surcharge on a foreign purchase abroad today", quote(RULES[1], "$4"), None, 3),
    ],
)
def test_a_quoted_figure_must_stand_in_a_rule_that_fits(ask, topic, finding, value, calls):
    trace = ask("What does it cost?", plan(f"rule({topic})"), finding, '"none"')
    assert (trace.value, trace.outcome == "refused", len(trace.model_calls)) == (value, value is None, calls)


def test_a_rule_with_a_condition_is_left_to_the_model(ask):
    rules = ["A returned transfer costs $30.", "Moving money to another account is $4."]
    trace = ask(
        "Z-11's transfer fees in November?",
        plan("fees(transfer)"),
        quote(rules[1], "4"),
        '"Yes"',
        rules=rules,
    )
    assert trace.value == 8


def test_a_fee_that_was_not_found_is_never_taken_for_zero(ask):
    missed = quote("There is none.", "not stated")
    trace = ask("Z-11's fees in November?", plan("fees(all)"), missed, '"none"', rules=RULES[1:])
    assert trace.outcome == "refused" and "ATM withdrawal" in trace.answer


def verdict(word, chance):
    return {"content": f'"{word}"', "logprobs": [{"token": word, "logprob": math.log(chance)}]}


MISSED, QUOTED = [quote("There is none.", "not stated"), '"A"'], [quote(RULES[2], "9")]


@pytest.mark.parametrize(
    ("found", "confirmation", "value"),
    [
        (QUOTED, verdict("No", 0.6), 9),
        (QUOTED, verdict("No", 0.95), None),
        (MISSED, verdict("Yes", 0.95), 9),
        (MISSED, verdict("Yes", 0.6), None),
    ],
)
def test_a_rule_in_other_words_is_confirmed_and_a_picked_one_more_strictly(ask, found, confirmation, value):
    trace = ask("What does it cost?", plan("rule(price of plastic)"), *found, confirmation)
    assert (trace.value, trace.outcome == "refused") == (value, value is None)


def test_a_minimum_is_no_maximum(ask):
    rules = ["An account takes a minimum balance of $50."]
    replies = plan("rule(maximum account balance)"), quote(rules[0], "50"), '"Yes"'
    assert ask("What is the most that I can hold?", *replies, rules=rules).outcome == "refused"


@pytest.mark.parametrize(
    ("question", "formula"),
    [
        ("What did Z-12 spend at the casino?", "total(purchase at casino)"),
        ("What did Z-12 spend at the casino?", "total(purchase)"),
        ("How many days do we allow for disputing one?", "1"),
        ("What did Z-11 send, including rent and excluding fees?", "total(transfer) + fees(transfer)"),
        ("Z-11 changed flats. What did they send?", "total(transfer) - total(previous transfer)"),
        ("What is $200 with 5% interest on it for 3 years?", "$200 + 5% * 3"),
    ],
)
def test_a_plan_that_would_give_a_wrong_figure_is_refused(ask, question, formula):
    assert ask(question, plan(formula)).outcome == "refused"


@pytest.mark.parametrize(("asked", "value"), [("What was it really?", 500), ("How much more was it?", 50)])
def test_a_figure_is_taken_off_only_if_the_question_asks_for_that(ask, asked, value):
    question = f"I thought that Z-11's rent in November was $450. {asked}"
    assert ask(question, plan("total(Rent)"), plan("total(Rent) - $450")).value == value


def english(text):
    return json.dumps({"english": text})


def test_a_spanish_question_reaches_the_model_with_english_figures_and_months(ask, ollama):
    question = "¿Qué comisión pago en diciembre de 2030 por sacar 1.250,50 dólares?"
    translation = english("What fee do I pay in December 2030 to withdraw $1,250.50?")
    assert ask(question, translation, plan("fees(atm_withdrawal, $1250.50)")).value == 25.01
    assert "en December 2030 por sacar $1250.50?" in ollama.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "bad",
    [
        "What did Z-12 send in November 2030?",
        "What did A-11 send in November 2030?",
        "What did Z-11 send in December 2030?",
        "What did Z-11 send in November 2030? It was $520.",
    ],
)
def test_a_translation_may_change_no_id_date_or_figure(ask, bad):
    question, good = "cuanto envio Z-11 en noviembre de 2030", "What did Z-11 send in November 2030?"
    assert ask(question, english(bad), english(good), plan("total(transfer)")).value == 520
    assert ask(f"{question}?", english(bad)).outcome == "refused"


def test_a_spanish_description_survives_translation(ask):
    translation = english("How much did Z-12 spend in Moon Coffee?")
    trace = ask("¿Cuánto gastó Z-12 en Café Luna?", translation, plan("total(purchase)"))
    assert "Café Luna, the total is $30.00" in trace.answer


def test_rules_too_long_for_the_prompt_are_searched(ask, ollama):
    rules = [f"Locker number {number} is painted blue." for number in range(1000)] + RULES
    question = "Z-11's transfer fees in December, plus a new card?"
    trace = ask(question, plan("fees(transfer) + rule(new card)"), quote(RULES[2], "9"), rules=rules)
    assert trace.value == 13 and max(len(str(request)) for request in ollama.requests) < 10_000


def test_no_prompt_of_ours_holds_a_rate_of_the_bank():
    rates = re.findall(r"\$\d[\d.]*\d|[\d.]+%", bank_of(labkit.all_tools()).documents.whole)
    ours = (ROOT / "labkit/bank/bounded/prompts.py").read_text()
    assert rates and [rate for rate in rates if re.search(rf"{re.escape(rate)}(?!\d)", ours)] == []


@given(st.integers(-(10**9), 10**9), st.sampled_from(["How many?", "What rate?", "How much is $5 of 2?"]))
def test_the_common_reader_gets_the_result_from_any_working(cents, question):
    value = Decimal(cents) / 100
    working = Working("3 * $2.50 + 4%", ["the count is 3", "a rule says “The total is not available”"])
    text = sentence(working, f"{'-' * (cents < 0)}${abs(value):.2f}")
    assert read_answer(text, question) == (pytest.approx(float(value)), False)


def limits_noted(trace):
    return [span.output for span in trace.spans if span.kind == "limit"]


def test_the_graph_warns_and_then_stops_at_its_token_budget(ask):
    trace = ask("What does it cost?", plan("rule(new card)"), quote(RULES[2], "9"), limits=Limits(tokens=130))
    assert (trace.outcome, trace.answer) == ("stopped", None)
    assert limits_noted(trace) == [
        "Warning: 110 tokens, of 130 allowed.",
        "220 tokens, where the limit is 130.",
    ]


def calls(*expressions):
    return {
        "tool_calls": [
            {"function": {"name": "calculator", "arguments": {"expression": one}}} for one in expressions
        ]
    }


@pytest.mark.parametrize(
    ("replies", "limits", "ran", "notes"),
    [
        ([calls("1"), calls("2"), calls("1")], Limits(), 2, ["The same call"]),
        ([calls("1", "2", "3")], Limits(calls_per_step=2), 0, ["3 tool calls in one step"]),
        (
            [calls(str(n)) for n in range(9)],
            Limits(calls_per_run=5),
            5,
            ["Warning: 4 tool", "6 tool calls in the run"],
        ),
        ([calls(str(n)) for n in range(9)], Limits(tokens=250), 2, ["Warning: 220 tokens", "330 tokens"]),
    ],
)
def test_the_same_guards_as_middleware(ollama, replies, limits, ran, notes):
    ollama.script = replies
    agent = create_agent(labkit.chat_model(), labkit.all_tools(), middleware=[BreakerMiddleware(limits)])
    for _ in range(2):  # A second run starts from zero.
        trace = labkit.capture(agent, {"messages": "Go."})
        assert (trace.outcome, len(trace.tool_calls)) == ("stopped", ran)
        assert [text[: len(note)] for text, note in zip(limits_noted(trace), notes, strict=True)] == notes


def test_the_narrow_tools_tell_a_zero_from_an_unknown(bank):
    _, summarize, _ = labkit.narrow_tools(bank())
    assert summarize.invoke({"customer": "Z-12", "period": "2030-11"}).endswith("count 0, total $0.00")
    for request in {"period": "2032-01"}, {"period": "soon"}, {"what": "casino"}, {"customer": "Z-13"}:
        assert summarize.invoke({"customer": "Z-11"} | request).startswith("Error:")
