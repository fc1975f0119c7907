"""The support vector machine of Weka's LibSVM wrapper."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.indicators import indicator_bounds
from brainbench.models.weka._svm_kernel import KINDS, KernelFunction
from brainbench.models.weka.support_vectors import Cost, SupportVectorClassifier, Tolerance


class SVM(SupportVectorClassifier):
    """Support vector machine as in Weka's LibSVM wrapper: RBF kernel, unscaled attributes."""

    version = 1
    ranks_by_appearance = True

    def __init__(
        self,
        kernel: Annotated[
            Literal["rbf", "linear", "poly", "sigmoid"], Field(description="The kernel function.")
        ] = "rbf",
        C: Cost = 1.0,
        gamma: Annotated[
            Annotated[float, Field(gt=0, allow_inf_nan=False)] | None,
            Field(description="The kernel's coefficient. If none, 1 / columns."),
        ] = None,
        degree: Annotated[int, Field(ge=1, le=100, description="Degree of the poly kernel.")] = 3,
        coef0: Annotated[
            float,
            Field(allow_inf_nan=False, description="Constant in the poly and sigmoid kernels."),
        ] = 0.0,
        scale: Annotated[
            bool, Field(description="Scale each column to [0, 1] by its training range.")
        ] = False,
        tolerance: Tolerance = 0.001,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scale = scale
        self.tolerance = tolerance

    def _function(self, columns: int) -> KernelFunction:
        gamma = float(self.gamma or 1 / columns)
        return KernelFunction(KINDS.index(self.kernel), gamma, float(self.coef0), int(self.degree))

    def _probabilities(self, votes: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
        probabilities = np.zeros((len(votes), n_classes))
        probabilities[np.arange(len(votes)), classes[votes.argmax(axis=1)]] = 1
        return probabilities

    def seconds_per_fold(self, dataset: Dataset) -> float:
        columns = int(indicator_bounds(dataset.levels)[-1])
        return 1e-4 + 1e-11 * len(dataset.y) ** 2 * (140 + columns)
