"""The whole study, checked before any of it runs."""

import hashlib
import importlib.metadata
import json
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.data.request import Unavailable
from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config
from brainbench.experiment.folds import Resampling
from brainbench.experiment.models import Model
from brainbench.experiment.noise import NoiseSweep
from brainbench.experiment.own_models.adapter import OwnModel
from brainbench.store.manifest import CellRecord, Manifest
from brainbench.store.study import DatasetRecord, Gap, StatsOptions

#: Part of every key. Raise it when folds, seeds, noise, metrics or the encoder give new numbers.
EVALUATION_VERSION = 1


@dataclass(frozen=True)
class Cell:
    dataset: Dataset
    model: Model
    keys: list[str]  # for clean test rows, then for each level of noise
    guess: float  # the model's own, in seconds a fold


@dataclass(frozen=True)
class Plan:
    datasets: list[Dataset]
    cells: list[Cell]
    resampling: Resampling
    noise: list[NoiseSweep]  # one level each
    time_limit: float | None
    manifest: Manifest


def make_plan(config: Config, models: list[Model], found: Sequence[Dataset | Unavailable]) -> Plan:
    datasets = [each for each in found if isinstance(each, Dataset)]
    for dataset in datasets:
        _check_dataset(config, dataset)
    resampling = Resampling(config.repeats, config.folds, config.seed)
    noise = [level for sweep in config.noise for level in sweep.each_level()]
    skipped = _skipped_cells(config, models, found)
    cells, left_out = [], []
    for each in found:
        for model in models:
            names = each.name, model.record.name
            if names in skipped:
                left_out.append(Gap(*names, "skipped", skipped[names]))
            elif isinstance(each, Unavailable):
                left_out.append(Gap(*names, "unavailable", each.reason))
            else:
                keys = [_key(each, model, resampling, level) for level in [None, *noise]]
                cells.append(Cell(each, model, keys, _guess(config, each, model)))
    manifest = Manifest(
        config.name,
        config.repeats,
        config.folds,
        config.seed,
        tuple(map(_record, datasets)),
        tuple(model.record for model in models),
        [(level.kind, level.levels[0]) for level in noise],
        [CellRecord(cell.dataset.name, cell.model.record.name, cell.keys) for cell in cells],
        tuple(left_out),
        StatsOptions(**config.stats.model_dump()),
        config.model_dump(mode="json"),
        _versions(),
    )
    return Plan(datasets, cells, resampling, noise, config.time_limit, manifest)


def _check_dataset(config: Config, dataset: Dataset) -> None:
    labelled = np.count_nonzero(dataset.y >= 0)
    if dataset.test_start is None and labelled < max(config.folds, 3):
        problem = f"{dataset.name} has {labelled} rows with a class: too few for {config.folds}."
        raise config.error(("folds",), f"{problem} Use fewer folds, or leave it out.")
    for index, sweep in enumerate(config.noise):
        if misfit := sweep.misfit(dataset):
            problem = f"{sweep.kind} cannot be applied to {dataset.name}: {misfit}."
            raise config.error(("noise", index), problem)


def _guess(config: Config, dataset: Dataset, model: Model) -> float:
    try:
        return model.learner.seconds_per_fold(dataset)
    except InputError as error:  # the model knows from the shape that it cannot take this data
        problem = f"{model.record.name} on {dataset.name}: {error} Or list the cell under skip."
        raise config.error(("models",), problem) from None


def _skipped_cells(
    config: Config, models: list[Model], found: Sequence[Dataset | Unavailable]
) -> dict[tuple[str, str], str]:
    datasets = [each.name for each in found]
    # OpenML tells a dataset's name only when it is fetched.
    all_named = not any(
        isinstance(each, Unavailable) and each.name.startswith("openml") for each in found
    )
    reasons: dict[tuple[str, str], str] = {}
    for index, entry in enumerate(config.skip):
        names = [m.record.name for m in models if entry.model in (m.record.name, m.family)]
        if not names:
            hint = suggest(entry.model, (model.record.name for model in models))
            raise config.error(("skip", index, "model"), f"no model is {entry.model!r}. {hint}")
        for dataset in entry.datasets:
            if all_named and dataset not in datasets:
                problem = f"no dataset is {dataset!r}. {suggest(dataset, datasets)}"
                raise config.error(("skip", index, "datasets"), problem)
            reasons |= {(dataset, name): entry.reason for name in names}
    return reasons


def _key(dataset: Dataset, model: Model, resampling: Resampling, noise: NoiseSweep | None) -> str:
    """With a repeat and a fold, this decides a result. It leaves out the number of repeats."""
    parts: list[Any] = [
        EVALUATION_VERSION,
        dataset.digest,
        resampling.folds if dataset.test_start is None else None,
        resampling.seed,
        noise and noise.model_dump(),
        model.identity,
    ]
    if isinstance(model.learner, OwnModel) and model.learner.input == "dataframe":
        parts.append([(each.name, each.values) for each in dataset.attributes])
        parts.append(dataset.classes)
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _record(dataset: Dataset) -> DatasetRecord:
    nominal = int(np.count_nonzero(dataset.levels))
    return DatasetRecord(
        name=dataset.name,
        digest=dataset.digest,
        rows=len(dataset.y),
        numeric=len(dataset.attributes) - nominal,
        nominal=nominal,
        classes=dataset.classes,
        missing_values=dataset.missing_values,
        target=dataset.target.name,
        source=dataset.source,
        notes=dataset.notes,
        same_as=dataset.same_as,
        fixed_split=dataset.test_start is not None,
    )


def _versions() -> dict[str, str]:
    libraries = ("numpy", "numba", "scikit-learn")
    own = {"brainbench": __version__, "python": platform.python_version()}
    return own | {name: importlib.metadata.version(name) for name in libraries}
