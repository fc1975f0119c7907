"""The predictions of some folds beside the truth."""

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
        n_folds, n_classes = len(self.folds.seeds), len(self.classes)
        fold = np.repeat(np.arange(n_folds), np.diff(self.folds.test_bounds))
        codes = (fold * n_classes + self.truth) * (n_classes + 1)
        codes += self.predictions.decided() % (n_classes + 1)  # no answer goes last
        codes, sizes = np.unique(codes[self.truth >= 0], return_counts=True)
        fold, actual, predicted = np.unravel_index(codes, (n_folds, n_classes, n_classes + 1))
        entries = np.column_stack([actual, np.where(predicted < n_classes, predicted, -1), sizes])
        return Counts(fold, entries.astype("<i4"), n_folds, self.classes, self.positive)

    @cached_property
    def errors(self) -> np.ndarray:
        """Three sums for each fold: of absolute errors, of squared errors and of log losses."""
        from brainbench.metrics.kernels import sum_errors

        sums = np.zeros((3, len(self.folds.seeds)))
        probabilities = np.ascontiguousarray(self.predictions.probabilities)
        sum_errors(probabilities, self.truth, self.folds.test_bounds, sums)
        return sums

    @cached_property
    def prior(self) -> np.ndarray:
        """Folds × classes: Weka's smoothed shares among the training rows."""
        from brainbench.metrics.kernels import count_classes

        seen = np.ones((len(self.folds.seeds), len(self.classes)), np.int64)
        count_classes(self.y, self.folds.train_rows, self.folds.train_bounds, seen)
        return seen / seen.sum(axis=1, keepdims=True)
