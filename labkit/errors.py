"""Errors whose message names the cause and the fix, so a traceback would add nothing."""


class LabkitError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"labkit: {self}"]


class ModelError(LabkitError):
    """The model gave no reply. `status` is the HTTP status under which the relay passes this on."""

    def __init__(self, message: str, status: int = 503) -> None:
        super().__init__(message)
        self.status = status


class LimitReached(LabkitError):
    """A circuit breaker ended the run. In a trace, the outcome is `stopped`."""


class CannotAnswer(Exception):
    """From a tool that was rightly called and has no answer. `bounded` refuses, and tries no other plan."""
