"""A circuit breaker for one run, and the same breaker as middleware for `create_agent`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.messages import AIMessage, ToolCall
from langgraph.channels import UntrackedValue

from labkit.errors import LimitReached
from labkit.model.capture import WARNING_EVENT

WARN_AT = 0.8


@dataclass(frozen=True)
class Limits:
    calls_per_step: int = 8
    calls_per_run: int = 12
    tokens: int = 32_000  # Read and written, whether or not Ollama had the prompt's start at hand.


class Breaker:
    """Counts what one run uses. It warns once at 80% of a limit, and raises `LimitReached` past it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._calls: set[str] = set()
        self._tokens = 0
        self._warned: set[str] = set()

    def admit(self, calls: Sequence[ToolCall]) -> None:
        """Ask before running the tool calls of one step. If one may not run, none does."""
        self._measure("tool calls in one step", len(calls), self._limits.calls_per_step)
        self._measure("tool calls in the run", len(self._calls) + len(calls), self._limits.calls_per_run)
        for call in calls:
            spelled = f"{call['name']} {json.dumps(call['args'], sort_keys=True, ensure_ascii=False)}"
            if spelled in self._calls:
                raise LimitReached(f"The same call was made twice: {spelled}")
            self._calls.add(spelled)

    def spend(self, reply: AIMessage) -> None:
        """Report each reply of the model. Its cost is known only afterwards, so the last call overshoots."""
        self._tokens += reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
        self._measure("tokens", self._tokens, self._limits.tokens)

    def _measure(self, what: str, used: int, limit: int) -> None:
        if used > limit:
            raise LimitReached(f"{used:,} {what}, where the limit is {limit:,}.")
        if used and used >= WARN_AT * limit and what not in self._warned:
            self._warned.add(what)
            warning = f"Warning: {used:,} {what}, of {limit:,} allowed."
            dispatch_custom_event(WARNING_EVENT, {"output": warning})


class _State(AgentState):
    breaker: NotRequired[Annotated[Breaker, UntrackedValue, PrivateStateAttr]]


class BreakerMiddleware(AgentMiddleware[_State]):
    """The counts live in the run's state, so that runs of one agent never share them."""

    state_schema = _State

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()

    def after_model(self, state: _State, runtime: Any) -> dict[str, Any]:
        breaker, reply = state.get("breaker") or Breaker(self._limits), state["messages"][-1]
        if isinstance(reply, AIMessage):
            breaker.spend(reply)
            breaker.admit(reply.tool_calls)
        return {"breaker": breaker}
