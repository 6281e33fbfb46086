"""The checks of sheet 6. Their tables are made up; `try_tasks` uses the real model."""

import math
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import pandas as pd
from checking import (
    Case,
    Exercise,
    NotStarted,
    Sheet,
    attempt,
    compared,
    filled_in,
    predictions,
    rounded,
    with_real_model,
)

import labkit
from labkit.experiments.tasks import TOLERANCE, Task

_FEES = Task(
    id="a", kind="compound", question="What were the ATM fees of C-101 in February 2026?", answer=7.5
)
_REPLIES = {
    "A": ("3 withdrawals at 2.50 each = 7.50", "The result stands after the equals sign."),
    "B": ("Seven dollars and fifty cents.", "The grader reads numbers in words."),
    "C": ("It could be 2.50, 5.00, 7.50 or 10.00.", "A list gives no one result."),
    "D": ("The fee is 7.50 a month, so the total is 15.00.", "Which figure does it give as its result?"),
    "E": ("I cannot find that in the records.", "A refusal is right only on a trap."),
}
_TASKS = {
    "What did C-107 spend on domestic purchases in February 2026?": (
        "simple",
        351.96,
        "Add up the kind purchase.",
    ),
    "How much cashback did C-107 earn in February 2026?": ("compound", 5.28, "The rate is in cards.md."),
    "How much cashback did C-107 earn in April 2026?": ("trap", None, "Which months does the ledger cover?"),
}


def try_tasks(answers: dict[str, tuple[str, float | None]]) -> Any:
    """Run two systems on your tasks."""
    if not sheet.is_done(5) or any(... in pair for pair in answers.values()):
        return print("Finish exercise 5 first.")
    tasks = [
        {"id": kind, "kind": kind, "question": question, "answer": answer and round(float(answer), 2)}
        for question, (kind, answer) in answers.items()
        if question in _TASKS
    ]
    columns = ["system", "kind", "expected", "answer", "correct"]
    return with_real_model(lambda: labkit.bench(["chain", "native"], tasks)[columns])


def _marks(marks: Any) -> Iterator[Case]:
    def graded(reply: str) -> bool | None:
        return labkit.is_correct(_FEES, labkit.capture(lambda _: reply, _FEES.question))

    return predictions({name: (graded(reply), hint) for name, (reply, hint) in _REPLIES.items()})(marks)


def _pass_k(pass_k: Callable[..., Any]) -> Iterator[Case]:
    for tries, k, expected, hint in [
        ("✓✓✓✗", 1, 0.75, "With k = 1, it is the plain rate."),
        ("✓✓✓✗", 2, 0.5, "Of the 6 pairs, 3 are all right. No try is picked twice."),
        ("✗✓✓✓✓", 3, 0.4, "Of the 10 ways to pick three tries, 4 are all right."),
        ("✓✗✗", 2, 0, "No two different tries are both right."),
        ("✓✓✓", 3, 1, "A task that never fails passes at any k."),
    ]:
        chance = attempt(pass_k, [mark == "✓" for mark in tries], k)
        yield compared(f"{tries}, k = {k}", rounded(chance), expected, hint)


def _cost(cost_per_right: Callable[..., Any]) -> Iterator[Case]:
    for what, rows, expected, hint in [
        ("a million read, right", [(10**6, 0, True)], 2, "A price is for a million tokens."),
        ("half a million each way, right", [(500_000, 500_000, True)], 6, "Writing has a price of its own."),
        (
            "a million read twice, right once",
            [(10**6, 0, True), (10**6, 0, False)],
            4,
            "Wrong runs cost too.",
        ),
        ("a million read twice, right twice", [(10**6, 0, True)] * 2, 2, "Divide by the right runs."),
        ("never right", [(1000, 10, False)], math.inf, "Return math.inf."),
    ]:
        results = pd.DataFrame(rows, columns=["prompt_tokens", "reply_tokens", "correct"])
        yield compared(
            f"prices 2 and 10: {what}", rounded(attempt(cost_per_right, results, 2, 10)), expected, hint
        )


def _fits(fits: Callable[..., Any]) -> Iterator[Case]:
    for question, expected, hint in [
        ("Fees of C-104 in March 2026?", True, "All that the question names is in the fields."),
        ("Fees of C-104 in March 2027?", False, "Compare the question's year with month[:4]."),
        ("fees of c-104 in march", True, "Letter case does not matter, and no year is no other year."),
        ("Fees of C-104 and c-105 in March 2026?", False, "Look at every id, in either letter case."),
        ("C-104, March 2026 against March 2025?", False, "Look at every year, not only the first."),
        ("Did C-104 send 120300 in March 2026?", True, "Digits inside a longer number are no year."),
    ]:
        yield compared(
            f"C-104, 2026-03: {question}", attempt(fits, question, "C-104", "2026-03"), expected, hint
        )
    for question, hint in [
        ("Fees of C-102 in May 2027?", "Use the arguments. Do not assume a year or a customer."),
        ("My fees in May 2027?", "A question with no id names no other id."),
    ]:
        yield compared(f"C-102, 2027-05: {question}", attempt(fits, question, "C-102", "2027-05"), True, hint)


def _tasks(answers: Any) -> Iterator[Case]:
    given = filled_in(answers, _TASKS)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 and ... not in pair for pair in given):
        raise NotStarted("Give each question a kind and an answer first.")
    for (question, (kind, answer, hint)), (your_kind, yours) in zip(_TASKS.items(), given, strict=True):
        is_close = (
            yours is None
            if answer is None
            else isinstance(yours, Real) and abs(float(yours) - answer) <= TOLERANCE
        )
        if your_kind != kind and answer is not None:
            hint = "How many sources does it need?"
        elif your_kind == "trap":
            hint = "A trap's answer is None."
        elif isinstance(yours, str):
            hint = "Give a number, without quotes."
        yours = f"{your_kind}, {rounded(yours)!r}"
        yield Case(question, yours, f"{kind}, {answer}", your_kind == kind and is_close, hint)


sheet = Sheet(
    Exercise("be the grader", _marks),
    Exercise("pass^k", _pass_k),
    Exercise("the price of a right answer", _cost),
    Exercise("make the chain's error loud", _fits),
    Exercise("answer tasks from the data", _tasks),
)
check, summary = sheet.check, sheet.summary
