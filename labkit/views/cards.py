"""A trace as step cards, each coloured and labelled by who wrote it."""

from labkit.errors import LabkitError
from labkit.trace import Trace, mixes_builds
from labkit.views import lines
from labkit.views.theme import TEMPLATES, View

_TWO_BUILDS = (
    "Some of these replies come from another build of the model than yours, so this is no fair comparison. "
    'Run labkit.configure(mode="live"), then both traces again.'
)


def show(trace: Trace, steps: int | None = None) -> View:
    """All of the trace, or only its first `steps` cards."""
    return View(_cards([("", trace)], steps), lines.as_text(trace))


def compare(left: Trace, right: Trace, titles: tuple[str, str] = ("First", "Second")) -> View:
    columns = list(zip(titles, (left, right), strict=True))
    warning = _TWO_BUILDS if mixes_builds(left.model_calls + right.model_calls) else ""
    text = "\n\n".join([warning, *(f"== {title} ==\n{lines.as_text(trace)}" for title, trace in columns)])
    return View(_cards(columns, None, warning), text.strip())


def show_prompt(trace: Trace, step: int) -> None:
    """Print all that the model was sent for the card numbered `step`."""
    steps = [number for number, span in enumerate(trace.spans) if span.kind == "model"]
    if step not in steps:
        raise LabkitError(f"Step {step} is no model call. The model's steps are {steps}.")
    print(trace.spans[step].input)


def _cards(columns: list[tuple[str, Trace]], shown: int | None, warning: str = "") -> str:
    return TEMPLATES.get_template("cards.html").render(
        columns=columns, shown=shown, warning=warning, words=lines
    )
