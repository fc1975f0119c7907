"""The corrected resampled t-test within one dataset (Nadeau and Bengio 2003), as Weka runs it."""

from typing import NamedTuple

import numpy as np
import scipy

from brainbench.stats.means import tie_decimals


class FoldTests(NamedTuple):
    """Models × models; entry (a, b) is about a − b. NaN where fewer than two folds pair up."""

    difference: np.ndarray
    t: np.ndarray
    p: np.ndarray  # two-sided


def corrected_t_tests(scores: np.ndarray, test_to_train: float) -> FoldTests:
    """Test all pairs of rows of `scores`, models × the same folds, on the folds that both define.

    Training sets overlap, so the mean's variance is (1/folds + test_to_train)·s², not s²/folds.
    """
    differences = np.round(scores[:, None] - scores, tie_decimals(scores))
    defined = ~np.isnan(differences)
    folds = defined.sum(axis=2).astype(float)
    folds[folds < 2] = np.nan
    mean = np.where(defined, differences, 0).sum(axis=2) / folds
    variance = (np.where(defined, differences - mean[..., None], 0) ** 2).sum(axis=2) / (folds - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        # The same difference in every fold gives an infinite t, and none at all gives 0.
        t = np.where(mean == 0, 0.0, mean / np.sqrt((1 / folds + test_to_train) * variance))
    return FoldTests(mean, t, 2 * scipy.special.stdtr(folds - 1, -np.abs(t)))
