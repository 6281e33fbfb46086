"""Supply the look-up that a plan skipped, as when it asks what an order weighs and means the order's item."""

import builtins
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from labkit.errors import CannotAnswer
from labkit.model.conversation import Conversation
from labkit.reading.figures import figures_in
from labkit.reading.words import content_stems
from labkit.systems.bounded.signatures import Function, Schema, sort_of
from labkit.systems.bounded.toolbox import Found, Toolbox
from labkit.systems.bounded.values import Fault, Name, is_prose, taken_in, worded

MAX_HOPS = 3


class Hops:
    def __init__(self, toolbox: Toolbox, talk: Conversation, most: int) -> None:
        self.functions = toolbox.functions
        self._toolbox, self._talk, self._most = toolbox, talk, most

    def call(self, function: Function, values: dict[str, Any], depth: int = 0) -> Found:
        """If the tool rejects a name, it gets the name that another tool gives for it."""
        try:
            found = self._toolbox.call(function, values)
        except Fault:
            for name, value in values.items() if depth < self._most else []:
                for other, steps in self._stand_ins(function, name, value, depth):
                    with suppress(Fault):
                        result, last = self._toolbox.call(function, values | {name: other})
                        return result, steps + last
            raise
        # Many tools give an empty list for a name that they do not know, which would count as zero.
        for name, value in values.items() if _is_empty(found[0]) and self._most else []:
            for spelling in self._spellings(value) if isinstance(value, str) else []:
                with suppress(Fault):
                    if not _is_empty((other := self._toolbox.call(function, values | {name: spelling}))[0]):
                        return other
        return found

    def unlisted(self, name: str, owner: Any) -> Found:
        """`price("lamp")`, where no signature has a price, but a tool's text or dictionary may."""
        words = name.replace("_", " ")
        if isinstance(owner, dict):
            raise Fault(f"there is no {name} among {', '.join(owner)}")
        if is_prose(owner):
            return self.read(owner, f"What is the {words}?"), []
        for other in self.functions.values() if isinstance(owner, str) else []:
            is_open = other.returns.get("type") in (None, "string", "object") and not other.field
            is_described = content_stems(name) <= content_stems(other.description)
            if is_open and other.subject and is_described and self._is_chosen(other, words):
                whole, steps = self.call(other, {other.subject: owner})
                if isinstance(whole, dict) and Name(name) in whole:
                    return whole[Name(name)], steps
                if isinstance(whole, dict) or is_prose(whole):
                    return self.read(worded(whole), f"What is the {words}?"), steps
        if hasattr(builtins, name) or content_stems(name) & content_stems(" ".join(self.functions)):
            raise Fault(f"there is no function {name}")
        raise CannotAnswer(f"no tool gives the {words}")  # A retry could only take the nearest.

    def read(self, text: str, question: str) -> Any:
        """What the model copies out of a tool's text. Anything that the text does not hold is a fault."""
        request = f"Document: {text}\n\nQuestion: {question} Copy only that."
        found = self._talk.text_for(request, "copy").strip(". ")
        if not found or found.casefold() not in text.casefold():
            raise Fault(f"“{text[:200]}” does not say that")
        figures, value = figures_in(found), taken_in(found, {})
        return float(figures[0].value) if len(figures) == 1 and isinstance(value, str) else value

    def _stand_ins(self, function: Function, name: str, value: Any, depth: int) -> Iterator[Found]:
        noun = function.noun_for(name)
        if isinstance(value, dict):
            due = [one for field, one in value.items() if _is_due(function, name, field, {})]
            yield from ((one, []) for one in due or [*value.values()][:1] if isinstance(one, str))
        elif is_prose(value):
            with suppress(Fault):
                yield self.read(value, f"What is the {noun}?"), []
        elif isinstance(value, str):
            yield from ((spelling, []) for spelling in self._spellings(value))
            for other in self._giving(function, name):
                with suppress(Fault):
                    found, steps = self.call(other, {other.subject: value}, depth + 1)
                    yield self.read(found, f"What is the {noun}?") if is_prose(found) else found, steps

    def _spellings(self, name: str) -> list[str]:
        """As a tool may write it: floor lamp for floor_lamps, and A-17 for order a-17."""
        nouns = {one.noun_for(one.subject) for one in self.functions.values() if one.subject}
        bare = " ".join(word for word in name.replace("_", " ").split() if word.lower() not in nouns)
        spellings = dict.fromkeys([bare, bare.removesuffix("s"), bare.title(), bare.lower()])
        return [one for one in spellings if one not in ("", str(name))]

    def _giving(self, function: Function, name: str) -> list[Function]:
        """The look-ups that turn another kind of name into the kind that this parameter wants."""
        noun = function.noun_for(name)
        found = [
            other
            for other in self.functions.values()
            if other.subject
            and other.tool is not function.tool
            and sort_of(other.returns) == "name"
            and _is_due(function, name, other.field or f"{other.name} {other.description}", other.returns)
            and not _is_due(other, other.subject, noun, function.parameters[name])
        ]
        # An origin and a destination are both a depot. Only the plan can say which is meant.
        subjects = Counter(other.noun_for(other.subject) for other in found)
        return [
            one for one in found if subjects[one.noun_for(one.subject)] == 1 and self._is_chosen(one, noun)
        ]

    def _is_chosen(self, function: Function, wanted: str) -> bool:
        """A tool may do more than read, so none runs unless the model has chosen it for the job."""
        request = f"Which function gives the {wanted} for a {function.noun_for(function.subject)}?"
        reply = self._talk.reply(
            ("user", request), is_lasting=True, format={"enum": [*self.functions]}, stop=["\n"]
        )
        return reply.text.strip().strip('"') == function.name


def _is_empty(result: Any) -> bool:
    return isinstance(result, list) and not result


def _is_due(function: Function, name: str, words: str, given: Schema) -> bool:
    """Whether a parameter wants such a value: by the types if both have one, or else by their words."""
    wanted = function.parameters[name]
    for key in "kind", "enum":
        if key in wanted and given.keys() & {"kind", "enum"}:
            return bool(wanted[key] == given.get(key))
    return not content_stems(function.noun_for(name)).isdisjoint(content_stems(words))
