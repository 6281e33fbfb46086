"""Tasks and transactions as spreadsheets save them, in English and Spanish settings."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

import labkit
from labkit.bank.ledger import Transaction, load_transactions
from labkit.reading.answers import read_answer
from labkit.reading.spanish import is_spanish, with_english_figures
from labkit.tools import get_transactions

ROWS = [
    Transaction(date(2026, 1, 3), "Z-1", "purchase", "Panadería", Decimal("12.5")),
    Transaction(date(2026, 8, 15), "Z-1", "deposit", "Nómina", Decimal(1950)),
]
FILES = Path(__file__).parent / "cases" / "files"
HEADER = "date;customer;kind;description;amount\r\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        HEADER + "03/01/2026;Z-1;purchase;Panadería;12,50\r\n15/08/2026;Z-1;deposit;Nómina;1.950\r\n",
        HEADER + "3-ene-26;Z-1;purchase;Panadería;-12,50 €\r\n15-ago-26;Z-1;deposit;Nómina;1.950,00 €\r\n",
        HEADER
        + "1/3/26;Z-1;purchase;Panadería;($12.50)\r\n8/15/26;Z-1;deposit;Nómina;$1,950\r\n;;;Total;1937.5",
        "sep=;\nMovimientos\nFecha;Cliente;Tipo;Descripción;Importe\n"
        "sábado, 3 de enero de 2026;z-1;Compra;Panadería;1,25E+01\n;;;;\n"
        "15 ago. 2026;z-1;Depósito;Nómina;1 950\n",
    ],
)
def test_every_spelling_gives_the_same_ledger(saved, text, encoding):
    assert load_transactions(saved(text, encoding)) == ROWS


@pytest.mark.parametrize(
    ("amounts", "cause"),
    [
        (["1.950"], "thousands or decimals"),
        (["2,50", "1,950"], "thousands or decimals"),
        (["1,2E+11"], "lost digits"),
    ],
)
def test_an_amount_with_two_readings_is_refused(saved, amounts, cause):
    with pytest.raises(labkit.LabkitError, match=f"line {len(amounts) + 1}.*{cause}"):
        load_transactions(saved(HEADER + "".join(f"2026-01-03;Z-1;deposit;Pay;{one}\n" for one in amounts)))


@pytest.mark.parametrize(
    "text",
    [
        'question,answer\n"¿Cuánto, en total?","$1,250.00"\nB?,12.915\nC?,refuse\n',
        "Mis tareas\n\nID;Tipo;Pregunta;Respuesta\n1;Simple;¿Cuánto, en total?;1.250,00\n"
        "2;simple;B?;12,915\n3;Trampa;C?;\n",
    ],
)
def test_tasks_from_a_spreadsheet(saved, text):
    assert [
        (task.id, task.kind, task.question, task.answer) for task in labkit.load_tasks(saved(text, "cp1252"))
    ] == [
        ("1", "simple", "¿Cuánto, en total?", 1250),
        ("2", "simple", "B?", 12.915),
        ("3", "trap", "C?", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,answer\nA?,\n", "line 2: answer"),
        ("question;answer\nA?;1,250\n", "line 2: answer.*thousands or decimals"),
        ("question,answer\nA?,03/04/2026\n", "line 2: answer.*03/04/2026"),
        ("question,answer\nA?,#DIV/0!\n", "line 2: answer.*spreadsheet's error"),
        ("question,answer\nA, or B?,4\n", "line 2: 3 fields"),
        ("question,result\nA?,4\n", "columns question, answer"),
    ],
)
def test_a_doubtful_task_is_refused_with_its_line(saved, text, cause):
    with pytest.raises(labkit.LabkitError, match=cause):
        labkit.load_tasks(saved(text))


def test_a_spanish_month_is_not_taken_for_its_whole_year():
    assert get_transactions.invoke("C-101 febrero de 2026") == get_transactions.invoke("C-101 2026-02")


def test_the_rules_know_spanish_figures():
    answer = "El salario de C-104 en enero de 2026 fue de 1.950 dólares."
    assert read_answer(answer, "¿Cuánto cobró?").value == 1950


@pytest.mark.parametrize(
    ("name", "answers"), [("thousands", [1950, 60]), ("unit", [60]), ("expected_header", [60])]
)
def test_task_files_that_people_saved(name, answers):
    assert [task.answer for task in labkit.load_tasks(FILES / f"tasks_{name}.csv")] == answers


def test_none_is_a_refusal_unless_the_kind_says_otherwise(saved):
    tasks = labkit.load_tasks(saved("kind,question,answer\n,A?,none\nsimple,Sodium?,Na\n"))
    assert [task.answer for task in tasks] == [None, "Na"]


def test_a_thousand_that_a_comma_split_is_never_one():
    with pytest.raises(labkit.LabkitError, match="line 2.*1,950"):
        labkit.load_tasks(FILES / "tasks_unquoted_thousands.csv")


def test_each_sort_of_key_from_a_workbook_and_from_text(saved, tmp_path):
    cells = [1.25, "9 days", "Tarn & Vale", False, date(2026, 3, 4), "refuse", "12 Angry Men", "007"]
    book = openpyxl.Workbook()
    for row in [["My tasks"], [], ["Question", "Answer"], *(["Well?", cell] for cell in cells)]:
        book.active.append(row)
    book.save(tmp_path / "tasks.xlsx")
    typed = ["1,25", "9 days", "Tarn & Vale", "No", "4 March 2026", "REFUSE", "12 Angry Men", "007"]
    keys = [1.25, 9, "Tarn & Vale", False, date(2026, 3, 4), None, "12 Angry Men", "007"]
    for path in (
        tmp_path / "tasks.xlsx",
        saved("question;answer" + "".join(f"\nWell?;{one}" for one in typed)),
    ):
        tasks = labkit.load_tasks(path)
        assert [task.answer for task in tasks] == keys and tasks[1].unit == "days"


@pytest.mark.parametrize("period", ["the first quarter of 2026", "Q1 2026", "January to March 2026"])
def test_a_quarter_is_not_its_whole_year(tmp_path, period):
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies" / "fees.md").write_text("Nothing costs a fee.")
    rows = "2026-03-31;Z-1;purchase;Spring;1\n2026-04-01;Z-1;purchase;Summer;2\n"
    (tmp_path / "transactions.csv").write_text(HEADER + rows)
    listed = labkit.all_tools(tmp_path)[2].invoke(f"Z-1 {period}")
    assert "Spring" in listed and "Summer" not in listed


def test_english_with_a_spanish_name_in_it_is_english():
    assert not is_spanish("How much did C-101 spend at La Casa del Libro in May?")
    assert is_spanish("comisiones C-101 febrero 2026")
    assert with_english_figures("el 1,5 por ciento de 3 000 dólares") == "el 1.5% de $3000"
