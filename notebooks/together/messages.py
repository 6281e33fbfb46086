"""What agents say to each other. A message is validated, retried once, and then reported."""

import re
from collections.abc import Sequence
from itertools import cycle
from typing import Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, Field, ValidationError, ValidationInfo, field_validator

from labkit.reading.figures import figures_in

NO_FORMULA = "none"
CUSTOMER_ID = re.compile(r"\b[A-Z]{1,4}-\d+\b", re.IGNORECASE)
_CARD_NUMBER = re.compile(r"\d(?:[ -]?\d){12,}")
_CONSTANTS = {0, 1, 2, 3, 12, 100}


class InvalidMessage(Exception):
    pass


class Handoff(BaseModel):
    request: str = Field(min_length=1)  # First, so that the model has restated it before it chooses.
    to: Literal["questions", "refunds", "person"]

    @field_validator("request")
    @classmethod
    def _is_faithful(cls, request: str, info: ValidationInfo) -> str:
        known = CUSTOMER_ID.findall((info.context or "").upper())
        if strangers := [name for name in CUSTOMER_ID.findall(request.upper()) if name not in known]:
            raise ValueError(f"the message names no {strangers[0]}")
        _check_figures(request, info.context or "")
        return _CARD_NUMBER.sub("[removed]", request)  # Too important to leave to a prompt.


class Job(BaseModel):
    worker: Literal["ledger", "rules", "web"]
    task: str = Field(min_length=1)


class Jobs(BaseModel):
    jobs: list[Job] = Field(max_length=3)


class Formula(BaseModel):
    formula: str = Field(pattern=f"^({NO_FORMULA}|[-+*/(). 0-9%]+)$")

    @field_validator("formula")
    @classmethod
    def _is_grounded(cls, formula: str, info: ValidationInfo) -> str:
        _check_figures(formula, info.context or "")
        return formula


def ask_for[Message: BaseModel](
    shape: type[Message], model: BaseChatModel, instructions: Sequence[str], text: str
) -> Message:
    """One agent's turn. It sees `text` and nothing else of the run.

    `instructions` holds its system prompt, and then any examples, each followed by its reply.
    """
    system, *examples = instructions
    turns = [("system", system), *zip(cycle(["user", "assistant"]), [*examples, text])]
    for _ in range(2):
        reply = model.invoke(turns, format=shape.model_json_schema()).text
        try:
            return shape.model_validate_json(reply, context=text)
        except ValidationError as error:
            fault = _in_words(error)
        turns += [("assistant", reply), ("user", f"That is wrong: {fault}. Try again.")]
    raise InvalidMessage(f"two replies were no valid {shape.__name__}: {fault}.")


def _check_figures(text: str, source: str) -> None:
    given = figures_in(source)
    known = {abs(one.value) for one in given} | {one.value / 100 for one in given if one.unit == "%"}
    if made_up := [one for one in figures_in(text) if abs(one.value) not in known | _CONSTANTS]:
        raise ValueError(f"{made_up[0].match[0]} is in nothing that you were given")


def _in_words(error: ValidationError) -> str:
    # Pydantic's own wording changes with its version, and would void the recordings.
    first = error.errors()[0]
    if first["type"] == "value_error":
        return first["msg"].removeprefix("Value error, ")
    return (
        f"{first['loc'][-1]} does not fit the schema" if first["loc"] else "it is not one whole JSON object"
    )
