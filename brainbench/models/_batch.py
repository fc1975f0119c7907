"""What the kernels that loop over folds have in common."""

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inner, kernel
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds


@kernel
def open_fold(folds: Folds, results: Batch, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A fold's training rows, its test rows, and the probabilities that it is to fill."""
    train = folds.train_rows[folds.train_bounds[fold] : folds.train_bounds[fold + 1]]
    start, stop = folds.test_bounds[fold], folds.test_bounds[fold + 1]
    return train, folds.test_rows[start:stop], results.predictions.probabilities[start:stop]


@inner
def close_fold(results: Batch, fold: int, started: float, fitted: float) -> float:
    """Record a fold's times, and return the present, at which the next one starts."""
    now = cpu_seconds()
    results.fit_seconds[fold], results.predict_seconds[fold] = fitted - started, now - fitted
    return now
