"""Result folders on network disks, on disks that ignore case, and after damage."""

import errno
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import filelock
import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from brainbench.store import connection
from brainbench.store.database import FORMAT_VERSION, Failure
from brainbench.store.folder import holding, read_study
from tests.studies import IRIS, LABOR, invoke, study_of, wait_until

FORMATS = Path(__file__).with_name("formats")
FAILURE = Failure("failed", "on purpose")
KILLED = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(sys.argv[2])
os._exit(0)
"""


def stored(folder, version=FORMAT_VERSION):
    return shutil.copy(FORMATS / f"{version}.sqlite", folder / "results.sqlite")


def kill_after(path, script):
    subprocess.run([sys.executable, "-c", KILLED, path, script], check=True)


def deny_shared_memory(folder):
    """As on NFS, SQLite cannot map the file that a write-ahead log needs."""
    (folder / "results.sqlite-shm").unlink(missing_ok=True)
    (folder / "results.sqlite-shm").mkdir()


def failed_keys(path):
    with connection.reading(path) as store:
        return set(store.failures())


def test_a_run_needs_no_shared_memory(tmp_path):
    deny_shared_memory(tmp_path)
    brainbench.run(study_of("zero_r"), tmp_path, jobs=1)
    assert len(read_study(tmp_path).scores) == 3


def test_a_write_ahead_log_that_was_left_behind_is_taken_in(tmp_path):
    path = stored(tmp_path)
    kill_after(path, "PRAGMA journal_mode = WAL; INSERT INTO runs (manifest) VALUES ('last')")
    assert (tmp_path / "results.sqlite-wal").stat().st_size
    deny_shared_memory(tmp_path)
    with holding(tmp_path) as store:
        assert store.last_manifest() == "last"
        store.begin_run("next", ["a"])
        store.add_failure("a", FAILURE)
        assert "a" in failed_keys(path)


def test_a_kill_while_writing_leaves_what_was_committed(tmp_path):
    path = stored(tmp_path)
    before, scores = path.read_bytes(), read_study(tmp_path).scores
    junk = "INSERT INTO runs (manifest) VALUES (zeroblob(500000))"
    kill_after(path, f"PRAGMA cache_size = 1; BEGIN; DELETE FROM folds; {junk}")
    assert path.read_bytes() != before
    assert read_study(tmp_path).scores.equals(scores)


def test_a_transaction_is_seen_whole_or_not_at_all(tmp_path):
    path = tmp_path / "results.sqlite"
    with holding(tmp_path) as store:
        store.begin_run("{}", ["a", "b", "c"])
        with store.transaction():
            store.add_failure("a", FAILURE)
            store.add_failure("b", Failure("failed", "larger than SQLite's cache" * 200_000))
            assert failed_keys(path) == set()
        with pytest.raises(KeyboardInterrupt), store.transaction():
            store.add_failure("c", FAILURE)
            raise KeyboardInterrupt
        store.mark_exported()
        assert failed_keys(path) == {"a", "b"}


def test_a_run_outwaits_a_slow_reader_and_says_so(tmp_path, monkeypatch):
    def write():
        with holding(tmp_path, notes.append) as store:
            store.begin_run("new", [])

    monkeypatch.setattr(connection, "_COMMIT_SECONDS", 0.001)
    path, notes = stored(tmp_path), []
    with ThreadPoolExecutor() as threads, connection.reading(path) as store:
        writing = threads.submit(write)
        wait_until(lambda: notes or writing.done())
        assert store.last_manifest() != "new"
    writing.result()
    assert notes == [f"Waiting for a program that is reading {path}."]
    with connection.reading(path) as store:
        assert store.last_manifest() == "new"


@pytest.mark.parametrize("error", [NotImplementedError(), OSError(errno.ENOLCK, "No locks")])
def test_a_disk_without_locks_is_named(tmp_path, monkeypatch, error):
    def refuse(lock):
        raise error

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    with pytest.raises(InputError, match="cannot lock files"), holding(tmp_path):
        pass


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize(
    "damage",
    [
        "substr(manifest, 1, 100)",
        "'[]'",
        "CAST(x'ff' AS TEXT) || manifest",
        """replace(manifest, '"models"', '"modems"')""",
        """replace(manifest, '"cells": [["', '"cells": [["x')""",
        """replace(manifest, '", ["', 'x", ["')""",
        """replace(manifest, '", ["', '", ["key", "')""",
    ],
)
def test_a_damaged_manifest_is_bad_input(tmp_path, version, damage):
    with closing(sqlite3.connect(stored(tmp_path, version))) as database, database:
        database.execute(f"UPDATE runs SET manifest = {damage}")
    result = invoke("stats", tmp_path, "--missing", "drop-models")
    assert (result.exit_code, "is damaged" in result.stderr) == (2, True)


def test_the_next_run_mends_a_damaged_manifest(tmp_path):
    first = brainbench.run(study_of("zero_r"), tmp_path, jobs=1)
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database, database:
        database.execute("UPDATE runs SET manifest = substr(manifest, 1, 100)")
    brainbench.run(study_of("zero_r"), tmp_path, jobs=1)
    assert read_study(tmp_path).scores.equals(first.scores)  # times too, so nothing ran again


def test_names_that_differ_only_in_case_get_files_of_their_own(tmp_path):
    datasets = [{"path": IRIS, "name": "data"}, {"path": LABOR, "name": "Data"}]
    models = [{"name": name, "model": "zero_r"} for name in ("rule", "Rule", "RULE", "Other")]
    brainbench.run(study_of(*models, datasets=datasets), tmp_path, jobs=1, save_predictions=True)
    files = list((tmp_path / "predictions").glob("*/*"))
    assert len({str(file).lower() for file in files}) == 8
    for plain in ("rule.csv", "Other.csv"):
        assert len(pd.read_csv(tmp_path / "predictions" / "data" / plain)) == 150
