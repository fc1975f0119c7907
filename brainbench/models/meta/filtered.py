"""A model behind filters, which are fitted on each fold's training rows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions, concatenate
from brainbench.models.columns import sorted_columns, subset
from brainbench.models.filters.base import Filter, FittedFilter
from brainbench.models.learner import Details, Learner
from brainbench.models.meta.seeds import member_seed
from brainbench.models.meta.wrapper import Wrapper
from brainbench.resampling.folds import Folds, each_fold, make_folds


class _Fitted(NamedTuple):
    filters: list[FittedFilter]
    model: Any


class Filtered(Wrapper):
    def __init__(self, filters: Sequence[Filter], learner: Learner) -> None:
        super().__init__([*filters, learner])
        self.filters, self.learner = filters, learner
        self.takes_weights, self.takes_any_word = learner.takes_weights, filters[0].gives_seed
        for each in reversed(filters):
            if each.gives_weights and not self.takes_weights:
                raise InputError(
                    "one of its filters weighs the rows, and what follows takes no row weights. "
                    "Put it after any sampler, or use a sampler in its place, such as "
                    "imblearn.over_sampling.RandomOverSampler."
                )
            self.takes_weights &= each.keeps_weights

    def _fit_filters(self, dataset: Dataset, rows: np.ndarray, seed: int) -> list[FittedFilter]:
        weights = None if dataset.weights is None else dataset.weights[rows]
        training, fitted = subset(dataset, rows, weights), []
        for each in self.filters:
            fitted.append(each.fit(training, seed))
            training = fitted[-1].training
            seed = seed if fitted[-1].seed is None else fitted[-1].seed
        return fitted

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> _Fitted:
        filters = self._fit_filters(dataset, rows, seed)
        training, learner = filters[-1].training, self.learner
        if reason := learner.declines(training):
            raise InputError(reason)
        words = [each.seed for each in filters if each.seed is not None]
        seed = member_seed(learner, words[-1]) if words else learner.seed_or(seed)
        return _Fitted(filters, learner.fit(training, np.arange(len(training.y)), seed))

    def predict(self, fitted: _Fitted, X: np.ndarray) -> Predictions:
        return self.learner.predict(fitted.model, transformed(fitted.filters, X))

    def details(self, fitted: _Fitted) -> Details:
        details = self.learner.details(fitted.model)
        warnings = [text for each in fitted.filters for text in each.warnings]
        return (
            details | {"warnings": warnings + details.get("warnings", [])} if warnings else details
        )

    def _predict_candidates(
        self, candidates: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> Iterator[tuple[int, Predictions]]:
        """Equal filters are fitted once a fold, and the models behind them share what they can."""
        if any(each.gives_seed for each in self.filters):
            yield from super()._predict_candidates(candidates, dataset, folds)
            return
        groups: dict[str, list[int]] = {}
        for index, each in enumerate(candidates):
            groups.setdefault(repr([one.identity(dataset) for one in each.filters]), []).append(
                index
            )
        for members in groups.values():
            learners = [candidates[index].learner for index in members]
            parts: list[list[Predictions]] = [[] for _ in members]
            for train, test, seed in each_fold(folds):
                filters = candidates[members[0]]._fit_filters(dataset, train, seed)
                both, fold = _with_test_rows(filters, dataset.X[test], seed)
                for index, predictions in learners[0].predict_candidates(learners, both, fold):
                    parts[index].append(predictions)
            yield from zip(members, map(concatenate, parts), strict=True)

    def identity(self, dataset: Dataset) -> Any:
        filters = [each.identity(dataset) for each in self.filters]
        return ["filtered", filters, self.learner.identity_on_any_data(dataset)]

    def declines(self, dataset: Dataset) -> str | None:
        """The model's limits apply to what the filters leave, which is not known yet."""
        return next(filter(None, (each.declines(dataset) for each in self.filters)), None)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-4 + 3e-8 * dataset.X.size + self.learner.seconds_per_fold(dataset)

    def warm_up(self, singly: bool) -> None:
        for part in self.parts:
            part.warm_up(singly=True)
        sorted_columns(subset(next(self._samples()), np.arange(2)))

    def warm_up_candidates(self, candidates: Sequence[Self]) -> None:
        self.learner.warm_up_candidates([each.learner for each in candidates])


def transformed(filters: Sequence[FittedFilter], X: np.ndarray) -> np.ndarray:
    for each in filters:
        X = each.transform(X)
    return X


def _with_test_rows(
    filters: Sequence[FittedFilter], X: np.ndarray, seed: int
) -> tuple[Dataset, Folds]:
    """The filtered training rows with `X` after them, as a dataset of one fold."""
    training = filters[-1].training
    size = len(training.y)
    rows = np.arange(size + len(X))
    both = training.take(np.minimum(rows, size - 1))
    both.X[size:], both.y[size:] = transformed(filters, X), -1
    return both, make_folds([(rows[:size], rows[size:])], np.array([seed]))
