"""A ReAct agent on the standard library alone. Lesson 10 builds it piece by piece.

    python bare_agent.py "What were C-101's ATM fees in February 2026?"

It is written to be read. Real work would take retries, ranking and arithmetic from libraries.
"""

import argparse
import ast
import csv
import json
import math
import operator
import re
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).resolve().parent.parent / "data"
HANDBOOK = (DATA / "handbook.md").read_text()

Json = dict[str, Any]


class Model(NamedTuple):
    name: str
    server: str = "http://127.0.0.1:11434"


# The call


def post(url: str, body: Json) -> Json:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # No prompt goes via a proxy.
    with direct.open(request, timeout=180) as response:
        return json.load(response)


def with_retries(
    call: Callable[[], Json], tries: int = 3, sleep: Callable[[float], Any] = time.sleep
) -> Json:
    for attempt in range(tries - 1):
        try:
            return call()
        except urllib.error.HTTPError as error:
            if error.code != 429 and error.code < 500:  # Our own mistake, which no wait will mend.
                raise
        except OSError:  # Refused, reset or timed out.
            pass
        sleep(0.5 * 2**attempt)
    return call()


SETTINGS: dict[str, Json] = {
    "smollm2": {"options": {"temperature": 0, "num_predict": 60}},  # It rambles, so cut it short.
    "qwen3": {"think": False},  # Its thinking would use up the reply.
}


def settings_for(name: str) -> Json:
    own = next((settings for family, settings in SETTINGS.items() if family in name), {})
    return {"stream": False, "options": {"temperature": 0, "num_predict": 300}} | own


class EmptyReply(Exception):
    pass


def chat(model: Model, messages: list[Json], log: list[Json], stop: str = "Observation:") -> str:
    body: Json = settings_for(model.name) | {"model": model.name, "messages": messages}
    body["options"] = body["options"] | {"stop": [stop]}
    log.append(with_retries(lambda: post(f"{model.server}/api/chat", body)))
    if not (text := log[-1]["message"]["content"].strip()):
        raise EmptyReply(f"{model.name} sent no text")
    return text


# The tools

TOOLS: dict[str, Callable[[str], str]] = {}


def tool(function: Callable[[str], str]) -> Callable[[str], str]:
    TOOLS[function.__name__] = function
    return function


def run_tool(name: str, given: str) -> str:
    if name not in TOOLS:
        return f"Error: there is no tool {name}. Use one of: {', '.join(TOOLS)}."
    try:
        return TOOLS[name](given)
    except ValueError as error:
        return f"Error: {error}."


OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # On floats, so that a huge power overflows at once.
}


def value_of(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](value_of(left), value_of(right))
        case ast.UnaryOp(ast.USub(), operand):
            return -value_of(operand)
    raise ValueError("use only numbers and + - * / **")


@tool
def calculator(expression: str) -> str:
    """Use for any arithmetic on numbers you have. Input: one expression, digits and operators only."""
    tidy = re.sub(r"\$|,(?=\d{3}\b)", "", expression).replace("^", "**")
    try:  # The text is parsed, and never run.
        tree = ast.parse(re.sub(r"([\d.]+)%", r"(\1 / 100)", tidy).strip(), mode="eval")
        return f"{value_of(tree.body):.15g}"
    except SyntaxError, ArithmeticError, RecursionError, MemoryError:
        raise ValueError("that cannot be worked out. Use only numbers and + - * / **") from None


@tool
def get_transactions(request: str) -> str:
    """Use to list what one customer spent, withdrew, sent or deposited. Input: id, month as YYYY-MM, kind."""
    customer, month = re.search(r"C-\d+", request.upper()), re.search(r"\d{4}-\d\d", request)
    if not (customer and month):
        raise ValueError("send a customer's id and a month as YYYY-MM")
    with (DATA / "bank" / "transactions.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["customer"] == customer[0]]
    kinds = [kind for kind in {row["kind"] for row in rows} if kind in re.findall(r"\w+", request.lower())]
    lines = [
        f"{row['date']},{row['kind']},{row['description']},{row['amount']}"
        for row in rows
        if row["date"].startswith(month[0]) and (not kinds or row["kind"] in kinds)
    ]
    return "\n".join(lines) or f"No transactions for {customer[0]} in {month[0]}."


def keywords(text: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in re.findall(r"[a-z]{3,}", text.lower())}


def best_chunks(query: str, document: str, count: int = 3) -> list[str]:
    chunks = [chunk.strip() for chunk in document.split("\n\n") if chunk.strip()[:1] not in ("", "#")]
    holders, asked = Counter(word for chunk in chunks for word in keywords(chunk)), keywords(query)

    def score(chunk: str) -> float:  # A word that few chunks hold counts for more.
        return math.fsum(math.log(1 + len(chunks) / holders[word]) for word in asked & keywords(chunk))

    return sorted(filter(score, chunks), key=score, reverse=True)[:count]


@tool
def search_documents(query: str) -> str:
    """Use to look up the bank's own rules: fees, cashback, limits, interest, disputes. Input: keywords."""
    return "\n".join(best_chunks(query, HANDBOOK)) or "No passage matches those words."


# The loop

INSTRUCTIONS = """Answer the question by using tools, one at a time. Use this format:

Thought: one short sentence on what you need next
Action: the name of one tool
Action Input: the input for that tool
Observation: the tool's result

Repeat those lines as often as you need. When the observations give the answer, write:

Thought: I have the answer
Final Answer: the answer, in one sentence

The tools:
"""


def react(question: str, model: Model, log: list[Json], max_turns: int = 8) -> str | None:
    listing = "\n".join(f"{name}: {function.__doc__}" for name, function in TOOLS.items())
    messages = [
        {"role": "system", "content": INSTRUCTIONS + listing},
        {"role": "user", "content": f"Question: {question}"},
    ]
    for _ in range(max_turns):
        try:
            reply = chat(model, messages, log)
        except EmptyReply:  # At temperature 0 the same request would fail again, so change the request.
            reply = "(nothing)"
        if action := re.search(r"Action: *(\w+)\s+Action Input: *(.+)", reply):
            observation = run_tool(action[1], action[2].strip(" \"'`"))
            log.append({"tool": action[1], "input": action[2], "output": observation})
        elif answer := reply.partition("Final Answer:")[2].strip():
            return answer
        else:
            observation = "Error: write either Action and Action Input, or Final Answer."
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": f"Observation: {observation}"})
    return None


# Two models


def read_off(question: str, model: Model, log: list[Json]) -> str | None:
    passages = "\n".join(best_chunks(question, HANDBOOK))
    prompt = f"{passages}\n\nAnswer in one sentence, from those passages alone: {question}"
    try:
        reply = chat(model, [{"role": "user", "content": prompt}], log)
    except EmptyReply:
        return None
    written, given = (set(map(float, re.findall(r"\d+(?:\.\d+)?", text))) for text in (reply, passages))
    return reply if written and written <= given else None


def route(question: str, cheap: Model, strong: Model, log: list[Json]) -> str | None:
    looks_easy = not re.search(r"\d", question)  # No customer, no date and nothing to work out.
    return (looks_easy and read_off(question, cheap, log)) or react(question, strong, log)


def main() -> None:
    parser = argparse.ArgumentParser(description="Ask the course's bank one question.")
    parser.add_argument("question")
    parser.add_argument("--strong", default="labkit-granite3.3:2b")
    parser.add_argument("--cheap", help="The model for easy questions. Default: the strong one.")
    parser.add_argument("--server", default=Model("").server)
    given = parser.parse_args()
    cheap, strong = Model(given.cheap or given.strong, given.server), Model(given.strong, given.server)
    try:
        print(route(given.question, cheap, strong, []) or "No answer within the limit of turns.")
    except urllib.error.HTTPError as error:
        parser.exit(1, f"Ollama said: {error.read().decode()}\n")
    except OSError as error:
        parser.exit(1, f"Cannot reach Ollama at {given.server}: {error}\n")


if __name__ == "__main__":
    main()
