"""Time what a student waits for. Run on a quiet Linux machine; `--no-live` needs no model."""

import os
import resource
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import typer

import labkit
from labkit.commands import notebooks
from labkit.experiments.descriptions import agent_choice, load_questions, load_variants, offer, probe_shares
from labkit.model.player import the_player
from labkit.paths import SHIPPED_COURSE
from labkit.systems import BENCHED
from labkit.views.lab import DescriptionLab

BASELINE = "when and when not"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def new_lab() -> DescriptionLab:
    lab = DescriptionLab(load_variants(), load_questions()[4:8], BASELINE)
    lab.update.click()
    return lab


def replays() -> None:
    for path in sorted((SHIPPED_COURSE / "notebooks").glob("*.ipynb")):
        took = seconds(notebooks.run, path, {"LABKIT_MODE": "replay"})
        print(f"Replay of {path.stem}, with the kernel's start: {took:.1f} s")
    print(f"Largest kernel: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    print(f"Lab, recorded variant: {seconds(setattr, new_lab().variant, 'value', 'vague'):.2f} s")


def bench_replay() -> None:
    """The larger suite is ten copies of the shipped one, under new ids."""
    suite = labkit.load_tasks()
    labkit.bench(BENCHED, suite[:3])  # Imports, and the index of the recordings.
    once = {name: seconds(labkit.bench, name, suite) for name in BENCHED}
    print("Bench, replayed runs a second:", {name: round(len(suite) / took) for name, took in once.items()})
    larger = [task.model_copy(update={"id": f"{task.id}-{copy}"}) for copy in range(10) for task in suite]
    ratio = seconds(labkit.bench, BENCHED, larger) / seconds(labkit.bench, BENCHED, suite)
    print(f"Ten times the suite takes {ratio:.1f} times as long")


def overhead() -> None:
    """All the time that is not Ollama's own, so LangChain's share counts against labkit too."""
    questions = [item.question for item in load_questions("unseen")[:6]]
    with the_player().comparison(replay_only=False) as comparison:
        wall = sum(seconds(labkit.react, question) for question in questions)
    model = sum(call.seconds for call in comparison.calls)
    print(f"{len(questions)} live runs: {wall:.2f} s, Ollama {model:.2f} s, added {wall / model - 1:.1%}")


def probe_against_agent() -> None:
    questions = [item.question for item in load_questions("unseen") + load_questions()]
    for names in ("real", "opaque"):
        offered = offer(load_variants()[BASELINE], names)
        probe_shares("Warm up.", offered)
        # One method at a time, so that neither finds the question already in Ollama's cache.
        agent, probe = (
            sum(seconds(method, question, offered) for question in questions) / len(questions)
            for method in (agent_choice, probe_shares)
        )
        print(f"{names} names: first action {agent:.2f} s, probe {probe:.2f} s, ratio {agent / probe:.2f}")


def lab_edit() -> None:
    lab = new_lab()
    lab.warm_up()
    drawn: list[float] = []
    lab.bars.observe(
        lambda bars: drawn.append(time.perf_counter()) if "lab-bar" in bars.new else None, "value"
    )
    began = time.perf_counter()
    lab.boxes["calculator"].value = "Exact sums, products and percentages."  # The first line: the worst case.
    print(f"Lab, live edit: first bars after {drawn[0] - began:.1f} s, all after {drawn[-1] - began:.1f} s")


def main(live: bool = True) -> None:
    with TemporaryDirectory() as os.environ["LABKIT_CACHE"]:
        replays()
        bench_replay()
        if live:
            lab_edit()
            labkit.configure(mode="live")
            overhead()
            probe_against_agent()


if __name__ == "__main__":
    typer.run(main)
