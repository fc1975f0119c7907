"""A model as the runner sees it: encoded rows in, predictions out, many folds a call."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions, concatenate
from brainbench.models.columns import subset
from brainbench.models.shared_work import saved_seconds
from brainbench.resampling.folds import Folds, each_fold, is_distinct, make_folds

Details = dict[str, Any]  # JSON. The key "warnings" lists sentences that bear on the result.
View = Callable[[np.ndarray, int], np.ndarray]  # values to predict, from a fold's rows and number


class Batch(NamedTuple):
    """What came of several folds."""

    predictions: Predictions  # a row for each of `Folds.test_rows`
    fit_seconds: np.ndarray  # CPU time of each fold; shared work is divided among them
    predict_seconds: np.ndarray
    details: list[Details] | None = None


class Step(ABC):
    """What a learner and a filter have in common."""

    #: Whether its speed is known only once a fold has run, and its folds share no work.
    is_opaque: bool = False

    @abstractmethod
    def identity(self, dataset: Dataset) -> Any:
        """As JSON, all that can move its numbers on `dataset`, and nothing else."""

    def identity_on_any_data(self, dataset: Dataset) -> Any:
        """Likewise, where its rows will be made from `dataset` by filters."""
        return self.identity(dataset)

    def inputs(self) -> list[tuple[str, str]]:
        """The files that it has read in this process, which no key could foresee, with hashes."""
        return []

    def has_inputs(self, inputs: list[tuple[str, str]]) -> bool:
        """Whether those files are as they were."""
        return not inputs

    def declines(self, dataset: Dataset) -> str | None:
        """Why it cannot take `dataset`, if the shape shows that."""
        return None

    @abstractmethod
    def warm_up(self, singly: bool) -> None:
        """Import and compile all that it needs. What is left until later counts as its time."""

    def _samples(self) -> Iterator[Dataset]:
        """Tiny datasets that between them reach every kernel."""
        rows = np.arange(24)
        X = np.column_stack([rows % 7, rows % 3]).astype(np.float64)
        attributes = Attribute("number"), Attribute("word", ("a", "b", "c"))
        yield Dataset("", X, (rows % 2).astype(np.int32), attributes, Attribute("", ("a", "b")))


class Learner(Step):
    """A fold's result may depend on its own rows and seed, never on the folds beside it.

    A subclass writes `_fit` and `predict`. They never change `self` or what was fitted.
    """

    #: Whether `_fit` heeds `Dataset.weights`.
    takes_weights: bool = False
    #: Whether `_predict_folds` heeds them too, and reports no details.
    batches_weights: bool = False

    def fit(
        self, dataset: Dataset, rows: np.ndarray, seed: int, weights: np.ndarray | None = None
    ) -> Any:
        """Train on `rows`, which may repeat, with a weight above 0 for each if given."""
        if not self.takes_weights and (weights is not None or dataset.weights is not None):
            raise InputError("this model takes no row weights.")
        if weights is not None or not is_distinct(rows):
            weights = None if weights is None else np.array(weights, np.float64)
            dataset, rows = dataset.take(rows, weights), np.arange(len(rows))
        return self._fit(dataset, np.array(rows, np.int32), seed)  # as every kernel takes them

    @abstractmethod
    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Any:
        """What is learned from `rows` alone. They are distinct."""

    @abstractmethod
    def predict(self, fitted: Any, X: np.ndarray) -> Predictions:
        """For encoded rows."""

    def details(self, fitted: Any) -> Details:
        """What is worth storing about one fit."""
        return {}

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        return self.predict_views(dataset, folds, ())[0]

    def predict_views(self, dataset: Dataset, folds: Folds, views: Sequence[View]) -> list[Batch]:
        """Fit each fold once, and predict each view of its test rows, or else the rows as they are.

        Times are as if no other model had met `dataset`.
        """
        with saved_seconds() as savings:
            if views or not folds.distinct or dataset.weights is not None:
                batches = self._one_by_one(dataset, folds, views)
            else:
                batches = [self._predict_folds(dataset, folds)]
        spared = sum(savings.values()) / len(folds.seeds)
        return [batch._replace(fit_seconds=batch.fit_seconds + spared) for batch in batches]

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        """Models override this to share work between folds of distinct, unweighted rows."""
        return self._one_by_one(dataset, folds, ())[0]

    def with_changing_weights(
        self, dataset: Dataset
    ) -> Callable[[Folds, np.ndarray | None], Batch]:
        """`predict_folds` for one set of row weights after another, if it `batches_weights`."""
        return lambda folds, weights: self._predict_folds(
            dataset if weights is None else subset(dataset, None, weights), folds
        )

    def _one_by_one(self, dataset: Dataset, folds: Folds, views: Sequence[View]) -> list[Batch]:
        views = views or [lambda rows, fold: dataset.X[rows]]
        predictions: list[list[Predictions]] = [[] for _ in views]
        seconds, details = np.empty((1 + len(views), len(folds.seeds))), []
        for fold, (train, test, seed) in enumerate(each_fold(folds)):
            started = time.process_time()
            fitted = self.fit(dataset, train, seed)
            seconds[0, fold] = time.process_time() - started
            for index, view in enumerate(views):
                X, started = view(test, fold), time.process_time()
                predictions[index].append(self.predict(fitted, X))
                seconds[1 + index, fold] = time.process_time() - started
            details.append(self.details(fitted))
        return [
            Batch(concatenate(parts), seconds[0], predict_seconds, details)
            for parts, predict_seconds in zip(predictions, seconds[1:], strict=True)
        ]

    def predict_candidates(
        self, candidates: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> Iterator[tuple[int, Predictions]]:
        """Each candidate's position and its predictions for `folds`, in any order. For tuning."""
        if folds.distinct and dataset.weights is None:
            return self._predict_candidates(candidates, dataset, folds)
        return Learner._predict_candidates(self, candidates, dataset, folds)

    def _predict_candidates(
        self, candidates: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> Iterator[tuple[int, Predictions]]:
        """Models override this to share work between candidates, which must change no bit."""
        for index, candidate in enumerate(candidates):
            yield index, candidate.predict_folds(dataset, candidate.seeded(folds)).predictions

    def seconds_for_candidates(self, candidates: Sequence[Self], dataset: Dataset) -> float:
        """A guess for one fold of `predict_candidates`."""
        return sum(candidate.seconds_per_fold(dataset) for candidate in candidates)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        """A rough guess, from the shape alone. It sizes and orders tasks, and gives time left."""
        return 2e-5 + 2e-8 * dataset.X.size

    def folds_per_batch(self, dataset: Dataset) -> int:
        """How many folds run most cheaply together. Tasks hold multiples of it where they can."""
        return 1

    def given_seed(self) -> int | None:
        """The seed that the user fixed for every fold, if any."""
        return getattr(self, "random_state", None)

    def seed_or(self, seed: int) -> int:
        return seed if (given := self.given_seed()) is None else given

    def seeded(self, folds: Folds) -> Folds:
        given = self.given_seed()
        return folds if given is None else folds._replace(seeds=np.full_like(folds.seeds, given))

    def warm_up(self, singly: bool) -> None:
        """Reach every kernel of `predict_folds` or, if `singly`, of `fit` and `predict`.

        Folds with weighted or repeated rows are fitted singly.
        """
        for dataset in self._samples():
            rows = np.arange(len(dataset.y), dtype=np.int32)
            if singly:
                self.predict(self.fit(dataset, rows, 0), dataset.X)
                if self.takes_weights:
                    self.predict(self.fit(dataset, rows, 0, 0.5 + rows % 2), dataset.X)
            else:
                self.predict_folds(dataset, _two_folds(dataset))

    def warm_up_candidates(self, candidates: Sequence[Self]) -> None:
        """Reach every kernel of `predict_candidates`."""
        for dataset in () if self.is_opaque else self._samples():
            list(self.predict_candidates(candidates, dataset, _two_folds(dataset)))


def _two_folds(dataset: Dataset) -> Folds:
    rows = np.arange(len(dataset.y))
    return make_folds([(rows, rows)] * 2, np.zeros(2, np.int64))
