"""A user's scikit-learn classifier behind the runner's door."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from brainbench.data.dataset import Dataset
from brainbench.experiment.own_models.code import Snapshot, package_version
from brainbench.experiment.own_models.encoder import Encoder
from brainbench.experiment.own_models.recipe import Recipe, parameters
from brainbench.models.learner import Learner

Input = Literal["encoded", "scaled", "dataframe"]


class _Fitted(NamedTuple):
    estimator: Any  # None if the training rows have one class, which many estimators refuse
    prepare: Callable[[np.ndarray], Any]
    labels: np.ndarray  # as the estimator knows them
    columns: np.ndarray  # the declared class of each label
    n_classes: int
    seed: int


@dataclass
class OwnModel(Learner):
    recipe: Recipe
    code: Snapshot
    input: Input

    def load(self) -> None:
        """Import the model in a worker, which must have the packages that its key names."""
        for name, version in self.code.packages.items():
            if (found := package_version(name)) != version:
                raise ImportError(f"this worker has {name} {found}, but the run needs {version}")
        self.code.activate()
        self.recipe.make()

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> _Fitted:
        self.code.activate()
        X = dataset.X[rows]
        columns, codes = np.unique(dataset.y[rows], return_inverse=True)
        prepare: Callable[[np.ndarray], Any]
        if self.input == "dataframe":
            prepare, labels = dataset.frame, np.array(dataset.classes, object)[columns]
        else:
            prepare = Encoder(X, dataset.levels, scale=self.input == "scaled")
            labels = np.arange(len(columns))
        estimator = None
        if len(columns) > 1:
            _seed_global_generators(seed)
            estimator = self._seeded(seed)
            estimator.fit(prepare(X), labels[codes])
        return _Fitted(estimator, prepare, labels, columns, dataset.n_classes, seed)

    def _seeded(self, seed: int) -> Any:
        estimator = self.recipe.make()
        unseeded = [
            name
            for name, value in parameters(estimator).items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        if unseeded:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
        return estimator

    def answer(self, learned: _Fitted, X: np.ndarray) -> np.ndarray:
        estimator = learned.estimator
        probabilities = np.zeros((len(X), learned.n_classes))
        _seed_global_generators(learned.seed + 1)
        if estimator is None:
            probabilities[:, learned.columns] = 1
        elif hasattr(estimator, "predict_proba"):
            classes = getattr(estimator, "classes_", np.sort(learned.labels))
            shares = np.asarray(estimator.predict_proba(learned.prepare(X)), np.float64)
            _check_shape("predict_proba", shares, (len(X), len(classes)))
            probabilities[:, _columns_of(classes, learned)] = shares
        else:
            labels = np.asarray(estimator.predict(learned.prepare(X)))
            _check_shape("predict", labels, (len(X),))
            probabilities[np.arange(len(X)), _columns_of(labels, learned)] = 1
        return probabilities

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-3 + 1e-6 * dataset.X.size


def _seed_global_generators(seed: int) -> None:
    """So that a model with no `random_state` is reproducible too."""
    random.seed(seed)
    np.random.seed(seed)


def _check_shape(method: str, answers: np.ndarray, wanted: tuple[int, ...]) -> None:
    if answers.shape != wanted:
        raise ValueError(f"{method} returned the shape {answers.shape}, not {wanted}")


def _columns_of(labels: Any, learned: _Fitted) -> np.ndarray:
    if np.array_equal(labels, learned.labels):
        return learned.columns
    positions = pd.Index(learned.labels).get_indexer(labels)
    if (positions < 0).any():
        stranger = np.asarray(labels)[positions < 0].tolist()[0]
        raise ValueError(f"the model answered {stranger!r}, which is not a class that it was given")
    return learned.columns[positions]
