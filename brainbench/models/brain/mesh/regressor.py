"""The mesh with a numeric target, as in its paper's insulin log."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from brainbench.models.brain.mesh import number_votes
from brainbench.models.brain.mesh.estimator import encode_growing
from brainbench.models.brain.mesh.memory import (
    Depth,
    Memory,
    Votes,
    prepare_search,
    without_classes,
)
from brainbench.models.estimator import TableEstimator

Bias = Annotated[float, Field(allow_inf_nan=False, description="Added to every answer.")]


class MeshRegressor(RegressorMixin, TableEstimator):
    """Each attribute in turn anchors a search among the stored values; the answer is their mean."""

    def __init__(self, votes: Votes = "plurality", depth: Depth = 1, bias: Bias = 0.0) -> None:
        self.votes = votes
        self.depth = depth
        self.bias = bias

    def fit(self, X: Any, y: Any) -> Self:
        encoded, self.attributes_ = self._encode_training(X, y)
        dataset = without_classes(encoded, self.attributes_)
        self.memory_ = Memory(dataset, np.arange(len(encoded)), _numbers(y, encoded))
        return self

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Store more rows."""
        if not hasattr(self, "memory_"):
            return self.fit(X, y)
        targets = _numbers(y, X)
        self.memory_.add(encode_growing(self, X), targets)
        return self

    def predict(self, X: Any) -> np.ndarray:
        encoded = self._encode(X)
        subnets, stored = self.memory_.recall()
        queries, linked = prepare_search(subnets, encoded)
        values, neurons = np.unique(stored, return_inverse=True)
        targets = number_votes.Targets(
            depth=int(self.depth),
            shares=self.votes == "shares",
            values=values,
            neurons=neurons,
            tally=np.zeros(len(values), np.int32),
            latest=np.empty(len(linked.sizes), np.int32),
            earlier=np.empty(len(stored), np.int32),
            known_results=np.empty(2 * len(linked.sizes)),
        )
        anchors = np.empty(encoded.shape)
        for anchor in range(encoded.shape[1]):
            results = np.full(encoded.shape, np.nan)
            number_votes.consult(subnets, queries, anchor, linked, targets, results)
            alone = results[:, anchor].copy()
            results[:, anchor] = np.nan
            anchors[:, anchor] = _mean(results if targets.shares else _leaders(results), alone)
        return _mean(anchors, stored.mean()) + self.bias


def _numbers(y: Any, X: Any) -> np.ndarray:
    y = check_array(y, ensure_2d=False, dtype=np.float64, copy=True, input_name="y")
    check_consistent_length(X, y)
    return column_or_1d(y, warn=True)


def _leaders(results: np.ndarray) -> np.ndarray:
    """Each row's most frequent values, once each, with NaN in the other places."""
    ordered = np.sort(results, axis=1)
    places = np.arange(ordered.shape[1])
    opens_run = np.diff(ordered, axis=1, prepend=np.nan) != 0
    repeats = places - np.maximum.accumulate(places * opens_run, axis=1)
    return np.where(repeats == repeats.max(axis=1, keepdims=True), ordered, np.nan)


def _mean(values: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    known = np.count_nonzero(~np.isnan(values), axis=1)
    return np.where(known, np.nansum(values, axis=1) / np.maximum(known, 1), otherwise)
