"""DecisionStump's training and predictions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.columns import sorted_columns
from brainbench.models.meta.ensemble import normalised


class Stump(NamedTuple):
    attribute: int  # -1 if the dataset has none
    point: float  # the value that takes branch 0, or the greatest that does
    is_nominal: bool
    table: np.ndarray  # weights: branches × classes. The third branch is for missing values

    def branches(self, X: np.ndarray) -> np.ndarray:
        if self.attribute < 0:
            return np.full(len(X), 2)
        values = X[:, self.attribute]
        fails = values != self.point if self.is_nominal else values > self.point
        return np.where(np.isnan(values), 2, fails)

    def answers(self) -> np.ndarray:
        """By branch. One without weight answers as the third."""
        shares = normalised(self.table)
        return np.maximum(np.where(shares.any(axis=1, keepdims=True), shares, shares[2]), 0)


@dataclass(frozen=True)
class DecisionStumpLearner(BuiltIn):
    """A tree of one test, with a branch for missing values. It is meant for boosting."""

    name = "decision_stump"
    version = 1
    takes_weights = True

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Stump:
        from brainbench.models.trees.by_gain.sorting import new_sorting, new_ties
        from brainbench.models.trees.by_gain.weighted import new_weighing
        from brainbench.models.weka.decision_stump.kernels import find_test

        levels, n_classes, is_weighted = (
            dataset.levels,
            dataset.n_classes,
            dataset.weights is not None,
        )
        weighing, table = new_weighing(dataset.y, levels, n_classes), np.zeros((3, n_classes))
        weighing.weight_of[:] = dataset.weights if is_weighted else 1
        if not len(levels):  # Weka's ZeroR
            table[2] = 1 + np.bincount(dataset.y[rows], weighing.weight_of[rows], n_classes)
            return Stump(-1, 0.0, False, table)
        scratch = (
            new_sorting(len(rows)),
            new_ties(len(dataset.y)),
            weighing,
            np.empty((4, n_classes)),
        )
        columns, order = sorted_columns(dataset), rows.astype(np.int64)
        attribute, point = find_test(columns, levels, scratch, order, is_weighted, table)
        return Stump(attribute, point, bool(levels[attribute]), table)

    def predict(self, fitted: Stump, X: np.ndarray) -> Predictions:
        return Predictions(fitted.answers()[fitted.branches(X)])
