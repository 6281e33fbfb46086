"""Each check of sheets 5 to 7, against a right answer unlike the solution's and the usual wrong ones."""

import re
from itertools import combinations, permutations
from statistics import mean

import sheet05
import sheet06
import sheet07
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelCallLimitMiddleware,
    ToolCallLimitMiddleware,
    ToolErrorMiddleware,
)
from langchain_core.messages import HumanMessage, ToolMessage


def test_predictions(verdict):
    errors = dict(zip("ABCDE", ["Judgement", "format ", "judgment", "FORMAT", "judgement"], strict=True))
    assert verdict(sheet05, 1, errors) == "done"
    assert verdict(sheet05, 1, errors | {"E": "format"}) == "✗ E"
    assert verdict(sheet06, 1, dict(zip("ABCDE", [1, 1, 0, 0, 0], strict=True))) == "done"
    assert verdict(sheet06, 1, dict.fromkeys("ABCDE", True)) == "✗ C ✗ D ✗ E"
    assert verdict(sheet07, 1, dict.fromkeys("ABCDE", False)) == "✗ B ✗ D"


def run_calls(reply, tools, first_only=False):
    def result(call):
        found = [tool for tool in tools if tool.name == call["name"]]
        return found[0].invoke(call) if found else ToolMessage("Error", tool_call_id=call["id"])

    return [result(call) for call in reply.tool_calls[: 1 if first_only else None]]


def test_run_the_calls(verdict):
    assert verdict(sheet05, 2, run_calls) == "done"
    assert verdict(sheet05, 2, lambda *given: run_calls(*given, first_only=True)) == "✗ two calls"
    assert "one call" in verdict(sheet05, 2, lambda *given: [one.text for one in run_calls(*given)])


def loop_with(keeps_reply=True, empty=None, binds=True, spare_turns=0):
    def loop(question, llm, tools, max_turns):
        messages = [("system", "Be brief."), ("user", question)]
        for _ in range(max_turns + spare_turns):
            reply = (llm.bind_tools(tools) if binds else llm).invoke(messages)
            if not reply.tool_calls:
                return reply.content or empty
            messages += [reply] * keeps_reply + run_calls(reply, tools)
        return None

    return loop


def test_the_native_loop(verdict):
    assert verdict(sheet05, 3, loop_with()) == "done"
    assert verdict(sheet05, 3, loop_with(keeps_reply=False)) == "✗ the second prompt"
    assert verdict(sheet05, 3, loop_with(empty="")) == "✗ an empty reply"
    assert verdict(sheet05, 3, loop_with(binds=False)) == "✗ tools offered"
    assert "endless" in verdict(sheet05, 3, loop_with(spare_turns=1))


def test_the_brakes(verdict):
    def made_with(limit, caught):
        errors = ToolErrorMiddleware(lambda error, _: "Down." if isinstance(error, caught) else None)
        return lambda llm, tools: create_agent(llm, tools, middleware=[errors, limit])

    assert verdict(sheet05, 4, made_with(ModelCallLimitMiddleware(run_limit=4), OSError)) == "done"
    assert "KeyError" in verdict(sheet05, 4, made_with(ModelCallLimitMiddleware(run_limit=4), Exception))
    assert "endless" in verdict(sheet05, 4, made_with(ToolCallLimitMiddleware(run_limit=4), OSError))
    assert verdict(sheet05, 4, create_agent).count("✗") == 2


def test_the_nudge(verdict):
    def nudging(is_empty, added):
        def nudge(request, handler):
            first = handler(request)
            again = request.override(messages=request.messages + added)
            return handler(again) if is_empty(first.result[-1]) else first

        return nudge

    def is_empty(reply):
        return not reply.content and not reply.tool_calls

    assert verdict(sheet05, 5, nudging(is_empty, [HumanMessage("Well?")])) == "done"
    assert "empty, then text" in verdict(sheet05, 5, nudging(is_empty, []))
    assert "a call with no text" in verdict(
        sheet05, 5, nudging(lambda one: not one.text, [HumanMessage("?")])
    )


def test_pass_k(verdict):
    assert verdict(sheet06, 2, lambda marks, k: mean(map(all, combinations(marks, k)))) == "done"
    assert "k = 2" in verdict(sheet06, 2, lambda marks, k: mean(marks) ** k)
    assert "✓✗✗" in verdict(sheet06, 2, lambda marks, k: mean(map(any, combinations(marks, k))))


def test_the_price_of_a_right_answer(verdict):
    def cost(results, read, write):
        dollars = (results.prompt_tokens.sum() * read + results.reply_tokens.sum() * write) / 10**6
        return dollars / sum(results.correct) if any(results.correct) else float("inf")

    assert verdict(sheet06, 3, cost) == "done"
    assert "right once" in verdict(
        sheet06, 3, lambda results, *prices: cost(results[results.correct], *prices)
    )
    assert "each way" in verdict(sheet06, 3, lambda results, read, _: cost(results, read, read))


def test_the_chains_guard(verdict):
    def fits(question, customer, month):
        words = re.findall(r"[\w-]+", question.upper())
        return all(word in (customer, month[:4]) for word in words if re.fullmatch(r"C-\d+|20\d\d", word))

    assert verdict(sheet06, 4, fits) == "done"
    assert (
        verdict(sheet06, 4, lambda question, who, month: who in question and month[:4] in question).count("✗")
        == 4
    )
    assert "C-102" in verdict(sheet06, 4, lambda question, who, _: fits(question, who, "2026"))


def test_writing_tasks(verdict):
    spent, february, april = sheet06._TASKS
    answers = {spent: ["simple", 351.96], february: ["compound", 5.2794], april: ["trap", None]}
    assert verdict(sheet06, 5, answers) == "done"
    assert "April" in verdict(sheet06, 5, answers | {april: ("compound", 0)})
    assert "February" in verdict(sheet06, 5, answers | {february: ("compound", "5.28")})
    assert verdict(sheet06, 5, answers | {april: ("trap", ...)}) == ""


def test_the_opening(verdict):
    def opening(reply, thought):
        marker = "Action:" if "\nAction:" in f"\n{reply}" else "Final Answer:"
        return f"Thought: {thought}\n" * bool(thought) + marker

    assert verdict(sheet07, 2, opening) == "done"
    assert verdict(sheet07, 2, lambda *given: opening(*given) + " ") == "✗ an action"
    assert "an answer" in verdict(sheet07, 2, lambda _, thought: opening("Action:", thought))


def test_the_audit(verdict):
    def found(text):
        return re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))

    def by_value(answer, sources):
        return set(map(float, found(answer))).difference(map(float, found(" ".join(sources))))

    assert verdict(sheet07, 3, by_value) == "done"
    as_text = verdict(
        sheet07, 3, lambda answer, texts: {float(n) for n in found(answer) if n not in " ".join(texts)}
    )
    assert "112.49" in as_text


def test_the_swap(verdict):
    def rate(keep, counts):
        return lambda act, steps: mean(
            counts(act(own[0], donor[1]), own, donor)
            for own, donor in permutations(steps, 2)
            if keep(own, donor)
        )

    def differs(own, donor):
        return own[2] != donor[2]

    assert verdict(sheet07, 4, rate(differs, lambda tool, _, donor: tool == donor[2])) == "done"
    assert "only the question" in verdict(
        sheet07, 4, rate(lambda *_: True, lambda tool, _, donor: tool == donor[2])
    )
    assert "confused" in verdict(sheet07, 4, rate(differs, lambda tool, own, _: tool != own[2]))
