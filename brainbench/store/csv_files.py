"""The CSV files of a result folder. They are copies: the store can always make them again."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.files import file_name, replacing
from brainbench.store.cells import guard
from brainbench.store.database import Store
from brainbench.store.manifest import Manifest
from brainbench.store.study import Study

FOLDS_NAME = "folds.csv"
_NOISE_NAME = "noise.csv"
_START = b"dataset,model,"


def refuse_to_replace_others(folder: Path) -> None:
    """A folder that is to take results may hold a user's own file under one of our names."""
    for path in filter(Path.is_file, (folder / FOLDS_NAME, folder / _NOISE_NAME)):
        with path.open("rb") as file:
            if file.read(len(_START)) != _START:
                raise InputError(f"{path} would be replaced. Move it, or give another --out.")


def write_scores(folder: Path, study: Study) -> None:
    for name, scores in ((FOLDS_NAME, study.scores), (_NOISE_NAME, study.noisy_scores)):
        if scores.empty and name != FOLDS_NAME:
            (folder / name).unlink(missing_ok=True)
            continue
        names = {
            column: scores[column].astype("category").map(guard) for column in ("dataset", "model")
        }
        with replacing(folder / name) as draft:
            scores.assign(**names).to_csv(draft, index=False)


def write_predictions(
    folder: Path, store: Store, manifest: Manifest, datasets: Mapping[str, Dataset]
) -> None:
    """A file for each cell that has predictions; a cell without loses any outdated file."""
    for dataset, model, keys in manifest.cells:
        path = folder / "predictions" / file_name(dataset) / f"{file_name(model)}.csv"
        if not store.places(keys[0], with_predictions=True):
            if path.parent.is_dir():
                path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            for index, stored in enumerate(store.predictions(keys[0], manifest.repeats)):
                table = _prediction_table(datasets[dataset], *stored)
                table.to_csv(file, index=False, header=index == 0)


def _prediction_table(
    dataset: Dataset, repeat: int, fold: int, rows: bytes, probabilities: bytes
) -> pd.DataFrame:
    numbers = np.frombuffer(rows, "<i4")
    shares = np.frombuffer(probabilities, "<f8").reshape(len(numbers), dataset.n_classes)
    labels = np.array([*map(guard, dataset.classes), ""])  # so -1, no class, is an empty cell
    return pd.DataFrame(
        {
            "repeat": repeat,
            "fold": fold,
            "row": numbers + 1,
            "actual": labels[dataset.y[numbers]],
            "predicted": labels[np.where(shares.any(axis=1), shares.argmax(axis=1), -1)],
            **{f"p({name})": shares[:, index] for index, name in enumerate(dataset.classes)},
        }
    )
