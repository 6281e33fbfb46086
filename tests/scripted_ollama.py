"""A scripted stand-in for Ollama on loopback. Its replies and faults follow Ollama 0.24's source."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from labkit.model.player import merged

MODEL = "scripted:latest"
_stamps = count()


class ScriptedOllama(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.models = {MODEL: "a" * 64}
        self.templates = {}
        self.choose_template = lambda given: given  # From 0.30, Ollama may prefer the one in the weights.
        self.canned = {}  # For a path: the status and raw body to send, whatever was asked.
        self.authorizations = []
        self.version = "0.24.0"
        self.script = [
            "Hello."
        ]  # The last entry repeats. Each is text, a dict, or a function of the request.
        self.requests = []
        self.other_posts = []
        self.pull_error = None
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.authorizations.append(self.headers["Authorization"])
        if self.path in self.server.canned:
            return self.send(*self.server.canned[self.path])
        models = [{"name": name, "digest": digest} for name, digest in self.server.models.items()]
        return self.send(
            200, {"models": models} if self.path == "/api/tags" else {"version": self.server.version}
        )

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path in self.server.canned:
            return self.send(*self.server.canned[self.path])
        if self.path not in ("/api/chat", "/api/generate"):
            return self.manage(raw)
        request = json.loads(raw)
        self.server.requests.append(request)
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        step = step(request) if callable(step) else step
        step = {"content": step} if isinstance(step, str) else dict(step)
        if "status" in step:
            return self.send(step["status"], {"error": step["error"]})
        fault = step.pop("fault", None)
        if fault == "hang":
            return self.server.released.wait()
        chunks = self.chunks(request, step, fault)
        return self.send(200, *([merged(chunks)] if request.get("stream") is False else chunks))

    def chunks(self, request, step, fault):
        def chunk(text, **fields):
            body = (
                {"response": text}
                if "prompt" in request
                else {"message": {"role": "assistant", "content": text}}
            )
            return (
                {"model": request["model"], "created_at": f"stamp-{next(_stamps)}", "done": False}
                | body
                | fields
            )

        text, reason = step.pop("content", ""), step.pop("done_reason", "stop")
        error = step.pop("error", "runner crashed")
        first = chunk(text[:3], **({"logprobs": step.pop("logprobs")} if "logprobs" in step else {}))
        first.get("message", {}).update(step)
        if fault == "stutter":
            return [first, *[chunk("0")] * 31]
        if fault:
            return [first, {"error": error}] if fault == "error" else [first]
        counts = {"prompt_eval_count": 100, "eval_count": 10, "total_duration": 7 * 10**9}
        return [first, chunk(text[3:]), chunk("", done=True, done_reason=reason, **counts)]

    def manage(self, raw):
        if self.path == "/api/show":
            given = self.server.templates.get(json.loads(raw)["model"], "")
            modelfile = f'FROM blob\nTEMPLATE """{given}"""\n'
            return self.send(200, {"template": self.server.choose_template(given), "modelfile": modelfile})
        self.server.other_posts.append((self.path, raw))
        if self.path == "/api/pull" and self.server.pull_error:
            return self.send(200, {"status": "pulling manifest"}, {"error": self.server.pull_error})
        if self.path not in ("/api/pull", "/api/create"):
            return self.send(404, {"error": "not found"})
        made = json.loads(raw)
        self.server.models[made["model"]] = "b" * 64
        self.server.templates[made["model"]] = made.get("template")
        return self.send(
            200, {"status": "pulling 77bc", "total": 1500, "completed": 1500}, {"status": "success"}
        )

    def send(self, status, *objects):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        lines = (one if isinstance(one, bytes) else json.dumps(one).encode() + b"\n" for one in objects)
        self.wfile.write(b"".join(lines))

    def log_message(self, *_):
        pass
