"""The CSV files of a result folder. They are copies: the store can always make them again."""

import csv
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.files import file_names, replacing
from brainbench.metrics.predictions import Predictions
from brainbench.resampling.folds import Place
from brainbench.store.cells import guard
from brainbench.store.database import Store
from brainbench.store.manifest import Manifest
from brainbench.store.study import CELL, PLACE, TRAIN_SIZE, Columns, Study

FOLDS_NAME = "folds.csv"
_NAMES = FOLDS_NAME, "noise.csv", "curves.csv", "tuning.csv"
_START = b"dataset,model,"
_EMPTY = np.array(None)


def refuse_to_replace_others(folder: Path, has_results: bool) -> None:
    """A folder that is to take results may hold a user's own file under one of our names."""
    # Every release has owned the first two names, but an older folder may use the others freely.
    names = _NAMES[2:] if has_results else _NAMES
    for path in filter(Path.is_file, (folder / name for name in names)):
        with path.open("rb") as file:
            if file.read(len(_START)) != _START:
                raise InputError(f"{path} would be replaced. Move it, or give another --out.")


def write_scores(folder: Path, study: Study) -> None:
    def swept(rows: np.ndarray, **renamed: str) -> Columns:
        return {renamed.get(name, name): each[rows] for name, each in study.sweep_columns.items()}

    is_curve = study.sweep_columns["condition"] == TRAIN_SIZE
    noise, curves = swept(~is_curve, condition="noise"), swept(is_curve, level=TRAIN_SIZE)
    del curves["condition"]
    choices = [
        (*each[:4], json.dumps(each.params), each.score, each.failed) for each in study.choices
    ]
    names = [*CELL, *PLACE, "params", "inner_score", "failed"]
    tuning = dict(zip(names, np.array(choices, object).reshape(-1, len(names)).T, strict=True))
    for name, table in zip(_NAMES, (study.fold_columns, noise, curves, tuning), strict=True):
        if len(table["fold"]) or name == FOLDS_NAME:
            guarded = {key: np.array([*map(cache(guard), table[key])], object) for key in CELL}
            _write(folder / name, [table | guarded])
        else:
            (folder / name).unlink(missing_ok=True)


def _write(path: Path, parts: Iterable[Columns]) -> None:
    """The parts have the same columns. NaN is an empty cell."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for index, part in enumerate(parts):
            if index == 0:
                writer.writerow(part)
            columns = (np.where(each != each, _EMPTY, each).tolist() for each in part.values())
            writer.writerows(zip(*columns, strict=True))


def write_predictions(
    folder: Path, store: Store, manifest: Manifest, datasets: Mapping[str, Dataset]
) -> None:
    """A file for each cell if the run asks for them. Otherwise no outdated file stays."""
    if not manifest.save_predictions and not (folder / "predictions").is_dir():
        return
    protocols = {record.name: record.protocol for record in manifest.datasets}
    folders, stems = file_names(protocols), file_names(record.name for record in manifest.models)
    for dataset, model, (key, *_) in manifest.cells:
        path = folder / "predictions" / folders[dataset] / f"{stems[model]}.csv"
        repeats, folds = protocols[dataset].repeats, protocols[dataset].folds
        kept = len(store.predicted_places(key, repeats))
        can_be_renewed = path.is_file() and kept == repeats * folds
        if can_be_renewed or (manifest.save_predictions and kept):
            path.parent.mkdir(parents=True, exist_ok=True)
            stored = store.predictions(key, repeats)
            _write(path, (_columns(datasets[dataset], *each) for each in stored))
        elif path.is_file():
            path.unlink()


def _columns(dataset: Dataset, place: Place, rows: np.ndarray, said: Predictions) -> Columns:
    labels = np.array([*map(guard, dataset.classes), ""])  # so -1, no class, is an empty cell
    columns = {name: np.full(len(rows), number) for name, number in zip(PLACE, place, strict=True)}
    columns["row"] = dataset.row_numbers[rows]
    columns["actual"], columns["predicted"] = labels[dataset.y[rows]], labels[said.decided()]
    for prefix, values in (("p", said.probabilities), ("margin", said.margins)):
        if values is not None:
            names = (f"{prefix}({name})" for name in dataset.classes)
            columns |= zip(names, values.T, strict=True)
    return columns
