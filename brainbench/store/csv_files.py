"""The CSV files of a result folder. They are copies: the store can always make them again."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.files import file_name, replacing
from brainbench.metrics.predictions import Predictions
from brainbench.store.cells import guard
from brainbench.store.database import Store
from brainbench.store.manifest import Manifest
from brainbench.store.study import CELL, PLACE, TRAIN_SIZE, Study

FOLDS_NAME = "folds.csv"
_NAMES = FOLDS_NAME, "noise.csv", "curves.csv", "tuning.csv"
_START = b"dataset,model,"


def refuse_to_replace_others(folder: Path) -> None:
    """A folder that is to take results may hold a user's own file under one of our names."""
    for path in filter(Path.is_file, (folder / name for name in _NAMES)):
        with path.open("rb") as file:
            if file.read(len(_START)) != _START:
                raise InputError(f"{path} would be replaced. Move it, or give another --out.")


def write_scores(folder: Path, study: Study) -> None:
    sized = study.sweeps["condition"] == TRAIN_SIZE
    noise = study.sweeps[~sized].rename(columns={"condition": "noise"})
    curves = study.sweeps[sized].drop(columns="condition").rename(columns={"level": TRAIN_SIZE})
    choices = [
        (*each[:4], json.dumps(each.params), each.score, each.failed) for each in study.choices
    ]
    tuning = pd.DataFrame(choices, columns=[*CELL, *PLACE, "params", "inner_score", "failed"])
    for name, table in zip(_NAMES, (study.scores, noise, curves, tuning), strict=True):
        if table.empty and name != FOLDS_NAME:
            (folder / name).unlink(missing_ok=True)
            continue
        names = {column: table[column].astype("category").map(guard) for column in CELL}
        with replacing(folder / name) as draft:
            table.assign(**names).to_csv(draft, index=False)


def write_predictions(
    folder: Path, store: Store, manifest: Manifest, datasets: Mapping[str, Dataset]
) -> None:
    """A file for each cell if the run asks for them. Otherwise no outdated file stays."""
    if not manifest.save_predictions and not (folder / "predictions").is_dir():
        return
    protocols = {record.name: record.protocol for record in manifest.datasets}
    for dataset, model, (key, *_) in manifest.cells:
        path = folder / "predictions" / file_name(dataset) / f"{file_name(model)}.csv"
        repeats, folds = protocols[dataset].repeats, protocols[dataset].folds
        kept = len(store.predicted_places(key, repeats))
        if not (kept if manifest.save_predictions else kept == repeats * folds and path.is_file()):
            if path.parent.is_dir():
                path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            for index, (place, rows, said) in enumerate(store.predictions(key, repeats)):
                columns = dict(zip(PLACE, place, strict=True))
                table = pd.DataFrame(columns | _columns(datasets[dataset], rows, said))
                table.to_csv(file, index=False, header=index == 0)


def _columns(dataset: Dataset, rows: np.ndarray, predictions: Predictions) -> dict[str, np.ndarray]:
    labels = np.array([*map(guard, dataset.classes), ""])  # so -1, no class, is an empty cell
    columns = {
        "row": dataset.row_numbers[rows],
        "actual": labels[dataset.y[rows]],
        "predicted": labels[predictions.decided()],
    }
    for prefix, values in (("p", predictions.probabilities), ("margin", predictions.margins)):
        if values is not None:
            names = (f"{prefix}({name})" for name in dataset.classes)
            columns |= zip(names, values.T, strict=True)
    return columns
