"""J48's parameters and training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.candidates import Sharing
from brainbench.models.columns import sorted_columns
from brainbench.models.learner import Batch
from brainbench.models.trees.routing import CASE, VISIT, new_traffic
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
from brainbench.models.weka.j48.history import new_history
from brainbench.models.weka.j48.tolerance import may_lose_a_column
from brainbench.resampling.folds import Folds

Confidence = Annotated[
    float, Field(ge=1e-6, le=0.5, description="Lower values prune more (Weka's -C).")
]
MinLeaf = Annotated[
    int, Field(ge=1, lt=2**31, description="Rows that two branches of a test need (Weka's -M).")
]
AbsoluteTolerance = Annotated[
    bool, Field(description="As Weka, never cut between values within 1e-5, even in tiny units.")
]


def tail(confidence: float) -> tuple[float, float]:
    """`confidence` as Weka holds it, and the normal deviate that leaves that much in the tail."""
    single = np.float32(confidence)
    return float(single), NormalDist().inv_cdf(float(1 - single))


@dataclass(frozen=True)
class J48Learner(Sharing):
    """A C4.5 decision tree, pruned by its estimated errors."""

    name = "j48"
    version = 1
    takes_weights = batches_weights = True
    shared_parameters = ("min_leaf", "confidence", "prune", "raise_subtrees", "laplace")
    further_cost = 0.3
    search_space: ClassVar = [{"confidence": [0.01, 0.1, 0.25, 0.5], "min_leaf": [1, 2, 5, 20]}]

    confidence: Confidence = 0.25
    min_leaf: MinLeaf = 2
    prune: Annotated[bool, Field(description="Prune the tree (Weka's -U turns it off).")] = True
    raise_subtrees: Annotated[
        bool, Field(description="Let a branch replace its parent in pruning (-S turns it off).")
    ] = True
    laplace: Annotated[
        bool, Field(description="Add one to each class's count in a leaf (Weka's -A).")
    ] = False
    absolute_tolerance: AbsoluteTolerance = False

    def _effective_params(self, dataset: Dataset) -> dict[str, Any]:
        params = self.params
        if params["absolute_tolerance"] or not may_lose_a_column(dataset):
            del params["absolute_tolerance"]  # the tree is Weka's
        return params

    def _as_member(self) -> tuple[int, float, float, bool, bool, bool]:
        return self.min_leaf, *tail(self.confidence), self.prune, self.raise_subtrees, self.laplace

    def _workspace(
        self, members: np.ndarray, dataset: Dataset, room: workspace.Room
    ) -> kernels.Workspace:
        columns = sorted_columns(dataset)
        return kernels.Workspace(
            dataset.X,
            np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights,
            Tree(np.zeros(room["nodes"], NODE), new_weights(room["nodes"], dataset.n_classes)),
            new_traffic(dataset, room["cases"]),
            workspace.new_grower(dataset, room, int(self.min_leaf), self.absolute_tolerance),
            has_missing=columns.ranks[np.arange(len(columns.order)), columns.order[:, -1]] < 0,
            trial=new_weights(room["nodes"], dataset.n_classes),
            grown=Tree(
                np.empty(room["nodes"], NODE), new_weights(room["nodes"], dataset.n_classes)
            ),
            grown_cases=np.empty(len(dataset.y), CASE),
            visits=np.empty(2 * room["nodes"], VISIT),  # a node waits once, and once in a trial
            waiting=np.empty(room["nodes"], BRANCH),
            history=new_history(
                room["nodes"], len(dataset.levels), np.ptp(members["min_leaf"]) > 0
            ),
            members=members,
        )

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        return Trainer(family, dataset).run(folds)

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Tree:
        bounds, none = np.array([0, len(rows)]), np.zeros(2, np.int64)
        fold = Folds(rows, bounds, rows[:0], none, none[:1])
        trainer = Trainer([self], dataset)
        trainer.run(fold)
        return compacted(trainer.space.tree)

    def with_changing_weights(
        self, dataset: Dataset
    ) -> Callable[[Folds, np.ndarray | None], Batch]:
        """With a single set-up."""
        trainer = Trainer([self], dataset)
        return lambda folds, weights: trainer.run(folds, weights)[0]

    def predict(self, fitted: Tree, X: np.ndarray) -> Predictions:
        return Predictions(predict(fitted, bool(self.laplace), X))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-5 + 2e-9 * dataset.X.size * np.log2(len(dataset.y) + 1)


class Trainer:
    """Runs a family on one dataset. Its workspace serves every run, and holds the last tree."""

    def __init__(self, family: Sequence[J48Learner], dataset: Dataset) -> None:
        members = np.array([each._as_member() for each in family], kernels.MEMBER)
        order = members["min_leaf"].argsort()
        self._learner, self._members, self._places = family[0], members[order], order.argsort()
        self._dataset, self._room = dataset, workspace.first_room(dataset)

    @cached_property
    def space(self) -> kernels.Workspace:
        return self._learner._workspace(self._members, self._dataset, self._room)

    def run(self, folds: Folds, weights: np.ndarray | None = None) -> list[Batch]:
        """Each member's predictions. `weights` take the place of the dataset's."""
        done = np.zeros(1, np.int64)
        with timed_predictions(self._dataset, folds) as results:
            said = np.zeros((len(self._members), len(folds.test_rows), self._dataset.n_classes))
            while True:
                space = self.space
                if weights is not None:
                    grower = space.grower._replace(unweighted=False)
                    space = space._replace(weights=weights, grower=grower)
                try:
                    kernels.predict_folds(space, folds, results, said, done)
                    break
                except OutOfRoom as shortage:
                    self._room[shortage.args[0]] *= 4
                    said[:, folds.test_bounds[done[0]] :] = 0  # some members had answered
                    del space, self.space
        return [results._replace(predictions=Predictions(said[at])) for at in self._places]
