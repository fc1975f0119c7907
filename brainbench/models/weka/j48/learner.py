"""J48's parameters and training."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.columns import sorted_columns
from brainbench.models.learner import Batch
from brainbench.models.trees.routing import VISIT, new_traffic
from brainbench.models.trees.tree import (
    BRANCH,
    NODE,
    OutOfRoom,
    Tree,
    compacted,
    new_weights,
    predict,
)
from brainbench.models.weka.j48 import kernels, workspace
from brainbench.models.weka.j48.prune import Pruner
from brainbench.models.weka.j48.tolerance import may_lose_a_column
from brainbench.resampling.folds import Folds


@dataclass(frozen=True)
class J48Learner(BuiltIn):
    """A C4.5 decision tree, pruned by its estimated errors."""

    name = "j48"
    version = 1
    takes_weights = True
    search_space: ClassVar = [
        {"confidence": [0.01, 0.05, 0.1, 0.25, 0.5], "min_leaf": [1, 2, 5, 10]}
    ]

    confidence: Annotated[
        float, Field(ge=1e-6, le=0.5, description="Lower values prune more (Weka's -C).")
    ] = 0.25
    min_leaf: Annotated[
        int, Field(ge=1, lt=2**31, description="Rows that two branches of a test need (Weka's -M).")
    ] = 2
    prune: Annotated[bool, Field(description="Prune the tree (Weka's -U turns it off).")] = True
    raise_subtrees: Annotated[
        bool, Field(description="Let a branch replace its parent in pruning (-S turns it off).")
    ] = True
    laplace: Annotated[
        bool, Field(description="Add one to each class's count in a leaf (Weka's -A).")
    ] = False
    absolute_tolerance: Annotated[
        bool,
        Field(description="As Weka, never cut between values within 1e-5, even in tiny units."),
    ] = False

    def _effective_params(self, dataset: Dataset) -> dict[str, Any]:
        params = self.params
        if params["absolute_tolerance"] or not may_lose_a_column(dataset):
            del params["absolute_tolerance"]  # the tree is Weka's
        return params

    def _workspace(self, dataset: Dataset, room: workspace.Room) -> kernels.Workspace:
        columns = sorted_columns(dataset)
        confidence = np.float32(self.confidence)  # as Weka holds it
        pruner = Pruner(
            float(confidence),
            NormalDist().inv_cdf(float(1 - confidence)),
            bool(self.raise_subtrees),
            has_missing=columns.ranks[np.arange(len(columns.order)), columns.order[:, -1]] < 0,
            trial=new_weights(room["nodes"], dataset.n_classes),
        )
        return kernels.Workspace(
            dataset.X,
            np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights,
            Tree(np.zeros(room["nodes"], NODE), new_weights(room["nodes"], dataset.n_classes)),
            new_traffic(dataset, room["cases"]),
            workspace.new_grower(dataset, room, int(self.min_leaf), self.absolute_tolerance),
            pruner,
            visits=np.empty(2 * room["nodes"], VISIT),  # a node waits once, and once in a trial
            waiting=np.empty(room["nodes"], BRANCH),
            prunes=bool(self.prune),
            laplace=bool(self.laplace),
        )

    def _run(self, dataset: Dataset, folds: Folds) -> tuple[Batch, Tree]:
        """The predictions, and the last fold's tree."""
        room, done = workspace.first_room(dataset), np.zeros(1, np.int64)
        with timed_predictions(dataset, folds) as results:
            while True:
                space = self._workspace(dataset, room)
                try:
                    kernels.predict_folds(space, folds, results, done)
                    return results, space.tree
                except OutOfRoom as shortage:
                    room[shortage.args[0]] *= 4
                    del space

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        return self._run(dataset, folds)[0]

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Tree:
        bounds, none = np.array([0, len(rows)]), np.zeros(2, np.int64)
        return compacted(self._run(dataset, Folds(rows, bounds, rows[:0], none, none[:1]))[1])

    def predict(self, fitted: Tree, X: np.ndarray) -> Predictions:
        return Predictions(predict(fitted, bool(self.laplace), X))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-5 + 2e-9 * dataset.X.size * np.log2(len(dataset.y) + 1)
