"""Confusion counts, and the metrics that follow from them. NaN stands for undefined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brainbench.data.dataset import Dataset, sorted_classes


@dataclass(frozen=True)
class Counts:
    """The confusion matrices of several folds, as a list of their entries that are not zero."""

    fold: np.ndarray  # from 0
    entries: np.ndarray  # int32 rows of (class, predicted class or -1 for none, count)
    n_folds: int
    classes: Sequence[str]
    positive: int | None  # if None, a metric of one class is averaged over the classes

    def merged(self, pools: np.ndarray) -> "Counts":
        """The counts summed over the folds that have the same number in `pools`."""
        return replace(self, fold=pools[self.fold], n_folds=int(pools.max()) + 1)

    def _sum(self, column: int, where: np.ndarray | slice) -> np.ndarray:
        """Folds × classes."""
        shape = self.n_folds, len(self.classes)
        places = (self.fold * shape[1] + self.entries[:, column])[where]
        sums = np.bincount(places, self.entries[where, 2], shape[0] * shape[1])
        return sums.reshape(shape).astype(np.float64, copy=False)

    @cached_property
    def actual(self) -> np.ndarray:
        return self._sum(0, slice(None))

    @cached_property
    def classified(self) -> np.ndarray:
        """As `actual`, less the rows that got no class."""
        return self._sum(0, self.entries[:, 1] >= 0)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self._sum(1, self.entries[:, 1] >= 0)

    @cached_property
    def correct(self) -> np.ndarray:
        return self._sum(0, self.entries[:, 0] == self.entries[:, 1])

    @cached_property
    def rows(self) -> np.ndarray:
        return self.actual.sum(axis=1)

    @property
    def lacks_a_class(self) -> bool:
        """Whether some fold lacks a class that another has."""
        present = self.actual > 0
        return bool((present != present.any(axis=0)).any())


def positive_class(dataset: Dataset) -> int | None:
    if dataset.positive is not None:
        return dataset.classes.index(dataset.positive)
    sizes = np.bincount(dataset.y[dataset.y >= 0], minlength=dataset.n_classes)
    return default_positive(dataset.classes, sizes)


def default_positive(classes: Sequence[str], sizes: np.ndarray) -> int | None:
    """The rarer of two classes that occur or, if they tie, the later in sorted order."""
    present = [label for label in reversed(sorted_classes(classes)) if sizes[label]]
    return min(present, key=lambda label: sizes[label]) if len(present) == 2 else None


def ratio(part: np.ndarray, whole: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), otherwise), where=whole != 0)


def mean_of_defined(by_class: np.ndarray, scale: float = 1) -> np.ndarray:
    """Each row's mean. `cumsum` adds in order, where `sum` would vary with the width."""
    defined = ~np.isnan(by_class)
    return ratio(scale * np.where(defined, by_class, 0).cumsum(axis=1)[:, -1], defined.sum(axis=1))


def _of_positive(counts: Counts, by_class: np.ndarray) -> np.ndarray:
    if counts.positive is not None:
        return by_class[:, counts.positive]
    return mean_of_defined(np.where(counts.actual + counts.predicted > 0, by_class, np.nan))


def accuracy(counts: Counts) -> np.ndarray:
    return ratio(100 * counts.correct.sum(axis=1), counts.rows)


def kappa(counts: Counts) -> np.ndarray:
    """As in Weka: over the classified rows, and 1 where chance would get all of them right."""
    rows = counts.classified.sum(axis=1)
    chance = (counts.classified * counts.predicted).sum(axis=1)
    values = ratio(counts.correct.sum(axis=1) * rows - chance, rows * rows - chance, 1.0)
    return np.where(counts.rows > 0, values, np.nan)


def balanced_accuracy(counts: Counts) -> np.ndarray:
    return mean_of_defined(ratio(counts.correct, counts.actual), 100)


def macro_f1(counts: Counts) -> np.ndarray:
    return f1(counts, macro=True)


def mcc(counts: Counts) -> np.ndarray:
    """Gorodkin's form for any number of classes. No answer counts as a class of its own."""
    rows, actual, predicted = counts.rows, counts.actual, counts.predicted
    covariance = counts.correct.sum(axis=1) * rows - (actual * predicted).sum(axis=1)
    answers = rows**2 - (predicted**2).sum(axis=1) - (rows - predicted.sum(axis=1)) ** 2
    values = ratio(covariance, np.sqrt(answers * (rows**2 - (actual**2).sum(axis=1))), 0.0)
    return np.where(rows > 0, values, np.nan)


def precision(counts: Counts) -> np.ndarray:
    """0 for a class that is never predicted, as in scikit-learn."""
    return _of_positive(counts, ratio(counts.correct, counts.predicted, 0.0))


def sensitivity(counts: Counts) -> np.ndarray:
    return _of_positive(counts, ratio(counts.correct, counts.actual))


def specificity(counts: Counts) -> np.ndarray:
    negatives = counts.rows[:, None] - counts.actual
    return _of_positive(counts, ratio(negatives - (counts.predicted - counts.correct), negatives))


def f1(counts: Counts, macro: bool = False) -> np.ndarray:
    by_class = ratio(2 * counts.correct, counts.actual + counts.predicted)
    return mean_of_defined(by_class) if macro else _of_positive(counts, by_class)
