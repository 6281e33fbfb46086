"""What the nodes of one run work with. Every call to the model or a tool passes the breaker."""

import math
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from labkit.bank.bounded.prompts import Messages
from labkit.bank.narrow import bank_of, narrow_tools
from labkit.systems.breaker import Breaker, Limits

REPLY_TOKENS = 70


@dataclass(frozen=True)
class Design:
    """Each part can be switched off, to measure what it buys."""

    hints: bool = True
    schema: bool = True  # Off, the model writes freely. Its reply is still validated.
    plain_rules: bool = True
    retry: bool = True
    limits: Limits | None = Limits()
    confirm: bool = True


@dataclass
class Run:
    question: InitVar[str]
    tools: InitVar[Sequence[BaseTool]]
    llm: InitVar[BaseChatModel]
    design: Design
    opening: Messages = field(default_factory=list)

    def __post_init__(self, question: str, tools: Sequence[BaseTool], llm: BaseChatModel) -> None:
        self.ledger = bank_of(tools).transactions
        # A grammar lets a confused model add terms for ever. No sound reply is much longer than its question.
        self._llm = llm.model_copy(update={"num_predict": REPLY_TOKENS + min(len(question), 600) // 3})
        self._tools = {tool.name: tool for tool in narrow_tools(tools)}
        self._breaker = Breaker(self.design.limits) if self.design.limits else None
        self._results: dict[str, ToolMessage] = {}

    def ask(self, turns: Messages, shape: type[BaseModel]) -> str:
        return self._reply(turns, shape).text

    def ask_how_sure(self, turns: Messages, shape: type[BaseModel]) -> tuple[str, float]:
        """A reply of one word, and the probability that the model gave that word."""
        reply = self._reply(turns, shape, logprobs=True)
        tokens = reply.response_metadata.get("logprobs") or []
        chances = (math.exp(one["logprob"]) for one in tokens if one["token"].strip(' "').isalpha())
        return reply.text, next(chances, 1.0)

    def may_retry(self, turns: Messages) -> bool:
        return self.design.retry and len(turns) == 2

    def call(self, name: str, *requests: dict[str, str]) -> list[ToolMessage]:
        """One step of calls to a tool. What an earlier plan fetched is not fetched again."""
        keys = [str((name, arguments)) for arguments in requests]
        new = {key: args for key, args in zip(keys, requests, strict=True) if key not in self._results}
        calls = {key: ToolCall(name=name, args=args, id=key, type="tool_call") for key, args in new.items()}
        if self._breaker:
            self._breaker.admit([*calls.values()])
        self._results |= {key: self._tools[name].invoke(call) for key, call in calls.items()}
        return [self._results[key] for key in keys]

    def _reply(self, turns: Messages, shape: type[BaseModel], **options: Any) -> AIMessage:
        if self.design.schema:
            options["format"] = shape.model_json_schema()
        reply = self._llm.invoke([*self.opening, *turns], **options)
        if self._breaker:
            self._breaker.spend(reply)
        return reply
