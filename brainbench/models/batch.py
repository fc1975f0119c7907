"""For models that run all their folds in one kernel: each fold's rows, results and CPU time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inner
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds


@contextmanager
def timed_predictions(
    dataset: Dataset, folds: Folds, shared: str = "fit_seconds"
) -> Iterator[Batch]:
    """Yield zeros to fill. Time that no fold was charged for is divided among their `shared`."""
    started = time.process_time()
    seconds = np.zeros((2, len(folds.seeds)))
    probabilities = np.zeros((len(folds.test_rows), dataset.n_classes))
    results = Batch(Predictions(probabilities), *seconds)
    yield results
    uncharged = max(time.process_time() - started - seconds.sum(), 0)
    getattr(results, shared)[:] += uncharged / len(folds.seeds)


@inner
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
