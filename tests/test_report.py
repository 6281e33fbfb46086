"""Results as a page, as JSON and as CSV."""

import csv
from datetime import date

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

import labkit
from labkit.commands.cli import app

NAME = "fee $5 % vs $10 # <i>"
KEYS = {"Sum?": 7, "<script>Who?</script>": "Lima", "When?": "2026-03-04", "Open?": "yes", "=1+1": None}
RESULTS = [7, labkit.Answer("@Cusco"), date(2026, 3, 4), "It may be.", labkit.Refusal()]


@pytest.fixture
def results():
    systems = {NAME: dict(zip(KEYS, RESULTS, strict=True)).get, "seven": lambda _: 7}
    return labkit.bench(systems, [{"question": question, "answer": key} for question, key in KEYS.items()])


def test_a_report_stands_alone_with_text_as_text_and_wrong_tasks_first(results, tmp_path):
    page = BeautifulSoup(labkit.save_html(results, tmp_path / "r.html").read_text(), "html.parser")
    assert not page.select("script, link, i") and NAME in page.h1.text
    assert [image["src"][:14] for image in page.select("img")] == ["data:image/png"] * 4
    assert "within noise" in page.text and "75% (30-95)" in page.text and "1 unclear" in page.text
    tasks = [one.summary.text for one in page.select("details.task")]
    assert "<script>Who?" in tasks[0] and "Sum?" in tasks[-1] and len(page.select("details.run")) == 10


@pytest.mark.parametrize(
    ("save", "name"),
    [(labkit.save_html, "r.html"), (labkit.save_results, "r.json"), (labkit.save_results, "r.csv")],
)
def test_saving_replaces_only_what_labkit_wrote(results, tmp_path, save, name):
    assert save(results, tmp_path / name).stat().st_size > save(results[:2], tmp_path / name).stat().st_size
    (tmp_path / name).write_text("My notes")
    with pytest.raises(labkit.LabkitError, match="labkit did not write it"):
        save(results, tmp_path / name)
    assert (tmp_path / name).read_text() == "My notes"


def test_a_comparison_saves_as_a_page(results, tmp_path):
    pair = labkit.compare(results["trace"][0], results["trace"][5], titles=("Mine", "Theirs"))
    assert "Theirs" in labkit.save_html(pair, tmp_path / "pair.html").read_text()


def test_results_come_back_whole(results, tmp_path):
    results["note"] = "mine"
    pd.testing.assert_frame_equal(
        labkit.load_results(labkit.save_results(results, tmp_path / "r.json")), results
    )
    with pytest.raises(labkit.LabkitError, match="holds no results"):
        labkit.load_results(labkit.save_results(results, tmp_path / "r.csv"))


def test_a_spreadsheet_gets_no_formula(results, tmp_path):
    text = labkit.save_results(results, tmp_path / "r.csv").read_text("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    assert {"'=1+1", "'@Cusco"} <= {cell for row in rows for cell in row.values()}
    assert float(rows[0]["value"]) == 7


def test_the_command_looks_at_the_file_before_it_runs(ollama, tmp_path):
    (tmp_path / "r.html").write_text("My notes")
    done = CliRunner().invoke(app, ["bench", "--systems", "native", "--report", str(tmp_path / "r.html")])
    assert (done.exit_code, ollama.requests) == (1, []) and "did not write it" in done.stderr
