"""Ledgers as banks export them. Each gives the right figure, or an error with its line and cause."""

from datetime import date
from pathlib import Path

import openpyxl
import pytest

from labkit import LabkitError
from labkit.bank.folder import Bank
from labkit.bank.ledger import load_transactions
from labkit.bank.summary import summarize
from labkit.bank.transactions import Transactions

FILES = Path(__file__).parent / "cases/files"
HEADER = "date,customer,kind,description,amount"
SHOES, PAY = "2026-01-05,C-1,purchase,Shoes", "2026-01-06,C-1,deposit,Pay"
BOTH = [("purchase", 80), ("deposit", 900)]


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "transactions.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "transactions.csv"

    return save


@pytest.fixture
def of_kinds(saved):
    """A ledger from words such as "purchase -80"."""
    return lambda *rows: saved(
        HEADER, *("2026-01-05,C-1,{},Shop,{}".format(*row.rsplit(" ", 1)) for row in rows)
    )


def entries(path):
    return [(row.kind, row.amount) for row in load_transactions(path)]


def figures(path, what, customer="C-1"):
    return summarize(Transactions(path), customer, "", what).figures


def test_another_customers_refund_changes_nothing():
    found = figures(FILES / "ledger_signed_with_refund.csv", "purchase")
    assert (found["total"], found["largest"]) == (100, 80)
    assert figures(FILES / "ledger_signed_with_refund.csv", "purchase", "C-2")["total"] == -5


def test_exports_that_are_read():
    assert entries(FILES / "ledger_debit_credit.csv") == BOTH
    assert entries(FILES / "ledger_closing_balance.csv") == BOTH[:1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("stray_quote", 'line 2: .*"Best Buy,80.00.*not closed'),
        ("two_currencies", "line 3: '€100.00' is in EUR, and line 2 is in USD"),
        ("yy_first", "line 2: cannot tell the day from the year in '26-01-05'"),
        ("total_fuel", "line 3: the kind is empty, in the row of 'Total Wine & More'"),
        ("customer_spellings", "line 3: the customer 'C1' could be 'C-1' of line 2"),
    ],
)
def test_exports_that_are_refused(name, cause):
    with pytest.raises(LabkitError, match=f"ledger_{name}.csv, {cause}"):
        load_transactions(FILES / f"ledger_{name}.csv")


@pytest.mark.parametrize(
    ("header", "out", "received"),
    [
        ("Posting Date,Customer ID,Transaction Type,Memo,Amount (USD)", "-80.00", "900.00"),
        ("Date,Account,Type,Details,Money out,Money in,Balance", "80.00,,20.00", ",900.00,920.00"),
        ("Date,Client,Type,Payee,Debit amount,Credit amount", "-80.00,0.00", "-,900.00"),
        ("Value date,Client,Type,Payee,Original amount,Debit,Credit", "1.00,80.00,", "1.00,,900.00"),
        ("Fecha de operación,Cliente,Tipo,Concepto,Cargo,Abono", "80.00,", ",900.00"),
        (HEADER, "80.00 DR", "900.00CR"),
        (HEADER, "80.00", "900.00 Cr"),
        (HEADER, "80.00-", "+900.00"),
        (HEADER, "80.00", "-900.00"),
        (HEADER, "-80.00", "-900.00"),
        (HEADER + ",Dr/Cr", "80.00,D", "900.00,C"),
        (HEADER + ",Card", "80.00,credit", "900.00,debit"),
        (HEADER + ",Currency", "$80.00,MXN", "$900.00,mxn"),
    ],
)
def test_headers_and_marks(saved, header, out, received):
    assert entries(saved(header, f"{SHOES},{out}", f"{PAY},{received}")) == BOTH


@pytest.mark.parametrize(
    "remark",
    [
        "Total,,,,980.00",
        ",C-1 Total,,,980.00",
        ",C-1,,Subtotal,980.00",
        "Total for January 2026,C-1,purchase,,80.00",
        ",,,Total debits,80.00",
        "2026-01-01,C-1,,Opening balance,100.00",
        "2026-01-31,,,Saldo final,920.00",
        "Closing balance,920.00",
        "End of statement",
        "Printed on 1 February 2026, page 1 of 2",
    ],
)
def test_totals_balances_and_prose_are_skipped(saved, remark):
    assert entries(saved(HEADER, f"{SHOES},80.00", remark, f"{PAY},900.00", remark)) == BOTH


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",,,Bakery,20.00", "the date is empty"),
        (",C-1,,Total Wine & More,45.00", "the date is empty"),
        ("2026-01-06,,,New Balance,45.00", "the customer is empty"),
        ("2026-01-06,C-1,,Total,45.00", "the kind is empty"),
        ("2026-01-06,C-1,purchase,45.00", "4 fields"),
        ("2026-01-06,C-1", "2 fields"),
        ("2026-01-06;C-1;purchase;Bakery;20.00", "1 fields"),
        ("2026-01-06;C-1;purchase;Bakery;20,00", "2 fields"),
        (f"{SHOES},", "the amount is empty"),
        (f"{SHOES},$ 12 50", r"cannot read the number '\$ 12 50'"),
        (f"{SHOES},lots CR", "cannot read the number 'lots CR'"),
        (f"{SHOES},3%", "'3%' is a percentage"),
        (f"{SHOES},-5.00 CR", "'-5.00 CR' is both a credit and negative"),
        (f"{SHOES},-80.00", "cannot tell whether the purchase of '-80.00' is money out or in"),
        ("2026-01-06,C-1,transfer,Ana,-5.00", "cannot tell whether the transfer"),
        ("2026-01-06,C-1,foreign_purchase,Hotel,-5.00", "cannot tell whether the foreign_purchase"),
        ("260106,C-1,purchase,Shoes,5.00", "cannot read the date '260106'"),
    ],
)
def test_a_doubtful_row_is_never_dropped_or_guessed(saved, row, cause):
    with pytest.raises(LabkitError, match=f"line 3: {cause}"):
        load_transactions(saved(HEADER, f"{SHOES},80.00", row))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([HEADER + ",Moneda", f"{SHOES},8.00,USD", f"{PAY},9.00,MXN"], "line 3: 'MXN' is in MXN"),
        (["date,customer,kind,description,debit,credit", f"{SHOES},1,950.00,"], "line 2: there is both"),
        ([HEADER + ",notes", f"{SHOES},1,950.00"], "line 2: the comma in '1,950.00'"),
        (["Post date,Value date,customer,kind,description,amount"], "line 1: two columns could be the date"),
    ],
)
def test_a_doubtful_layout_is_refused(saved, lines, cause):
    with pytest.raises(LabkitError, match=cause):
        load_transactions(saved(*lines))


@pytest.mark.parametrize(
    "days",
    [
        ("05-01-26", "15-01-26"),
        ("Mon 05/01/2026 09:30", "Thu 15/01/2026 9:30 PM"),
        ("2026-01-05T23:30:00-05:00", "15/01/2026"),
        ("20260105", "15.01.2026"),
    ],
)
def test_dates(saved, days):
    rows = load_transactions(saved(HEADER, *(f"{day},C-1,purchase,Shoes,8.00" for day in days)))
    assert [row.date for row in rows] == [date(2026, 1, 5), date(2026, 1, 15)]


def test_income_is_no_outgoing(of_kinds):
    assert figures(of_kinds("purchase 80", "salary 900", "Tax refund 5"), "outgoings")["total"] == 80
    assert figures(of_kinds("salary 900"), "outgoings")["count"] == 0


def test_signs_tell_the_way_of_any_kind(of_kinds):
    path = of_kinds("purchase -80", "rent -500", "dividend 7", "transfer -10", "transfer 300")
    assert figures(path, "outgoings")["total"] == 590
    assert (figures(path, "transfer")["total"], figures(path, "incoming transfer")["total"]) == (10, 300)


def test_one_minus_sign_among_unknown_kinds_settles_nothing(of_kinds):
    with pytest.raises(LabkitError, match="line 3: cannot tell whether the sale of '-12'"):
        load_transactions(of_kinds("sale 80", "sale -12", "sale 4"))
    assert figures(of_kinds("sale -80", "sale -4", "deposit 900"), "outgoings")["total"] == 84


def test_a_kind_of_unknown_way_leaves_outgoings_unknown(of_kinds):
    path = of_kinds("purchase 80", "interest 7")
    assert figures(path, "interest")["total"] == 7
    with pytest.raises(ValueError, match="does not say if interest is money out"):
        figures(path, "largest outgoings")


def test_spellings_of_a_kind_are_one_kind(of_kinds):
    path = of_kinds("Purchase 1", "Purchases 2", "COMPRAS 4", "Bills 8", "bill 16", "ForeignPurchase 32")
    assert Transactions(path).kinds == ["bill", "foreign_purchase", "purchase"]
    assert (figures(path, "purchase")["total"], figures(path, "bills")["total"]) == (7, 24)


def test_a_bank_with_a_workbook(tmp_path, saved):
    book = openpyxl.Workbook()
    book.active.append(HEADER.split(","))
    book.active.append([date(2026, 1, 5), 101, "purchase", "Shoes", 80])
    book.active.append([date(2026, 1, 6), 101, "purchase", "Fuel", 1.125])
    book.active.append(["Total", None, None, None, "=SUM(E2:E3)"])
    book.active["E2"].number_format = '"$"#,##0.00'
    book.active["E3"].number_format = "[$$-409]0.000"
    book.save(tmp_path / "transactions.xlsx")
    assert summarize(Bank(tmp_path).transactions, "101", "", "").figures["total"] == 81.125

    book.active["E3"].number_format = "0.00 [$€-407]"
    book.save(tmp_path / "transactions.xlsx")
    with pytest.raises(LabkitError, match="line 3: '1.125' is in EUR"):
        load_transactions(tmp_path / "transactions.xlsx")
    with pytest.raises(LabkitError, match="holds both"):
        Transactions(saved(HEADER, f"{SHOES},80.00"))
