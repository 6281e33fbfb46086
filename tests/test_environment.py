"""Settings left by other programs. An address here is one of the test's own servers, or is never dialled."""

import os
import socketserver
import ssl
import subprocess
import sys
import threading
import urllib.request

import httpx
import pytest

import labkit
from labkit.errors import ModelError
from labkit.model import environment, server

OWN_CLIENT = (
    "import labkit; from langchain_ollama import ChatOllama;"
    "print(ChatOllama(model=labkit.MODEL, base_url=labkit.url(), temperature=0).invoke('Hi').text)"
)


@pytest.fixture(autouse=True)
def no_proxies(isolated):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


def python(program, **variables):
    return subprocess.run(
        [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True
    )


def test_a_students_own_client_works_live_and_in_replay_under_all_of_them(ollama, unused_port, tmp_path):
    leftovers = {
        "NO_PROXY": "fd00:1::/64,[::1]",
        "SSL_CERT_FILE": str(tmp_path / "missing.pem"),
        "ALL_PROXY": f"socks4://127.0.0.1:{unused_port}",
        "OLLAMA_HOST": f'"{ollama.host}"',
    }
    for mode in ("auto", "replay"):
        done = python(OWN_CLIENT, LABKIT_MODE=mode, **leftovers)
        assert done.stdout == "Hello.\n" and len(done.stderr.splitlines()) == len(ollama.requests) == 1


def test_a_host_that_is_no_address_leaves_replay_working_and_is_named(ollama):
    labkit.chat_model().invoke("Hi")
    program = "import labkit; [print(labkit.chat_model().invoke(text).text) for text in ('Hi', 'New')]"
    done = python(program, OLLAMA_HOST="myhost:port")
    assert done.stdout == "Hello.\n" and "OLLAMA_HOST is 'myhost:port'" in done.stderr


@pytest.mark.parametrize("host", ["'localhost:1'", "::1", "localhost:99999", "999.1.1.1", "[::1", '""'])
def test_ollama_can_be_imported_whatever_the_host(host):
    assert python("import labkit, ollama", OLLAMA_HOST=host).stderr == ""


@pytest.mark.parametrize(
    ("listed", "kept"),
    [
        ("a.example, fd00:1::/64,[::1],10.0.0.0/8", "a.example,::1,10.0.0.0/8"),
        ("[::1]:8080,fe80::/10,a.example:port,b.example:80", "b.example:80"),
        ("*.example,.example,::,http://[::1],<local>", "*.example,.example,::,http://[::1],<local>"),
        ("fd00:1::/64", None),
        ("*", "*"),
    ],
)
def test_no_proxy_keeps_all_that_httpx_can_read(listed, kept):
    os.environ["NO_PROXY"] = listed
    environment.disarm()
    httpx.Client().close()
    assert urllib.request.getproxies_environment().get("no") == kept


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("socks4://gate:1080", "socks5://gate:1080"),
        ("SOCKS4A://gate:1080", "socks5://gate:1080"),
        ('"http://gate:3128"', "http://gate:3128"),
        ("gate:3128", "gate:3128"),
        ("ftp://me:secret@gate", "http://unusable-proxy.invalid"),
        ("http://me:secret@gate:port", "http://unusable-proxy.invalid"),
    ],
)
def test_a_proxy_is_mended_or_closed_and_never_removed(given, used, caplog):
    os.environ["HTTPS_PROXY"] = given
    environment.disarm()
    httpx.Client().close()
    assert urllib.request.getproxies()["https"] == used
    assert ("HTTPS_PROXY is no proxy" in caplog.text) == used.endswith(".invalid")
    assert "secret" not in caplog.text


def test_a_remote_ollama_is_reached_only_through_the_proxy(ollama, monkeypatch):
    greetings = []

    class Socks4Only(socketserver.BaseRequestHandler):
        def handle(self):
            greetings.append(self.request.recv(100))
            self.request.sendall(b"\x00\x5b" + bytes(6))

    with socketserver.TCPServer(("127.0.0.1", 0), Socks4Only) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        os.environ["ALL_PROXY"] = f"socks4://127.0.0.1:{proxy.server_address[1]}"
        environment.disarm()
        monkeypatch.setattr(server, "is_local", lambda: False)
        with pytest.raises(ModelError, match="cannot be reached.*your proxy") as caught:
            server.version()
    assert (caught.value.status, len(greetings), ollama.authorizations) == (503, 1, [])


def test_the_relay_does_not_switch_off_the_proxy_of_windows_or_macos(monkeypatch):
    def getproxies():  # As urllib defines it on both.
        return urllib.request.getproxies_environment() or {"https": "http://gate:3128"}

    monkeypatch.setattr(environment, "getproxies", getproxies)
    labkit.url()
    assert getproxies() == {"https": "http://gate:3128", "no": "127.0.0.1"}


@pytest.mark.parametrize(
    ("host", "is_local"),
    [("127.0.0.2", True), ("[::1]", True), ("localhost", True), ("127.example", False), ("10.0.0.1", False)],
)
def test_only_loopback_counts_as_local(host, is_local):
    labkit.configure(host=host)
    assert server.is_local() == is_local


@pytest.mark.parametrize(
    ("name", "file"),
    [("SSL_CERT_FILE", "missing"), ("SSL_CERT_FILE", "junk"), ("SSLKEYLOGFILE", "no/folder")],
)
def test_an_unusable_tls_file_is_named_and_certificates_are_still_checked(name, file, tmp_path, caplog):
    (tmp_path / "junk").write_text("no certificate")
    os.environ[name] = str(tmp_path / file)
    environment.disarm()
    context = httpx.create_ssl_context()
    assert context.verify_mode == ssl.CERT_REQUIRED and context.check_hostname
    assert f"Ignoring {name}" in caplog.text


def test_a_sound_certificate_file_stays(caplog):
    os.environ["SSL_CERT_FILE"] = bundle = pytest.importorskip("certifi").where()
    environment.disarm()
    assert (os.environ["SSL_CERT_FILE"], caplog.text) == (bundle, "")
