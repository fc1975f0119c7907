"""SVM's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.filters.indicators import count_columns
from brainbench.models.support_vectors.kernels import KINDS, KernelFunction
from brainbench.models.support_vectors.learner import Cost, SupportVectorLearner, Tolerance


@dataclass(frozen=True)
class SVMLearner(SupportVectorLearner):
    """Support vector machine as in Weka's LibSVM wrapper: RBF kernel, unscaled attributes."""

    name = "svm"
    version = 2
    ranks_by_appearance = True
    search_space: ClassVar = [
        {"scale": [True], "C": [1.0, 10.0, 100.0], "gamma": [0.01, 0.1, 1.0, 10.0]}
    ]

    kernel: Annotated[
        Literal["rbf", "linear", "poly", "sigmoid"], Field(description="The kernel function.")
    ] = "rbf"
    C: Cost = 1.0
    gamma: Annotated[
        Annotated[float, Field(gt=0, allow_inf_nan=False)] | None,
        Field(description="The kernel's coefficient. If none, 1 / columns."),
    ] = None
    degree: Annotated[int, Field(ge=1, le=100, description="Degree of the poly kernel.")] = 3
    coef0: Annotated[
        float,
        Field(allow_inf_nan=False, description="Constant in the poly and sigmoid kernels."),
    ] = 0.0
    scale: Annotated[
        bool, Field(description="Scale each column to [0, 1] by its training range.")
    ] = False
    tolerance: Tolerance = 0.001

    def _function(self, columns: int) -> KernelFunction:
        gamma = float(self.gamma or 1 / columns)
        return KernelFunction(KINDS.index(self.kernel), gamma, float(self.coef0), int(self.degree))

    def _probabilities(self, votes: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
        probabilities = np.zeros((len(votes), n_classes))
        probabilities[np.arange(len(votes)), classes[votes.argmax(axis=1)]] = 1
        return probabilities

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-4 + 1e-11 * len(dataset.y) ** 2 * (140 + count_columns(dataset))
