"""The SQLite store. It only grows: results are filed under keys, and a config names keys."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from typing import Literal

import numpy as np

from brainbench.metrics.predictions import Predictions
from brainbench.resampling.folds import Place
from brainbench.store.records import (
    FoldResults,
    Scores,
    StoredFolds,
    pack_scores,
    unpack_predictions,
)

FORMAT_VERSION = 2

_SCHEMA = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, started TEXT DEFAULT CURRENT_TIMESTAMP, manifest TEXT NOT NULL,
    exported INTEGER DEFAULT 0
);
CREATE TABLE cells (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, work_seconds REAL DEFAULT 0, inputs TEXT
);
CREATE TABLE folds (
    cell INTEGER, repeat INTEGER, fold INTEGER, train_rows INTEGER, test_rows INTEGER,
    confusion BLOB, details TEXT, PRIMARY KEY (cell, repeat, fold)
) WITHOUT ROWID;
CREATE TABLE scores (cell INTEGER, metric TEXT, records BLOB);
CREATE INDEX scores_by_cell ON scores (cell);
CREATE TABLE predictions (
    cell INTEGER, repeat INTEGER, fold INTEGER, rows BLOB, probabilities BLOB, decisions BLOB,
    margins BLOB, PRIMARY KEY (cell, repeat, fold)
);
CREATE TABLE failures (
    cell INTEGER PRIMARY KEY, kind TEXT, message TEXT, details TEXT, time_limit REAL
)
"""

Inputs = list[tuple[str, str]]  # files that a user's model read while it ran, and their hashes


def create_tables(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA.split(";"):  # `executescript` would end the caller's transaction
        connection.execute(statement)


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
        self._read: dict[str, dict[int, StoredFolds]] = defaultdict(dict)

    def last_manifest(self) -> str | None:
        row = self._db.execute("SELECT manifest FROM runs ORDER BY id DESC").fetchone()
        return row[0] if row else None

    def is_exported(self, manifest: str) -> bool:
        """Whether the last run was of this very study, and wrote its CSV files."""
        row = self._db.execute("SELECT manifest, exported FROM runs ORDER BY id DESC").fetchone()
        return row == (manifest, 1)

    def folds(self, key: str, repeats: int) -> StoredFolds:
        """What is stored of the first `repeats` repeats. It is read once until it changes."""
        if repeats not in self._read[key]:
            folds = self._select("train_rows, test_rows, confusion, details", "folds", key, repeats)
            query = "SELECT metric, records FROM scores WHERE cell = ? ORDER BY rowid"
            scores = self._db.execute(query, (self._ids.get(key),))
            self._read[key][repeats] = StoredFolds(folds.fetchall(), scores)
        return self._read[key][repeats]

    def predicted_places(self, key: str, repeats: int) -> set[Place]:
        return {row[:2] for row in self._select("0", "predictions", key, repeats)}

    def predictions(
        self, key: str, repeats: int
    ) -> Iterator[tuple[Place, np.ndarray, Predictions]]:
        """Each kept fold's place, test rows and predictions."""
        columns = "rows, probabilities, decisions, margins"
        for repeat, fold, *blobs in self._select(columns, "predictions", key, repeats):
            yield (repeat, fold), *unpack_predictions(*blobs)

    def _select(self, columns: str, table: str, key: str, repeats: int) -> sqlite3.Cursor:
        query = f"SELECT repeat, fold, {columns} FROM {table} WHERE cell = ? AND repeat <= ?"
        return self._db.execute(f"{query} ORDER BY repeat, fold", (self._ids.get(key), repeats))

    def inputs(self, key: str) -> Inputs:
        row = self._db.execute("SELECT inputs FROM cells WHERE key = ?", (key,)).fetchone()
        return [(path, digest) for path, digest in json.loads(row[0])] if row and row[0] else []

    def work_seconds(self) -> dict[str, float]:
        return defaultdict(float, self._db.execute("SELECT key, work_seconds FROM cells"))

    def failures(self) -> dict[str, Failure]:
        rows = self._db.execute(
            "SELECT key, kind, message, details, time_limit FROM failures JOIN cells ON id = cell"
        )
        return {key: Failure(*failure) for key, *failure in rows}

    def begin_run(self, manifest: str, keys: list[str]) -> None:
        """Make `manifest` the current study, and forget the failures under `keys`."""
        with self._db:
            self._db.execute("INSERT INTO runs (manifest) VALUES (?)", (manifest,))
            self._db.executemany("INSERT OR IGNORE INTO cells (key) VALUES (?)", zip(keys))
            self._ids = dict(self._db.execute("SELECT key, id FROM cells"))
            ids = [(self._ids[key],) for key in keys]
            self._db.executemany("DELETE FROM failures WHERE cell = ?", ids)

    def add_results(
        self, cell_key: str, results: dict[str, FoldResults], seconds: float, inputs: Inputs
    ) -> None:
        """Store all that one task computed under its conditions' keys, or none of it."""
        known = json.dumps(sorted({*self.inputs(cell_key), *inputs})) if inputs else None
        with self._db:
            for key, (folds, scores, predictions) in results.items():
                for table, rows in (("folds", folds), ("predictions", predictions)):
                    query = f"REPLACE INTO {table} VALUES ({self._ids[key]}, ?, ?, ?, ?, ?, ?)"
                    self._db.executemany(query, rows)
                self._append(key, [row[:2] for row in folds], scores)
            self._db.execute(
                "UPDATE cells SET work_seconds = work_seconds + ?, inputs = coalesce(?, inputs)"
                " WHERE key = ?",
                (seconds, known, cell_key),
            )

    def add_scores(self, key: str, places: Iterable[Place], scores: Scores) -> None:
        """Further metrics of folds that are stored."""
        with self._db:
            self._append(key, places, scores)

    def _append(self, key: str, places: Iterable[Place], scores: Scores) -> None:
        self._read.pop(key, None)
        query = f"INSERT INTO scores VALUES ({self._ids[key]}, ?, ?)"
        self._db.executemany(query, pack_scores(places, scores))

    def add_failure(self, key: str, failure: Failure) -> None:
        row = self._ids[key], *astuple(failure)
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?)", row)

    def mark_exported(self) -> None:
        with self._db:
            self._db.execute("UPDATE runs SET exported = 1 WHERE id = (SELECT max(id) FROM runs)")
