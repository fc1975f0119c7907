"""The whole study, checked before any of it runs."""

import hashlib
import importlib.metadata
import json
import platform
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.data.request import Unavailable
from brainbench.errors import InputError, suggest
from brainbench.experiment.conditions import UNCHANGED, Condition
from brainbench.experiment.config import MOST_FOLDS_IN_A_CELL, Config
from brainbench.experiment.metrics import tried_out
from brainbench.experiment.models import Model
from brainbench.metrics import STANDARD, Metric
from brainbench.metrics.counts import positive_class
from brainbench.resampling import choose_resampling
from brainbench.resampling.scheme import Resampling, Settings, roles_digest
from brainbench.store.database import Store
from brainbench.store.manifest import CellRecord, Manifest
from brainbench.store.study import DatasetRecord, Gap, Protocol, StatsOptions

#: Part of every key. Raise it when the folds or the seeds of every scheme change.
EVALUATION_VERSION = 1


@dataclass(frozen=True)
class Problem:
    """A dataset with its folds."""

    dataset: Dataset
    resampling: Resampling
    record: DatasetRecord


@dataclass(frozen=True)
class Cell:
    problem: Problem
    model: Model
    keys: list[str]  # one for each of the plan's conditions
    guess: float  # the model's own, in seconds a fold

    @property
    def names(self) -> tuple[str, str]:
        return self.problem.dataset.name, self.model.record.name


@dataclass(frozen=True)
class Plan:
    config: Config
    problems: list[Problem]
    models: list[Model]
    metrics: tuple[Metric, ...]  # the standard ones first
    conditions: list[Condition]  # `UNCHANGED` first
    cells: list[Cell]
    left_out: tuple[Gap, ...]
    save_predictions: bool

    def for_store(self, store: Store) -> "Plan":
        """With keys under which nothing is stored that a model got from files since changed."""
        return replace(self, cells=[_with_current_keys(cell, store) for cell in self.cells])

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest(
            self.config.name,
            tuple(problem.record for problem in self.problems),
            tuple(model.record for model in self.models),
            self.metrics[len(STANDARD) :],
            [(condition.kind, condition.level) for condition in self.conditions[1:]],
            [CellRecord(*cell.names, cell.keys) for cell in self.cells],
            self.left_out,
            self.save_predictions,
            StatsOptions(**self.config.stats.model_dump()),
            self.config.model_dump(mode="json"),
            _versions(),
        )


def make_plan(
    config: Config,
    models: list[Model],
    metrics: tuple[Metric, ...],
    found: Sequence[Dataset | Unavailable],
    save_predictions: bool = False,
) -> Plan:
    problems = {each.name: _problem(config, each) for each in found if isinstance(each, Dataset)}
    metrics = tried_out(config, metrics, [problem.dataset for problem in problems.values()])
    conditions = [UNCHANGED, *config.conditions]
    skipped = _skipped_cells(config, models, found)
    cells, left_out = [], []
    for each in found:
        for model in models:
            names = each.name, model.record.name
            if names in skipped:
                left_out.append(Gap(*names, "skipped", skipped[names]))
            elif isinstance(each, Unavailable):
                left_out.append(Gap(*names, "unavailable", each.reason))
            elif reason := model.learner.declines(each):
                problem = f"{names[1]} on {each.name}: {reason} Or list the cell under skip."
                raise config.error(("models",), problem)
            else:
                keys = _keys(problems[each.name], model, conditions)
                guess = model.learner.seconds_per_fold(each)
                cells.append(Cell(problems[each.name], model, keys, guess))
    parts = list(problems.values()), models, metrics, conditions, cells, tuple(left_out)
    return Plan(config, *parts, save_predictions)


def _problem(config: Config, dataset: Dataset) -> Problem:
    settings = Settings(config.repeats, config.folds, config.seed, config.split)
    try:
        resampling = choose_resampling(settings, dataset)
    except InputError as error:
        raise config.error(("split" if config.split else "folds",), str(error)) from None
    if resampling.folds > MOST_FOLDS_IN_A_CELL:
        problem = f"{dataset.name} would have over {MOST_FOLDS_IN_A_CELL:,} folds. Give a number."
        raise config.error(("folds",), problem)
    for index, sweep in enumerate(config.noise):
        if misfit := sweep.misfit(dataset):
            problem = f"{sweep.kind} cannot be applied to {dataset.name}: {misfit}."
            raise config.error(("noise", index), problem)
    return Problem(dataset, resampling, _record(dataset, resampling))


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


def _keys(problem: Problem, model: Model, conditions: list[Condition]) -> list[str]:
    """With a repeat and a fold, a key decides a result. It leaves out the number of repeats."""
    dataset = problem.dataset
    folds = [EVALUATION_VERSION, dataset.digest, *problem.resampling.identity(dataset)]
    learner = model.learner.identity(dataset)
    return [_hashed([*folds, condition.identity(), learner]) for condition in conditions]


def _hashed(parts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _with_current_keys(cell: Cell, store: Store) -> Cell:
    """Results from other inputs stay, for the day when those inputs come back."""
    candidates = ([f"{key}-{n}" if n else key for key in cell.keys] for n in count())
    current = (keys for keys in candidates if cell.model.learner.has_inputs(store.inputs(keys[0])))
    return replace(cell, keys=next(current))


def _record(dataset: Dataset, resampling: Resampling) -> DatasetRecord:
    protocol = Protocol(
        f"{resampling.label()} {roles_digest(dataset)}".strip(),
        resampling.description(dataset),
        resampling.repeats,
        resampling.folds,
        resampling.allows_t_test,
    )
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
        protocol=protocol,
        positive=positive_class(dataset),
        kept=dataset.kept,
    )


def _versions() -> dict[str, str]:
    libraries = ("numpy", "numba", "scikit-learn")
    own = {"brainbench": __version__, "python": platform.python_version()}
    return own | {name: importlib.metadata.version(name) for name in libraries}
