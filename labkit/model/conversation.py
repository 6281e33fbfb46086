"""Calls to the model that all open with the same messages.

Ollama keeps only the last prompt. A tool that asked in a prompt of its own would make the next question
wait while the whole opening is read again.
"""

import json
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from labkit.model.chat import chat_model
from labkit.model.player import Player, the_player

type Turn = tuple[str, str]

# Asked whether a text fits a question, a small model says yes to anything. Asked to answer the question
# from the text, it does notice when it cannot.
NO_ANSWER = "Unanswerable"
_STRICTLY = (
    "Answer strictly from the document. If the information needed to answer the question is not available "
    f"in the document, say only: {NO_ANSWER}."
)

_lasting: WeakKeyDictionary[Player, dict[str, AIMessage]] = WeakKeyDictionary()


class Conversation:
    def __init__(
        self,
        llm: BaseChatModel | None = None,
        opening: Sequence[Turn] = (),
        on_reply: Callable[[AIMessage], object] = lambda _: None,
    ) -> None:
        self._llm, self._opening, self._on_reply = llm or chat_model(), opening, on_reply

    def reply(self, *turns: Turn, tokens: int = 100, is_lasting: bool = False, **options: Any) -> AIMessage:
        """A lasting reply is about the tools and not the question, so later runs need not wait for it."""
        if is_lasting:
            player = the_player()
            replies = _lasting.setdefault(player, {})
            key = repr((getattr(self._llm, "model", None), player.overrides, self._opening, turns, options))
            if key not in replies:
                replies[key] = self.reply(*turns, tokens=tokens, **options)
            return replies[key]
        reply = self._llm.model_copy(update={"num_predict": tokens}).invoke(
            [*self._opening, *turns], **options
        )
        self._on_reply(reply)
        return reply

    def chance(self, request: str, word: str, is_lasting: bool = False) -> float:
        """The probability that the reply starts with the word. It costs one token."""
        reply = self.reply(("user", request), tokens=1, is_lasting=is_lasting, logprobs=True, top_logprobs=20)
        [first, *_] = reply.response_metadata.get("logprobs") or [{}]
        tokens = first.get("top_logprobs") or [{"token": reply.text, "logprob": 0}]
        return sum(
            math.exp(one["logprob"])
            for one in tokens
            if len(start := one["token"].strip().lower()) > 1 and word.lower().startswith(start)
        )

    def doubt(self, document: str, question: str, is_lasting: bool = False) -> float:
        """How likely the model thinks it that the document does not answer the question."""
        return self.chance(
            f"{_STRICTLY}\nDocument: {document}\n\nQuestion: {question}", NO_ANSWER, is_lasting
        )

    def text_for(self, request: str, field: str, is_lasting: bool = False) -> str:
        schema = {"type": "object", "properties": {field: {"type": "string"}}, "required": [field]}
        with suppress(ValueError, KeyError, TypeError):  # A reply that was cut off.
            return str(
                json.loads(
                    self.reply(("user", request), tokens=200, is_lasting=is_lasting, format=schema).text
                )[field]
            )
        return ""


current: ContextVar[Conversation | None] = ContextVar("conversation", default=None)
