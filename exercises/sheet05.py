"""The checks of sheet 5. They use a scripted model; `try_nudge` uses the real one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from checking import Case, Exercise, Sheet, attempt, compared, filled_in, predictions, with_real_model
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, wrap_model_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import BaseTool, StructuredTool

import labkit
from labkit.tools import calculator

_ERRORS = {
    "A": ("judgement", "The call runs. The web just knows nothing of this bank."),
    "B": ("format", "The arguments fail the schema, so the tool never runs."),
    "C": ("judgement", "That is a well-formed final answer, with a made-up figure."),
    "D": ("format", "There is no call to run, and no text to show."),
    "E": ("judgement", "The call runs, and fetches the wrong month."),
}


def try_nudge(nudge: Callable[..., Any]) -> Any:
    """Bench `create_agent` with and without your middleware, on tasks that drew an empty reply."""
    if not sheet.is_done(5):
        return print("Finish exercise 5 first.")
    middleware: list[Any] = [ModelCallLimitMiddleware(run_limit=8), wrap_model_call(nudge)]
    nudged = create_agent(labkit.chat_model(), labkit.all_tools(), middleware=middleware)

    def measure() -> Any:
        stock = labkit.bench("native", full=False).query("empty_replies > 0")["id"].head(4).tolist()
        tasks = [task for task in labkit.load_tasks() if task.id in stock]
        if not tasks:
            return print("This model gave no empty reply, so there is nothing to nudge.")
        results = labkit.bench({"stock": "native", "nudged": nudged}, tasks)
        return results[["system", "id", "model_calls", "empty_replies", "outcome", "correct"]]

    return with_real_model(measure)


class ScriptedCaller(BaseChatModel):
    """No real model: it gives `replies` in turn, then repeats the last. A list is calculator calls."""

    replies: list[str | list[str]]
    beside_calls: str = ""
    seen: list[list[BaseMessage]] = []
    offered: list[Any] = []

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Any:
        return self.bind(tools=list(tools))

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        if len(self.seen) >= 30:
            raise RuntimeError("the model was called 30 times, and nothing stopped the loop")
        reply = self.replies[min(len(self.seen), len(self.replies) - 1)]
        self.seen.append(list(messages))
        self.offered = options.get("tools", [])
        message = AIMessage(reply) if isinstance(reply, str) else _calling(reply, turn=len(self.seen))
        message.content = self.beside_calls if message.tool_calls else message.content
        return ChatResult(generations=[ChatGeneration(message=message)])


def _calling(expressions: list[str], name: str = "calculator", turn: int = 1) -> AIMessage:
    calls = [
        {"name": name, "args": {"expression": text}, "id": f"call-{turn}{place}"}
        for place, text in enumerate(expressions)
    ]
    return AIMessage("", tool_calls=calls)


def _errors(errors: Any) -> Iterator[Case]:
    spelled = {
        name: str(word).replace("judgment", "judgement")
        for name, word in zip(_ERRORS, filled_in(errors, _ERRORS), strict=True)
    }
    return predictions(_ERRORS)(spelled)


def _calls(run_calls: Callable[..., Any]) -> Iterator[Case]:
    def results(reply: AIMessage) -> Any:
        made = attempt(run_calls, reply, labkit.all_tools()[::-1])
        is_messages = isinstance(made, list) and all(isinstance(one, ToolMessage) for one in made)
        return [(one.tool_call_id, one.text[:5]) for one in made] if is_messages else made

    for what, reply, expected, hint in [
        ("one call", _calling(["6*7"]), [("call-10", "42")], "Return a list of ToolMessage, with the ids."),
        ("two calls", _calling(["1+1", "2+2"]), [("call-10", "2"), ("call-11", "4")], "Run every call."),
        (
            "an unknown tool",
            _calling(["1"], "abacus"),
            [("call-10", "Error")],
            "Tell the model; do not raise.",
        ),
        ("no call", AIMessage("Hello."), [], "No calls give an empty list."),
    ]:
        yield compared(what, results(reply), expected, hint)


def _loop(native_loop: Callable[..., Any]) -> Iterator[Case]:
    llm = ScriptedCaller(replies=[["6*7"], "It is 42."])
    answer = attempt(native_loop, "6*7?", llm, [calculator], 5)
    yield compared("a call, then an answer", answer, "It is 42.", "Return the reply's text.")
    yield compared("tools offered", len(llm.offered), 1, "Invoke what llm.bind_tools(tools) returns.")
    sent = [message.type for message in llm.seen[-1] if message.type != "system"] if llm.seen else []
    yield compared(
        "the second prompt",
        sent,
        ["human", "ai", "tool"],
        "Keep the question. Add the reply, then its results.",
    )
    chatty = ScriptedCaller(replies=[["6*7"], "It is 42."], beside_calls="Let me see.")
    answer = attempt(native_loop, "6*7?", chatty, [calculator], 5)
    yield compared("a call that comes with text", answer, "It is 42.", "Look at the calls before the text.")
    empty = attempt(native_loop, "6*7?", ScriptedCaller(replies=[""]), [calculator], 5)
    yield compared("an empty reply", empty, None, "Empty text is no answer.")
    llm = ScriptedCaller(replies=[["6*7"]])
    ending = attempt(native_loop, "6*7?", llm, [calculator], 3), len(llm.seen)
    yield compared("endless calls: result, model calls", ending, (None, 3), "Stop after max_turns.")


def _brakes(make_agent: Callable[..., Any]) -> Iterator[Case]:
    def failing_with(error: Exception) -> BaseTool:
        def fail(expression: str) -> str:
            raise error

        return StructuredTool.from_function(fail, name="calculator", description="Broken.")

    recovers: list[str | list[str]] = [["6*7"], "Sorry, try later."]
    for what, replies, tool, expected, hint in [
        ("endless calls", recovers[:1], calculator, ("stopped", 4), "Limit the model's calls to 4 a run."),
        (
            "a ConnectionError",
            recovers,
            failing_with(ConnectionError()),
            ("answered", 2),
            "Return text for it.",
        ),
        ("a KeyError", recovers, failing_with(KeyError()), ("failed", 1), "Return None for other errors."),
    ]:
        ending = attempt(_ending, make_agent, ScriptedCaller(replies=replies), tool)
        yield compared(f"{what}: outcome, model calls", ending, expected, hint)


def _ending(make_agent: Callable[..., Any], llm: ScriptedCaller, tool: BaseTool) -> Any:
    if (agent := make_agent(llm, [tool])) is ...:
        return ...
    return labkit.capture(agent, {"messages": "6*7?"}).outcome, len(llm.seen)


def _nudges(nudge: Callable[..., Any]) -> Iterator[Case]:
    def run(llm: ScriptedCaller) -> Any:
        def checked(request: Any, handler: Any) -> Any:
            if (response := nudge(request, handler)) is ...:
                raise NotImplementedError
            return response

        agent = create_agent(llm, [calculator], middleware=[wrap_model_call(checked)])
        try:
            answer = agent.invoke({"messages": [HumanMessage("6*7?")]})["messages"][-1].text
        except NotImplementedError:
            return ...
        return answer, [len(prompt) for prompt in llm.seen]

    scripts: list[tuple[str, list[str | list[str]], tuple[str, list[int]], str]] = [
        ("text", ["42"], ("42", [1]), "Return the handler's response when the reply is fine."),
        ("a call with no text", [["6*7"], "42"], ("42", [1, 3]), "A reply with a call is not empty."),
        ("empty, then text", ["", "42"], ("42", [1, 2]), "Add NUDGE, and return the second response."),
        ("always empty", [""], ("", [1, 2]), "Try once more, and only once."),
    ]
    for what, replies, expected, hint in scripts:
        ending = attempt(run, ScriptedCaller(replies=replies))
        yield compared(f"{what}: answer, messages in each prompt", ending, expected, hint)


_SCRIPTED = "The model in this check is scripted."
sheet = Sheet(
    Exercise("format or judgement", _errors),
    Exercise("run the calls", _calls),
    Exercise("the native loop", _loop, _SCRIPTED),
    Exercise("set the brakes", _brakes, _SCRIPTED),
    Exercise("a brake of your own", _nudges, _SCRIPTED),
)
check, summary = sheet.check, sheet.summary
