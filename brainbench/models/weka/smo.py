"""Weka's own support vector machine."""

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.weka._svm_kernel import LINEAR, KernelFunction
from brainbench.models.weka.support_vectors import Cost, SupportVectorClassifier, Tolerance


class SMO(SupportVectorClassifier):
    """Support vector machine as in Weka's SMO: linear kernel, attributes scaled to [0, 1]."""

    version = 1
    ranks_by_appearance = False
    scale = True

    def __init__(self, C: Cost = 1.0, tolerance: Tolerance = 0.001) -> None:
        self.C = C
        self.tolerance = tolerance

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
