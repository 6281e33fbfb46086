import json
import os
from collections import Counter

import pandas as pd
import pytest
from bank_answers import ANSWERS, BANK
from langchain.agents import create_agent
from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.prompts import ChatPromptTemplate
from typer.testing import CliRunner

import labkit
from labkit.commands.cli import app
from labkit.systems.classic import PROMPT

SUM = {"id": "sum", "kind": "simple", "question": "Six sevens?", "answer": 42}
TRAP = {"id": "trap", "kind": "trap", "question": "Who am I?", "answer": None}


def sums(count):
    return [SUM | {"id": number, "question": f"Six sevens, take {number}?"} for number in range(count)]


@pytest.fixture
def task_file(tmp_path):
    def write(*lines):
        path = tmp_path / "tasks.jsonl"
        path.write_text("\n".join(one if isinstance(one, str) else json.dumps(one) for one in lines))
        return path

    return write


def test_every_shipped_answer_follows_from_the_data():
    suite, practice = labkit.load_tasks(), labkit.load_tasks(BANK / "tasks.practice.jsonl")
    assert Counter(task.kind for task in suite) == {"simple": 20, "compound": 20, "trap": 10}
    answers = {task.id: task.answer for task in suite + practice if task.kind != "trap"}
    assert answers == pytest.approx(ANSWERS, abs=0.00501)
    assert not {task.question for task in suite} & {task.question for task in practice}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{'id': 1}", "line 3: Invalid JSON"),
        ("[", "line 3: write one JSON object a line"),
        (SUM | {"kind": "hard"}, "line 3: kind"),
        (SUM | {"question": "  "}, "line 3: question"),
        (SUM | {"answer": "1.200"}, "line 3: answer"),
        (SUM | {"answer": [42]}, "line 3: answer"),
        (SUM | {"answer": float("nan")}, "line 3: answer"),
        (SUM | {"answer": None}, "line 3: answer: a trap's answer is null"),
        (SUM | {"kind": "trap"}, "line 3: answer: a trap's answer is null"),
        ({"id": "x", "kind": "trap", "question": "Why?"}, "line 3: answer: Field required"),
        (SUM | {"tools": "calculator"}, "line 3: tools"),
        (TRAP, "line 3: id: an earlier task"),
    ],
)
def test_a_bad_task_names_its_line_and_field_before_any_model_call(ollama, task_file, line, complaint):
    done = CliRunner().invoke(app, ["bench", "--tasks", str(task_file(TRAP, "", line))])
    assert (done.exit_code, ollama.requests) == (1, [])
    assert complaint in done.stderr


def test_a_task_file_as_people_type_it(task_file):
    typed = {
        "ID": 7,
        " Kind": " Simple",
        "Question": " Six\u00a0sevens? ",
        "ANSWER": "42.00",
        "tools": None,
        "by": "me",
    }
    tasks = labkit.load_tasks(task_file("\ufeff" + json.dumps(typed) + "\r", "  "))
    assert tasks == labkit.load_tasks([SUM | {"id": "7", "answer": "42.00"}]) and tasks[0].answer == 42
    with pytest.raises(labkit.LabkitError, match="holds no tasks"):
        labkit.load_tasks(task_file(""))


def test_any_system_gets_the_question_in_its_own_shape(ollama):
    ollama.script = ["Final Answer: 42"]
    llm, tools = labkit.chat_model(), labkit.all_tools()
    systems = {
        "name": "react",
        "model": llm,
        "prompt": ChatPromptTemplate.from_template("Answer this: {topic}") | llm,
        "graph": create_agent(llm, tools),
        "executor": AgentExecutor(agent=create_react_agent(llm, tools, PROMPT), tools=tools),
        "function": lambda question: llm.invoke(f"Please: {question}"),
        "traced": lambda question: labkit.classic(question, tools[:1]),
    }
    results = labkit.bench(systems, [SUM, TRAP])
    assert results.groupby("kind")["correct"].sum().to_dict() == {"simple": 7, "trap": 0}
    for run in results.itertuples():
        assert run.trace.question == run.question and run.question in run.trace.model_calls[0].input
        assert "{'" not in run.trace.model_calls[0].input


def test_models_and_seeds_reach_a_runnable_that_is_already_built(ollama):
    ollama.models["other:latest"] = "c" * 64
    ollama.script = [lambda request: "42" if request["options"]["seed"] == 2 else "41"]
    results = labkit.bench(labkit.chat_model(), [SUM], models=["other", "scripted"], repeats=2)
    sent = [(one["model"], one["options"]["seed"], one["options"]["temperature"]) for one in ollama.requests]
    assert sent == [("other", 1, 0.7), ("other", 2, 0.7), ("scripted", 1, 0.7), ("scripted", 2, 0.7)]
    assert results["correct"].tolist() == [False, True] * 2
    assert results["trace"][0].source == "other, live"
    ollama.script = ["Hello."]
    labkit.chat_model().invoke("And afterwards?")
    assert "seed" not in ollama.requests[-1]["options"]


@pytest.mark.parametrize(
    ("systems", "options", "complaint"),
    [
        (FakeListChatModel(responses=["42"]), {"repeats": 2}, "does not call its model through"),
        (FakeListChatModel(responses=["42"]), {"data": BANK}, "cannot reach"),
        ([lambda _: "1", lambda _: "2"], {}, "same name"),
        (ChatPromptTemplate.from_template("{a} {b}"), {}, "several inputs"),
        ("reactt", {}, "no system 'reactt'"),
        ("react", {"repeats": 0}, "repeats"),
    ],
)
def test_what_would_mislabel_a_row_is_refused(systems, options, complaint):
    with pytest.raises(labkit.LabkitError, match=complaint):
        labkit.bench(systems, [SUM], **options)


def test_a_sample_covers_every_kind(ollama, capsys):
    results = labkit.bench("native", full=False)
    assert len(results) == 4 and set(results["kind"]) == {"simple", "compound", "trap"}
    assert "full=True" in capsys.readouterr().out


def test_the_command_estimates_streams_and_resumes(ollama, task_file):
    command = ["bench", "--tasks", str(task_file(*sums(9))), "--systems", "Native", "--json"]
    ollama.script = ["42", "43", {"status": 500, "error": "crashed"}]  # The fault lasts.
    broken = CliRunner().invoke(app, command)
    assert broken.exit_code == 1 and "9 runs" in broken.stderr and "crashed" in broken.stderr
    assert [json.loads(line)["mark"] for line in broken.stdout.splitlines()] == [
        "right",
        "wrong",
        *["not measured"] * 3,
    ]

    ollama.script, ollama.requests = ["42"], []
    rows = [json.loads(line) for line in CliRunner().invoke(app, command).stdout.splitlines()]
    assert [row["id"] for row in rows] == list("012345678") and len(ollama.requests) == 7
    assert rows[0].keys() >= {"answer", "value", "outcome", "tool_calls", "model_calls", "seconds", "system"}


def test_the_command_reports_on_the_recordings_with_no_model():
    done = CliRunner().invoke(app, ["bench", "--systems", "chain,native"])
    assert done.exit_code == 0
    for words in ("compound", "p95 s", "invented figure", "chain / native", "50 tasks", "recorded"):
        assert words in done.stdout


def test_another_bank_reaches_the_tools(ollama, tmp_path):
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies" / "a.md").write_text("Every transfer has a fee of $4.")
    rows = "date,customer,kind,description,amount\n" + "2030-05-01,K-7,transfer,Rent,10\n" * 3
    (tmp_path / "transactions.csv").write_text(rows)
    ollama.script = [
        json.dumps({"topic": "bank", "customer": "K-7", "month": "2030-05", "kind": "all", "intent": "fees"})
    ]
    task = SUM | {"question": "What fees did K-7 pay in May 2030?", "answer": 12}
    assert labkit.bench("chain", [task], data=tmp_path)["correct"].all()


def test_no_model_is_an_error_and_never_a_wrong_answer():
    os.environ["LABKIT_MODE"] = "replay"
    with pytest.raises(labkit.LabkitError, match="no recording"):
        labkit.bench("react", [SUM])


def tries(*tasks):
    return pd.DataFrame(
        {"system": "a", "item": item, "correct": mark == "y"}
        for item, marks in enumerate(tasks)
        for mark in marks
    )


def test_pass_k_counts_tasks_and_needs_every_try():
    table = labkit.pass_k(tries("yyy", "yyn", "nnn", "ynn")).loc["a"]
    assert table["rate"].tolist() == [0.5, 0.333, 0.25] and set(table["n"]) == {4}


def test_the_scorecard_does_not_count_a_repeat_as_a_task():
    costs = {"model_calls": 2, "tokens": 300, "empty_replies": 1}
    once = labkit.scorecard(tries("y", "n", "y", "n").assign(seconds=[1, 2, 3, 100], **costs)).loc["a"]
    often = labkit.scorecard(tries("yyy", "nnn", "yyy", "nnn").assign(seconds=1, **costs)).loc["a"]
    assert once[["low", "high", "n"]].equals(often[["low", "high", "n"]])
    assert once[["median s", "s per right answer", "empty replies"]].tolist() == [2.5, 53, 0.5]
    assert 80 < once["p95 s"] <= 100
