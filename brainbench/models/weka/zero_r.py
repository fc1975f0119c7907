"""ZeroR: the class prior, whatever the row."""

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier


class ZeroR(Classifier):
    """Always the most common class."""

    version = 1

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        counts = np.bincount(dataset.y[rows], minlength=dataset.n_classes)
        return (counts + 1) / (len(rows) + dataset.n_classes)

    def answer(self, learned: np.ndarray, X: np.ndarray) -> np.ndarray:
        return np.tile(learned, (len(X), 1))
