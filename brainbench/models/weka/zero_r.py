"""ZeroR: the class prior, whatever the row."""

import numpy as np
from sklearn.utils import Tags

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.explanation import Block, Table


class ZeroR(Classifier):
    """Always the most common class."""

    version = 1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        counts = np.bincount(dataset.y[rows], minlength=dataset.n_classes)
        return (counts + 1) / (len(rows) + dataset.n_classes)

    def answer(self, learned: np.ndarray, X: np.ndarray) -> np.ndarray:
        return np.tile(learned, (len(X), 1))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + (1e-8 + 1e-9 * dataset.n_classes) * len(dataset.y)

    def _describe(self) -> list[Block]:
        rows = list(zip(map(str, self.classes_), self.learned_.tolist(), strict=True))
        return [Table("Every row gets the class prior", ["class", "probability"], rows)]
