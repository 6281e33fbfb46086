"""The model puts a Spanish question into English. Code rewrites its figures first, and checks them after."""

import re
from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import BaseModel
from text_to_num import alpha2digit

from labkit.bank.bounded.run import Run
from labkit.bank.bounded.state import State, cause, complaint, go_to
from labkit.bank.summary import descriptions_in
from labkit.reading.figures import figures_in
from labkit.reading.numbers import MONTH_NUMBERS, read_number
from labkit.reading.spanish import with_english_figures


class Translation(BaseModel):
    english: str


def translate(state: State, runtime: Runtime[Run]) -> Command[Literal["check_english"]]:
    return go_to("check_english", reply=runtime.context.ask(state["turns"], Translation))


def check_english(state: State, runtime: Runtime[Run]) -> Command[Literal["scope", "translate", "refuse"]]:
    run, turns = runtime.context, [*state["turns"], ("assistant", state["reply"])]
    try:
        english = Translation.model_validate_json(state["reply"]).english
        _check_figures(with_english_figures(state["question"]), english)
    except ValueError as error:
        if run.may_retry(turns):
            return go_to("translate", turns=[*turns, complaint(cause(error))])
        return go_to("refuse", reason=f"I could not put the question into English ({cause(error)})")
    # A ledger's own descriptions may be Spanish too, and must not be translated.
    kept = descriptions_in(english, run.ledger)
    lost = [text for text in descriptions_in(state["question"], run.ledger) if text not in kept]
    return go_to("scope", question=english + "".join(f" ({text})" for text in lost))


def _check_figures(spanish: str, english: str) -> None:
    """Raises `ValueError` if the translation loses or adds an id, a date or a figure."""
    given, written = _fixed_parts(spanish), _fixed_parts(english)
    in_words = _fixed_parts(alpha2digit(spanish, "es", 0)) | {"1"}
    if lost := sorted(given - written):
        raise ValueError(f"it leaves out {lost[0]}")
    if added := sorted(written - given - in_words):
        raise ValueError(f"the question does not say {added[0]}")


def _fixed_parts(text: str) -> set[str]:
    months = [name for name in re.findall(r"\b[A-Z][a-z]+", text) if name.lower() in MONTH_NUMBERS]
    digits = [number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", text)]
    sizes = [
        *(read_number(one) for one in digits if one.count(".") < 2),
        *(one.value for one in figures_in(text)),
    ]
    ids = [name.replace("-", "") for name in re.findall(r"\b(?!USD)[A-Z]{1,4}-?\d{2,}\b", text.upper())]
    return {*ids, *(name[:3] for name in months), *(f"{abs(size).normalize():f}" for size in sizes)}
