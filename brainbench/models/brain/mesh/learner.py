"""Mesh's parameters and training."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.brain.mesh import class_votes
from brainbench.models.brain.mesh.memory import (
    Depth,
    Memory,
    Votes,
    prepare_search,
)
from brainbench.models.built_in import BuiltIn


class Fitted(NamedTuple):
    memory: Memory
    n_classes: int


@dataclass(frozen=True)
class MeshLearner(BuiltIn):
    """Each attribute in turn anchors a search among the stored values, and the anchors vote."""

    name = "mesh"
    version = 1
    search_space: ClassVar = [{"votes": ["shares"]}]

    votes: Votes = "plurality"
    depth: Depth = 1

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        return Fitted(Memory(dataset, rows, dataset.y[rows]), dataset.n_classes)

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        (votes,) = self.count_votes(fitted, X, np.arange(X.shape[1])[np.newaxis])
        silent = ~votes.any(axis=1)
        if silent.any():
            votes[silent] = np.bincount(fitted.memory.recall()[1], minlength=fitted.n_classes)
        return Predictions(votes / votes.sum(axis=1, keepdims=True))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        rows, width = dataset.X.shape
        return 1e-4 + rows * width * (2e-8 + 1.5e-9 * width)

    def count_votes(self, fitted: Fitted, X: np.ndarray, panels: np.ndarray) -> np.ndarray:
        """The votes of each row of anchors in `panels`, as panels × rows × classes."""
        subnets, classes = fitted.memory.recall()
        queries, linked = prepare_search(subnets, X)
        ballot = class_votes.Ballot(
            depth=int(self.depth),
            shares=self.votes == "shares",
            classes=classes,
            counts=np.zeros((len(linked.sizes), fitted.n_classes), np.int32),
            pool_counts=np.empty(fitted.n_classes, np.int32),
            tally=np.empty(fitted.n_classes),
            winners=np.empty(2 * len(linked.sizes), np.int32),
            results=np.zeros((len(X), fitted.n_classes)),
        )
        votes = np.zeros((len(panels), len(X), fitted.n_classes))
        for anchors, share in zip(panels, votes, strict=True):
            class_votes.vote(subnets, queries, anchors, linked, ballot, share)
        return votes
