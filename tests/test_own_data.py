"""Tasks and transactions as spreadsheets save them, in English and Spanish settings."""

from datetime import date
from decimal import Decimal

import pytest

import labkit
from labkit.answers import read_answer
from labkit.spanish import is_spanish, with_english_figures
from labkit.tools import get_transactions
from labkit.tools.ledger import Transaction, load_transactions

ROWS = [
    Transaction(date(2026, 1, 3), "Z-1", "purchase", "Panadería", Decimal("12.5")),
    Transaction(date(2026, 8, 15), "Z-1", "deposit", "Nómina", Decimal(1950)),
]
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
        ("question,answer\nA?,lots\n", "line 2: answer: cannot read"),
        ("question,answer\nA, or B?,4\n", "line 2: 3 fields"),
        ("question,result\nA?,4\n", "columns question, answer"),
    ],
)
def test_a_doubtful_task_is_refused_with_its_line(saved, text, cause):
    with pytest.raises(labkit.LabkitError, match=cause):
        labkit.load_tasks(saved(text))


def test_a_spanish_month_is_not_taken_for_its_whole_year():
    assert get_transactions.invoke("C-101 febrero de 2026") == get_transactions.invoke("C-101 2026-02")


@pytest.mark.parametrize(
    ("answer", "reading"),
    [
        ("El salario de C-104 en enero de 2026 fue de 1.950 dólares.", (1950, False)),
        ("Hizo 3 retiros de 2,50 $, así que el total es de 7,50 $.", (7.5, False)),
        ("Lo siento, no tengo información sobre la comisión de 2027.", (None, True)),
    ],
)
def test_the_reader_knows_spanish_answers(answer, reading):
    assert read_answer(answer, "¿Cuánto pagó?") == reading


def test_the_reader_takes_the_figure_that_counts_what_was_asked():
    answer = "Boats go 6 times a day and take 35 minutes."
    assert read_answer(answer, "How many minutes is the crossing?").value == 35


def test_english_with_a_spanish_name_in_it_is_english():
    assert not is_spanish("How much did C-101 spend at La Casa del Libro in May?")
    assert is_spanish("comisiones C-101 febrero 2026")
    assert with_english_figures("el 1,5 por ciento de 3 000 dólares") == "el 1.5% de $3000"
