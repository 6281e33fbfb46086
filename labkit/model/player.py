"""Decide, for each request, whether to replay a recording or to ask Ollama."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

from labkit.errors import ModelError
from labkit.files import paths
from labkit.model import recordings, server, settings
from labkit.model.faults import BAD_REQUEST, DeadEnd
from labkit.model.recordings import Json, Recording, Shelf
from labkit.trace import Span, mixes_builds

NOT_RECORDED = 409  # The status of a miss while only replays are allowed.
_REMEMBERED_REPLIES = 1000


@dataclass(frozen=True)
class Served:
    recording: Recording
    recorded: bool

    def as_span(self) -> Span:
        return Span(
            kind="model",
            name=self.recording.request["model"],
            seconds=self.recording.reply.get("total_duration", 0) / 1e9,
            recorded=self.recorded,
            build=self.recording.build["digest"],
        )


@dataclass
class Comparison:
    """Calls whose results will be compared, and which must therefore come from one build.

    It replays recordings of any build until a request has none. From then on it is live, and replays
    only what the installed build wrote.
    """

    is_live: bool
    on_live: Callable[[], object] = lambda: None
    calls: list[Span] = field(default_factory=list)
    # By request. They are noted here since a system may catch the error, and report a wrong answer.
    faults: dict[str, ModelError] = field(default_factory=dict)
    installed: dict[str, str | None] = field(default_factory=dict)
    _one_of_each_build: dict[tuple[str, str], Span] = field(default_factory=dict)

    def add(self, call: Span) -> None:
        self.calls.append(call)
        self._one_of_each_build[call.name, call.build] = call

    @property
    def is_mixed(self) -> bool:
        return mixes_builds([*self._one_of_each_build.values()])

    def go_live(self) -> None:
        if not self.is_live:
            self.is_live = True
            self.on_live()

    def start_again(self) -> None:
        """Forget the calls so far, which came from two builds."""
        self.go_live()
        self.calls.clear()
        self._one_of_each_build.clear()

    def check(self) -> None:
        if self.is_mixed:
            fix = "Set LABKIT_MODE=auto" if settings.mode() == "replay" else "Run `labkit setup`"
            raise ModelError(f"These recordings come from two builds of the model. {fix}, then try again.")


class Player:
    def __init__(self) -> None:
        self._comparison: Comparison | None = None
        self._model: str | None = None
        self._options: Json = {}
        self._is_aside = False
        self._recent: dict[str, Served] = {}
        self._unfinished: dict[str, Recording] = {}

    @cached_property
    def shipped(self) -> Shelf:
        return Shelf(course / "data" / "recordings" for course in self._courses())

    @cached_property
    def cached(self) -> Shelf:
        return Shelf([paths.cache_dir() / "replies"])

    def served_at(self, created_at: str) -> Served | None:
        """Where a reply came from. Its timestamp is the one unique field that LangChain passes on."""
        return self._recent.get(created_at)

    @contextmanager
    def comparison(self) -> Iterator[Comparison]:
        comparison = Comparison(is_live=settings.mode() == "live" or bool(settings.recording_log()))
        outer, self._comparison = self._comparison, comparison
        try:
            yield comparison
            comparison.check()
            self._unfinished.clear()  # Not reached on an interrupt, so even live mode can resume.
        finally:
            self._comparison = outer

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Within this, requests are the grader's. They are no part of a comparison, nor under its options."""
        saved = self._comparison, self._model, self._options
        self._comparison, self._model, self._options, self._is_aside = None, None, {}, True
        try:
            yield
        finally:
            self._comparison, self._model, self._options, self._is_aside = *saved, False

    @property
    def overrides(self) -> tuple[str | None, Json]:
        return self._model, self._options

    @contextmanager
    def overriding(self, model: str | None, options: Json) -> Iterator[None]:
        """Within this, every request goes to `model` with these options, whatever its client asked for."""
        self._model, self._options = model, options
        try:
            yield
        finally:
            self._model, self._options = None, {}

    def reply(self, path: str, raw_request: Json) -> Iterator[Json]:
        """Yield chunks as they come. A replay is a single chunk."""
        options = raw_request.get("options", {}) | self._options
        raw_request = raw_request | {"model": self._model or raw_request["model"], "options": options}
        request = recordings.canonical(raw_request)
        key = recordings.key_of(request)
        faults = self._comparison.faults if self._comparison else {}
        faults.pop(key, None)  # The system is trying again by itself.
        try:
            if served := self._replay(key, request):
                self._note(served)
                if refusal := served.recording.reply.get("error"):
                    raise ModelError(refusal, BAD_REQUEST)
                yield served.recording.reply
            else:
                yield from self._ask(path, key, request, raw_request)
        except ModelError as error:
            if error.status != BAD_REQUEST:
                faults[key] = error
            raise

    def _replay(self, key: str, request: Json) -> Served | None:
        mode, comparison = settings.mode(), self._comparison
        if mode == "live":
            resumed = self._unfinished.get(key) if comparison else None
            return Served(resumed, recorded=True) if resumed else None
        shipped = list(self.shipped.find(key))
        if shipped and not (comparison and comparison.is_live or settings.recording_log()):
            return Served(shipped[0], recorded=True)
        stored = [*shipped, *reversed(list(self.cached.find(key)))]
        if stored and mode != "replay" and (digest := self._installed_digest(request["model"])):
            stored = [one for one in stored if one.build["digest"] == digest]
        if not stored and mode == "replay":
            fix = 'To ask a live model, run labkit.configure(mode="auto") or set LABKIT_MODE=auto.'
            raise ModelError(self._miss(request, f"LABKIT_MODE is replay. {fix}"), NOT_RECORDED)
        return Served(stored[0], recorded=True) if stored else None

    def _installed_digest(self, model: str) -> str | None:
        known = self._comparison.installed if self._comparison else {}
        if model not in known:
            known[model] = None
            with suppress(ModelError):
                known[model] = server.installed_build(model)["digest"]
        return known[model]

    def _ask(self, path: str, key: str, request: Json, raw_request: Json) -> Iterator[Json]:
        try:
            build = server.installed_build(request["model"])
        except ModelError as error:
            is_expected = settings.mode() == "live" or self._comparison and self._comparison.is_live
            raise (
                error if is_expected else ModelError(self._miss(request, str(error)), error.status)
            ) from None
        build |= {"ollama": server.supported_version()}
        if self._comparison:
            self._comparison.installed[request["model"]] = build["digest"]
            self._comparison.go_live()
        chunks = []
        try:
            for chunk in server.stream_reply(path, raw_request):
                chunks.append(chunk)
                if chunk.get("done"):
                    self._keep(Recording(key=key, build=build, request=request, reply=merged(chunks)))
                yield chunk
        except DeadEnd as error:  # It is how the run ended, so a replay needs it too.
            self._keep(Recording(key=key, build=build, request=request, reply={"error": str(error)}))
            raise

    def _keep(self, recording: Recording) -> None:
        message = recording.reply.get("message", {})
        if message.get("thinking") and not (message.get("content") or message.get("tool_calls")):
            cause = "is a thinking model, and a stop word or the token limit ended it before it answered."
            fix = "Leave `reasoning` off, or choose a model that can answer without thinking."
            raise ModelError(f"{recording.request['model']} {cause} {fix}", BAD_REQUEST)
        if recordings.is_repeatable(recording.request):
            self.cached.keep(recording, paths.cache_dir() / "replies")
            if self._comparison:
                self._unfinished[recording.key] = recording
        self._note(Served(recording, recorded=False))

    def _note(self, served: Served) -> None:
        stamp = served.recording.reply.get("created_at", "")
        self._recent.pop(stamp, None)
        self._recent[stamp] = served
        if len(self._recent) > _REMEMBERED_REPLIES:
            del self._recent[next(iter(self._recent))]
        if self._comparison:
            self._comparison.add(served.as_span())
        if (log := settings.recording_log()) and recordings.is_repeatable(served.recording.request):
            recordings.append(Path(log), served.recording)

    def _miss(self, request: Json, reason: str) -> str:
        if self._is_aside:  # Nobody reads it, and the search for the nearest recording is slow.
            return reason
        if not recordings.is_repeatable(request):
            cause = "Sampling without a seed is never replayed: set temperature=0 or a seed, or go live."
            return f"{cause}\n{reason}"
        difference = recordings.difference_from_nearest(request, chain(self.shipped, self.cached))
        cause = "This prompt has no recording. Unless the change was a slip, it needs a live model."
        return f"{cause}\n{reason}\n{difference}".strip()

    @staticmethod
    def _courses() -> list[Path]:
        return list(dict.fromkeys([paths.course_dir(), paths.SHIPPED_COURSE]))


def merged(chunks: list[Json]) -> Json:
    """Join streamed chunks into the reply that Ollama gives when it does not stream."""
    whole = chunks[-1] | _joined(chunks, ("response", "thinking", "logprobs"))
    if "message" in whole:
        messages = [chunk.get("message", {}) for chunk in chunks]
        whole["message"] = whole["message"] | _joined(messages, ("content", "thinking", "tool_calls"))
    return whole


def _joined(parts: list[Json], names: tuple[str, ...]) -> Json:
    pieces = {name: [part[name] for part in parts if part.get(name)] for name in names}
    return {
        name: "".join(values) if isinstance(values[0], str) else list(chain(*values))
        for name, values in pieces.items()
        if values
    }


@cache
def the_player() -> Player:
    return Player()
