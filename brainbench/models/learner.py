"""The runner's door to a model: encoded data in, probabilities out, many folds a call."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset


class Folds(NamedTuple):
    """Row numbers of several folds, laid end to end so that a kernel can take them all.

    Fold `i` trains on `train_rows[train_bounds[i]:train_bounds[i + 1]]`, in that order, and is
    tested likewise. Training rows are distinct, always have a class, and number at least one.
    """

    train_rows: np.ndarray  # int32
    train_bounds: np.ndarray  # int64
    test_rows: np.ndarray  # int32
    test_bounds: np.ndarray  # int64
    seeds: np.ndarray  # int64, one a fold, each below 2**32


class Predictions(NamedTuple):
    probabilities: np.ndarray  # float64, a row for each of `test_rows`; all 0 is unclassified
    fit_seconds: np.ndarray  # CPU time of each fold; shared work is divided among them
    predict_seconds: np.ndarray


def each_fold(folds: Folds) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """The training rows, test rows and seed of one fold after another."""
    for index, seed in enumerate(folds.seeds.tolist()):
        train = folds.train_rows[folds.train_bounds[index] : folds.train_bounds[index + 1]]
        test = folds.test_rows[folds.test_bounds[index] : folds.test_bounds[index + 1]]
        yield train, test, seed


class Learner(ABC):
    """A fold's result may depend on its own rows and seed, never on the folds beside it."""

    @abstractmethod
    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Any:
        """Train on `rows` alone and return what was learned. `self` stays as it is."""

    @abstractmethod
    def answer(self, learned: Any, X: np.ndarray) -> np.ndarray:
        """The probability of each declared class, for encoded rows. `learned` stays as it is."""

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        """`learn` and `answer` for each fold. Models override it to share work between folds."""
        answers = []
        seconds = np.empty((2, len(folds.seeds)))
        for index, (train, test, seed) in enumerate(each_fold(folds)):
            started = time.process_time()
            learned = self.learn(dataset, train, seed)
            fitted = time.process_time()
            answers.append(self.answer(learned, dataset.X[test]))
            seconds[:, index] = fitted - started, time.process_time() - fitted
        return Predictions(np.concatenate(answers), seconds[0], seconds[1])

    def seconds_per_fold(self, dataset: Dataset) -> float:
        """A rough guess, from the shape alone. It sizes and orders tasks, and gives time left."""
        return 2e-5 + 2e-8 * dataset.X.size

    def folds_per_batch(self, dataset: Dataset) -> int:
        """How many folds run most cheaply together. Tasks hold multiples of it where they can."""
        return 1

    def given_seed(self) -> int | None:
        """The seed that the user fixed for every fold, if any."""
        return getattr(self, "random_state", None)
