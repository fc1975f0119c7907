"""The predictions of some folds beside the truth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from brainbench.metrics.counts import Counts
from brainbench.metrics.predictions import Predictions
from brainbench.resampling.folds import Folds

SUM_TOLERANCE = 1e-3  # of a row of probabilities; float32 models are far within it


@dataclass(frozen=True)
class Tested:
    predictions: Predictions  # a row for each of `folds.test_rows`
    folds: Folds
    y: np.ndarray  # of the whole dataset. Rows without a class are not scored.
    classes: Sequence[str]
    positive: int | None = None

    def __post_init__(self) -> None:
        probabilities, _, margins = self.predictions
        if probabilities.shape != (shape := (len(self.folds.test_rows), len(self.classes))):
            raise ValueError(f"the probabilities have the shape {probabilities.shape}, not {shape}")
        sums = probabilities @ np.ones(shape[1])
        if not np.isfinite(sums).all() or (margins is not None and np.isnan(margins).any()):
            raise ValueError("the model returned NaN or infinity as a probability or a margin")
        if probabilities.min() < 0 or ((abs(sums - 1) > SUM_TOLERANCE) & (sums != 0)).any():
            raise ValueError("the model's probabilities are negative, or a row's do not sum to 1")

    @cached_property
    def truth(self) -> np.ndarray:
        return self.y[self.folds.test_rows]

    @cached_property
    def ranking(self) -> np.ndarray:
        probabilities, _, margins = self.predictions
        return np.ascontiguousarray(probabilities if margins is None else margins)

    def each_fold(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The classes of a fold's labelled rows, and those rows of `values`."""
        for start, stop in pairwise(self.folds.test_bounds.tolist()):
            labelled = self.truth[start:stop] >= 0
            yield self.truth[start:stop][labelled], values[start:stop][labelled]

    @cached_property
    def counts(self) -> Counts:
        shape = len(self.folds.seeds), len(self.classes), len(self.classes) + 1
        decisions = self.predictions.decisions
        answers = self._scan[1] if decisions is None else decisions
        codes = np.repeat(np.arange(shape[0]) * shape[1], np.diff(self.folds.test_bounds))
        codes = (codes + self.truth) * shape[2] + np.where(answers < 0, shape[1], answers)
        codes = codes[self.truth >= 0]
        if math.prod(shape) <= len(codes):  # counting is then quicker than sorting
            sizes = np.bincount(codes)
            codes, sizes = np.flatnonzero(sizes), sizes[sizes > 0]
        else:
            codes, sizes = np.unique(codes, return_counts=True)
        fold, actual, predicted = np.unravel_index(codes, shape)
        entries = np.column_stack([actual, np.where(predicted < shape[1], predicted, -1), sizes])
        return Counts(fold, entries.astype("<i4"), shape[0], self.classes, self.positive)

    @property
    def errors(self) -> np.ndarray:
        """Three sums for each fold: of absolute errors, of squared errors and of log losses."""
        return self._scan[0]

    @cached_property
    def _scan(self) -> tuple[np.ndarray, np.ndarray]:
        """`errors`, and each labelled row's most probable class, from one pass."""
        from brainbench.metrics.kernels import sum_errors

        sums, best = np.zeros((3, len(self.folds.seeds))), np.zeros_like(self.folds.test_rows)
        probabilities = np.ascontiguousarray(self.predictions.probabilities)
        sum_errors(probabilities, self.truth, self.folds.test_bounds, sums, best)
        return sums, best

    @cached_property
    def prior(self) -> np.ndarray:
        """Folds × classes: Weka's smoothed shares among the training rows."""
        from brainbench.metrics.kernels import count_classes

        seen = np.ones((len(self.folds.seeds), len(self.classes)), np.int64)
        count_classes(self.y, self.folds.train_rows, self.folds.train_bounds, seen)
        return seen / seen.sum(axis=1, keepdims=True)
