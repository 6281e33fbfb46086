"""The description lab: edit a description, and see each tool's probability move."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import ipywidgets as widgets
from IPython.display import display
from markupsafe import escape
from matplotlib.figure import Figure
from ollama import ResponseError

from labkit.errors import LabkitError
from labkit.experiments.choice import likeliest
from labkit.experiments.descriptions import NAMINGS, Question, offer, probe_shares
from labkit.experiments.sweep import sweep
from labkit.model import server, settings
from labkit.model.player import Comparison, the_player
from labkit.model.relay import unwrapped
from labkit.systems.react import opening_messages
from labkit.trace import Span, source_of
from labkit.views.charts import plot_shares
from labkit.views.theme import TEMPLATES

Descriptions = Mapping[str, str]
EDITED = "(your edit)"


@dataclass
class Row:
    question: Question
    now: dict[str, float] | None = None
    before: dict[str, float] | None = None


class DescriptionLab:
    """An upright line marks each probability under the `baseline` variant."""

    def __init__(
        self, variants: Mapping[str, Descriptions], questions: Sequence[Question], baseline: str
    ) -> None:
        self._variants, self._questions, self._baseline = variants, list(questions), baseline
        self._filling = False
        label, wide = {"description_width": "125px"}, {"width": "100%", "max_width": "900px"}
        self.variant = widgets.Dropdown(options=[*variants, EDITED], value=baseline, description="Start from")
        self.names = widgets.Dropdown(options=NAMINGS, description="Tool names")
        self.boxes = {
            tool: widgets.Textarea(text, description=tool, continuous_update=False, style=label, layout=wide)
            for tool, text in variants[baseline].items()
        }
        self.own_question = widgets.Text(
            description="Your question",
            placeholder="optional",
            continuous_update=False,
            style=label,
            layout=wide,
        )
        self.update = widgets.Button(description="Update the bars", button_style="primary")
        self.status, self.bars = widgets.HTML(), widgets.HTML()
        self._edit = self.descriptions
        self.variant.style = label
        self.variant.observe(self._fill_boxes, "value")
        for box in self.boxes.values():
            box.observe(self._note_edit, "value")
        for control in (self.names, self.own_question):
            control.observe(self._score, "value")
        self.update.on_click(self._score_if_stale)
        controls = [widgets.HBox([self.variant, self.names]), *self.boxes.values(), self.own_question]
        self.widget = widgets.VBox([*controls, self.update, self.status, self.bars])
        self._stale = True

    @property
    def descriptions(self) -> dict[str, str]:
        """What the boxes hold now."""
        return {tool: " ".join(box.value.split()) for tool, box in self.boxes.items()}

    def picture(self) -> Figure:
        """Every variant at once, as a chart that needs no kernel."""

        def share_of_right(item: Question, names: str, variant: str) -> dict[str, object]:
            shares = probe_shares(item.question, offer(self._variants[variant], names))
            return {"question": item.question, "share": sum(shares[tool] for tool in item.right)}

        return plot_shares(
            sweep(share_of_right, self._questions, names=NAMINGS, variant=list(self._variants), full=False)
        )

    def _ipython_display_(self) -> None:
        display(self.widget)
        self._score()
        if settings.mode() == "auto" and not settings.recording_log():
            threading.Thread(target=self.warm_up, daemon=True).start()

    def warm_up(self) -> None:
        """Have Ollama load the model and read the fixed start of the prompt while the student types."""
        role, text = opening_messages("", list(offer(self.descriptions).values()))[0]
        request = {
            "model": settings.model(),
            "messages": [{"role": role, "content": text}],
            "keep_alive": "30m",
        }
        with suppress(LabkitError):
            if server.is_local():
                list(server.stream_reply("/api/chat", request | {"options": {"num_predict": 1}}))

    def _fill_boxes(self, _: object) -> None:
        if self._filling:
            return
        self._filling = True
        for tool, text in self._variants.get(self.variant.value, self._edit).items():
            self.boxes[tool].value = text
        self._filling = False
        self._score()

    def _note_edit(self, _: object) -> None:
        if self._filling:
            return
        self._edit = self.descriptions  # Kept, so that a look at a variant loses nothing.
        self._filling = True
        self.variant.value = EDITED
        self._filling = False
        self._score()

    def _score_if_stale(self, _: object) -> None:
        # A click also ends the edit in a box, and that has scored already.
        if self._stale:
            self._score()

    def _score(self, _: object = None) -> None:
        self._stale = True
        own = [Question(question=text)] if (text := self.own_question.value.strip()) else []
        questions = [*own, *self._questions]
        try:
            with the_player().comparison() as comparison:
                rows = self._measure(questions, comparison)
                if comparison.is_mixed:
                    comparison.start_again()
                    rows = self._measure(questions, comparison)
        except (LabkitError, ResponseError) as error:
            reason = str(unwrapped(error)).partition("\nNearest")[0]
            self.bars.value = ""
            self._say(f"{reason}\nThe variants under “Start from” are recorded, and need no model.")
            return
        self._stale = False
        self._draw(rows)
        self._say(self._summary(rows, comparison.calls))

    def _measure(self, questions: list[Question], comparison: Comparison) -> list[Row]:
        rows = [Row(question) for question in questions]
        comparison.on_live = lambda: self._say("Asking the model…")
        # One order of tools for all questions, and the edit before the baseline: the first bars come sooner.
        for field, descriptions in (("now", self.descriptions), ("before", self._variants[self._baseline])):
            offered = offer(descriptions, self.names.value)
            for number, row in enumerate(rows, 1):
                if comparison.is_live:
                    self._draw(rows)
                    subject = "these descriptions" if field == "now" else "the baseline"
                    self._say(f"Scoring {subject}: question {number} of {len(rows)}…")
                setattr(row, field, probe_shares(row.question.question, offered))
        return rows

    def _summary(self, rows: list[Row], calls: list[Span]) -> str:
        marked = [row for row in rows if row.question.right]
        right = sum(likeliest(row.now or {}) in row.question.right for row in marked)
        seen_as = [
            f"{real} as {tool.name}" for real, tool in offer(self.descriptions, self.names.value).items()
        ]
        disguise = f"\nThe model sees {', '.join(seen_as)}." if self.names.value == "opaque" else ""
        return (
            f"A right tool (✓) leads on {right} of {len(marked)} questions. Lines and brackets compare with "
            f"“{self._baseline}”. {source_of(calls)}.{disguise}"
        )

    def _draw(self, rows: list[Row]) -> None:
        self.bars.value = TEMPLATES.get_template("bars.html").render(rows=rows)

    def _say(self, text: str) -> None:
        self.status.value = (
            f'<div class="lab-status" style="line-height:1.4;white-space:pre-line">{escape(text)}</div>'
        )
