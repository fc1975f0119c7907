"""`brainbench run`, from a config to a result folder."""

import gzip
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import brainbench
from brainbench.store.folder import read_study
from tests.studies import IRIS, LABOR, invoke, numbers, start, study_of, write_config


def to_compute(tmp_path, content, *options):
    config = write_config(tmp_path, content)
    result = invoke("run", config, "--out", tmp_path / "out", "--dry-run", *options)
    assert result.exit_code == 0, result.stderr
    line = next(line for line in result.stdout.splitlines() if "to compute" in line)
    return 0 if "nothing" in line else int(line.split(": ")[1].split()[0])


def test_a_run_without_a_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke("run", IRIS, "--model", "zero_r", "j48", LABOR, "--jobs", 1)
    assert result.exit_code == 0
    assert ["iris", "33.33", "94.73"] in [line.split() for line in result.stdout.splitlines()]
    assert "target 'class'" in result.stderr
    folds = pd.read_csv("results/adhoc/folds.csv")
    assert ",".join(folds.columns).startswith(
        "dataset,model,repeat,fold,accuracy,kappa,mae,rmse,rae,rrse,fit_seconds,predict_seconds"
    )
    assert len(folds) == 400
    assert sorted(path.name for path in Path("results/adhoc").glob("[!.]*")) == [
        "folds.csv",
        "results.sqlite",
    ]


def test_only_what_is_new_is_computed_and_nothing_is_deleted(tmp_path):
    whole = study_of("zero_r", "knn", repeats=2)
    assert to_compute(tmp_path, whole) == 12
    assert not (tmp_path / "out").exists()
    first = brainbench.run(whole, tmp_path / "out", jobs=1)

    renamed = tmp_path / "flowers.arff.gz"
    renamed.write_bytes(gzip.compress(b"% other bytes\n" + Path(IRIS).read_bytes()))
    explicit = {"name": "ibk", "model": "knn", "params": {"widen_ranges": False}}
    assert to_compute(tmp_path, study_of(explicit, datasets=[str(renamed)])) == 0
    assert to_compute(tmp_path, whole | {"repeats": 3}) == 6
    assert to_compute(tmp_path, whole | {"seed": 2}) == 12
    assert to_compute(tmp_path, whole | {"folds": 2}) == 8
    assert to_compute(tmp_path, study_of(explicit | {"params": {"widen_ranges": True}})) == 3
    assert to_compute(tmp_path, whole, "--save-predictions") == 6  # the first repeat's are kept

    brainbench.run(study_of("knn"), tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out" / "folds.csv")) == 3
    assert brainbench.run(whole, tmp_path / "out").scores.equals(first.scores)  # times too
    assert len(pd.read_csv(tmp_path / "out" / "folds.csv")) == 12


def test_skipped_cells_are_no_failure_and_unavailable_ones_are(tmp_path):
    skip = {"model": "zero_r", "datasets": "iris", "reason": "too dull"}
    config = write_config(tmp_path, study_of("zero_r", skip=[skip]))
    result = invoke("run", config, "--out", tmp_path / "out")
    assert (result.exit_code, "too dull" in result.stderr) == (0, True)

    config = write_config(tmp_path, study_of("zero_r", datasets=[IRIS, "openml:61"]))
    assert invoke("run", config, "--out", tmp_path / "out", "--jobs", 1).exit_code == 1
    study = read_study(tmp_path / "out")
    assert ([gap.kind for gap in study.gaps], len(study.scores)) == (["unavailable"], 3)


def test_predictions_match_the_scores_and_names_stay_text(tmp_path):
    content = study_of({"name": "=1/../j", "model": "j48"}, datasets=[{"path": IRIS, "name": ".."}])
    study = brainbench.run(content, tmp_path, jobs=1, save_predictions=True)
    (path,) = tmp_path.glob("predictions/*/*.csv")
    rows = pd.read_csv(path)
    assert sorted(rows["row"]) == list(range(1, 151))
    assert list(rows["actual"]) == list(brainbench.load_dataset(IRIS).labels()[rows["row"] - 1])
    correct = (rows["actual"] == rows["predicted"]).groupby(rows["fold"]).mean()
    np.testing.assert_allclose(100 * correct, study.scores["accuracy"])
    assert set(pd.read_csv(tmp_path / "folds.csv")["model"]) == {"'=1/../j"}


def test_a_fixed_split_under_noise(tmp_path):
    split = {"path": LABOR, "name": "split", "test": [41, 57]}
    content = study_of("naive_bayes", datasets=[IRIS, split])
    clean = brainbench.run(content, tmp_path / "clean", jobs=1)
    noise = {"kind": "gaussian", "levels": [0, 0.5, 20]}
    study = brainbench.run(content | {"noise": noise}, tmp_path / "noisy", jobs=1)
    assert numbers(study).equals(numbers(clean))
    assert study.scores.iloc[-1][["train_rows", "test_rows"]].tolist() == [40, 17]
    curves = pd.read_csv(tmp_path / "noisy" / "noise.csv").query("dataset == 'iris'")
    curve = curves.groupby("level")["accuracy"].mean()
    assert curve[0] == pytest.approx(clean.scores["accuracy"][:3].mean())
    assert curve[0] > curve[0.5] > curve[20]


@pytest.mark.parametrize("damage", ["newer", "foreign", "garbage"])
def test_a_store_that_cannot_be_read_is_refused_untouched(tmp_path, damage):
    store = tmp_path / "results.sqlite"
    if damage == "garbage":
        store.write_text("not a database, but somebody's notes" * 9)
    else:
        with closing(sqlite3.connect(store)) as database:
            database.execute(
                "PRAGMA user_version = 99" if damage == "newer" else "CREATE TABLE t(a)"
            )
    before = store.read_bytes()
    result = invoke("run", write_config(tmp_path, study_of("zero_r")), "--out", tmp_path)
    words = {"newer": "format version 99", "foreign": "not a brainbench", "garbage": "database"}
    assert (result.exit_code, words[damage] in result.stderr) == (2, True)
    assert store.read_bytes() == before


def test_help_imports_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "brainbench", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "explain" in result.stdout
    assert "numpy" not in result.stderr


def test_models_lists_parameters():
    assert "widen_ranges = false" in invoke("models").stdout
    assert "Did you mean 'knn'" in invoke("models", "kn").stderr


def test_models_and_columns_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("knn").mkdir()
    arguments = IRIS, "--model=j48", "knn", "--drop", "petalwidth", "--dry-run"
    output = invoke("run", *arguments).stdout
    assert "3 attributes" in output
    assert "1 dataset × 2 models" in output


def test_a_skip_may_name_a_dataset_that_openml_has_yet_to_name(tmp_path):
    skip = {"model": "zero_r", "datasets": "wine"}
    assert to_compute(tmp_path, study_of("zero_r", datasets=[IRIS, "openml:187"], skip=skip)) == 3


def test_a_users_own_file_in_the_result_folder_is_kept(tmp_path):
    (tmp_path / "noise.csv").write_text("decibels,class\n")
    result = invoke("run", IRIS, "--model", "zero_r", "--out", tmp_path)
    assert (result.exit_code, "noise.csv would be replaced" in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["noise.csv"]


def test_deleted_predictions_are_written_again(tmp_path):
    for _ in range(2):
        brainbench.run(study_of("zero_r"), tmp_path, jobs=1, save_predictions=True)
        assert len(pd.read_csv(tmp_path / "predictions" / "iris" / "zero_r.csv")) == 150
        shutil.rmtree(tmp_path / "predictions")


def test_impossible_file_names_are_refused_before_any_work(tmp_path):
    shutil.copy(IRIS, tmp_path / "caf\udce9.arff")
    for path, words in [(".", "not UTF-8"), ("data\0.csv", "backslash")]:
        config = write_config(tmp_path, study_of("zero_r", datasets=[path]))
        result = invoke("run", config, "--dry-run")
        assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_study_of_built_in_models_imports_no_slow_library(tmp_path):
    arguments = "run", IRIS, "--model", "j48", "svm", "mlp", "--repeats", 1, "--out", tmp_path
    run = start(*arguments, "--jobs", 1, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    in_parent = run.communicate()[1]
    in_workers = (tmp_path / "models.log").read_text()
    assert run.returncode == 0
    for imports in (in_parent, in_workers):
        assert "brainbench.models.trees" in imports
        assert not re.findall(r"\| +(sklearn|scipy\.stats|pandas)$", imports, re.MULTILINE)


def test_a_leak_is_refused_and_a_kept_one_is_marked_in_every_table(tmp_path):
    data = Path(__file__).parents[1] / "data" / "own_work" / "repeated_id.csv"
    arguments = "run", data, "--model", "zero_r", "j48", "--repeats", 1, "--out", tmp_path / "out"
    refused = invoke(*arguments)
    assert (refused.exit_code, "group" in refused.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
    for way_out in (["--leaks", "keep"], ["--keep", "id"]):
        assert "repeated_id !" in invoke(*arguments, *way_out).stdout
    assert "Scores may be too high" in invoke("stats", tmp_path / "out").stdout
    for name in ("accuracy.md", "kappa.tex", "datasets.md"):
        text = " ".join((tmp_path / "out" / "report" / "tables" / name).read_text().split())
        assert "!" in text and "gives the class away" in text
    assert "repeated_id !" in (tmp_path / "out" / "report" / "index.html").read_text("utf-8")
    grouped = invoke(*arguments, "--group", "id").stdout
    assert "!" not in grouped
    assert float(grouped.split()[-1]) < 65
