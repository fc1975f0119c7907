"""What the learners of these trees share. The kernels import numba, so they are imported late."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.candidates import Sharing
from brainbench.models.learner import Batch
from brainbench.models.trees.by_gain.forest import (
    NODES,
    TREES,
    Forest,
    add_votes,
    new_mixing,
    trimmed,
)
from brainbench.models.trees.by_gain.plan import Plan
from brainbench.models.trees.tree import OutOfRoom, Tree, Weights
from brainbench.resampling.folds import Folds

if TYPE_CHECKING:
    from brainbench.models.trees.by_gain.kernels import Workspace

MOST_CLASSES = 2**16
TreeSeed = Annotated[
    Annotated[int, Field(ge=0, lt=2**32)] | None,
    Field(description="Seed for every fold. If none, each fold gets its own (Weka's -S)."),
]


class Grown(NamedTuple):
    forest: Forest
    tree: Tree | None  # a lone tree in full, to explain itself


class GainLearner(Sharing):
    takes_weights = batches_weights = True
    shared_parameters: ClassVar[tuple[str, ...]] = ()
    further_cost = 0.0

    @abstractmethod
    def _plan(self, n_attributes: int) -> Plan: ...

    @property
    def _n_trees(self) -> int:
        return 1

    def _distributions(self, votes: np.ndarray) -> Predictions:
        """Weka's rounding can leave a class a weight just below 0."""
        return Predictions(np.maximum(votes, 0, out=votes))

    def declines(self, dataset: Dataset) -> str | None:
        if dataset.n_classes > MOST_CLASSES:
            return f"it takes at most {MOST_CLASSES:,} classes. Check which column is the target."
        return None

    def _run(
        self, sizes: list[int], dataset: Dataset, folds: Folds
    ) -> tuple[list[Batch], "Workspace"]:
        """The predictions of so many trees. `sizes` ascend."""
        from brainbench.models.trees.by_gain import kernels, workspace

        plan, room = self._plan(dataset.X.shape[1]), workspace.first_room(dataset)
        done = np.zeros(1, np.int64)
        with timed_predictions(dataset, folds) as results:
            votes = np.zeros((len(sizes), len(folds.test_rows), dataset.n_classes))
            while True:
                space = workspace.new_workspace(dataset, plan, sizes, room)
                try:
                    kernels.predict_folds(space, folds, results, votes, done)
                    break
                except OutOfRoom as shortage:
                    name, factor = shortage.args[0], 4
                    if name in ("forest", "answers") and not len(folds.test_rows):  # all are kept
                        factor = max(2, 2 * sizes[-1] // (int(space.forest.used[TREES]) + 1))
                    room[name] *= factor
                    votes[:, folds.test_bounds[done[0]] :] = 0
                    del space
            return [
                results._replace(predictions=self._distributions(each)) for each in votes
            ], space

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        sizes = sorted({each._n_trees for each in family})
        batches = self._run(sizes, dataset, folds)[0]
        return [batches[sizes.index(each._n_trees)] for each in family]

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Grown:
        fold = Folds(
            rows, np.array([0, len(rows)]), rows[:0], np.zeros(2, np.int64), np.array([seed])
        )
        space = self._run([self._n_trees], dataset, fold)[1]
        if space.bags.share:
            return Grown(trimmed(space.forest), None)
        used, (nodes, weights) = slice(space.forest.used[NODES]), space.tree
        tree = Tree(nodes[used].copy(), Weights._make(each[used].copy() for each in weights))
        return Grown(trimmed(space.forest), tree)

    def predict(self, fitted: Grown, X: np.ndarray) -> Predictions:
        forest, n_classes = fitted.forest, fitted.forest.answers.shape[1]
        largest = np.diff(forest.roots, append=len(forest.nodes)).max()
        votes, rows = np.zeros((len(X), n_classes)), np.arange(len(X), dtype=np.int32)
        add_votes(forest, new_mixing(largest, n_classes), X, rows, votes)
        return self._distributions(votes)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        n_rows, n_attributes = dataset.X.shape
        n_judged = self._plan(n_attributes).n_judged + 1
        step = 1.5e-8 if dataset.missing_values or dataset.weights is not None else 3e-9
        return 2e-5 + self._n_trees * step * n_rows * n_judged * np.log2(n_rows + 1)
