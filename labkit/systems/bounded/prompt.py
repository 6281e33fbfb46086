"""What the planner reads. Every question on the same tools opens alike, so Ollama reads that part once."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from string import Template

import yaml

from labkit.model.conversation import Turn
from labkit.reading.words import content_stems, words_in
from labkit.systems.bounded.signatures import Function, Schema, shown, sort_of
from labkit.tools.own import EXAMPLES, Domain
from labkit.tools.ranking import Index

# A domain's first examples take the place of ours. Of the rest, a question gets those most like it.
FIXED_EXAMPLES, NEAREST_EXAMPLES = 5, 2

_TEXT = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())


def opening(functions: Sequence[Function], domain: Domain) -> list[Turn]:
    lines = []
    for description, [*group] in groupby(functions, lambda one: one.description):
        if group[0].field and group[0].subject:
            noun = group[0].noun_for(group[0].subject)
            lines += [f"{one.stub()}: the {noun}'s {one.field.replace('_', ' ')}" for one in group]
            lines[-1] += f". {description}"
        else:
            lines.append(f"{', '.join(one.stub() for one in group)}: {description}")
    own = list(domain.examples.items())[:FIXED_EXAMPLES]
    ours = (
        _filled_in([one for one in functions if EXAMPLES not in (one.tool.metadata or {})])
        if len(own) < FIXED_EXAMPLES
        else []
    )
    return [("system", "\n".join([_TEXT["instructions"], *lines])), *_turns([*ours, *own], domain)]


def request(question: str, terms: list[str], domain: Domain) -> list[Turn]:
    if not (examples := list(domain.examples.items())[FIXED_EXAMPLES:]):
        return [("user", _with_hints(question, terms))]
    found = Index(("", text) for text, _ in examples).search(question, len(examples))

    def likeness(place: int) -> float:
        own = set(domain.terms_in(examples[place][0]))
        by_words = 1 / (1 + found.index(place)) if place in found else 0
        return len(own.intersection(terms)) / max(1, len(own.union(terms))) + by_words

    nearest = [examples[place] for place in sorted(range(len(examples)), key=likeness)[-NEAREST_EXAMPLES:]]
    return [*_turns(nearest, domain), ("user", _with_hints(question, terms))]


def _with_hints(question: str, terms: list[str]) -> str:
    return question + f"\nUse: {', '.join(terms)}" * bool(terms)


def _turns(examples: Iterable[tuple[str, str]], domain: Domain) -> Iterator[Turn]:
    for question, plan in examples:
        yield from [("user", _with_hints(question, domain.terms_in(question))), ("assistant", plan)]


def _filled_in(functions: Sequence[Function]) -> Iterator[tuple[str, str]]:
    def giving(sort: str) -> list[Function]:
        return [one for one in functions if one.subject and sort_of(one.returns) == sort]

    def numbers_of(words: str) -> list[Function]:
        """An example that gave a carrier a price would teach the model to mix them up."""
        return [one for one in numbers if content_stems(one.noun_for(one.subject)) & content_stems(words)]

    numbers, groups = giving("number"), giving("list")
    alike = numbers_of(numbers[0].noun_for(numbers[0].subject)) if numbers else []
    chosen = {"size": numbers[:1], "other": (alike[1:] or numbers)[-1:], "day": giving("date")}
    for blank, found in [("group", groups[:1]), ("set", groups[-1:])]:
        members = numbers_of(f"{found[0].name} {shown(found[0].returns)}") if found else []
        chosen |= {blank: found, f"{blank}_size": members or numbers}
    blanks = {blank: found[0].name for blank, found in chosen.items() if found}
    blanks |= {f"{blank}_words": " ".join(words_in(name)) for blank, name in blanks.items()}
    if wide := next((one for one in functions if len(one.required) > 1), None):
        values = {name: _made_up(wide.parameters[name]) for name in wide.required}
        listed = " and ".join(f"{' '.join(words_in(name))} {value}" for name, value in values.items())
        blanks["wide_question"] = f"What is the {' '.join(words_in(wide.name))} for {listed}?"
        blanks["wide_plan"] = f"{sort_of(wide.returns)}: {wide.name}({json.dumps([*values.values()])[1:-1]})"
    for question, plan in (map(Template, pair) for pair in _TEXT["examples"]):
        if blanks.keys() >= {*question.get_identifiers(), *plan.get_identifiers()}:
            yield question.substitute(blanks), plan.substitute(blanks)


def _made_up(schema: Schema) -> object:
    return [
        *schema.get("enum", []),
        {"number": 4, "date": "2019-05-06", "yes/no": True}.get(sort_of(schema), "Q-7"),
    ][0]
