"""What earlier releases stored opens whole. `folder-1` was written by release 0.1.0."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import brainbench
from brainbench.store import connection
from brainbench.store.database import FORMAT_VERSION
from brainbench.store.folder import read_study
from tests.studies import IRIS, LABOR, invoke

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def old(tmp_path):
    folder = shutil.copytree(FORMATS / "folder-1", tmp_path / "study")
    for dataset in (IRIS, LABOR):
        shutil.copy(dataset, folder)
    return folder


def assert_holds(frame, path):
    expected = pd.read_csv(path).rename(columns={"noise": "condition"})
    pd.testing.assert_frame_equal(frame[expected.columns], expected, rtol=1e-14)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_format_version_opens_whole(tmp_path, version):
    shutil.copy(FORMATS / f"{version}.sqlite", tmp_path / "results.sqlite")
    study = read_study(tmp_path)
    assert_holds(study.scores, FORMATS / f"{version}.csv")
    assert {gap.kind for gap in study.gaps} == {"skipped", "failed"}
    assert len(study.sweeps) == len(study.scores)


def test_an_old_folder_is_read_without_being_changed(old):
    store = old / "result" / "results.sqlite"
    before, study = store.read_bytes(), read_study(old / "result", ["sensitivity"])
    assert_holds(study.scores, old / "result" / "folds.csv")
    assert_holds(study.sweeps, old / "result" / "noise.csv")
    failed = [gap for gap in study.gaps if gap.kind == "failed"]
    assert [(gap.model, "n_neighbors" in gap.details) for gap in failed] == [("broken", True)] * 2
    labor = study.datasets[0]
    assert labor.classes[labor.positive] == "bad"
    assert study.means.loc[("labor", "zero_r"), "sensitivity"] == 0
    assert invoke("stats", old / "result", "--missing", "drop-models").exit_code == 0
    assert store.read_bytes() == before


def test_its_config_recomputes_only_the_cells_whose_numbers_change(old):
    arguments = "run", old / "study.yaml", "--out", old / "result", "--jobs", 1
    planned = invoke(*arguments, "--dry-run").stdout
    assert re.findall(r"  (\w+): \d cells?,", planned) == ["svm", "bayes", "broken"]
    shutil.rmtree(old / "result" / "predictions")
    invoke(*arguments, "--save-predictions")
    for name in ("folds.csv", "noise.csv", "predictions/labor/j48.csv"):
        before, after = (pd.read_csv(top / "result" / name) for top in (FORMATS / "folder-1", old))
        same = before.get("model", pd.Series("j48", before.index)).isin(["j48", "recall_network"])
        pd.testing.assert_frame_equal(after[before.columns][same], before[same])  # times too
    # Row 41 of the file is the first that is tested.
    assert pd.read_csv(old / "result/predictions/iris/zero_r.csv")["row"][0] == 41


def test_an_old_baseline_guards_old_and_new_results(old):
    text = (old / "study.yaml").read_text()
    (old / "study.yaml").write_text(re.sub(r".*broken.*\n", "", text))
    checking = "check", old / "result", "--baseline", old / "baseline.csv", "--two-sided"
    assert "Baseline cells: 9; 2 failed." in invoke(*checking).stdout
    brainbench.run(old / "study.yaml", old / "result", jobs=1)
    assert "Baseline cells: 9; no change." in invoke(*checking).stdout


KILLED = """
import os, sqlite3, sys
from pathlib import Path
from brainbench.store import connection

class Doomed(sqlite3.Connection):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
        self.set_trace_callback(lambda sql: sql.startswith(sys.argv[2]) and os._exit(9))

sqlite3.connect = Doomed
connection.writing(Path(sys.argv[1])).__enter__()
"""


@pytest.mark.parametrize("moment", ["INSERT INTO scores", "UPDATE runs", "COMMIT"])
def test_a_migration_that_is_killed_loses_nothing(old, moment):
    store = old / "result" / "results.sqlite"
    assert subprocess.run([sys.executable, "-c", KILLED, store, moment]).returncode == 9
    for _ in range(2):
        assert_holds(read_study(old / "result").scores, old / "result" / "folds.csv")
        with connection.writing(store):
            pass


def test_a_migrated_store_has_the_tables_of_a_new_one(old):
    def columns(path):
        with connection.writing(path):
            pass
        query = "SELECT m.name, p.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) p"
        with closing(sqlite3.connect(path)) as database:
            return set(database.execute(query))

    assert columns(old / "result" / "results.sqlite") == columns(old / "new.sqlite")


@pytest.mark.parametrize("name", ["tuning.csv", "curves.csv"])
def test_a_users_file_in_an_old_folder_is_kept_though_we_now_use_its_name(old, name):
    (old / "result" / name).write_text("my own notes\n")
    result = invoke("run", old / "study.yaml", "--out", old / "result", "--jobs", 1)
    assert (result.exit_code, f"{name} would be replaced" in result.stderr) == (2, True)
    assert (old / "result" / name).read_text() == "my own notes\n"
