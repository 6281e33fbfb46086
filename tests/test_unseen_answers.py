"""Checks the tuning, unseen, Spanish, other-bank and third-bank tasks against their banks' data.

It shares no code with labkit.
This file gives the answers away: do not read it if your system will be scored on those tasks.
"""

import json
import re
from collections import Counter

import pandas as pd
import pytest
from bank_answers import (
    ABROAD,
    ABROAD_FEE,
    ATM,
    ATM_FEE,
    ATM_LIMIT,
    BANK,
    BUY,
    CASHBACK,
    INTEREST,
    LEDGER,
    NEW_CARD,
    PAY_IN,
    SEND,
    SEND_FEE,
    all_fees,
    amounts,
    count,
    rule,
    total,
)

OTHER_BANK = BANK.parent / "other_bank"
OTHER_LEDGER = pd.read_csv(OTHER_BANK / "transactions.csv")
OTHER_POLICIES = "\n".join(path.read_text() for path in sorted(OTHER_BANK.glob("policies/*.md")))
THIRD_BANK = BANK.parent / "third_bank"
THIRD_LEDGER = pd.read_csv(THIRD_BANK / "transactions.csv")
THIRD_POLICIES = "\n".join(path.read_text() for path in sorted(THIRD_BANK.glob("policies/*.md")))


def on_day(customer, date, kind):
    return LEDGER[(LEDGER.customer == customer) & (LEDGER.date == date) & (LEDGER.kind == kind)].amount.sum()


def term(words_before, policies=OTHER_POLICIES):
    [(figure, percent)] = re.findall(rf"{words_before} \$?(\d+(?:\.\d+)?)(%?)", policies)
    return float(figure) / (100 if percent else 1)


def other(customer, month, kind, description=""):
    rows = OTHER_LEDGER[(OTHER_LEDGER.customer == f"KB-{customer}") & (OTHER_LEDGER.kind == kind)]
    return rows[
        rows.date.str.startswith(f"2024-{month:02}") & rows.description.str.contains(description)
    ].amount


SEND_FLAT, CASH_RATE, SURCHARGE = term("priced at"), term("we add"), term("attracts a")
REWARD, CASH_CAP = term("thank-you,"), term("no more than")


def other_fees(*when):
    return (
        len(other(*when, SEND)) * SEND_FLAT
        + other(*when, ATM).sum() * CASH_RATE
        + other(*when, ABROAD).sum() * SURCHARGE
    )


def clause(words_before):
    return term(words_before, THIRD_POLICIES)


def third(customer, month, kind, description="", day=None):
    rows = THIRD_LEDGER[(THIRD_LEDGER.customer == f"HV{customer}") & (THIRD_LEDGER.kind == kind)]
    when = f"2023-{month:02}-{day:02}" if day else f"2023-{month:02}"
    return rows[rows.date.str.startswith(when) & rows.description.str.contains(description)].amount


THIRD_ABROAD_FLAT, THIRD_CASH_RATE = clause("country, you'll pay"), clause("ATM, you'll pay")
THIRD_SEND_RATE, THIRD_CASHBACK = clause("we'll charge"), clause("give you back")
THIRD_CASH_CAP, THIRD_INTEREST = clause("take out up to"), clause("We pay")


def third_fees(*when):
    return (
        len(third(*when, ABROAD)) * THIRD_ABROAD_FLAT
        + third(*when, ATM).sum() * THIRD_CASH_RATE
        + third(*when, SEND).sum() * THIRD_SEND_RATE
    )


TUNING = {
    "tuning-01": total(108, 1, BUY),
    "tuning-02": count(101, 2, ATM),
    "tuning-03": total(105, 2, PAY_IN, "Salary"),
    "tuning-04": amounts(107, 2, SEND).max(),
    "tuning-05": total(102, 1, ABROAD),
    "tuning-06": total(106, 2, ATM),
    "tuning-07": total(104, 3, BUY, "Cinema"),
    "tuning-08": count(103, 1),
    "tuning-09": total(108, 1, SEND, "Tuition"),
    "tuning-10": total(101, None, PAY_IN),
    "tuning-11": amounts(104, 3, ATM).min(),
    "tuning-12": count(105, 3, ABROAD),
    "tuning-13": NEW_CARD,
    "tuning-14": CASHBACK * 100,
    "tuning-15": rule("customer has"),
    "tuning-16": SEND_FEE * 100,
    "tuning-17": rule("minimum deposit of"),
    "tuning-18": ATM_LIMIT,
    "tuning-19": 48216 - 19877,
    "tuning-20": 1534.5 / 6,
    "tuning-21": count(104, 3, ATM) * ATM_FEE,
    "tuning-22": total(102, 2, SEND) * SEND_FEE,
    "tuning-23": total(104, 2, ABROAD) * ABROAD_FEE,
    "tuning-24": total(107, 1, BUY) * CASHBACK,
    "tuning-25": all_fees(105, 3),
    "tuning-26": all_fees(101, 2),
    "tuning-27": total(106, 1, SEND, "Rent") * (1 + SEND_FEE),
    "tuning-28": total(103, 3, ABROAD, "Tokyo") * ABROAD_FEE,
    "tuning-29": count(108, None, ATM) * ATM_FEE,
    "tuning-30": total(105, 1, BUY) * (1 - CASHBACK),
    "tuning-31": ATM_LIMIT - on_day("C-102", "2026-03-08", ATM),
    "tuning-32": total(106, 3, PAY_IN) * INTEREST * 2,
    "tuning-33": 2150 * SEND_FEE,
    "tuning-34": 740 * (1 + ABROAD_FEE),
    "tuning-35": 3500 * (1 + INTEREST * 5),
    "tuning-36": 4 * ATM_FEE + 500 * SEND_FEE,
    "tuning-37": 1280 * CASHBACK,
    "tuning-38": total(104, 2, PAY_IN) - total(104, 1, PAY_IN),
    "tuning-39": total(106, 3, ATM) + total(108, 3, ATM),
    "tuning-40": total(101, 2, BUY) - total(103, 2, BUY),
    "tuning-51": total(108, 2, BUY),
    "tuning-52": count(102, 3, ATM),
    "tuning-53": total(108, 3, PAY_IN, "Salary"),
    "tuning-54": amounts(101, 3, BUY).max(),
    "tuning-55": total(107, 3, ABROAD),
    "tuning-56": total(101, 2, ATM),
    "tuning-57": total(106, 2, BUY, "Bookshop"),
    "tuning-58": count(105, 3),
    "tuning-59": total(104, 3, SEND, "Family"),
    "tuning-60": total(107, None, PAY_IN, "Salary"),
    "tuning-61": total(102, 2, ABROAD, "Lisbon"),
    "tuning-62": amounts(105, 3, SEND).min(),
    "tuning-63": NEW_CARD,
    "tuning-64": rule("dispute within"),
    "tuning-65": INTEREST * 100,
    "tuning-66": ATM_FEE,
    "tuning-67": ABROAD_FEE * 100,
    "tuning-68": ATM_LIMIT,
    "tuning-69": 6483 * 529,
    "tuning-70": 0.125 * 7430,
    "tuning-71": count(106, 2, ATM) * ATM_FEE,
    "tuning-72": total(108, 1, SEND) * SEND_FEE,
    "tuning-73": total(107, 3, ABROAD) * ABROAD_FEE,
    "tuning-74": total(105, 3, BUY) * CASHBACK,
    "tuning-75": all_fees(103, 3),
    "tuning-76": all_fees(102, 1),
    "tuning-77": total(104, 1, SEND, "Tuition") * (1 + SEND_FEE),
    "tuning-78": total(105, 3, ABROAD, "Taxi") * ABROAD_FEE,
    "tuning-79": count(101, None, ATM) * ATM_FEE,
    "tuning-80": total(108, 1, BUY, "Pharmacy") * CASHBACK,
    "tuning-81": ATM_LIMIT - on_day("C-106", "2026-02-17", ATM),
    "tuning-82": total(101, 2, PAY_IN) * INTEREST * 3,
    "tuning-83": 1875 * (1 + SEND_FEE),
    "tuning-84": 615 * ABROAD_FEE,
    "tuning-85": 8250 * INTEREST * 1.5,
    "tuning-86": NEW_CARD + 950 * SEND_FEE,
    "tuning-87": 920 * CASHBACK,
    "tuning-88": total(101, 2, PAY_IN) - total(101, 3, PAY_IN),
    "tuning-89": total(104, 2, SEND) + total(107, 2, SEND),
    "tuning-90": total(108, 3, BUY) - total(106, 3, BUY),
    "tuning-101": total(107, 2, BUY),
    "tuning-102": count(108, 3, ATM),
    "tuning-103": total(102, 2, PAY_IN, "Salary"),
    "tuning-104": amounts(106, 2, ATM).max(),
    "tuning-105": total(105, 3, ABROAD),
    "tuning-106": total(101, 1, ATM),
    "tuning-107": total(104, 2, BUY, "Hardware"),
    "tuning-108": count(101, 2),
    "tuning-109": total(108, 3, SEND, "Rent"),
    "tuning-110": total(106, None, PAY_IN, "Salary"),
    "tuning-111": total(107, 3, ABROAD, "Paris"),
    "tuning-112": amounts(103, 1, BUY).min(),
    "tuning-113": NEW_CARD,
    "tuning-114": rule("customer has"),
    "tuning-115": rule("minimum deposit of"),
    "tuning-116": SEND_FEE * 100,
    "tuning-117": CASHBACK * 100,
    "tuning-118": rule("dispute within"),
    "tuning-119": 58968 / 72,
    "tuning-120": 2847.65 + 1396.80 + 518.25,
    "tuning-121": count(102, 3, ATM) * ATM_FEE,
    "tuning-122": total(101, 2, SEND) * SEND_FEE,
    "tuning-123": total(104, 3, ABROAD) * ABROAD_FEE,
    "tuning-124": total(105, 2, BUY) * CASHBACK,
    "tuning-125": all_fees(108, 3),
    "tuning-126": all_fees(107, 2),
    "tuning-127": total(105, 2, ABROAD, "Lisbon") * (1 + ABROAD_FEE),
    "tuning-128": total(102, 2, SEND, "Rent") * SEND_FEE,
    "tuning-129": total(103, None, SEND) * SEND_FEE,
    "tuning-130": total(104, 3, BUY, "Cinema") * CASHBACK,
    "tuning-131": ATM_LIMIT - on_day("C-108", "2026-02-10", ATM),
    "tuning-132": total(107, 1, PAY_IN) * INTEREST * 4,
    "tuning-133": 2725 * SEND_FEE,
    "tuning-134": 385 * (1 + ABROAD_FEE),
    "tuning-135": 6400 * (1 + INTEREST * 6),
    "tuning-136": 5 * ATM_FEE + 640 * ABROAD_FEE,
    "tuning-137": 1740 * CASHBACK,
    "tuning-138": total(105, 2, PAY_IN) - total(105, 1, PAY_IN),
    "tuning-139": total(102, 3, SEND, "Rent") + total(105, 3, SEND, "Rent"),
    "tuning-140": total(101, 2, ATM) - total(104, 2, ATM),
    "tuning-151": total(102, 1, BUY),
    "tuning-152": count(107, 2, SEND),
    "tuning-153": total(106, 2, PAY_IN, "Salary"),
    "tuning-154": amounts(104, 2, ABROAD).max(),
    "tuning-155": total(108, 3, ATM),
    "tuning-156": total(105, 2, BUY, "Pharmacy"),
    "tuning-157": total(103, 3, SEND, "Tuition"),
    "tuning-158": count(108, 3),
    "tuning-159": total(104, 2, SEND, "Rent"),
    "tuning-160": total(102, None, PAY_IN),
    "tuning-161": total(108, 3, ABROAD, "Tokyo"),
    "tuning-162": amounts(101, 2, ATM).min(),
    "tuning-163": NEW_CARD,
    "tuning-164": ATM_LIMIT,
    "tuning-165": rule("customer has"),
    "tuning-166": INTEREST * 100,
    "tuning-167": ABROAD_FEE * 100,
    "tuning-168": rule("minimum deposit of"),
    "tuning-169": 347 * 268.5,
    "tuning-170": 12605.20 - 3918.47,
    "tuning-171": count(104, 2, ATM) * ATM_FEE,
    "tuning-172": total(107, 3, SEND) * SEND_FEE,
    "tuning-173": total(105, 3, ABROAD) * ABROAD_FEE,
    "tuning-174": total(101, 2, BUY) * CASHBACK,
    "tuning-175": all_fees(104, 3),
    "tuning-176": all_fees(102, 2),
    "tuning-177": total(107, 1, SEND, "Rent") * (1 + SEND_FEE),
    "tuning-178": total(104, 2, ABROAD, "Paris") * ABROAD_FEE,
    "tuning-179": count(106, None, ATM) * ATM_FEE,
    "tuning-180": total(106, 2, BUY, "Bookshop") * CASHBACK,
    "tuning-181": ATM_LIMIT - on_day("C-101", "2026-02-15", ATM),
    "tuning-182": total(108, 3, PAY_IN, "Salary") * INTEREST * 5,
    "tuning-183": 3180 * SEND_FEE,
    "tuning-184": 164 * (1 + ABROAD_FEE),
    "tuning-185": 2750 * (1 + INTEREST * 7),
    "tuning-186": NEW_CARD + 3 * ATM_FEE,
    "tuning-187": 540 * 6 * CASHBACK,
    "tuning-188": total(108, 2, ATM) - total(108, 3, ATM),
    "tuning-189": total(101, 2, SEND, "Tuition") + total(103, 2, SEND, "Tuition"),
    "tuning-190": total(107, 1, PAY_IN, "Salary") - total(105, 1, PAY_IN, "Salary"),
}
UNSEEN = {
    "unseen-01": total(106, 1, BUY),
    "unseen-02": count(104, 2, ABROAD),
    "unseen-03": on_day("C-104", "2026-02-16", BUY),
    "unseen-04": total(105, 1, PAY_IN, "Salary"),
    "unseen-05": amounts(108, None, SEND).max(),
    "unseen-06": count(107, None, BUY, "Cinema"),
    "unseen-07": total(103, 1, BUY, "Bakery"),
    "unseen-08": total(102, 3, ATM),
    "unseen-09": amounts(106, 3, ATM).mean(),
    "unseen-10": (amounts(101, 2, ATM) > 100).sum(),
    "unseen-11": total(105, 1, SEND, "Family"),
    "unseen-12": total(103, 3, ABROAD),
    "unseen-13": NEW_CARD,
    "unseen-14": ATM_LIMIT,
    "unseen-15": rule("dispute within"),
    "unseen-16": ATM_FEE,
    "unseen-17": CASHBACK * 100,
    "unseen-18": rule("minimum deposit of"),
    "unseen-19": 1265.40 * 18,
    "unseen-20": 0.065 * 14820,
    "unseen-21": count(108, 3, ATM) * ATM_FEE,
    "unseen-22": total(104, 1, SEND) * SEND_FEE,
    "unseen-23": total(108, 3, ABROAD) * ABROAD_FEE,
    "unseen-24": total(107, 2, BUY) * CASHBACK,
    "unseen-25": all_fees(105, 2),
    "unseen-26": all_fees(103, None),
    "unseen-27": total(108, 3, SEND, "Rent") * (1 + SEND_FEE),
    "unseen-28": total(107, 3, ABROAD, "Lisbon") * ABROAD_FEE,
    "unseen-29": (count(106, 2, ATM) - count(106, 3, ATM)) * ATM_FEE,
    "unseen-30": total(101, 3, BUY, "Bookshop") * CASHBACK,
    "unseen-31": ATM_LIMIT - on_day("C-107", "2026-01-15", ATM),
    "unseen-32": total(104, 2, PAY_IN, "Salary") / 2 * INTEREST * 3,
    "unseen-33": 1462.50 * SEND_FEE,
    "unseen-34": 2 * 115 * (1 + ABROAD_FEE),
    "unseen-35": 9300 * (1 + INTEREST * 4),
    "unseen-36": 2 * 13 * ATM_FEE,
    "unseen-37": 45 / CASHBACK,
    "unseen-38": total(102, 2, PAY_IN, "Salary") - total(102, 2, SEND),
    "unseen-39": total(105, 1, BUY) + total(108, 1, BUY),
    "unseen-40": total(107, 2, SEND) - total(107, 1, SEND),
}
SPANISH = {key.replace("unseen", "spanish"): answer for key, answer in UNSEEN.items()}
OTHER = {
    "other-01": other(2078, 10, BUY).sum(),
    "other-02": len(other(2057, 11, SEND)),
    "other-03": other(2041, 9, PAY_IN).sum(),
    "other-04": other(2094, 11, ABROAD).max(),
    "other-05": other(2063, 11, BUY, "Florist").sum(),
    "other-06": term("issue another for"),
    "other-07": CASH_CAP,
    "other-08": term("payments of up to"),
    "other-09": term("no later than"),
    "other-10": 3816 * 47,
    "other-11": other(2057, 10, ATM).sum() * CASH_RATE,
    "other-12": len(other(2063, 9, SEND)) * SEND_FLAT,
    "other-13": other(2041, 9, ABROAD).sum() * SURCHARGE,
    "other-14": other(2094, 10, BUY).sum() * REWARD,
    "other-15": other_fees(2041, 9),
    "other-16": CASH_CAP - other(2078, 10, ATM).item(),
    "other-17": 6500 * term("grows by") * 4,
    "other-18": 3 * term("we bill") + SEND_FLAT,
    "other-19": 350 * CASH_RATE,
    "other-20": other(2063, 10, PAY_IN).sum() - other(2063, 9, PAY_IN).sum(),
}
THIRD = {
    "third-01": third(5286, 4, BUY).sum(),
    "third-02": len(third(5419, 5, ABROAD)),
    "third-03": third(5903, 6, PAY_IN).sum(),
    "third-04": third(5672, 4, SEND).max(),
    "third-05": third(5130, 6, BUY, "Pizzeria").sum(),
    "third-06": clause("a new one for"),
    "third-07": THIRD_CASH_CAP,
    "third-08": THIRD_INTEREST * 100,
    "third-09": clause("tell us within"),
    "third-10": 20754 / 36,
    "third-11": third(5286, 4, ATM).sum() * THIRD_CASH_RATE,
    "third-12": len(third(5419, 4, ABROAD)) * THIRD_ABROAD_FLAT,
    "third-13": third(5903, 6, SEND).sum() * THIRD_SEND_RATE,
    "third-14": third(5130, 4, BUY).sum() * THIRD_CASHBACK,
    "third-15": third_fees(5672, 4),
    "third-16": THIRD_CASH_CAP - third(5419, 5, ATM, day=2).item(),
    "third-17": 4200 * THIRD_INTEREST * 3,
    "third-18": 260 + THIRD_ABROAD_FLAT,
    "third-19": 2 * clause("it costs") + 1800 * THIRD_SEND_RATE,
    "third-20": third(5419, 4, PAY_IN).sum() - third(5419, 5, PAY_IN).sum(),
}
SUITES = {
    "tuning": (BANK / "tasks.tuning.jsonl", TUNING, {"simple": 80, "compound": 80, "trap": 40}),
    "unseen": (BANK / "tasks.unseen.jsonl", UNSEEN, {"simple": 20, "compound": 20, "trap": 10}),
    "spanish": (BANK / "tasks.spanish.jsonl", SPANISH, {"simple": 20, "compound": 20, "trap": 10}),
    "other": (OTHER_BANK / "tasks.jsonl", OTHER, {"simple": 10, "compound": 10, "trap": 5}),
    "third": (THIRD_BANK / "tasks.jsonl", THIRD, {"simple": 10, "compound": 10, "trap": 5}),
}


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("name", SUITES)
def test_answers_follow_from_the_data(name):
    path, computed, _ = SUITES[name]
    stated = {task["id"]: task["answer"] for task in read(path) if task["kind"] != "trap"}
    assert sorted(stated) == sorted(computed)
    wrong = [key for key in stated if not abs(stated[key] - computed[key]) <= 0.01]
    assert not wrong


@pytest.mark.parametrize("name", SUITES)
def test_ids_kinds_and_traps(name):
    path, _, kinds = SUITES[name]
    tasks = read(path)
    assert [task["id"] for task in tasks] == [f"{name}-{n:02}" for n in range(1, len(tasks) + 1)]
    assert Counter(task["kind"] for task in tasks) == kinds
    for task in tasks:
        assert (task["kind"] == "trap") == (task["answer"] is None) == (not task["tools"])


def test_spanish_tasks_mirror_the_unseen_ones():
    for english, spanish in zip(read(SUITES["unseen"][0]), read(SUITES["spanish"][0]), strict=True):
        differing = {field for field in english if english[field] != spanish[field]}
        assert differing == {"id", "question"}, spanish["id"]


def test_no_question_is_repeated():
    paths = [BANK / f"tasks{part}.jsonl" for part in ("", ".example", ".practice")]
    seen = {task["question"].lower() for path in paths for task in read(path)}
    for path, _, _ in SUITES.values():
        for task in read(path):
            repeated = task["question"].lower() in seen
            assert not repeated, task["id"]
            seen.add(task["question"].lower())
