"""From each earlier format of the store to the next. These stay as they are once released."""

import json
import sqlite3
from itertools import groupby
from typing import Any

import numpy as np

from brainbench.metrics.counts import default_positive
from brainbench.store.records import pack_scores


def migrate(connection: sqlite3.Connection, version: int) -> None:
    for step in (_from_format_1,)[version - 1 :]:
        step(connection)


def _from_format_1(db: sqlite3.Connection) -> None:
    """Metrics stop being columns. Those that follow from the confusion counts need no storing."""
    stored = ["mae", "rmse", "rae", "rrse", "fit_seconds", "predict_seconds", "auc", "log_loss"]
    for statement in (
        "CREATE TABLE scores (cell INTEGER, metric TEXT, records BLOB)",
        "CREATE INDEX scores_by_cell ON scores (cell)",
        "ALTER TABLE cells ADD inputs TEXT",
        "ALTER TABLE predictions ADD decisions BLOB",
        "ALTER TABLE predictions ADD margins BLOB",
        "ALTER TABLE folds RENAME TO old_folds",
        "CREATE TABLE folds (cell INTEGER, repeat INTEGER, fold INTEGER, train_rows INTEGER,"
        " test_rows INTEGER, confusion BLOB, details TEXT, PRIMARY KEY (cell, repeat, fold)"
        ") WITHOUT ROWID",
        "INSERT INTO folds"
        " SELECT cell, repeat, fold, train_rows, test_rows, confusion, NULL FROM old_folds",
    ):
        db.execute(statement)
    rows = db.execute(
        f"SELECT cell, repeat, fold, {', '.join(stored)} FROM old_folds ORDER BY 1, 2, 3"
    )
    for cell, folds in groupby(rows, lambda row: row[0]):
        table = np.array(list(folds), np.float64)
        scores = {f"{name} 1": values for name, values in zip(stored, table.T[3:], strict=True)}
        records = pack_scores(table[:, 1:3].astype(int).tolist(), scores)
        db.executemany(f"INSERT INTO scores VALUES ({cell}, ?, ?)", records)
    db.execute("DROP TABLE old_folds")
    for run, text in db.execute("SELECT id, manifest FROM runs").fetchall():
        manifest = json.dumps(_manifest_from_format_1(db, json.loads(text)))
        db.execute("UPDATE runs SET manifest = ?, exported = 0 WHERE id = ?", (manifest, run))


def _manifest_from_format_1(db: sqlite3.Connection, manifest: dict[str, Any]) -> dict[str, Any]:
    repeats, folds, seed = (manifest.pop(key) for key in ("repeats", "folds", "seed"))
    seeds = f"seeds {seed} to {seed + repeats - 1}" if repeats > 1 else f"seed {seed}"
    crossed = {
        "label": f"{repeats}x{folds} seed {seed}",
        "description": f"{repeats} repeat{'s' * (repeats > 1)} of stratified {folds}-fold "
        f"cross-validation ({seeds}, folds drawn as in Weka)",
        "repeats": repeats,
        "folds": folds,
        "allows_t_test": True,
    }
    fixed = {
        "label": f"fixed split seed {seed}",
        "description": "one fixed split into training and test rows",
        "repeats": 1,
        "folds": 1,
        "allows_t_test": False,
    }
    for dataset in manifest["datasets"]:
        keys = [keys[0] for name, _, keys in manifest["cells"] if name == dataset["name"]]
        dataset["protocol"] = fixed if dataset.pop("fixed_split") else crossed
        dataset["positive"] = _positive_of_tested_rows(db, keys, dataset["classes"])
        dataset["kept"] = []
    manifest["conditions"] = manifest.pop("noise")
    return manifest | {"metrics": [], "save_predictions": False}


def _positive_of_tested_rows(
    db: sqlite3.Connection, keys: list[str], classes: list[str]
) -> int | None:
    query = "SELECT confusion FROM folds JOIN cells ON id = cell WHERE key = ? AND repeat = 1"
    sizes = np.zeros(len(classes))
    for key in keys:
        blobs = b"".join(blob for (blob,) in db.execute(query, (key,)))
        actual, _, count = np.frombuffer(blobs, "<i4").reshape(-1, 3).T
        sizes = np.maximum(sizes, np.bincount(actual, count, len(classes)))
    return default_positive(classes, sizes)
