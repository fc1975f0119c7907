"""CPU time for models that run all their folds in one kernel."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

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
