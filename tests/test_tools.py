import json
import shutil
import threading
from decimal import Decimal

import ddgs
import pytest
from ddgs.exceptions import DDGSException

import labkit
from labkit.files import paths
from labkit.tools import (
    all_tools,
    calculator,
    get_transactions,
    live_web_search,
    search_documents,
    web,
    web_search,
)

CLEAN = (paths.data_dir() / "bank/transactions.csv").read_text()


def amounts(observation):
    return [Decimal(row.split(",")[-1]) for row in observation.splitlines()[2:]]


@pytest.mark.parametrize(
    "asked",
    [
        {"customer": "C-102", "month": "2026-02", "kind": "purchase"},
        {"customer": "c102", "month": "February 2026", "kind": "domestic purchases"},
        {"customer": "C-102, 2026-02, purchase", "month": None, "kind": "all"},
        "C-102 2026-02 purchase",
        "purchases, Feb 2026, customer C 102",
        "customer_id='C-102', month='02/2026', kind='purchase'",
        "C-102, 2026-02-01 to 2026-02-28, purchase",
        json.dumps({"customer": "C-102", "month": "2026-02", "kind": "Purchase"}),
    ],
    ids=str,
)
def test_every_form_of_a_request_gives_the_same_rows(asked):
    assert sum(amounts(get_transactions.invoke(asked))) == Decimal("247.29")


def test_kinds_and_periods_filter():
    def kinds(request):
        return {row.split(",")[1] for row in get_transactions.invoke(request).splitlines()[2:]}

    def months(request):
        return {row[:7] for row in get_transactions.invoke(request).splitlines()[2:]}

    assert kinds("C-102 foreign purchases") == {"foreign_purchase"}
    assert kinds("C-102 ATM and transfers") == {"atm_withdrawal", "transfer"}
    assert months("C-102 January and March 2026") == {"2026-01", "2026-03"}
    assert (
        months("C-102 January to March 2026") == months("C-102 Q1 2026") == {"2026-01", "2026-02", "2026-03"}
    )


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ("C-102 March 2027", "No transactions for C-102, 2027-03"),
        ("C-999 2026-01", "no customer C-999"),
        ("C-1011 2026-01", "no customer C-1011"),
        ("2026-01", "no known customer"),
        ("C-101 and C-102", "one customer at a time"),
        ("C-101 2026-13", "month must be"),
        ("C-101 last month", "today's date"),
        ("C-101 03/04/2026", "cannot read that date"),
        ({"customer": "C-101", "kind": "fees"}, "the kinds are"),
        ({"customer": "C-101", "month": "spring"}, "cannot read that month"),
    ],
    ids=str,
)
def test_a_request_is_never_guessed_at(asked, cause):
    assert cause in get_transactions.invoke(asked)


@pytest.fixture
def bank_with(tmp_path):
    def tool(text):
        shutil.copytree(paths.data_dir() / "bank", tmp_path / "bánk dir", dirs_exist_ok=True)
        (tmp_path / "bánk dir/transactions.csv").write_bytes(text.encode())
        return all_tools(tmp_path / "bánk dir")[2]

    return tool


def day_first(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *(f"{row[8:10]}/{row[5:7]}/{row[:4]}{row[10:]}" for row in rows)])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: "Statement for 2026\n\n" + text.replace("\n", "\n,,,,\n"),
        lambda text: text.replace("date,customer", "Date, CUSTOMER").replace(
            "atm_withdrawal", "ATM withdrawal"
        ),
        day_first,
    ],
)
def test_files_as_people_save_them(bank_with, saved):
    assert bank_with(saved(CLEAN)).invoke("C-102") == get_transactions.invoke("C-102")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("03/04/2026,C-1,purchase,Shop,1.00", "line 2: cannot tell the day from the month"),
        ("March,C-1,purchase,Shop,1.00", "line 2: cannot read the date"),
        ("2026-03-04,C-1,purchase,Shop,lots", "line 2: cannot read the number"),
        ("2026-03-04,C-1,purchase,Shop,1,50", "line 2: 6 fields"),
        ("2026-03-04,,purchase,Shop,1.50", "line 2: the customer is empty"),
        ("", "no transactions"),
    ],
)
def test_a_bad_file_names_the_line(bank_with, row, cause):
    with pytest.raises(labkit.LabkitError, match=cause):
        bank_with(f"{CLEAN.splitlines()[0]}\n{row}\n")


def test_too_many_rows_are_refused_and_not_cut(bank_with):
    tool = bank_with(CLEAN + "2026-01-01,C-101,purchase,Shop,1.00\n" * 100)
    assert tool.invoke("C-101").startswith("Error:")


def test_documents():
    assert search_documents.invoke("replace a stolen card").startswith(
        "[cards] Replacing a lost or stolen card"
    )
    assert all(rate in search_documents.invoke("fee policy") for rate in ("$2.50", "1.2%", "3%"))
    assert search_documents.invoke('mortgage" OR * NEAR(') == "No passage matches those words."


def test_hidden_files_are_no_policies(tmp_path):
    shutil.copytree(paths.data_dir() / "bank", tmp_path / "bank")
    (tmp_path / "bank/policies/._fees.md").write_bytes(b"\x00\x05\x16\x07 Mac OS X quarantine")
    assert all_tools(tmp_path / "bank")[3].invoke("quarantine") == "No passage matches those words."


def test_bundled_facts_say_what_they_are_and_stay_on_topic():
    assert web_search.invoke("Tokyo's population").startswith("From the bundled facts:\n- Tokyo has")
    assert web_search.invoke("population of Atlantis") == "No results in the bundled facts."


def test_relabel_leaves_the_original():
    other = labkit.relabel(calculator, name="tool_a", description="")
    assert (other.name, other.description, other.invoke("6*7")) == ("tool_a", "", "42")
    assert calculator.name == "calculator" and calculator.description


@pytest.fixture
def engines(monkeypatch):
    def stand_in(behaviour):
        monkeypatch.setattr(type(ddgs.DDGS()), "text", lambda self, query, **options: behaviour())

    return stand_in


def test_the_real_web(engines):
    engines(lambda: [{"title": "Tokyo", "body": "A big\ncity.", "href": "https://example.org"}])
    assert live_web_search.invoke("Tokyo") == "From the live web:\n- Tokyo: A big city. (https://example.org)"
    labkit.configure(mode="replay")
    assert live_web_search.invoke("Tokyo").startswith("The live web is off in replay mode.\nFrom the bundled")


def test_a_rate_limit_falls_back(engines):
    def limited():
        raise DDGSException("No results found.")

    engines(limited)
    assert "rate-limited" in (result := live_web_search.invoke("Tokyo")) and "14,041,000" in result


def test_a_slow_web_falls_back(engines, monkeypatch):
    released = threading.Event()
    engines(lambda: released.wait(30))
    monkeypatch.setattr(web, "DEADLINE_SECONDS", 0.05)
    result = live_web_search.invoke("Tokyo")
    released.set()
    assert result.startswith("The live web was too slow.\nFrom the bundled facts")
