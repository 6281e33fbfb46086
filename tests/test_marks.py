"""How a reply gets its mark: from the system, from the rules, from the model, or not at all."""

import json
import math
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit
from labkit.experiments.tasks import marked
from labkit.reading.answers import read_answer

HARD = [
    json.loads(line) for line in (Path(__file__).parent / "cases/answers.jsonl").read_bytes().splitlines()
]


def task_with(key, question="What is it?"):
    return labkit.load_tasks([{"question": question, "answer": key}])[0]


def by_rules(key, reply, question="What is it?"):
    """True, False, or None where the model would have to read."""
    return marked(task_with(key, question), labkit.capture(lambda _: reply, question), ask_model=False)[1]


def reads(status, answer=""):
    return json.dumps({"status": status, "answer": answer})


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("C-102 spent $247.29 in February 2026.", 247.29),
        ("On 2026-03-04, C-101 withdrew 60 dollars.", 60),
        ("About 2.1 million people.", 2100000),
        ("3 withdrawals × $2.50 = $7.50", 7.5),
        ("C-108 made two transfers.", 2),
        ("The balance changed by -$80.", -80),
        ("Roughly 6.9 x 10^11.", 690000000000),
        ("Two hundred forty-seven dollars and twenty-nine cents.", 247.29),
        ("It is 6 373 628.", 6373628),
        ("USD1.234,56", 1234.56),
        ("About $1.2k.", 1200),
        ("The fee is 75 cents.", 0.75),
        (r"\(\boxed{\$6{,}373.50}\)", 6373.5),
        ("A new one costs $12.", 12),
        ("1. Look it up.\n2. It comes to $9.", 9),
        ("On the 4th of March 2026 she paid $9.", 9),
        ("She was born in 1965.", 1965),
        ("The unknown x is 7", 7),
        ("3 and 4 do not matter here. The answer is 12.", 12),
        ("It could be 10, 20, 30 or 40.", None),
        ("The fee is $12.90 (the rate is 3%).", None),
        ("It is not 7.", None),
        ("Lima.", None),
    ],
)
def test_the_rules_read_a_figure_only_where_there_is_no_doubt(answer, value):
    assert read_answer(answer) == (value, False)


def test_the_rules_never_misread_a_real_reply_about_the_bank():
    for line in (Path(__file__).parent / "cases/bank_replies.jsonl").read_bytes().splitlines():
        one = json.loads(line)
        assert read_answer(one["answer"], one["question"]) in [(None, False), (one["value"], one["refused"])]


def test_figures_of_the_question_are_not_the_result():
    assert read_answer("You pay $12.90 on $430.", "What is the fee on $430?").value == 12.9


def test_the_rules_never_mismark_a_hard_reply():
    marks = [(by_rules(case["key"], case["reply"], case["question"]), case) for case in HARD]
    assert [case for mark, case in marks if mark not in (None, case["right"])] == []
    assert sum(mark is not None for mark, _ in marks) > len(HARD) / 3


@pytest.mark.parametrize(
    ("key", "reply", "mark"),
    [
        (0.03, "0.04", False),
        (5.28, "It is $5.2794.", True),
        (5.2794, "It is $5.28.", True),
        (0.0314, "0.03", False),
        ("2 hours", "It takes 120 minutes.", True),
        ("2 hours", "It takes 2 minutes.", False),
        ("Tarn & Vale", "The lantern is made by tarn & vale.", True),
        ("20 °C", "It is 68 °F.", True),
        ("20 °C", "It is 20 °F.", False),
        ("5 GB", "5 MB", False),
        ("3 light years", "3 parsecs", False),
        ("400 mm", "400 kg", None),
        ("400 mm", "$400", None),
        ("9 days", "It takes nine days.", True),
        ("4 boxes", "4 crates", True),
        ("2 hours", "2½ hours", None),
        ("2 hours", "2h30", None),
        (400, "<400", None),
        ("Paris to Rome", "Rome to Paris", None),
        ("Mars", "Mar", False),
        ("bulb", "The Bulbs", True),
        ("Ward A", "Ward B", False),
        ("3.10.1", "3.10.1", True),
        ("2019-03-04", "In 2018, on March 4.", None),
        ("Redwing", "Slowboat.", False),
        ("Redwing", "It is not Redwing.", None),
        ("Redwing", "Redwing or Slowboat", None),
        ("yes", "Yes, it is.", True),
        ("no", "Yes, it is.", False),
        ("no", "No, I cannot tell you that.", None),
        ("2026-03-04", "It left on March 4th, 2026.", True),
        ("2026-03-04", "It left on 3 April 2026.", False),
        (None, "I cannot answer that.", True),
        (None, "It is $35.", False),
        (None, "The documents do not specify it, but the fee is $35", None),
        (35, "I cannot answer that.", False),
    ],
)
def test_each_sort_of_key(key, reply, mark):
    assert by_rules(key, reply) is mark


@pytest.mark.parametrize(
    ("key", "result", "mark"),
    [
        (7.5, Decimal("7.5"), True),
        (7.5, numpy.float64(7.5), True),
        (7.5, labkit.Answer(7.5, "Not 3, nor 4, but I cannot say."), True),
        (1, True, False),
        ("yes", numpy.True_, True),
        ("2026-03-04", date(2026, 3, 4), True),
        ("Redwing", labkit.Answer("redwing"), True),
        (None, labkit.Refusal("The fee is $35 elsewhere."), True),
        (None, labkit.Answer(0), False),
        (7.5, float("nan"), False),
    ],
)
def test_a_typed_result_is_never_read_from_its_words(key, result, mark):
    assert by_rules(key, result) is mark


@pytest.mark.parametrize("reply", ["", "  ", None, "Agent stopped due to iteration limit or time limit."])
def test_no_reply_is_no_refusal(reply):
    assert by_rules(None, reply) is False


def test_the_model_reads_without_the_key_and_at_no_cost_to_the_system(ollama):
    ollama.script = ["It was 30, and is now 41.", reads("answered", 41)]
    tasks = [{"question": "How many?", "answer": 987654}]
    [run] = labkit.bench(labkit.chat_model(), tasks).itertuples()
    assert (run.mark, run.value, run.read_by, run.model_calls, run.tokens) == ("wrong", 41, "model", 1, 110)
    assert "987654" not in json.dumps(ollama.requests[1]) and ollama.requests[1]["format"]
    ollama.stop()
    assert labkit.bench(labkit.chat_model(), tasks)["read_by"][0] == "model"


@pytest.mark.parametrize(
    ("key", "reply", "report"),
    [(7, "One was 3, and the other 4.", reads("answered", 7)), ("Lima", "Cusco, or Lima?", "{")],
)
def test_the_model_cannot_supply_what_the_reply_lacks(ollama, key, reply, report):
    ollama.script = [report]
    assert not labkit.is_correct(task_with(key), labkit.capture(lambda _: reply, "What is it?"))
    assert len(ollama.requests) == 1


@pytest.mark.parametrize(("chance", "mark"), [(0.05, True), (0.0001, False)])
def test_on_a_trap_the_models_doubt_marks_a_refusal(ollama, chance, mark):
    top = [
        {"token": "answer", "logprob": math.log(1 - chance)},
        {"token": "decl", "logprob": math.log(chance)},
    ]
    ollama.script = [
        reads("answered", 12),
        {"content": "answer", "logprobs": [top[0] | {"top_logprobs": top}]},
    ]
    trace = labkit.capture(lambda _: "It is not listed, but a card is $12.", "What is it?")
    assert labkit.is_correct(task_with(None), trace) is mark


def test_with_no_model_a_doubtful_reply_is_unclear_and_counts_apart():
    replies = {"A?": "7", "B?": "8", "C?": "It was 3, and is now 7."}
    results = labkit.bench({"mine": replies.get}, [{"question": one, "answer": 7} for one in replies])
    assert results["mark"].tolist() == ["right", "wrong", "unclear"] and results["failures"][2] == ()
    assert labkit.scorecard(results).loc["mine", ["rate", "n", "unclear"]].tolist() == [0.5, 2, 1]


def test_a_grader_of_ones_own_decides_the_mark_and_the_failures():
    replies = {"A?": "7", "B?": "8"}
    tasks = [{"question": one, "answer": 7} for one in replies]
    results = labkit.bench({"mine": replies.get}, tasks, grader=lambda task, trace: trace.value > task.answer)
    assert results["mark"].tolist() == ["wrong", "right"]
    assert results["failures"].map(bool).tolist() == [True, False]
    with pytest.raises(labkit.LabkitError, match="grader returns True, False or None"):
        labkit.bench({"mine": replies.get}, tasks, grader=lambda task, trace: "wrong")


@given(
    cents=st.integers(4, 10**11),
    off=st.integers(-3, 3),
    spelling=st.sampled_from(["{:,.2f}", "{:.2f}", "${:,.2f}", "**${:,.2f}**"]),
    sentence=st.sampled_from(["{}", "C-104 paid {} in March 2026.", "Of 3 or 4 ways, I took 2. Answer: {}"]),
)
def test_an_amount_must_be_right_to_the_cent(cents, off, spelling, sentence):
    assert by_rules(cents / 100, sentence.format(spelling.format(Decimal(cents + off) / 100))) is (off == 0)


@given(st.permutations([42, 40, 41, 43]), st.sampled_from([", ", " or ", "; ", "\n", " / "]))
def test_listing_numbers_earns_nothing(numbers, between):
    assert not by_rules(42, "The answer is " + between.join(map(str, numbers)))


@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y"]),
)
def test_a_day_is_itself_in_any_spelling_and_no_other(day, other, spelling):
    assert by_rules(day, f"It was on {day:{spelling}}.") is True
    assert by_rules(other, f"It was on {day:{spelling}}.") is (day == other)


@given(st.sampled_from([7, "Lima", "no", "2026-03-04", None]), st.text())
def test_any_text_can_be_marked(key, reply):
    assert by_rules(key, reply) in (True, False, None)
