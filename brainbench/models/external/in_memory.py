"""A classifier that is at hand as a Python object, as the base of `Bagging` or `AdaBoost`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.external.answers import Labels, predictions_of
from brainbench.models.external.encoder import Encoder
from brainbench.models.external.fingerprint import fingerprint
from brainbench.models.external.step import fold_settings
from brainbench.models.learner import Learner


@dataclass
class InMemoryLearner(Learner):
    """Unlike an `ExternalLearner` it leaves imports and global seeds alone, and its fits pickle."""

    estimator: Any

    is_opaque = True

    def __post_init__(self) -> None:
        self.takes_weights = has_fit_parameter(self.estimator, "sample_weight")

    def identity(self, dataset: Dataset) -> Any:
        return fingerprint(self.estimator)

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> tuple[Any, Encoder, Labels]:
        estimator, labels = clone(self.estimator), Labels.of(dataset, rows, by_names=False)
        encoder = Encoder(dataset.X[rows], dataset.levels, scale=False)
        if len(labels.given) > 1:  # many estimators refuse a lone class
            options = {} if dataset.weights is None else {"sample_weight": dataset.weights[rows]}
            estimator.set_params(**fold_settings(estimator, dataset, labels, seed))
            estimator.fit(encoder(dataset.X[rows]), labels.encode(dataset.y[rows]), **options)
        return estimator, encoder, labels

    def predict(self, fitted: tuple[Any, Encoder, Labels], X: np.ndarray) -> Predictions:
        estimator, encoder, labels = fitted
        encoded = encoder(X)
        return predictions_of(
            estimator,
            lambda method: np.asarray(getattr(estimator, method)(encoded)),
            len(X),
            labels,
        )
