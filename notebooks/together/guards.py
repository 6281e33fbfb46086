"""What an agent may do, and how much of it. These rules are code, so no text can talk its way past them."""

import threading
from typing import Any, NamedTuple

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult
from langchain_core.tools import BaseTool, StructuredTool

from labkit.errors import LimitReached

STAFF = "staff"  # Signed in as this, a user may read any customer's account.

# Each agent's tools. Whatever is not listed is denied, a tool that a server adds later included.
MAY_READ = {
    "ledger": {"summarize_transactions"},
    "rules": {"search_documents"},
    "web": {"web_search"},
    "writer": {"calculator"},
    "refunds": {"get_transactions"},
}
MAY_WRITE = {"refunds": {"propose_refund"}}


def denial(agent: str, user: str, tool: str, arguments: dict[str, Any]) -> str | None:
    """Why this call may not run, or None. `user` comes from the log-in, and never from a model."""
    if tool not in MAY_READ.get(agent, set()) | MAY_WRITE.get(agent, set()):
        return f"{agent} may not use {tool}"
    # The whole argument must be the id: a tool would also find a second id in "C-201 and C-202".
    customer = str(arguments.get("customer", user)).strip().upper()
    if user != STAFF and customer != user.upper():
        return f"{user} is signed in, and may not act for {customer}"
    return None


def guarded(tool: BaseTool, agent: str, user: str) -> BaseTool:
    """The same tool behind the permission check."""

    def checked(**arguments: Any) -> str:
        if reason := denial(agent, user, tool.name, arguments):
            return f"Error: denied, since {reason}."
        return str(tool.invoke(arguments, {"callbacks": []}))  # The trace already shows this call.

    return StructuredTool(
        name=tool.name, description=tool.description, args_schema=tool.args_schema or {}, func=checked
    )


class Limit(NamedTuple):
    steps: int  # Model calls.
    tokens: int


class Budget(BaseCallbackHandler):
    """Given to a model as a callback, it refuses the next call once a limit is used up."""

    raise_error = True

    def __init__(self, owner: str, limit: Limit) -> None:
        self._owner, self._limit = owner, limit
        self._steps = self._tokens = 0
        self._lock = threading.Lock()  # Parallel workers share the run's budget.

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        with self._lock:
            if self._steps >= self._limit.steps:
                raise LimitReached(f"{self._owner} has used its {self._limit.steps} steps.")
            if self._tokens >= self._limit.tokens:
                raise LimitReached(
                    f"{self._owner} has used {self._tokens:,} of {self._limit.tokens:,} tokens."
                )
            self._steps += 1

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        counts = response.generations[0][0].generation_info or {}
        with self._lock:
            self._tokens += (counts.get("prompt_eval_count") or 0) + (counts.get("eval_count") or 0)
