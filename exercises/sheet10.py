"""The checks of sheet 10. None uses a real model or the network."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from checking import Case, Exercise, Raised, Sheet, attempt, compared


class Busy(Exception):
    """The server asks us to come back, in `retry_after` seconds if it says when."""

    def __init__(self, retry_after: float | None = None) -> None:
        self.retry_after = retry_after


def _named(result: Any) -> Any:
    return type(result.error).__name__ if isinstance(result, Raised) else result


def _stream(join: Callable[..., Any]) -> Iterator[Case]:
    def chunk(text: str, done: bool = False) -> str:
        return json.dumps({"message": {"role": "assistant", "content": text}, "done": done})

    for what, lines, expected, hint in [
        ("a whole reply", [chunk("It is"), chunk(" 42"), chunk("", True)], "It is 42", "Add no spaces."),
        ("text in the last chunk", [chunk("4"), chunk("2", True)], "42", "The last chunk counts too."),
        ("a stream that breaks off", [chunk("It is 4")], "RuntimeError", "No chunk said done."),
        ("an error", [chunk("It"), '{"error": "crashed"}'], "RuntimeError", "That chunk has no message."),
    ]:
        yield compared(what, _named(attempt(join, lines)), expected, hint)


def _backoff(retrying: Callable[..., Any]) -> Iterator[Case]:
    cases: list[tuple[str, list[Exception], Any, str]] = [
        ("works at once", [], ("ok", []), "Wait only after a failure."),
        ("busy three times", [Busy()] * 3, ("ok", [1, 2, 4]), "Double the wait each time."),
        ("told to wait 7 s", [Busy(7), Busy()], ("ok", [7, 2]), "retry_after replaces that one wait."),
        ("always busy", [Busy()] * 9, ("Busy", [1, 2, 4]), "After the fourth try, raise without waiting."),
        ("a bug", [KeyError()], ("KeyError", []), "Catch only Busy."),
    ]
    for what, errors, expected, hint in cases:
        waits: list[float] = []

        def call(errors: list[Exception] = errors) -> str:
            if errors:
                raise errors.pop(0)
            return "ok"

        yield compared(what, (_named(attempt(retrying, call, waits.append)), waits), expected, hint)


def _schemas(schema_of: Callable[..., Any]) -> Iterator[Case]:
    def fee(amount: float, kind: str = "transfer") -> None:
        """The fee on an amount."""

    def today() -> None:
        """The date."""

    for function, types, required in [
        (fee, {"amount": "number", "kind": "string"}, ["amount"]),
        (today, {}, []),
    ]:
        expected = {
            "name": function.__name__,
            "description": function.__doc__,
            "types": types,
            "required": required,
        }
        hint = "An argument is required if it has no default."
        yield compared(function.__name__, attempt(schema_of, function), expected, hint)


def _chunking(chunks: Callable[..., Any]) -> Iterator[Case]:
    for text, size, overlap, expected, hint in [
        ("a b c d e f", 3, 0, ["a b c", "d e f"], "Split into words, and join each slice."),
        ("a b c d e f", 3, 1, ["a b c", "c d e", "e f"], "Each chunk starts size - overlap words on."),
        ("a b c d e", 3, 1, ["a b c", "c d e"], "A last chunk with no new word is left out."),
        ("a", 3, 1, ["a"], "A short text is one chunk."),
    ]:
        yield compared(
            f"{text}; size {size}, overlap {overlap}", attempt(chunks, text, size, overlap), expected, hint
        )


def _cascade(cascade: Callable[..., Any]) -> Iterator[Case]:
    cases: list[tuple[str, list[str | None], Any, str]] = [
        ("the cheap one is right", ["12", "13"], ("12", 1), "Stop at the first reply that passes."),
        ("the cheap one fails the test", ["no idea", "13"], ("13", 2), "Go on to the next model."),
        ("the cheap one is down", [None, "13"], ("13", 2), "Catch OSError, and go on."),
        ("none passes", ["no idea", "sorry"], (None, 2), "Never return a reply that failed the test."),
    ]
    for what, replies, expected, hint in cases:
        asked: list[str | None] = []

        def model(reply: str | None, asked: list[str | None] = asked) -> Callable[[str], str]:
            def ask(_: str) -> str:
                asked.append(reply)
                if reply is None:
                    raise ConnectionRefusedError
                return reply

            return ask

        answer = attempt(cascade, "How much?", [model(reply) for reply in replies], str.isdigit)
        yield compared(f"{what} (answer, calls)", (answer, len(asked)), expected, hint)


sheet = Sheet(
    Exercise("read a stream", _stream),
    Exercise("back off", _backoff),
    Exercise("a schema from a function", _schemas),
    Exercise("chunks that overlap", _chunking),
    Exercise("a cascade", _cascade, "The models in this check are scripted."),
)
check, summary = sheet.check, sheet.summary
