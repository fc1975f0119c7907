"""ZeroR's parameters and training."""

from dataclasses import dataclass

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.built_in import BuiltIn


@dataclass(frozen=True)
class ZeroRLearner(BuiltIn):
    """Always the most common class."""

    name = "zero_r"
    version = 1
    takes_weights = True

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        weights = None if dataset.weights is None else dataset.weights[rows]
        counts = np.bincount(dataset.y[rows], weights, dataset.n_classes) + 1
        return counts / counts.sum()

    def predict(self, fitted: np.ndarray, X: np.ndarray) -> Predictions:
        return Predictions(np.tile(fitted, (len(X), 1)))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + (1e-8 + 1e-9 * dataset.n_classes) * len(dataset.y)
