import json

import pytest
from click.testing import CliRunner

from brainbench.cli import main
from tests.report.made_up import make_study, store_study, with_gap
from tests.studies import invoke

TABLE = "dataset,a,b\niris,90,91\nwine,80,83\nzoo,70,75\n"


@pytest.fixture(autouse=True)
def in_scratch_without_figures(tmp_path, monkeypatch):
    """Figures take most of the time, and have tests of their own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("brainbench.report.figures.drawing.draw_figures", lambda comparison: [])


def models_in(folder):
    return list(json.loads((folder / "stats.json").read_text())["accuracy"]["mean_ranks"])


def test_a_parent_reports_each_folder_and_several_paths_are_joined(tmp_path):
    store_study(make_study(2, ["a", "b"]), tmp_path / "results/one")
    store_study(make_study(2, ["c"]), tmp_path / "results/two")
    (tmp_path / "results/baselines").mkdir()
    assert invoke("stats", "results").exit_code == 0
    assert models_in(tmp_path / "results/one/report") == ["a", "b"]
    assert invoke("stats", "results", "--out", "each").exit_code == 0
    assert models_in(tmp_path / "each/two") == ["c"]
    assert invoke("stats", "results/one", "results/two", "--arff").exit_code == 0
    assert models_in(tmp_path / "joined-report") == ["a", "b", "c"]
    assert (tmp_path / "joined-report/weka-results.arff").is_file()


def test_missing_cells_need_a_policy_and_leave_no_stale_tests(tmp_path):
    folder = store_study(with_gap(make_study(3), "set1", "middle"), tmp_path / "study")
    tables = folder / "report/tables"
    assert invoke("stats", folder, "--missing", "drop-datasets").exit_code == 0
    assert (tables / "tukey-accuracy.csv").is_file()
    (tables / "mine.csv").write_text("not the report's")
    result = invoke("stats", folder)
    assert result.exit_code == 1
    assert "middle on set1: unfinished" in result.stdout
    assert (tables / "accuracy.csv").is_file()
    assert (tables / "mine.csv").is_file()
    assert not (tables / "tukey-accuracy.csv").exists()


def test_a_table_is_reported_in_the_working_folder(tmp_path):
    (tmp_path / "paper.csv").write_text(TABLE)
    result = invoke("stats", "paper.csv")
    assert (result.exit_code, models_in(tmp_path / "paper-report")) == (0, ["a", "b"])


def test_columns_reads_any_long_table_and_says_what_was_read(tmp_path):
    rows = [f"{task},{name},{score}" for task in "xy" for name, score in (("a", 70), ("b", 80))]
    (tmp_path / "runs.csv").write_text("\n".join(["corpus,system,y", *rows]))
    result = invoke("stats", "runs.csv", "--columns", "dataset=corpus,model=system,score=y")
    assert "runs.csv was read as 2 datasets and 2 models" in result.stdout
    assert models_in(tmp_path / "runs-report") == ["a", "b"]


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/accuracy.csv").write_text(TABLE)
    assert invoke("stats", "tables/accuracy.csv", "--out", ".").exit_code == 2
    assert (tmp_path / "tables/accuracy.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["."], "brainbench run"),
        (["nowhere"], "nowhere does not exist"),
        (["paper.csv", "--control", "c"], "no model 'c'"),
        (["paper.csv", "--arff"], "each fold's scores"),
        (["paper.csv", "--out", "paper.csv/report"], "--out"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, arguments, words):
    (tmp_path / "paper.csv").write_text(TABLE)
    result = invoke("stats", *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["paper.csv"]


def test_output_in_a_code_page_without_greek(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("dataset,a,b,c\niris,1,2,3\nwine,2,4,5\nzoo,3,5,9\n")
    arguments = ["stats", str(table), "--out", str(tmp_path / "report")]
    result = CliRunner(charset="cp1252").invoke(main, arguments)
    assert (result.exit_code, r"\u03c7" in result.output) == (0, True)
