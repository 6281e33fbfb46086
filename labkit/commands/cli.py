"""The command line. Its imports are lazy, so that `--help` is quick."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from labkit.bank import SYSTEM_NAMES as NAMES
from labkit.errors import LabkitError
from labkit.systems import MAX_QUESTION_CHARACTERS
lazy from labkit.commands import start as course
lazy from labkit.commands.ask import run_question
lazy from labkit.commands.bench import run_bench
lazy from labkit.commands.doctor import findings
lazy from labkit.commands.record import record_notebooks
lazy from labkit.commands.setup import set_up
lazy from labkit.model import catalog, settings
lazy from labkit.views.lines import as_text

Bank = Annotated[Path | None, Option(exists=True, file_okay=False, help="The folder of another bank.")]
OwnTools = Annotated[
    str | None,
    Option(metavar="FILE|URL", help="Your tools: a Python file that defines `tools`, or an MCP server."),
]

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


@app.callback()
def main() -> None:
    """ReAct agents and fixed chains: a course, measured on a small local model."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A model can write what cp1252 cannot show.
        sys.stdout.reconfigure(errors="replace")


@app.command(context_settings={"allow_extra_args": True})
def start(
    context: typer.Context,
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Where to work. Default: my-course.")
    ] = None,
    launch: Annotated[bool, Option(help="Open JupyterLab after copying.")] = True,
    teach: Annotated[bool, Option("--teach", help="Add and open the live-coding versions.")] = False,
) -> None:
    """Copy the course to DIR and open lesson 1. No file is overwritten.

    What follows `DIR --` goes to JupyterLab.
    """
    target = (folder or course.DEFAULT_FOLDER).expanduser()
    with _errors_as_messages():
        copied, kept = course.copy_course(target)
        if teach:
            course.add_lectures(target)
    typer.echo(f"The course is in {target.resolve()} ({copied} files copied, {kept} kept as they were).")
    if launch:
        course.launch(target, course.FIRST_LECTURE if teach else course.FIRST_LESSON, context.args)


@app.command()
def doctor() -> None:
    """Check Python, the packages, the server and the model."""
    faults = 0
    with _errors_as_messages():
        for subject, is_fine, detail in findings():
            typer.echo(f"{'ok ' if is_fine else 'FIX'}  {subject:<11}{detail}")
            faults += not is_fine
    if faults:
        typer.echo("The lessons run on recordings without a server or a model. Your own questions need both.")
        raise typer.Exit(1)


@app.command()
def setup(
    model: Annotated[
        str | None, Option(metavar="NAME", help="Default: LABKIT_MODEL, or granite3.3:2b.")
    ] = None,
    from_hub: Annotated[bool, Option("--from-hub", help="Build it from huggingface.co.")] = False,
) -> None:
    """Start Ollama if need be, and get the model."""
    with _errors_as_messages():
        set_up(model or settings.model(), from_hub)
    if model and catalog.installed_name(model) != settings.model():
        typer.echo(
            f'To use it, set LABKIT_MODEL={model}, or run labkit.configure(model="{model}").', err=True
        )


@app.command()
def ask(
    question: Annotated[str, Argument(metavar="QUESTION")],
    system: Annotated[
        str, Option(metavar="NAME", help=f"One of {', '.join(NAMES)}, or FILE:NAME.")
    ] = "react",
    tools: OwnTools = None,
    data: Bank = None,
    web: Annotated[bool, Option("--web", help="Let web_search use the real web.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Run one question, and print its trace."""
    if tools and (data or web):
        raise typer.BadParameter("--data and --web are for the course's tools.", param_hint="--tools")
    if not 0 < len(question.strip()) <= MAX_QUESTION_CHARACTERS:
        raise typer.BadParameter(f"give 1 to {MAX_QUESTION_CHARACTERS:,} characters.", param_hint="QUESTION")
    trace = run_question(question, _system(system, "--system"), tools, data, web)
    typer.echo(json.dumps(trace.summary()) if as_json else as_text(trace))
    if trace.outcome == "failed":
        if as_json:
            typer.echo(f"Error: {trace.error}", err=True)
        raise typer.Exit(1)


@app.command()
def bench(
    tasks: Annotated[
        Path | None,
        Option(metavar="FILE", help="Tasks as .xlsx, .csv or JSON Lines. Default: the course's 50."),
    ] = None,
    tools: OwnTools = None,
    systems: Annotated[
        str | None,
        Option(
            metavar="A,B", help=f"From {', '.join(NAMES)}, or FILE:NAME. Default: all that fit but narrow."
        ),
    ] = None,
    grader: Annotated[
        str | None, Option(metavar="FILE:NAME", help="Your function of a task and a trace.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write the results as one HTML page.")] = None,
    save: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Save the runs: .json with traces, or .csv.")
    ] = None,
    data: Bank = None,
    models: Annotated[str, Option(metavar="A,B", help="Default: LABKIT_MODEL, or granite3.3:2b.")] = "",
    repeats: Annotated[int, Option(min=1, help="Tries at each task, each with its own seed.")] = 1,
    temperature: Annotated[
        float | None, Option(min=0, max=2, help="Default: 0, or 0.7 with repeats.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each run.")] = False,
) -> None:
    """Run and grade a suite of tasks. After an interrupt, the same command resumes."""
    names = None
    if systems is not None:
        # A file's name may hold spaces, so only there do they not separate.
        parts = [part.strip() for part in systems.split(",")]
        names = [
            _system(name, "--systems") for part in parts for name in ([part] if ":" in part else part.split())
        ]
        names = list(dict.fromkeys(names)) or [_system("", "--systems")]
    options = {"data": data, "models": _listed(models), "repeats": repeats, "temperature": temperature}
    with _errors_as_messages():
        if not run_bench(
            as_json, report, save or [], systems=names, tasks=tasks, tools=tools, grader=grader, **options
        ):
            raise typer.Exit(1)


@app.command()
def record(notebooks: Annotated[list[Path] | None, Argument(metavar="[NOTEBOOK]...")] = None) -> None:
    """Record the notebooks (by default all) on the installed model, and refresh their outputs."""
    with _errors_as_messages():
        record_notebooks(notebooks or [])


def _system(name: str, option: str) -> str:
    if ":" not in name and name.lower() not in NAMES:
        raise typer.BadParameter(
            f"choose from {', '.join(NAMES)}, or FILE:NAME for your own.", param_hint=option
        )
    return name if ":" in name else name.lower()


def _listed(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").split()))


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except LabkitError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error
