"""Toy models, for which this folder is the package."""

import os
from dataclasses import dataclass

import numpy as np

from brainbench.metrics.predictions import Predictions
from brainbench.models.built_in import BuiltIn


@dataclass(frozen=True)
class CentroidLearner(BuiltIn):
    """The class with the nearest mean."""

    name = "centroid"
    version = 1

    def _fit(self, dataset, rows, seed):
        X, y = dataset.X[rows], dataset.y[rows]
        return np.array([X[y == label].mean(axis=0) for label in range(dataset.n_classes)])

    def predict(self, fitted, X):
        nearest = ((X[:, None] - fitted) ** 2).sum(axis=2).argmin(axis=1)
        return Predictions(np.eye(len(fitted))[nearest])

    def _samples(self):
        return iter(())


@dataclass(frozen=True)
class FatalLearner(CentroidLearner):
    """It ends its process."""

    name = "fatal"

    def _fit(self, dataset, rows, seed):
        os._exit(3)
