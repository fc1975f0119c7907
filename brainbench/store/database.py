"""The SQLite store. It only grows: results are filed under keys, and a config names keys."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from brainbench import __version__
from brainbench.errors import InputError
from brainbench.metrics import METRICS

FORMAT_VERSION = 1
FOLD_COLUMNS = ("repeat", "fold", *METRICS, "train_rows", "test_rows")

_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, started TEXT DEFAULT CURRENT_TIMESTAMP, manifest TEXT NOT NULL,
    exported INTEGER DEFAULT 0
);
CREATE TABLE cells (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, work_seconds REAL DEFAULT 0
);
CREATE TABLE folds (
    cell INTEGER, repeat INTEGER, fold INTEGER, {", ".join(f"{name} REAL" for name in METRICS)},
    train_rows INTEGER, test_rows INTEGER, confusion BLOB, PRIMARY KEY (cell, repeat, fold)
) WITHOUT ROWID;
CREATE TABLE predictions (
    cell INTEGER, repeat INTEGER, fold INTEGER, rows BLOB, probabilities BLOB,
    PRIMARY KEY (cell, repeat, fold)
);
CREATE TABLE failures (
    cell INTEGER PRIMARY KEY, kind TEXT, message TEXT, details TEXT, time_limit REAL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class FoldResults(NamedTuple):
    """Rows for the tables of the same names, less the cell."""

    folds: list[tuple[Any, ...]]
    predictions: list[tuple[int, int, bytes, bytes]]


@dataclass(frozen=True)
class Failure:
    kind: Literal["failed", "timeout"]
    message: str
    details: str = ""  # the traceback
    time_limit: float | None = None


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._ids: dict[str, int] = dict(connection.execute("SELECT key, id FROM cells"))

    def last_manifest(self) -> dict[str, Any] | None:
        row = self._db.execute("SELECT manifest FROM runs ORDER BY id DESC").fetchone()
        return json.loads(row[0]) if row else None

    def is_exported(self, manifest: dict[str, Any]) -> bool:
        """Whether the last run was of this very study, and wrote its CSV files."""
        row = self._db.execute("SELECT manifest, exported FROM runs ORDER BY id DESC").fetchone()
        return row == (json.dumps(manifest), 1)

    def places(self, key: str, with_predictions: bool = False) -> set[tuple[int, int]]:
        """The (repeat, fold) pairs that are stored under `key`."""
        table = "predictions" if with_predictions else "folds"
        query = f"SELECT repeat, fold FROM {table} WHERE cell = ?"
        return set(self._db.execute(query, (self._ids.get(key),)))

    def folds(self, key: str, repeats: int) -> np.ndarray:
        """A row of `FOLD_COLUMNS` for each stored fold of the first `repeats` repeats."""
        query = f"SELECT {', '.join(FOLD_COLUMNS)} FROM folds WHERE cell = ? AND repeat <= ?"
        rows = self._db.execute(f"{query} ORDER BY repeat, fold", (self._ids.get(key), repeats))
        return np.array(rows.fetchall(), np.float64).reshape(-1, len(FOLD_COLUMNS))

    def predictions(self, key: str, repeats: int) -> Iterator[tuple[int, int, bytes, bytes]]:
        return self._db.execute(
            "SELECT repeat, fold, rows, probabilities FROM predictions"
            " WHERE cell = ? AND repeat <= ? ORDER BY repeat, fold",
            (self._ids.get(key), repeats),
        )

    def work_seconds(self) -> dict[str, float]:
        return defaultdict(float, self._db.execute("SELECT key, work_seconds FROM cells"))

    def failures(self) -> dict[str, Failure]:
        rows = self._db.execute(
            "SELECT key, kind, message, details, time_limit FROM failures JOIN cells ON id = cell"
        )
        return {key: Failure(*failure) for key, *failure in rows}

    def begin_run(self, manifest: dict[str, Any], keys: list[str]) -> None:
        """Make `manifest` the current study, and forget failures under `keys`, which will run."""
        with self._db:
            self._db.execute("INSERT INTO runs (manifest) VALUES (?)", (json.dumps(manifest),))
            self._db.executemany("INSERT OR IGNORE INTO cells (key) VALUES (?)", zip(keys))
            self._ids = dict(self._db.execute("SELECT key, id FROM cells"))
            ids = [(self._ids[key],) for key in keys]
            self._db.executemany("DELETE FROM failures WHERE cell = ?", ids)

    def add_results(self, results: dict[str, FoldResults], work_seconds: float) -> None:
        """Store all that one task computed, or none of it."""
        marks = ", ?" * (len(FOLD_COLUMNS) + 1)
        with self._db:
            for key, (folds, predictions) in results.items():
                cell = self._ids[key]
                self._db.executemany(f"REPLACE INTO folds VALUES ({cell}{marks})", folds)
                self._db.executemany(
                    f"REPLACE INTO predictions VALUES ({cell}, ?, ?, ?, ?)", predictions
                )
                self._db.execute(
                    "UPDATE cells SET work_seconds = work_seconds + ? WHERE id = ?",
                    (work_seconds, cell),
                )

    def add_failure(self, key: str, failure: Failure) -> None:
        row = (self._ids[key], failure.kind, failure.message, failure.details, failure.time_limit)
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?)", row)

    def mark_exported(self) -> None:
        with self._db:
            self._db.execute("UPDATE runs SET exported = 1 WHERE id = (SELECT max(id) FROM runs)")


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """The store as it is at one moment, even while a run writes to it."""
    exists = path.is_file()
    with _connect(path, path if exists else ":memory:") as connection:
        if _is_blank(connection, path):
            with _connect(path, ":memory:") as blank:
                blank.executescript(_SCHEMA)
                yield Store(blank)
        else:
            connection.execute("BEGIN")
            yield Store(connection)


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    with _connect(path, path) as connection:
        if _is_blank(connection, path):
            connection.executescript(_SCHEMA)
        # A write-ahead log makes a commit cheap enough to have one for each task.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        try:
            yield Store(connection)
        finally:
            # At rest the store is one file, which opens in a read-only folder too.
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _connect(path: Path, address: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(address, timeout=60)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        cause = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if cause in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(f"{path}: {error}. Restore it, or use another folder.") from None
        if cause in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise OSError(
                f"{path}: {error}. What was stored is safe. Free some disk space and run again."
            ) from None
        if cause in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"{path}: {error}. Check who may write it and has it open.") from None
        raise


def _is_blank(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether nothing is stored yet. A store that this release cannot read is refused."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and brainbench {__version__} reads up to"
            f" version {FORMAT_VERSION}. Upgrade brainbench."
        )
    if version == 0 and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"{path} is not a brainbench store. Use another folder.")
    return version == 0
