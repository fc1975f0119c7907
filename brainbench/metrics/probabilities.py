"""Metrics of probabilities. The first four are Weka's, and leave out unclassified rows."""

import numpy as np

from brainbench.metrics.counts import ratio
from brainbench.metrics.tested import Tested


def mae(tested: Tested) -> np.ndarray:
    return ratio(tested.errors[0] / len(tested.classes), tested.counts.classified.sum(axis=1))


def rmse(tested: Tested) -> np.ndarray:
    squared = tested.errors[1] / len(tested.classes)
    return np.sqrt(ratio(squared, tested.counts.classified.sum(axis=1)))


def rae(tested: Tested) -> np.ndarray:
    return ratio(100 * mae(tested), _error_of_prior(tested, 2 * (1 - tested.prior)))


def rrse(tested: Tested) -> np.ndarray:
    norm = (tested.prior * tested.prior).cumsum(axis=1)[:, -1:]
    return ratio(100 * rmse(tested), np.sqrt(_error_of_prior(tested, norm + 1 - 2 * tested.prior)))


def _error_of_prior(tested: Tested, by_class: np.ndarray) -> np.ndarray:
    """Weka sums it over the classified rows, yet divides by all of them."""
    total = (tested.counts.classified * by_class).cumsum(axis=1)[:, -1]
    return ratio(total / len(tested.classes), tested.counts.rows)


def log_loss(tested: Tested) -> np.ndarray:
    return _mean_if_probable(tested, tested.errors[2])


def brier(tested: Tested) -> np.ndarray:
    """As in scikit-learn: summed over the classes, and halved where there are two."""
    unclassified = tested.counts.rows - tested.counts.classified.sum(axis=1)
    halved = np.count_nonzero(np.bincount(tested.y + 1)[1:]) == 2
    return _mean_if_probable(tested, (tested.errors[1] + unclassified) / (1 + halved))


def _mean_if_probable(tested: Tested, sums: np.ndarray) -> np.ndarray:
    if tested.predictions.margins is not None:
        return np.full(len(sums), np.nan)
    return ratio(sums, tested.counts.rows)
