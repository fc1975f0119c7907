"""BinaryDynamics's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.brain.binary_dynamics import references
from brainbench.models.brain.binary_dynamics.references import AGGREGATED, ByClass, Fitted, Rule
from brainbench.models.built_in import BuiltIn
from brainbench.models.columns import sorted_columns
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds


@dataclass(frozen=True)
class BinaryDynamicsLearner(BuiltIn):
    """A row's bits step to an equilibrium, and each class has one as its reference."""

    name = "binary_dynamics"
    version = 1
    search_space: ClassVar = [{"classifier": ["aggregated", "simple"], "prior": [True, False]}]

    classifier: Annotated[
        Literal["aggregated", "simple"],
        Field(description="Whether all the system's matrices answer, or only one."),
    ] = "aggregated"
    matrix: Annotated[
        int,
        Field(ge=0, lt=2**63, description="The simple classifier's matrix; numbers wrap round."),
    ] = 0
    prior: Annotated[
        bool, Field(description="Weight each class's probability by its training rows.")
    ] = True
    reject: Annotated[
        bool,
        Field(description="Leave a row that reaches no reference unclassified, as the paper does."),
    ] = False

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        return references.fit(_by_class(dataset), dataset.y, rows, dataset.levels)

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        probabilities = np.zeros((len(X), len(fitted.counts)))
        rows = np.arange(len(X), dtype=np.int32)
        references.predict(fitted, X, rows, self._rule(), probabilities)
        return Predictions(probabilities)

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        with timed_predictions(dataset, folds) as results:
            data = dataset.X, dataset.y, dataset.levels
            references.predict_folds(_by_class(dataset), data, self._rule(), folds, results)
        return results

    def _rule(self) -> Rule:
        matrix = int(self.matrix) if self.classifier == "simple" else AGGREGATED
        return Rule(matrix, bool(self.prior), bool(self.reject))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 5e-6 + dataset.X.size * (3e-9 + 8e-12 * dataset.n_classes**2)


def _by_class(dataset: Dataset) -> ByClass:
    order = sorted_columns(dataset).order
    return references.by_class(dataset.X, dataset.y, order, dataset.n_classes)
