"""Tables of any kind: workbooks, headers, and rows that a comma or a quote has broken."""

import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from labkit import LabkitError
from labkit.reading.table import number_reader, read_rows

FILES = Path(__file__).parent / "cases/files"
HEADER = ["question", "answer"]


def answers(path):
    return [(line, row["answer"]) for line, row in read_rows(path, HEADER)]


@pytest.fixture
def typed(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(*sheets, number_format=None):
        book = openpyxl.Workbook()
        for rows in sheets:  # The first sheet stays empty.
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(old, new))
    return path


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (60.0, None, "60"),
        (1.1 * 3, None, "3.3"),
        (1e-7, None, "0.0000001"),
        (6.9e11, None, "690000000000"),
        (-1950, '"$"#,##0.00', "-1950"),
        (0.03, "0%", "3%"),
        (0.07, "0.00%", "7%"),
        (3, '0"%"', "3"),
        (date(2026, 3, 4), None, "2026-03-04"),
        (datetime(2026, 3, 4, 9, 30), None, "2026-03-04"),
        (time(9, 5), None, "09:05"),
        (timedelta(hours=26, minutes=5), None, "26:05"),
        (True, None, "true"),
        (" two\nlines ", None, "two lines"),
        (None, "0.00", ""),
    ],
)
def test_a_workbooks_cells_as_text(workbook, value, number_format, text):
    assert answers(workbook([HEADER, ["A?", value]], number_format=number_format)) == [(2, text)]


def test_the_first_sheet_with_the_header_and_its_row_numbers(workbook):
    tasks = [["My tasks"], [], [None, "Question", "Expected answer"], [], [None, "A?", 1, "a note"]]
    assert answers(workbook([["Read me", "=1+1"]], tasks, [HEADER, ["B?", 2]])) == [(5, "1")]


@pytest.mark.parametrize("is_money", [False, True])
def test_a_numeric_cell_has_one_reading(workbook, is_money):
    column = [text for _, text in answers(workbook([HEADER, ["A?", 1.125], ["B?", "2,50"], ["C?", "1.125"]]))]
    assert list(map(number_reader(column, is_money=is_money), column)) == [1.125, 2.5, 1125]


def test_a_formula_gives_its_stored_value_or_an_error(workbook):
    path = workbook([HEADER, ["A?", 1], ["B?", "=B2*2"]])
    with pytest.raises(LabkitError, match=r"line 3: the formula '=B2\*2' has no stored value"):
        answers(path)
    assert answers(rewrite(path, b"</f><v></v>", b"</f><v>2</v>")) == [(2, "1"), (3, "2")]


def test_a_wrong_stated_size_cuts_no_rows(workbook):
    path = rewrite(workbook([HEADER, ["A?", 1], ["B?", 2]]), b'"A1:B3"', b'"A1:B2"')
    assert len(answers(path)) == 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:900]) and path, "damaged"),
        (lambda path: rewrite(path, b"</row></sheetData>", b""), "damaged"),
        (lambda path: path.write_text("question,answer\nA?,1\n") and path, "another kind of file"),
        (lambda path: path.rename(path.with_suffix(".csv")), "holds a workbook"),
        (lambda path: path.rename(path.with_suffix(".xls")), "Save it as .xlsx or CSV"),
        (lambda path: path.rename(path.with_suffix(".ods")), "Save it as .xlsx or CSV"),
        (lambda path: rewrite(path, b"A?", b"A" * 51_000_000), "unpacks to more than the limit"),
        (lambda path: path.with_stem("table2"), "Cannot read"),
    ],
)
def test_a_workbook_that_cannot_be_read(workbook, spoil, cause):
    with pytest.raises(LabkitError, match=cause) as raised:
        answers(spoil(workbook([HEADER, ["A?", 1]])))
    assert "table" in str(raised.value)


def test_a_heading_that_holds_the_word(typed):
    assert answers(FILES / "tasks_expected_header.csv") == [(2, "60")]
    assert answers(typed("Pregunta;Respuesta correcta\nA?;1\n")) == [(2, "1")]
    assert answers(typed("Question bank,answer key\nquestion,Model answer,answer\nA?,no,2\n")) == [(3, "2")]
    with pytest.raises(LabkitError, match="line 1: two columns.*'Expected answer' and 'Model answer'"):
        answers(typed("Question,Expected answer,Model answer\nA?,1,2\n"))


def test_an_unquoted_comma_in_a_number_is_refused():
    with pytest.raises(LabkitError, match="thousands.csv, line 2: the comma in '1,950' splits"):
        answers(FILES / "tasks_unquoted_thousands.csv")


@pytest.mark.parametrize(
    "rows",
    ["A?,$1,950.50\nB?,60,easy", "A?,1,950 dollars", "A?,12,50\nB?,60,", "A?,12,50,", "A?,1,950,\nB?,1.5,2"],
)
def test_other_split_numbers(typed, rows):
    with pytest.raises(LabkitError, match="line 2: the comma in"):
        answers(typed(f"question,answer,notes\n{rows}\n"))


@pytest.mark.parametrize("rows", ["A?,60,101\nB?,2.5,102", "A?,60,1\nB?,3,2", "A?,60.00,101", "A?,60"])
def test_a_column_of_numbers_is_no_spill(typed, rows):
    assert Decimal(answers(typed(f"question,answer,points\n{rows}\n"))[0][1]) == 60


def test_a_cell_may_span_lines_but_not_rows(typed):
    assert answers(typed('question,answer\n"Hello, you.\nHow much?",1\nB?,2\n')) == [(2, "1"), (4, "2")]
    for rest in ['A 55" TV?,2\n', "B?,2\n", "B?,2\n" * 50_000]:
        with pytest.raises(LabkitError, match="line 2: .*not closed"):
            answers(typed(f'question,answer\n"A?,1\n{rest}'))


def test_a_currency_sign_settles_a_comma():
    column = [text for _, text in answers(FILES / "tasks_thousands.csv")]
    assert list(map(number_reader(column, is_money=False), column)) == [1950, 60]
