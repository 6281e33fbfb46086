"""A small HTTP server on loopback that speaks Ollama's protocol, in front of the player."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from typing import Any

from ollama import ResponseError
from pydantic import BaseModel, ValidationError

from labkit.errors import LabkitError, ModelError
from labkit.model import environment, server, settings
from labkit.model.faults import PASSING
from labkit.model.player import merged, the_player
from labkit.model.recordings import Json

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 8_000_000

# Once a reply has begun, Ollama's protocol can carry an error's text but not its status.
_status_in_mid_reply: dict[str, int] = {}


def url() -> str:
    """The address to give a client as its `base_url`. The relay starts on first use."""
    environment.bypass_proxy_for(LOOPBACK)
    return f"http://{LOOPBACK}:{_running_relay().server_port}"


def unwrapped[OurError: LabkitError](error: OurError | ResponseError) -> OurError | ModelError:
    """The error that the relay sent, out of the wrapping in which Ollama's client raises it."""
    if not isinstance(error, ResponseError):
        return error
    status = error.status_code if error.status_code > 0 else _status_in_mid_reply.get(error.error, PASSING)
    return ModelError(error.error, status)


def _status_of(error: LabkitError) -> int:
    return error.status if isinstance(error, ModelError) else 500


@cache
def _running_relay() -> ThreadingHTTPServer:
    relay = _Relay((LOOPBACK, 0), _Handler)
    threading.Thread(target=relay.serve_forever, name="labkit-relay", daemon=True).start()
    _shorten_tracebacks()
    return relay


def _shorten_tracebacks() -> None:
    """In a notebook, show the relay's message alone, and not under ten frames of LangChain."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None

    def show(shell: Any, kind: type, error: ResponseError, traceback: Any, tb_offset: Any = None) -> None:
        shell.showtraceback((ModelError, unwrapped(error), traceback))

    if shell:
        shell.set_custom_exc((ResponseError,), show)


class _Relay(ThreadingHTTPServer):
    request_queue_size = 128  # `llm.batch` opens many connections at once.


class _Options(BaseModel, strict=True):
    temperature: float | None = None
    seed: int | None = None


class _Request(BaseModel):
    """The fields that we read ourselves. Ollama judges the rest."""

    model: str
    messages: list[Json] | None = None
    options: _Options | None = None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # An interrupted cell hangs up; its unfinished reply is dropped.
            super().handle()

    def do_GET(self) -> None:
        if self.path != "/api/tags":
            return self._send_error(self._unknown_path())
        names = {recording.request["model"] for recording in the_player().shipped}
        if settings.mode() != "replay":
            with suppress(ModelError):
                names |= {entry["name"] for entry in server.installed_models()}
        return self._send(200, {"models": [{"name": name, "model": name} for name in sorted(names)]})

    def do_POST(self) -> None:
        try:
            request = self._read_request()
            chunks = the_player().reply(self.path, request)
            if request.get("stream") is False:
                return self._send(200, merged(list(chunks)))
            first = next(chunks)  # Before the headers, so that a failure gets its own status.
        except LabkitError as error:
            return self._send_error(error)
        return self._stream(chain([first], chunks))

    def _read_request(self) -> Json:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            raise ModelError(f"A request needs a Content-Length of at most {MAX_REQUEST_BYTES:,} bytes.", 413)
        body = self.rfile.read(int(length))
        if "Origin" in self.headers:
            raise ModelError("The relay does not serve web pages.", 403)
        if self.path not in ("/api/chat", "/api/generate"):
            raise self._unknown_path()
        try:
            _Request.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]
            raise ModelError(f"Bad request at {list(fault['loc'])}: {fault['msg']}", 400) from error
        return {name: value for name, value in json.loads(body).items() if value is not None}

    def _unknown_path(self) -> ModelError:
        return ModelError(f"The relay serves /api/chat, /api/generate and /api/tags, not {self.path}.", 404)

    def _stream(self, chunks: Iterator[Json]) -> None:
        self._start(200, "application/x-ndjson", ("Transfer-Encoding", "chunked"))
        try:
            for chunk in chunks:
                self._write_chunk(chunk)
        except LabkitError as error:
            _status_in_mid_reply[str(error)] = _status_of(error)
            self._write_chunk({"error": str(error)})
        self.wfile.write(b"0\r\n\r\n")

    def _write_chunk(self, chunk: Json) -> None:
        line = json.dumps(chunk).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))

    def _send_error(self, error: LabkitError) -> None:
        self.close_connection = True  # The body may be unread.
        self._send(_status_of(error), {"error": str(error)})

    def _send(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self._start(status, "application/json", ("Content-Length", str(len(data))))
        self.wfile.write(data)

    def _start(self, status: int, content_type: str, framing: tuple[str, str]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header(*framing)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the access log out of the notebook."""
