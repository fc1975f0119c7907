"""Metrics of how rows are ranked for a class: by margins where a model has them."""

import numpy as np

from brainbench.metrics.counts import mean_of_defined, ratio
from brainbench.metrics.tested import Tested


def auc(tested: Tested) -> np.ndarray:
    """Each class's Mann-Whitney statistic against the rest, weighted by its rows."""
    from brainbench.metrics.kernels import count_lost_pairs

    actual, rows, bounds = tested.counts.actual, tested.counts.rows, tested.folds.test_bounds
    lost = np.zeros(actual.shape, np.int64)
    count_lost_pairs(tested.ranking, tested.truth, bounds, np.empty(len(tested.truth) + 1), lost)
    won = actual - ratio(lost, 2 * (rows[:, None] - actual))
    return ratio(won.cumsum(axis=1)[:, -1], rows)


def pr_auc(tested: Tested) -> np.ndarray:
    """Average precision: the area under the steps of the curve, with no interpolation."""
    labels = range(len(tested.classes)) if tested.positive is None else [tested.positive]
    by_class = [
        [_average_precision(truth == label, scores[:, label]) for label in labels]
        for truth, scores in tested.each_fold(tested.ranking)
    ]
    return mean_of_defined(np.array(by_class))


def _average_precision(is_positive: np.ndarray, scores: np.ndarray) -> float:
    if is_positive.all() or not is_positive.any():
        return np.nan
    positives = np.sort(scores[is_positive])
    found = len(positives) - np.searchsorted(positives, positives)
    flagged = len(scores) - np.searchsorted(np.sort(scores), positives)
    return float(np.mean(found / flagged))
