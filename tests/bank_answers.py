"""How each shipped task's answer follows from the bank's files. It shares no code with labkit."""

import re
from pathlib import Path

import pandas as pd

BANK = Path(__file__).parent.parent / "data" / "bank"
LEDGER = pd.read_csv(BANK / "transactions.csv")
POLICIES = "\n".join(path.read_text() for path in sorted((BANK / "policies").glob("*.md")))
BUY, ABROAD, ATM, SEND, PAY_IN = "purchase", "foreign_purchase", "atm_withdrawal", "transfer", "deposit"


def rule(words_before):
    figure, percent = re.search(rf"{words_before} \$?(\d+(?:\.\d+)?)(%?)", POLICIES).groups()
    return float(figure) / (100 if percent else 1)


def amounts(customer, month=None, kind=None, description=""):
    rows = LEDGER[LEDGER.customer == f"C-{customer}"]
    rows = rows[rows.date.str.startswith(f"2026-{month:02}" if month else "2026")]
    rows = rows[rows.description.str.contains(description)]
    return (rows[rows.kind == kind] if kind else rows).amount


def total(*selection):
    return amounts(*selection).sum()


def count(*selection):
    return len(amounts(*selection))


ATM_FEE, SEND_FEE = rule("withdrawal costs a fee of"), rule("transfer costs a fee of")
ABROAD_FEE, CASHBACK = rule("purchase costs a fee of"), rule("purchases earn")
INTEREST, NEW_CARD, ATM_LIMIT = rule("account pays"), rule("card costs"), rule("withdrawals is")


def all_fees(*when):
    return count(*when, ATM) * ATM_FEE + total(*when, SEND) * SEND_FEE + total(*when, ABROAD) * ABROAD_FEE


ANSWERS = {
    "simple-01": total(105, 2, BUY),
    "simple-02": count(106, 2, ATM),
    "simple-03": total(107, 3, PAY_IN),
    "simple-04": amounts(103, 1, BUY).max(),
    "simple-05": total(101, 2, SEND),
    "simple-06": total(104, 3, ABROAD),
    "simple-07": total(108, 2, ATM),
    "simple-08": count(107, 2),
    "simple-09": total(106, 1, SEND, "Rent"),
    "simple-10": total(105, 3, BUY, "Fuel"),
    "simple-11": total(104, None, PAY_IN),
    "simple-12": count(103, 3, ABROAD),
    "simple-13": NEW_CARD,
    "simple-14": ATM_LIMIT,
    "simple-15": rule("customer has"),
    "simple-16": INTEREST * 100,
    "simple-17": rule("dispute within"),
    "simple-18": ATM_FEE,
    "simple-19": 7394 * 862,
    "simple-20": 0.175 * 2360,
    "compound-01": count(108, 2, ATM) * ATM_FEE,
    "compound-02": total(107, 2, SEND) * SEND_FEE,
    "compound-03": total(103, 3, ABROAD) * ABROAD_FEE,
    "compound-04": total(106, 1, BUY) * CASHBACK,
    "compound-05": all_fees(104, 2),
    "compound-06": all_fees(107, 1),
    "compound-07": total(105, 1, SEND) * SEND_FEE,
    "compound-08": count(106, 3, ATM) * ATM_FEE,
    "compound-09": total(102, 3, BUY) * CASHBACK,
    "compound-10": total(101, 3, ABROAD) * (1 + ABROAD_FEE),
    "compound-11": total(102, 1, ABROAD) * ABROAD_FEE,
    "compound-12": all_fees(108, 1),
    "compound-13": 1340 * SEND_FEE,
    "compound-14": 5200 * INTEREST * 3,
    "compound-15": 7 * ATM_FEE + NEW_CARD,
    "compound-16": 860 * CASHBACK,
    "compound-17": ATM_LIMIT - total(103, 1, ATM),
    "compound-18": total(107, 3, PAY_IN) - total(107, 2, PAY_IN),
    "compound-19": total(102, 2, SEND) + total(105, 3, SEND),
    "compound-20": total(104, 1, PAY_IN) * INTEREST,
    "practice-01": total(101, 1, BUY),
    "practice-02": count(104, 3, ATM),
    "practice-03": total(108, 3, SEND),
    "practice-04": amounts(107, 2, BUY).min(),
    "practice-05": rule("minimum deposit of"),
    "practice-06": ABROAD_FEE * 100,
    "practice-07": 9135 / 45,
    "practice-08": count(101, 1, ATM) * ATM_FEE,
    "practice-09": total(105, 3, SEND) * SEND_FEE,
    "practice-10": total(103, 2, BUY) * CASHBACK,
    "practice-11": all_fees(101, 3),
    "practice-12": 275 * ABROAD_FEE,
    "practice-13": 1800 * INTEREST * 2,
    "practice-14": total(106, 1, PAY_IN) - total(106, 2, PAY_IN),
    "practice-15": total(108, 3, ABROAD) * ABROAD_FEE,
}
