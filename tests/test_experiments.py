import math
from collections import Counter

import pandas as pd
import pytest
from scripted_ollama import MODEL

import labkit
from labkit.experiments.descriptions import load_questions, load_variants, offer, probe_shares
from labkit.tools import calculator


def ask(item, style):
    return {"reply": labkit.chat_model().invoke(f"{style} {item}").text}


def test_a_live_sweep_takes_a_sample_only_if_asked_to(ollama, capsys):
    assert len(labkit.sweep(ask, range(10), style=["a", "b"], full=False)) == 8
    assert "4 of 10" in capsys.readouterr().out
    assert len(labkit.sweep(ask, range(10), style=["a", "b"])) == len(ollama.requests) == 20
    again = labkit.sweep(ask, range(10), style=["a", "b"], full=False)
    assert (len(again), again["source"][0], len(ollama.requests)) == (20, "scripted:latest, recorded", 20)


def test_a_baseline_from_another_build_runs_again_with_the_edit(ollama):
    ollama.script = ["old build"]
    labkit.sweep(ask, range(2), style=["baseline"])
    ollama.script, ollama.models[MODEL] = ["new build"], "c" * 64
    assert set(labkit.sweep(ask, range(2), style=["baseline", "edit"])["reply"]) == {"new build"}


def test_two_builds_are_not_mixed_when_the_server_is_gone(ollama):
    labkit.sweep(ask, range(2), style=["baseline"])
    ollama.models[MODEL] = "c" * 64
    labkit.sweep(ask, range(2), style=["edit"])
    ollama.stop()
    with pytest.raises(labkit.LabkitError, match="two builds"):
        labkit.sweep(ask, range(2), style=["baseline", "edit"])


@pytest.mark.parametrize("mode", ["auto", "live"])
def test_an_interrupted_sweep_resumes(ollama, mode):
    def interrupted(item, style):
        if item == 3:
            raise KeyboardInterrupt
        return ask(item, style)

    labkit.configure(mode=mode)
    with pytest.raises(KeyboardInterrupt):
        labkit.sweep(interrupted, range(4), style=["a"])
    assert len(labkit.sweep(ask, range(4), style=["a"])) == len(ollama.requests) == 4


def test_rates_match_a_published_wilson_interval_and_repeats_do_not_narrow_it():
    once = pd.DataFrame({"item": range(263), "style": "a", "right": [True] * 81 + [False] * 182})
    for results in (once, pd.concat([once] * 5)):  # Newcombe (1998), first example: 0.2553 to 0.3662.
        assert labkit.rates(results, "style").loc["a"].tolist() == [0.308, 0.255, 0.366, 263]


def test_paired_counts_only_the_items_that_differ():
    right = {"a": [True] * 8, "b": [True] * 2 + [False] * 6}
    rows = [{"item": i, "style": style, "right": r} for style in right for i, r in enumerate(right[style])]
    assert labkit.paired(pd.DataFrame(rows), "style", "a", "b").tolist() == [6, 0, 2, 0.031]


def next_token_table(table):
    def reply(request):
        chances = table[request["messages"][-1]["content"].removeprefix("Action:")]
        top = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
        return {"content": top[0]["token"], "logprobs": [top[0] | {"top_logprobs": top}]}

    return reply


def test_the_probe_reads_one_token_where_that_is_enough(ollama):
    ollama.script = [next_token_table({"": {" web": 0.5, " calc": 0.2, " Calculator": 0.1, " None": 0.2}})]
    shares = labkit.probe("?", labkit.all_tools()[:2])
    assert shares == pytest.approx({"calculator": 0.3, "web_search": 0.5, "no tool": 0.2})
    assert len(ollama.requests) == 1


def test_the_probe_writes_the_start_that_all_names_share(ollama):
    ollama.script = [next_token_table({" tool_": {"a": 0.75, "b": 0.25}})]
    offered = offer({"calculator": "", "web_search": ""}, "opaque", rotation=1)
    assert probe_shares("?", offered) == pytest.approx({"web_search": 0.75, "calculator": 0.25, "no tool": 0})


def test_the_probe_follows_names_that_start_alike(ollama):
    ollama.script = [next_token_table({"": {" get": 0.8}, " get": {"_": 1}, " get_": {"a": 0.75, "b": 0.25}})]
    tools = [labkit.relabel(calculator, name=name) for name in ("get_a", "get_b", "sum")]
    assert labkit.probe("?", tools) == pytest.approx({"get_a": 0.6, "get_b": 0.2, "sum": 0, "no tool": 0.2})


def test_the_probe_tells_a_name_from_a_longer_one(ollama):
    ollama.script = [next_token_table({"": {" sum": 1}, " sum": {"\n": 0.7, "_all": 0.3}})]
    tools = [labkit.relabel(calculator, name=name) for name in ("sum", "sum_all")]
    assert labkit.probe("?", tools) == pytest.approx({"sum": 0.7, "sum_all": 0.3, "no tool": 0})


def test_each_needed_tool_stands_in_each_place_equally_often():
    lines = load_variants()["vague"]
    places = Counter(
        (one.right[0], list(offer(lines, rotation=one.rotation)).index(one.right[0]))
        for one in load_questions()
    )
    assert len(places) == 16 and set(places.values()) == {3}
