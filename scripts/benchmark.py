"""Time what a student waits for. Run on a quiet Linux machine; `--no-live` needs no model."""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import labkit
from labkit.bank.suite import BENCHED
from labkit.commands import notebooks
from labkit.experiments.descriptions import agent_choice, load_questions, load_variants, offer, probe_shares
from labkit.files.paths import SHIPPED_COURSE
from labkit.model.player import the_player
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
    took = {}
    for path in sorted((SHIPPED_COURSE / "notebooks").glob("*.ipynb")):
        took[path] = seconds(notebooks.run, path, {"LABKIT_MODE": "replay"})
        print(f"Replay of {path.stem}, with the kernel's start: {took[path]:.1f} s")
    print(f"All {len(took)} lessons: {sum(took.values()):.0f} s")
    print(f"Largest kernel: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    print(f"Lab, recorded variant: {seconds(setattr, new_lab().variant, 'value', 'vague'):.2f} s")


def commands() -> None:
    program, question = Path(sys.executable).with_name("labkit"), labkit.load_tasks()[0].question
    run = partial(subprocess.run, capture_output=True, env=os.environ | {"LABKIT_MODE": "replay"})
    with TemporaryDirectory() as folder:
        for words in ["--help"], ["doctor"], ["start", folder, "--no-launch"], ["ask", question], ["bench"]:
            print(f"labkit {words[0]}: {min(seconds(run, [program, *words]) for _ in range(2)):.2f} s")


def widgets() -> None:
    results = labkit.bench(["chain", "native"])
    explorer, stepper = labkit.explore(results), labkit.step_through(results["trace"].iloc[-1])
    click = max(
        seconds(button.click) for button in [*explorer.bars.values(), stepper.children[0].children[1]]
    )
    print(f"Slowest click in the explorer or the stepper: {click:.3f} s")


def write_bank(folder: Path, rows: int, passages: int) -> None:
    """The course's bank, among made-up customers and rules. Each added row has a description of its own."""
    shutil.copytree(SHIPPED_COURSE / "data" / "bank", folder, dirs_exist_ok=True)
    with (folder / "transactions.csv").open("a") as ledger:
        for n in range(rows):
            day = date(2026, 1, 1) + timedelta(n % 90)
            ledger.write(f"{day},D-{n % 997},purchase,Shop {n * 7919},{n % 30011 / 100:.2f}\n")
    lockers = (f"Locker {n} in hall {n % 17} is rented at ${n % 40 + 5} a year." for n in range(passages))
    (folder / "policies" / "lockers.md").write_text("\n\n".join(lockers))


def large_banks(live: bool) -> None:
    for rows, passages in (10_000, 100), (100_000, 1000):
        with TemporaryDirectory() as folder:
            write_bank(Path(folder), rows, passages)
            load, tools = seconds(labkit.all_tools, folder), labkit.all_tools(folder)
            requests = [{"customer": "D-5", "what": "Shop"}, {"topic": "ATM fee"}]
            calls = [*zip(labkit.narrow_tools(tools)[1:], requests, strict=True), (tools[2], "D-5 2026-02")]
            first, later = (max(seconds(tool.invoke, given) for tool, given in calls) for _ in range(2))
            print(
                f"{rows:,} rows, {passages} passages: load {load:.2f} s, tool {first:.3f}, then {later:.3f} s"
            )
            if live and rows == 100_000:
                began = time.perf_counter()
                results = labkit.bench("bounded", labkit.load_tasks()[::3], data=folder)
                model = sum(call.seconds for trace in results["trace"] for call in trace.model_calls)
                right, wall = results["correct"].sum(), time.perf_counter() - began
                print(f"bounded: {right} of {len(results)} right in {wall:.0f} s, the model's {model:.0f} s")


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
    with the_player().comparison() as comparison:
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
        commands()
        widgets()
        bench_replay()
        large_banks(live)
        if live:
            lab_edit()
            labkit.configure(mode="live")
            overhead()
            probe_against_agent()


if __name__ == "__main__":
    typer.run(main)
