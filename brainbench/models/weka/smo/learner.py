"""SMO's parameters and training."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.support_vectors.kernels import LINEAR, KernelFunction
from brainbench.models.support_vectors.learner import Cost, SupportVectorLearner, Tolerance


@dataclass(frozen=True)
class SMOLearner(SupportVectorLearner):
    """Support vector machine as in Weka's SMO: linear kernel, attributes scaled to [0, 1]."""

    name = "smo"
    version = 2
    ranks_by_appearance = False
    scale = True
    search_space: ClassVar = [{"C": [0.3, 1.0, 3.0, 10.0, 30.0]}]

    C: Cost = 1.0
    tolerance: Tolerance = 0.001

    def _function(self, columns: int) -> KernelFunction:
        return KernelFunction(LINEAR, 1.0, 0.0, 1)

    def _probabilities(self, votes: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
        """Shares of the votes. A class beats each declared class that has no training row."""
        if n_classes == 1:
            return np.ones((len(votes), 1))
        probabilities = np.zeros((len(votes), n_classes))
        probabilities[:, classes] = votes + (n_classes - len(classes))
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-4 + 5e-10 * len(dataset.y) ** 2
