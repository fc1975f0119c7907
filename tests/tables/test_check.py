"""`brainbench check` on real result folders."""

import shutil

import pandas as pd
import pytest

import brainbench
from tests.studies import IRIS, LABOR, faulty, invoke, study_of

STUDY = study_of("zero_r", {"name": "=a|b", "model": "one_r"}, datasets=[IRIS, LABOR])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    brainbench.run(STUDY, folder / "out", jobs=1)
    assert invoke("check", folder, "--baseline", folder / "base.csv", "--update").exit_code == 0
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def check(folder, *options):
    result = invoke("check", folder / "out", "--baseline", folder / "base.csv", *options)
    return result.exit_code, result.output


def shift(folder, points):
    table = pd.read_csv(folder / "base.csv", dtype={"data": str})
    table.loc[(table["dataset"] == "iris") & (table["model"] != "zero_r"), "accuracy"] += points
    table.to_csv(folder / "base.csv", index=False)


def test_the_same_results_pass(folder):
    assert check(folder, "--tolerance", 0, "--two-sided") == (
        0,
        "Check passed. Baseline cells: 4; no change.\n",
    )


def test_a_drop_fails_beyond_its_models_tolerance(folder):
    shift(folder, 0.5)
    status, output = check(folder, "--markdown", folder / "summary.md")
    assert (status, "dropped: =a|b on iris" in output) == (1, True)
    assert r"a\|b" in (folder / "summary.md").read_text()
    assert check(folder, "--tolerance", "0.5")[0] == 0
    assert check(folder, "--tolerance", "=a|b=0.6")[0] == 0
    assert check(folder, "--tolerance", "zero_r=0.6")[0] == 1
    for bad in ("zeror=1", "-1", "nan", "much"):
        assert check(folder, f"--tolerance={bad}")[0] == 2


def test_a_gain_fails_only_two_sided(folder):
    shift(folder, -0.5)
    status, output = check(folder)
    assert (status, "gained: =a|b on iris" in output) == (0, True)
    assert check(folder, "--two-sided")[0] == 1


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"models": ["zero_r"]}, 1, "2 vanished"),
        ({"skip": {"model": "zero_r", "datasets": "iris"}}, 1, "vanished: zero_r on iris"),
        ({"models": [*STUDY["models"], {"name": "z", "model": "zero_r"}]}, 0, "2 new"),
        ({"datasets": [{"path": IRIS, "name": "labor"}, IRIS]}, 1, "2 data changed"),
        ({"repeats": 2}, 1, "1x3 seed 1, now 2x3 seed 1"),
    ],
)
def test_a_changed_study(folder, change, status, words):
    brainbench.run(STUDY | change, folder / "out", jobs=1)
    found, output = check(folder)
    assert (found, words in output) == (status, True)


def test_a_failed_cell_fails_the_check_and_the_update(folder):
    brainbench.run(STUDY | {"models": [*STUDY["models"], faulty("raise")]}, folder / "out", jobs=1)
    before = (folder / "base.csv").read_bytes()
    for options in ([], ["--update"]):
        status, output = check(folder, *options)
        assert (status, "failed: raise on iris" in output) == (1, True)
    assert (folder / "base.csv").read_bytes() == before


@pytest.mark.parametrize(("cell", "status"), [("32,00", 0), ("34,5", 1), ("0,32", 2)])
def test_any_table_of_datasets_by_models_is_a_baseline(folder, cell, status):
    (folder / "base.csv").write_text(f"dataset;zero_r\niris;{cell}\n")
    assert check(folder)[0] == status


def test_an_update_replaces_nothing_but_a_baseline(folder):
    store = folder / "out" / "results.sqlite"
    assert invoke("check", folder / "out", "--baseline", store, "--update").exit_code == 2
    assert check(folder, "--markdown", folder / "new" / "summary.md")[0] == 0


def test_a_table_of_one_metric_does_not_serve_for_two(folder):
    (folder / "base.csv").write_text("dataset,zero_r\niris,0\nlabor,0\n")
    assert check(folder, "--metric", "kappa")[0] == 0
    status, output = check(folder, "--metric", "kappa", "--metric", "mcc")
    assert (status, "Give one --metric" in output) == (2, True)


def test_a_metric_that_no_cell_has_is_no_guard(tmp_path):
    brainbench.run(study_of("zero_r", datasets=LABOR, folds="loo"), tmp_path / "out", jobs=1)
    status, output = check(tmp_path, "--metric", "auc", "--update")
    assert (status, "undefined in every cell" in output) == (2, True)


def test_any_metrics_can_be_guarded_each_in_its_own_direction(folder):
    metrics = "--metric", "mcc", "--metric", "rmse"
    assert check(folder, *metrics)[0] == 2  # the baseline lacks them
    assert check(folder, *metrics, "--update")[0] == 0
    assert check(folder, "--two-sided") == (0, "Check passed. Baseline cells: 4; no change.\n")
    table = pd.read_csv(folder / "base.csv", dtype={"data": str})
    assert list(table)[2:4] == ["mcc", "rmse"]
    table.loc[0, ["mcc", "rmse"]] -= 0.005
    table.to_csv(folder / "base.csv", index=False)
    status, output = check(folder)
    assert status == 1
    assert ["dropped" in line for line in output.splitlines() if "rmse +0.0050" in line] == [True]
    assert "1 gained" in output
    assert check(folder, "--tolerance", "rmse=0.01")[0] == check(folder, "--metric", "mcc")[0] == 0
    assert "under `metrics`" in check(folder, "--metric", "brier")[1]
