"""The nodes that get one figure after another out of the rules.

The model quotes a rule. If that fails, it picks one from a list. Either way it takes the nearest rule where
none fits, so a rule in other words than the topic's has to be confirmed.
"""

from string import ascii_uppercase
from typing import Any, Literal

from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import RootModel, create_model

from labkit.bank.bounded import prompts
from labkit.bank.bounded.rules import Finding, Rate, candidates, grounded, is_evident
from labkit.bank.bounded.run import Run
from labkit.bank.bounded.state import State, cause, complaint, go_to
from labkit.bank.narrow import TOO_LONG

# The doubt at which a rule is dropped. The model also says a weak no to a right rule in other words.
# A pick gets less benefit of it, since the model did not find that rule by itself.
DOUBT_IN_A_QUOTE, DOUBT_IN_A_PICK = 0.8, 0.1


class Verdict(RootModel[Literal["Yes", "No"]]):
    pass


def look_up(state: State, runtime: Runtime[Run]) -> Command[Literal["ground"]]:
    need, rules = next(iter(state["needs"].items()))
    if choices := state["choices"]:
        request = prompts.ask_to_pick(need.topic, [choice.rule for choice in choices])
        return go_to("ground", reply=runtime.context.ask([("user", request)], _letters(choices)))
    request = prompts.ask_for_rule(need.topic, rules if state["rules"] == TOO_LONG else "")
    return go_to("ground", reply=runtime.context.ask([("user", request)], Finding))


def ground(
    state: State, runtime: Runtime[Run]
) -> Command[Literal["confirm", "look_up", "calculate", "refuse"]]:
    run, choices, (need, rules) = runtime.context, state["choices"], next(iter(state["needs"].items()))
    try:
        if choices:
            letter = _letters(choices).model_validate_json(state["reply"]).root
            rate = dict(zip(ascii_uppercase, choices, strict=False)).get(letter)
        else:
            rate = grounded(need, Finding.model_validate_json(state["reply"]), rules)
    except ValueError as error:
        return _look_again(state, run, cause(error)) or go_to(
            "refuse", reason=f"I could not read the rules ({cause(error)})"
        )
    if not rate:
        return _look_again(state, run) or _settled(state, None)
    if run.design.confirm and not is_evident(need, rate):
        return go_to("confirm", found=rate)
    return _settled(state, rate)


def confirm(state: State, runtime: Runtime[Run]) -> Command[Literal["weigh"]]:
    request = prompts.ask_to_confirm(next(iter(state["needs"])).topic, state["found"].rule)
    verdict, chance = runtime.context.ask_how_sure([("user", request)], Verdict)
    return go_to("weigh", doubt=1 - chance if verdict.strip(' "\n').startswith("Yes") else chance)


def weigh(state: State, runtime: Runtime[Run]) -> Command[Literal["look_up", "calculate"]]:
    if state["doubt"] < (DOUBT_IN_A_PICK if state["choices"] else DOUBT_IN_A_QUOTE):
        return _settled(state, state["found"])
    return _look_again(state, runtime.context, rejected=state["found"]) or _settled(state, None)


def _look_again(state: State, run: Run, fault: str = "", rejected: Rate | None = None) -> Command[Any] | None:
    """The one retry. A forced choice always finds something, so it needs the confirmation."""
    if state["choices"] or not (run.design.retry and run.design.confirm):
        return None
    need, rules = next(iter(state["needs"].items()))
    choices = [rate for rate in candidates(need, rules) if rate != rejected][: len(ascii_uppercase)]
    if not choices:
        return None
    if fault:
        complaint(fault, "Pick a rule from a list.")
    return go_to("look_up", choices=choices)


def _settled(state: State, rate: Rate | None) -> Command[Any]:
    (need, _), *later = state["needs"].items()
    rates = state["rates"] | {need: rate}
    return go_to("look_up" if later else "calculate", rates=rates, needs=dict(later), choices=[])


def _letters(choices: list[Rate]) -> type[RootModel[str]]:
    letters = (*ascii_uppercase[: len(choices)], "none")
    return create_model("Letter", __base__=RootModel[Literal[letters]])  # type: ignore[valid-type]
