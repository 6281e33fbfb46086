"""The checks of sheet 1. Only `score` needs a model."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from checking import Case, Exercise, NotStarted, Sheet, filled_in, with_real_model
from description_rules import RULE_CHECK_NOTE, halves, line_case

import labkit
lazy from labkit.experiments.choice import likeliest
lazy from labkit.experiments.descriptions import Question, load_questions, load_variants, offer, probe_shares

TOOLS = ("calculator", "web_search", "search_documents")
BROKEN_TOOLS = ("get_transactions", "weather", "convert_currency")
REQUESTS = (
    "What is the bank's fee for a transfer?",
    "What is the population of Peru?",
    "Multiply these numbers: 38 and 51.",
)
UNDECIDED = "cannot tell"

_FILLER = {"a", "an", "and", "the", "of", "for", "to", "is", "it", "in", "or", "what", "these", "use", "s"}


def score(descriptions: Mapping[str, str]) -> Any:
    """Have a model choose for questions that you have not seen, under your lines and under vague ones."""
    if not _are_written(descriptions):
        return print("Write all three descriptions in exercise 1 first.")
    return with_real_model(lambda: _score(descriptions))


def _score(descriptions: Mapping[str, str]) -> Any:
    versions = {"yours": descriptions, "vague": load_variants()["vague"]}

    def choose(question: Question, lines: str) -> dict[str, Any]:
        offered = offer({tool: versions[lines][tool] for tool in TOOLS}, "opaque", question.rotation)
        chosen = likeliest(probe_shares(question.question, offered))
        return {"needed": question.right[0], "chosen": chosen, "right": chosen in question.right}

    results = labkit.sweep(choose, load_questions("unseen"), lines=list(versions))
    misses = results.query("lines == 'yours' and not right").value_counts(["needed", "chosen"])
    for needed, chosen, count in misses.reset_index().to_numpy():
        print(f"With your lines, {count} meant for {needed} went to {chosen}.")
    return labkit.plot_rates(labkit.rates(results, "lines"), "Unseen questions, with the tools' names hidden")


def intern(request: str, descriptions: Mapping[str, str]) -> tuple[str, str]:
    """The tool whose line shares most words with the request, and the count behind that choice."""
    points, working = {}, []
    for tool in TOOLS:
        when, when_not = (sorted(_words(half) & _words(request)) for half in halves(descriptions[tool]))
        points[tool] = len(when) - len(when_not)
        shared = [f"+{word}" for word in when] + [f"-{word}" for word in when_not]
        working.append(f"{tool}: {' '.join(shared) or 'no word'}")
    best = [tool for tool in TOOLS if points[tool] == max(points.values()) > 0]
    return best[0] if len(best) == 1 else UNDECIDED, "; ".join(working)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z]+", text.lower()) if word not in _FILLER}


def _name(answer: Any) -> str:
    """A tool's name however it was typed, or the tool itself."""
    name = str(getattr(answer, "name", answer)).strip().lower()
    return name.replace(" ", "_") if name.replace(" ", "_") in TOOLS else name


def _are_written(lines: Any) -> bool:
    return isinstance(lines, Mapping) and all(
        isinstance(lines.get(t), str) and lines[t].strip() for t in TOOLS
    )


def _lines(lines: Any, tools: tuple[str, ...]) -> list[Case]:
    if not isinstance(lines, Mapping):
        raise NotStarted(f"Give a dictionary with the keys {', '.join(tools)}.")
    return [line_case(tool, lines.get(tool)) for tool in tools]


def _intern(descriptions: Any, guesses: Any) -> Iterator[Case]:
    if not _are_written(descriptions):
        raise NotStarted("The intern reads your lines from exercise 1. Write those first.")
    for request, guess in zip(REQUESTS, filled_in(guesses, REQUESTS), strict=True):
        pick, working = intern(request, descriptions)
        yield Case(request, _name(guess), f"{pick} ({working})", _name(guess) == pick)


def _tokyo(descriptions: Any, plan: Any, quote: Any) -> Iterator[Case]:
    if not _are_written(descriptions):
        raise NotStarted("Choose from your lines in exercise 1. Write those first.")
    steps = [_name(step) for step in plan] if isinstance(plan, list | tuple) else []
    if not steps or set(steps) - set(TOOLS):
        raise NotStarted(f"Make plan a list of names from: {', '.join(TOOLS)}.")
    if steps[0] == "calculator":
        hint = "What would you type into the calculator? The question does not give the population."
    elif "search_documents" in steps:
        hint = "Is Tokyo's population one of the bank's rules? Reread your line for search_documents."
    elif "calculator" not in steps:
        hint = "A search finds the population. Which of your lines covers taking 15% of it?"
    else:
        hint = "Two calls are enough. Which one adds nothing?"
    is_right = steps == ["web_search", "calculator"]
    yield Case("the plan", ", ".join(steps), "one tool to get the number, then one to use it", is_right, hint)
    quoted = " ".join(str(quote).lower().split()).strip(".,\"'“” ")
    when = " ".join(halves(descriptions[steps[0]])[0].split())
    is_quoted = bool(_words(quoted)) and _words(quoted) <= _words(when)
    expected = f"words from the 'when' part of your line for {steps[0]}"
    yield Case("the quote", str(quote), expected, is_quoted, "Copy the words that name a kind of question.")


sheet = Sheet(
    Exercise("three descriptions", lambda lines: _lines(lines, TOOLS), RULE_CHECK_NOTE),
    Exercise("the intern", _intern),
    Exercise("the Tokyo question", _tokyo),
    Exercise("repairs", lambda lines: _lines(lines, BROKEN_TOOLS), RULE_CHECK_NOTE),
)
check, summary = sheet.check, sheet.summary
