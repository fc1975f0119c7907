"""Naive Bayes's parameters and training."""

from dataclasses import dataclass

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.learner import Batch
from brainbench.models.weka.naive_bayes import kernels
from brainbench.models.weka.naive_bayes.kernels import Tables
from brainbench.models.weka.tally import tally
from brainbench.resampling.folds import Folds


@dataclass(frozen=True)
class NaiveBayesLearner(BuiltIn):
    """Naive Bayes, with a normal curve for each numeric attribute."""

    name = "naive_bayes"
    version = 1
    takes_weights = True

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Tables:
        weights = np.zeros(0) if dataset.weights is None else dataset.weights
        return kernels.fit(tally(dataset), rows, weights, dataset.levels, dataset.n_classes)

    def predict(self, fitted: Tables, X: np.ndarray) -> Predictions:
        probabilities = np.empty((len(X), len(fitted.prior)))
        kernels.predict(fitted, X, np.arange(len(X), dtype=np.int32), probabilities)
        return Predictions(probabilities)

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        with timed_predictions(dataset, folds) as results:
            kernels.predict_folds(tally(dataset), dataset.X, dataset.levels, folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + (2e-9 + 2e-10 * dataset.n_classes) * dataset.X.size
