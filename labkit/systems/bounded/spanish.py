"""The model puts a Spanish question into English. Code rewrites its figures first, and checks them after."""

import re
from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import BaseModel
from text_to_num import alpha2digit

from labkit.figures import figures_in
from labkit.months import MONTH_NUMBERS, with_english_months
from labkit.numbers import read_number
from labkit.systems.bounded.run import Run
from labkit.systems.bounded.state import State, cause, complaint, go_to
from labkit.tools.summary import descriptions_in

_SPANISH = re.compile(
    r"[¿¡]|\b(?:el|l[aeo]s?|del?|al|en|y|es|se|su|sus|mis?|una?|por|para|con|si|hay|más|menos|entre|soy"
    r"|qu[eé]|cu[aá]nt[oa]s?|cu[aá]l|c[oó]mo|d[oó]nde|cuesta|calcula|dime|cliente|tarjeta|cuenta|cajeros?"
    r"|(?:comisi[oó]n|inter[eé]s)(?:es)?|(?:compra|retiro|transferencia|gasto|ingreso|ahorro)s?"
    r"|enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|\w+[mu]bre|l[ií]mite|d[oó]lares)\b"
)
_ENGLISH = re.compile(
    r"\b(?:the|what|how|much|many|did|does|do|is|was|were|of|in|for|my|to|on|at|i|and|fees?|spen[dt]|paid)\b"
)
_NUMBER = re.compile(r"(?<![\w.,/-])\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)+")
_DOLLARS = re.compile(r"(?i)\$?\b(\d[\d.]*) ?(?:(?:US)?\$(?! ?\d)|d[oó]lar(?:es)?\b|USD\b)")


class Translation(BaseModel):
    english: str


def translate(state: State, runtime: Runtime[Run]) -> Command[Literal["check_english"]]:
    return go_to("check_english", reply=runtime.context.ask(state["turns"], Translation))


def check_english(state: State, runtime: Runtime[Run]) -> Command[Literal["scope", "translate", "refuse"]]:
    run, turns = runtime.context, [*state["turns"], ("assistant", state["reply"])]
    try:
        english = Translation.model_validate_json(state["reply"]).english
        _check_figures(prepared(state["question"]), english)
    except ValueError as error:
        if run.may_retry(turns):
            return go_to("translate", turns=[*turns, complaint(cause(error))])
        return go_to("refuse", reason=f"I could not put the question into English ({cause(error)})")
    # A ledger's own descriptions may be Spanish too, and must not be translated.
    kept = descriptions_in(english, run.ledger)
    lost = [text for text in descriptions_in(state["question"], run.ledger) if text not in kept]
    return go_to("scope", question=english + "".join(f" ({text})" for text in lost))


def is_spanish(question: str) -> bool:
    return len(_SPANISH.findall(question.lower())) > len(_ENGLISH.findall(question.lower()))


def prepared(question: str) -> str:
    """With months and figures as English writes them, so that the model has only to copy those."""

    def with_a_decimal_point(number: re.Match[str]) -> str:
        try:
            return f"{read_number(''.join(number[0].split()), thousands='.'):f}"
        except ValueError:  # Such as a date, 3.1.2026.
            return number[0]

    text = _NUMBER.sub(with_a_decimal_point, with_english_months(question))
    text = re.sub(r"(?i)(?<=\d) ?(?:%|por ciento)", "%", text)
    return _DOLLARS.sub(r"$\1", text)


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
    return {*(name[:3] for name in months), *(f"{abs(size).normalize():f}" for size in sizes)}
