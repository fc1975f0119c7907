"""OneR's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.learner import Batch
from brainbench.models.weka.one_r import kernels
from brainbench.models.weka.tally import tally
from brainbench.resampling.folds import Folds


@dataclass(frozen=True)
class OneRLearner(BuiltIn):
    """The best rule on a single attribute."""

    name = "one_r"
    version = 1
    search_space: ClassVar = [{"min_bucket": [2, 3, 6, 12, 24, 48]}]

    min_bucket: Annotated[
        int,
        Field(
            ge=1,
            lt=2**31,
            description="Rows of one class that a numeric interval needs (Weka's -B).",
        ),
    ] = 6

    def _settings(self, dataset: Dataset) -> kernels.Settings:
        return kernels.Settings(dataset.levels, dataset.n_classes, int(self.min_bucket))

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> tuple[kernels.Rule, int]:
        return kernels.fit(tally(dataset), rows, self._settings(dataset)), dataset.n_classes

    def predict(self, fitted: tuple[kernels.Rule, int], X: np.ndarray) -> Predictions:
        rule, n_classes = fitted
        probabilities = np.zeros((len(X), n_classes))
        kernels.predict(rule, X, np.arange(len(X), dtype=np.int32), probabilities)
        return Predictions(probabilities)

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        with timed_predictions(dataset, folds) as results:
            kernels.predict_folds(
                tally(dataset), dataset.X, self._settings(dataset), folds, results
            )
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + 3e-9 * dataset.X.size
