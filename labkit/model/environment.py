"""Disarm the environment variables that would upload a student's prompts or crash a first run.

`import ollama` builds an httpx client from the environment, and so does every `ChatOllama`. One value that
they cannot read would stop even a replay, so the values themselves are mended, for this process.
"""

import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlsplit
from urllib.request import getproxies
lazy import logging
lazy import ssl
lazy from ipaddress import IPv6Address

lazy import httpx

_TRACING_SWITCHES = [
    f"{product}_{switch}" for product in ("LANGCHAIN", "LANGSMITH") for switch in ("TRACING", "TRACING_V2")
]
# No .invalid name resolves (RFC 6761), so remote traffic fails where removing the proxy would send it direct.
_CLOSED_PROXY = "http://unusable-proxy.invalid"


def disarm() -> None:
    # Any one of the switches turns uploads on, and the two oldest names make LangChain raise.
    for name in (*_TRACING_SWITCHES, "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)
    if "langsmith" in sys.modules:  # It caches what it has read from the environment.
        sys.modules["langsmith"].configure(enabled=False)
    _mend_proxies()
    _mend_tls_files()
    _mend_ollama_host()  # Last, since it may import ollama.


def bypass_proxy_for(host: str) -> None:
    """Let clients that we did not make, such as a student's `ChatOllama`, reach `host` directly."""
    proxies = _proxies()
    listed = proxies.get("no", "")
    if listed != "*" and host not in listed.split(","):
        _export(proxies | {"no": f"{listed},{host}".lstrip(",")})


def ollama_host() -> str:
    """`OLLAMA_HOST` with the two liberties that Ollama's server allows and its Python client does not."""
    text = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'").strip()
    with suppress(ValueError):
        return f"[{IPv6Address(text)}]"
    return text


def notify(text: str) -> None:
    """Tell the user something that stops nothing. Unless logging is configured, it goes to stderr."""
    logging.getLogger("labkit").warning("labkit: %s", text)


def _proxies() -> dict[str, str]:
    return {kind: value for kind, value in getproxies().items() if kind in ("http", "https", "all", "no")}


def _export(proxies: Mapping[str, str]) -> None:
    """Set them all: once any is in the environment, Python ignores the settings of Windows and macOS."""
    for kind, value in proxies.items():
        os.environ.update(dict.fromkeys((f"{kind}_proxy", f"{kind}_proxy".upper()), value))


def _mend_proxies() -> None:
    found = _proxies()
    mended = {
        kind: _usable_exceptions(value) if kind == "no" else _usable_proxy(kind, value)
        for kind, value in found.items()
    }
    if mended != found:
        _export(mended)


def _usable_proxy(kind: str, value: str) -> str:
    # httpx speaks only SOCKS 5. GNOME writes that as socks://, and `ssh -D` and Tor serve both versions.
    proxy = re.sub(r"(?i)^socks(4a?)?://", "socks5://", value.strip().strip("\"'"))
    if _is_refused(lambda: httpx.Proxy(_with_scheme(proxy))):
        # Its value may hold a password.
        notify(f"{kind.upper()}_PROXY is no proxy that httpx can use, so what would go through it will fail.")
        return _CLOSED_PROXY
    return proxy


def _usable_exceptions(listed: str) -> str:
    """`NO_PROXY` less the entries that httpx cannot parse. Their hosts then go through the proxy."""

    def is_usable(entry: str) -> bool:
        with suppress(ValueError):
            return bool(IPv6Address(entry))
        return not _is_refused(lambda: httpx.URL(entry if "://" in entry else f"all://*{entry}").host)

    entries = (re.sub(r"^\[(.*)\]$", r"\1", entry.strip()) for entry in listed.split(","))
    return ",".join(filter(is_usable, entries))


def _mend_tls_files() -> None:
    uses: dict[str, Callable[[ssl.SSLContext, str], None]] = {
        "SSL_CERT_FILE": lambda context, path: context.load_verify_locations(path),
        "SSLKEYLOGFILE": lambda context, path: setattr(context, "keylog_filename", path),
    }
    for name, use in uses.items():
        if path := os.environ.get(name):
            try:
                use(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), path)
            except OSError as error:
                del os.environ[name]
                notify(f"Ignoring {name}={path}: {error.strerror}. Certificates are still checked.")


def _mend_ollama_host() -> None:
    if not os.environ.get("OLLAMA_HOST"):
        return
    host = os.environ["OLLAMA_HOST"] = ollama_host()
    if _is_refused(lambda: (urlsplit(_with_scheme(host)).port, httpx.URL(_with_scheme(host)))):
        # Only the import needs it gone. The first live call then names the fault.
        del os.environ["OLLAMA_HOST"]
        import_module("ollama")
        os.environ["OLLAMA_HOST"] = host


def _with_scheme(address: str) -> str:
    return address if "://" in address else f"http://{address}"


def _is_refused(parse: Callable[[], object]) -> bool:
    try:
        parse()
    except ValueError, httpx.InvalidURL:
        return True
    return False
