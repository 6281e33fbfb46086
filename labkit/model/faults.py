"""Turn what Ollama says when it fails into a cause, a fix and a status.

Ollama sends most faults as a 500 or in mid-stream, so only its words tell them apart. Each pattern here
names the place that writes them.
"""

import re

from labkit.errors import ModelError
from labkit.model.catalog import setup_command

BAD_REQUEST = 400  # The request is at fault, and would fail again.
PASSING = 502  # Worth another try.
UNAVAILABLE = 503  # No request will work until someone mends the set-up.

UPDATE = "Update Ollama: https://ollama.com/download"

# harmony/harmonyparser.go and model/parsers/. The last is Go's own encoding/xml, passed on by qwen3coder.go.
_BAD_TOOL_CALL = re.compile(
    r"error parsing tool call|failed to parse (JSON|XML|Laguna)|incomplete GLM tool call"
    r"|empty function name|tool '.*' not found|XML syntax error"
)
# runner/*/runner.go, llm/llama_server.go and llama.cpp's server.
_TOO_LONG = re.compile(r"exceeds.*context|longer than the context")
# llm/server.go, and outOfMemorySubstrings in llm/status.go.
_NO_MEMORY = re.compile(
    r"(more system|out of|out of device|not enough|insufficient) memory|(cuda|hip)malloc failed"
    r"|failed to allocate|allocation failed|out_of_device_memory|outofmemory",
    re.I,
)
# POSIX, Windows, and NumPy's two wordings for a short write.
_NO_SPACE = re.compile(
    r"no space left on device|disk quota exceeded|not enough (space on the disk|free space)"
    r"|requested and \d+ written",
    re.I,
)


class DeadEnd(ModelError):
    """Ollama cannot finish this request. Unlike an outage, that is a result, and would happen again."""


def refusal(reason: str, status: int, model: str) -> ModelError:
    """The error for a request that Ollama answered with `status`, or ended in mid-stream (500)."""
    said = reason.strip()[:300].rstrip(".")
    if _BAD_TOOL_CALL.match(reason):  # First, since the rest of it quotes the model, which may say anything.
        return DeadEnd(f"The model wrote a tool call that Ollama could not read: {said}", BAD_REQUEST)
    if _TOO_LONG.search(reason):
        fix = "Shorten it, or raise num_ctx, as in labkit.chat_model(num_ctx=8192)."
        return DeadEnd(f"The prompt is longer than the model's context window. {fix}", BAD_REQUEST)
    if "does not support tools" in reason:
        fix = "Use text ReAct with it."
        return ModelError(f"{model} has no support for native tool calls. {fix}", BAD_REQUEST)
    if status in (401, 403, 407):
        fix = "A cloud model needs `ollama signin`, a guarded server OLLAMA_API_KEY, and a proxy its login."
        return ModelError(f"Access to Ollama was denied with status {status}: {said}. {fix}", UNAVAILABLE)
    if status == 404:
        return ModelError(f"Ollama lacks the model {model}: {said}. Run: {setup_command(model)}", UNAVAILABLE)
    if status == 429 or "server busy" in reason:  # server/sched.go
        return ModelError(f"Ollama is busy with other requests: {said}. Wait, then try again.", PASSING)
    if status < 500 and status not in (408, 499):  # Those two are a request that was cut off.
        return ModelError(f"Ollama refused the request: {said}", BAD_REQUEST)
    if _NO_MEMORY.search(reason):
        fix = "Close other programs, or choose a smaller model or num_ctx."
        return ModelError(f"There is too little memory for {model}: {said}. {fix}", UNAVAILABLE)
    if "unknown model architecture" in reason:  # llama.cpp
        return ModelError(f"This Ollama is too old for {model}: {said}. {UPDATE}", UNAVAILABLE)
    if status == 503:
        fix = "A gateway says so when the Ollama behind it is down. Start it there, or check OLLAMA_HOST."
        return ModelError(f"The server is unavailable: {said}. {fix}", UNAVAILABLE)
    return ModelError(
        f"Ollama failed with status {status}: {said}. If it happens again, restart it.", PASSING
    )


def download_advice(reason: str) -> str:
    """What to do about a pull, a download or a build that failed for `reason`."""
    # server/images.go passes on the library's answer as "pull model manifest: STATUS: BODY".
    status = int(found[1]) if (found := re.search(r"manifest: (\d{3}):", reason)) else 0
    if _NO_SPACE.search(reason):
        return "The disk is full. Free some space, then run the same command."
    if _NO_MEMORY.search(reason):
        return "There is too little memory. Close other programs, then run the same command."
    if status == 412:
        return f"This Ollama is too old for that model. {UPDATE}"
    if status == 401 or "unauthorized: access denied" in reason:
        return "The library denied access. For a private model, run `ollama signin` first."
    if status == 429 or status >= 500:
        return "The library is busy or down. Wait, then run the same command."
    if "manifest: file does not exist" in reason or "invalid model name" in reason:
        return "Check the model's name."
    return "Run the same command to resume."


def is_of_this_machine(reason: str) -> bool:
    """True where downloading from somewhere else would fail in the same way."""
    return bool(_NO_SPACE.search(reason) or _NO_MEMORY.search(reason))
