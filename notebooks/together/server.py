"""Run an MCP server for as long as a notebook needs it, and cut the bank's tools in two ways."""

import socket
import threading
import time
from collections.abc import Callable

import uvicorn
from mcp.server.mcpserver import MCPServer

import labkit
from labkit.bank.folder import bank_of
from labkit.model.environment import bypass_proxy_for
from labkit.model.relay import LOOPBACK

calculator, summarize, read_rules = labkit.narrow_tools()


class Serving:
    """Streamable HTTP on loopback, in a thread.

    The other transport, stdio, needs a subprocess, which a Windows kernel's event loop cannot start.
    A thread also ends with its kernel, so that nothing is left behind.
    """

    def __init__(self, server: MCPServer) -> None:
        bypass_proxy_for(LOOPBACK)
        listener = socket.create_server((LOOPBACK, 0))  # Port 0 takes any free one.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/mcp"
        app = server.streamable_http_app(stateless_http=True, json_response=True)
        self._http = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2))
        self._thread = threading.Thread(target=self._http.run, args=([listener],), name="mcp", daemon=True)
        self._thread.start()
        while not self._http.started:
            if not self._thread.is_alive():
                raise labkit.LabkitError(f"The MCP server {server.name} did not start.")
            time.sleep(0.01)

    def stop(self) -> None:
        self._http.should_exit = True
        self._thread.join()


def many_small_tools() -> MCPServer:
    """The same data behind twelve tools: a count and a total for each kind, the rules and the calculator."""
    server = MCPServer("many", log_level="ERROR")
    for kind in bank_of([summarize]).transactions.kinds:
        for measure in "count", "total":
            about = f"The {measure} of a customer's {kind.replace('_', ' ')}s in a month (YYYY-MM)."
            server.add_tool(_one_figure(measure, kind), f"{measure}_{kind}s", description=about)

    @server.tool()
    def rules() -> str:
        """The bank's rules: fees, cashback, limits, interest and disputes."""
        return read_rules.invoke({})

    @server.tool()
    def calculate(expression: str) -> str:
        """Do arithmetic."""
        return calculator.invoke(expression)

    return server


def _one_figure(measure: str, kind: str) -> Callable[[str, str], str]:
    def look_up(customer: str, month: str) -> str:
        text = summarize.invoke({"customer": customer, "period": month, "what": kind})
        return next((part for part in text.replace(": ", ", ").split(", ") if part.startswith(measure)), text)

    return look_up
