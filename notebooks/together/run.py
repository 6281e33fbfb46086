"""One run of a team: each agent's steps, joined into one trace."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langchain_core.language_models import BaseChatModel

import labkit
from labkit.trace import Outcome, Span, Trace
from together.guards import Budget, Limit


class Halted(Exception):
    """An agent failed or reached a limit. The trace ends with the cause."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace


class TeamRun:
    def __init__(self, question: str, per_agent: Limit, per_run: Limit) -> None:
        self._spans = [Span(kind="question", output=question)]
        self._per_agent, self._shared = per_agent, Budget("The run", per_run)
        self._budgets: dict[str, Budget] = {}

    def model_for(self, agent: str, **options: Any) -> BaseChatModel:
        own = self._budgets.setdefault(agent, Budget(f"The agent {agent}", self._per_agent))
        return labkit.chat_model(callbacks=[own, self._shared], **options)

    def do[Result](self, agent: str, work: Callable[[], Result]) -> Result:
        return self.do_at_once([(agent, work)])[0]

    def do_at_once[Result](self, jobs: Sequence[tuple[str, Callable[[], Result]]]) -> list[Result]:
        """Each job is traced on a clock of its own, so that a replay shows the overlap that was recorded."""
        works, began = [work for _, work in jobs], self._now()
        with ThreadPoolExecutor() as pool:  # A lone job stays in this thread, where an interrupt reaches it.
            done = list((pool.map if len(jobs) > 1 else map)(_traced, works))
        for (agent, _), (trace, _) in zip(jobs, done, strict=True):
            self._spans += [
                span.model_copy(update={"agent": agent, "start": began + span.start})
                for span in trace.spans[1:]
            ]
        if halted := [trace for trace, results in done if not results]:
            raise Halted(Trace(spans=self._spans, outcome=halted[0].outcome))
        return [results[0] for _, results in done]

    def hand_over(self, sender: str, receiver: str, message: str) -> None:
        self._spans.append(
            Span(kind="handoff", agent=sender, name=receiver, output=message, start=self._now())
        )

    def end(self, outcome: Outcome, answer: str, value: float | None = None) -> Trace:
        return Trace(spans=self._spans, outcome=outcome, answer=answer, value=value, read_by="system")

    def _now(self) -> float:
        return max(span.start + span.seconds for span in self._spans)


def _traced[Result](work: Callable[[], Result]) -> tuple[Trace, list[Result]]:
    """The trace of the work, and its result in a list that stays empty if it broke off."""
    results: list[Result] = []

    def keep(_: str) -> str:
        results.append(work())
        return "Done."

    return labkit.capture(keep, ""), results
