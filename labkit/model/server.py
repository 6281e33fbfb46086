"""Talk to the real Ollama server. Every `ModelError` from here has one of the statuses in `faults`."""

import json
import os
import re
import shutil
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from ipaddress import ip_address
from typing import Literal

import httpx
from ollama._client import _parse_host
from socksio import SOCKSError

from labkit.errors import ModelError
from labkit.model import environment, settings
from labkit.model.catalog import RECIPES, library_name, listed_name, setup_command
from labkit.model.faults import BAD_REQUEST, PASSING, UNAVAILABLE, UPDATE, DeadEnd, refusal
from labkit.model.recordings import Json

REPEATING = "The model kept repeating one token, so Ollama ended its reply."
OVERRULED = (
    "Ollama uses the prompt template inside the weights, in place of the course's. "
    "Set OLLAMA_GO_TEMPLATE=1 where Ollama starts, and restart it."
)

_STATUS_TIMEOUT_SECONDS = 5
_NOTICE_AFTER_SECONDS = 60
_REPEATS_BEFORE_ABORT = 30  # After that many of one token, Ollama ends a reply without a word.
_OLDEST_VERSION = (0, 12, 11)  # The first with both log probabilities and `truncate: false`.


def address() -> httpx.URL:
    """`OLLAMA_HOST` as Ollama's own client reads it."""
    text = environment.ollama_host()
    with suppress(ValueError, httpx.InvalidURL):
        url = httpx.URL(_parse_host(text))
        if url.scheme in ("http", "https"):
            # A server listens on "every address", but Windows cannot connect to that.
            return url.copy_with(host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(url.host, url.host))
    raise ModelError(f"OLLAMA_HOST is {text!r}, which is no address. Write host or host:port.", UNAVAILABLE)


def is_local() -> bool:
    host = address().host
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def version() -> str:
    return str(_get("/api/version", "version")["version"])


def supported_version() -> str:
    found = version()
    numbers = tuple(map(int, re.findall(r"\d+", found)[:3]))
    if (0, 0, 0) < numbers < _OLDEST_VERSION:  # 0.0.0 is a source build.
        oldest = ".".join(map(str, _OLDEST_VERSION))
        raise ModelError(f"Ollama is {found}; the course needs {oldest} or later. {UPDATE}", UNAVAILABLE)
    return found


def installed_models() -> list[Json]:
    return list(_get("/api/tags", "models")["models"] or [])


def installed_build(model: str) -> Json:
    """What identifies the installed copy of `model`, or an error that says how to get one."""
    for entry in installed_models():
        if listed_name(entry["name"]) == listed_name(model):
            quantization = entry.get("details", {}).get("quantization_level")
            return {"digest": entry["digest"], "quantization": quantization}
    where, run = ("", "Run") if is_local() else (f" at {address().host}", "On that machine, run")
    fix = f"{run}: {setup_command(model)}"
    raise ModelError(f"Ollama{where} is running, but lacks the model {model}. {fix}", UNAVAILABLE)


def template_state(model: str) -> Literal["fine", "outdated", "overruled"]:
    """Whether Ollama uses our template for an installed model. `labkit setup` can mend only `outdated`."""
    if not (recipe := RECIPES.get(library_name(model))):
        return "fine"
    # `template` is the one that Ollama chose to use, and `modelfile` holds the one that it was given.
    shown = _get("/api/show", "modelfile", {"model": model})
    if shown.get("template") in (recipe.template, recipe.pulled_template):
        return "fine"
    return "overruled" if recipe.pulled_template in shown["modelfile"] else "outdated"


def stream_reply(path: str, request: Json) -> Iterator[Json]:
    """Yield the chunks of a reply. Ends with a chunk marked `done`, or raises."""
    # Left to itself, Ollama cuts a long prompt silently, and lets a stop word end a model's thinking.
    body = {"think": False, **request, "stream": True, "truncate": False, "shift": False}
    seconds = settings.timeout_seconds()
    timeout = httpx.Timeout(seconds, connect=_STATUS_TIMEOUT_SECONDS)
    with (
        _explained(seconds, "If it is only slow, raise LABKIT_TIMEOUT. Otherwise restart it.", PASSING),
        _notice_of_wait(seconds) as notice,
        _client().stream("POST", path, json=body, timeout=timeout) as response,
    ):
        notice.cancel()  # Ollama sends its headers with the first token.
        if response.is_error:
            raise refusal(_error_text(response), response.status_code, request["model"])
        latest: deque[str] = deque(maxlen=_REPEATS_BEFORE_ABORT)
        for line in filter(None, response.iter_lines()):
            chunk = json.loads(line)
            if "error" in chunk:
                raise refusal(str(chunk["error"]), 500, request["model"])
            yield chunk
            if chunk.get("done"):
                return
            latest.append(chunk.get("message", {}).get("content", chunk.get("response", "")).strip())
        if len(latest) == latest.maxlen and len(set(latest)) == 1:
            raise DeadEnd(REPEATING, BAD_REQUEST)
        raise httpx.ReadError("the reply has no end")


@contextmanager
def _notice_of_wait(seconds: float) -> Iterator[threading.Timer]:
    text = (
        "Still waiting for Ollama. It loads the model and reads the whole prompt before its first word, "
        f"which takes minutes on a slow or busy machine. The limit is {seconds:g} s (LABKIT_TIMEOUT)."
    )
    timer = threading.Timer(_NOTICE_AFTER_SECONDS, environment.notify, [text])
    timer.daemon = True
    timer.start()
    try:
        yield timer
    finally:
        timer.cancel()


def _error_text(response: httpx.Response) -> str:
    response.read()
    with suppress(ValueError, LookupError, TypeError):
        return str(response.json()["error"])
    return response.reason_phrase  # A gateway's page of HTML says no more than that.


def _get(path: str, expected_field: str, about: Json | None = None) -> Json:
    # These need no model, so a server that leaves one unanswered is as good as down.
    with _explained(_STATUS_TIMEOUT_SECONDS, "Restart it.", UNAVAILABLE):
        response = _client().request("POST" if about else "GET", path, json=about)
    if response.is_error and response.status_code not in (400, 404, 405):  # Ollama knows these requests.
        raise refusal(_error_text(response), response.status_code, settings.model())
    with suppress(ValueError, TypeError):
        if expected_field in (answer := dict(response.json())):
            return answer
    where = address().netloc.decode()
    raise ModelError(f"The server at {where} does not answer as Ollama does. Check OLLAMA_HOST.", UNAVAILABLE)


@contextmanager
def _explained(seconds: float, fix_for_silence: str, status_of_silence: int) -> Iterator[None]:
    where = address().netloc.decode()
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
        raise ModelError(_why_unreachable(where, error), UNAVAILABLE) from error
    except httpx.TimeoutException as error:
        cause = f"Ollama at {where} sent nothing for {seconds:g} s."
        raise ModelError(f"{cause} {fix_for_silence}", status_of_silence) from error
    except (httpx.HTTPError, json.JSONDecodeError) as error:  # The second is a line that was cut short.
        fix = "It may have run out of memory. Run `labkit doctor`, then try again."
        raise ModelError(f"Ollama at {where} broke off in mid-reply. {fix}", PASSING) from error


def _why_unreachable(where: str, error: Exception) -> str:
    if not is_local():
        fix = "Start it there, or check OLLAMA_HOST and your proxy."
        return f"Ollama is not running at {where}, or cannot be reached ({error}). {fix}"
    command = setup_command(settings.model())
    if shutil.which("ollama"):
        return f"Ollama is installed, but not running at {where}. Run `ollama serve`, or: {command}"
    fix = f"Get it from https://ollama.com/download, then run: {command}"
    return f"Ollama is not installed, and nothing answers at {where}. {fix}"


def _client() -> httpx.Client:
    return _client_for(address(), not is_local(), os.environ.get("OLLAMA_API_KEY", "").strip())


@cache
def _client_for(url: httpx.URL, use_proxy: bool, key: str) -> httpx.Client:
    headers = {"Authorization": f"Bearer {key}"} if key else {}  # As Ollama's own client does.
    return httpx.Client(base_url=url, trust_env=use_proxy, headers=headers, timeout=_STATUS_TIMEOUT_SECONDS)
