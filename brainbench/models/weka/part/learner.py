"""PART's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.rules.learner import Job, RuleLearner
from brainbench.models.rules.rule_list import CONDITION
from brainbench.models.trees.routing import VISIT, new_traffic
from brainbench.models.trees.tree import NODE, Tree, new_weights
from brainbench.models.weka.j48 import workspace
from brainbench.models.weka.j48.learner import AbsoluteTolerance, Confidence, MinLeaf, tail
from brainbench.models.weka.part import kernels
from brainbench.models.weka.part.partial_tree import PROGRESS, Builder


@dataclass(frozen=True)
class PARTLearner(RuleLearner):
    """A list of rules, each the way to the largest leaf of a partial C4.5 tree."""

    name = "part"
    version = 1
    search_space: ClassVar = [{"confidence": [0.05, 0.25, 0.5], "min_leaf": [1, 2, 5, 10]}]

    confidence: Confidence = 0.25
    min_leaf: MinLeaf = 2
    prune: Annotated[bool, Field(description="Prune the trees (Weka's -U turns it off).")] = True
    absolute_tolerance: AbsoluteTolerance = False

    def _first_room(self, dataset: Dataset) -> dict[str, int]:
        room = workspace.first_room(dataset)
        return {**super()._first_room(dataset), **room, "lists": 4 * room["lists"]}

    def _run_kernel(self, dataset: Dataset, room: dict[str, int], job: Job) -> None:
        n_rows, n_nodes = len(dataset.y), room["nodes"]
        builder = Builder(
            workspace.new_grower(dataset, room, int(self.min_leaf), self.absolute_tolerance),
            Tree(np.zeros(n_nodes, NODE), new_weights(n_nodes, dataset.n_classes)),
            new_traffic(dataset, room["cases"]),
            np.empty(n_nodes, VISIT),
            np.empty(n_nodes, PROGRESS),
            bool(self.prune),
            *tail(self.confidence),
        )
        space = kernels.Workspace(
            dataset.X,
            np.ones(n_rows) if dataset.weights is None else dataset.weights,
            left=np.empty(n_rows, np.int32),
            left_weights=np.empty(n_rows),
            path=np.empty(n_nodes, CONDITION),
        )
        kernels.predict_folds(builder, space, job)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-5 + 3e-9 * dataset.X.size * len(dataset.y) ** 0.5
