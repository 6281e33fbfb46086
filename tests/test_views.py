import math
import re

import pytest
from scripted_ollama import MODEL

import labkit
from labkit.experiments.descriptions import Question
from labkit.views.lab import EDITED, DescriptionLab
from labkit.views.lines import as_text

MARKUP = "<img src=x onerror=alert(1)> $\\oops{$"


def test_text_stays_text_in_every_view(ollama):
    ollama.script = [f"Action: calculator\nAction Input: {MARKUP}", f"Final Answer: {MARKUP} \x1b[2J"]
    trace = labkit.react(MARKUP)
    for view in (labkit.show(trace), labkit.compare(trace, trace, (MARKUP, MARKUP))):
        assert "<img" not in view.html and "&lt;img" in view.html
    assert "\x1b" not in as_text(trace)
    labkit.timeline(trace).draw_without_rendering()  # Raises if the dollars are read as mathematics.


def test_only_the_models_own_observation_is_called_invented(ollama):
    ollama.script = ["Action: calculator\nAction Input: 6*7\nObservation: 40", "Final Answer: 42"]
    assert labkit.show(labkit.react("Observation: none")).html.count("invented by the model") == 1


def test_stepping_reveals_one_card_at_a_time(ollama):
    ollama.script = ["Final Answer: 42"]
    controls, cards = labkit.step_through(labkit.react("Six sevens?")).children
    assert "Six sevens?" in cards.value and "Final Answer: 42" not in cards.value
    controls.children[1].click()
    assert "Final Answer: 42" in cards.value and controls.children[1].disabled


def test_the_prompt_shown_is_the_prompt_sent(ollama, capsys):
    ollama.script = ["Final Answer: 42"]
    trace = labkit.react("Six sevens?")
    labkit.show_prompt(trace, 1)
    printed = capsys.readouterr().out
    assert all(message["content"] in printed for message in ollama.requests[0]["messages"])
    with pytest.raises(labkit.LabkitError, match=r"steps are \[1\]"):
        labkit.show_prompt(trace, 0)


def test_a_saved_page_stands_alone(ollama, tmp_path):
    ollama.script = ["Final Answer: 東京"]
    trace = labkit.react(MARKUP)
    page = labkit.save_html(trace, tmp_path / "run.html").read_text()
    assert "東京" in page and "The exact prompt" in page and not re.search("<(img|script|link)", page)


def test_two_builds_side_by_side_are_flagged(ollama):
    ollama.script = ["Final Answer: 42"]
    first = labkit.react("One?")
    assert "two builds" not in labkit.compare(first, labkit.react("Two?")).html
    ollama.models[MODEL] = "c" * 64
    assert "two builds" in labkit.compare(first, labkit.react("Three?")).html


@pytest.fixture
def lab(ollama):
    def favour_the_word_best(request):
        chance = 0.9 if "calculator: best" in request["messages"][0]["content"] else 0.2
        top = [
            {"token": " calc", "logprob": math.log(chance)},
            {"token": " web", "logprob": math.log(1 - chance)},
        ]
        return {"content": " calc", "logprobs": [top[0] | {"top_logprobs": top}]}

    ollama.script = [favour_the_word_best]
    questions = [Question(question=text, right=("calculator",)) for text in ("One?", "Two?")]
    lab = DescriptionLab(
        {"plain": {"calculator": "sums", "web_search": "facts"}}, questions, baseline="plain"
    )
    lab.update.click()
    return lab


def test_an_edit_moves_the_bars_one_question_at_a_time(lab):
    frames = []
    lab.bars.observe(lambda change: frames.append(len(re.findall(r">90%", change.new))), "value")
    lab.boxes["calculator"].value = "best"
    assert frames[:2] == [1, 2]
    assert "90% (+70)" in lab.bars.value and "2 of 2" in lab.status.value


def test_without_a_model_the_lab_says_so_and_keeps_the_edit(lab, ollama):
    ollama.stop()
    lab.boxes["calculator"].value = "my own words"
    assert "labkit setup" in lab.status.value and not lab.bars.value
    lab.variant.value = "plain"
    assert "20%" in lab.bars.value
    lab.variant.value = EDITED
    assert lab.boxes["calculator"].value == "my own words"


def test_a_bar_of_the_explorer_opens_onto_its_runs_as_text():
    tasks = [{"id": n, "kind": "simple", "question": f"<i>{n}</i>?", "answer": 1} for n in "123"]
    replies = {"<i>1</i>?": "1", "<i>2</i>?": "<b>It is 77</b>", "<i>3</i>?": "I cannot answer that."}
    explorer = labkit.explore(labkit.bench({"<u>mine": replies.get}, tasks))
    explorer.bars["<u>mine", "simple", "wrong"].click()
    assert len(explorer.run.options) == 2 and "2 wrong of 3" in explorer.heading.value
    assert "The grader read 77" in explorer.cards.value
    assert "<b>It" not in explorer.cards.value and "<u>" not in explorer.heading.value
    explorer.failure.value = "none of these"
    assert len(explorer.run.options) == 1 and "I cannot answer that." in explorer.cards.value
    explorer.bars["<u>mine", "simple", "right"].click()
    assert "The grader read 1." in explorer.cards.value
