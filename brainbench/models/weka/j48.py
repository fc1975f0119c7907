"""C4.5 (Quinlan 1993), as Weka's `trees.J48`."""

from statistics import NormalDist
from typing import Annotated

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.columns import sorted_columns
from brainbench.models.explanation import Block, Outline, value_text
from brainbench.models.learner import Folds, Predictions
from brainbench.models.weka import _j48, j48_workspace
from brainbench.models.weka._j48_prune import Pruner
from brainbench.models.weka._j48_tree import (
    EPSILON,
    VISIT,
    OutOfRoom,
    Tree,
    Weights,
    answer,
    branch_for,
)


class J48(Classifier):
    """A C4.5 decision tree, pruned by its estimated errors."""

    version = 1

    def __init__(
        self,
        confidence: Annotated[
            float, Field(ge=1e-6, le=0.5, description="Lower values prune more (Weka's -C).")
        ] = 0.25,
        min_leaf: Annotated[
            int,
            Field(ge=1, lt=2**31, description="Rows that two branches of a test need (Weka's -M)."),
        ] = 2,
        prune: Annotated[
            bool, Field(description="Prune the tree (Weka's -U turns it off).")
        ] = True,
        raise_subtrees: Annotated[
            bool,
            Field(description="Let a branch replace its parent in pruning (-S turns it off)."),
        ] = True,
        laplace: Annotated[
            bool, Field(description="Add one to each class's count in a leaf (Weka's -A).")
        ] = False,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.raise_subtrees = raise_subtrees
        self.laplace = laplace

    def _workspace(self, dataset: Dataset, room: j48_workspace.Room) -> _j48.Workspace:
        columns = sorted_columns(dataset)
        confidence = np.float32(self.confidence)  # as Weka holds it
        pruner = Pruner(
            float(confidence),
            NormalDist().inv_cdf(float(1 - confidence)),
            bool(self.raise_subtrees),
            has_gaps=columns.ranks[np.arange(len(columns.order)), columns.order[:, -1]] < 0,
            trial=j48_workspace.new_weights(dataset, room),
        )
        return _j48.Workspace(
            dataset.X,
            j48_workspace.new_tree(dataset, room),
            j48_workspace.new_traffic(dataset, room),
            j48_workspace.new_grower(dataset, room, int(self.min_leaf)),
            pruner,
            visits=np.empty(2 * room["nodes"], VISIT),  # a node waits once, and once in a trial
            prunes=bool(self.prune),
            laplace=bool(self.laplace),
        )

    def _run(self, dataset: Dataset, folds: Folds) -> tuple[Predictions, Tree]:
        """The predictions, and the last fold's tree."""
        room, done = j48_workspace.first_room(dataset), np.zeros(1, np.int64)
        with timed_predictions(dataset, folds) as results:
            while True:
                space = self._workspace(dataset, room)
                try:
                    _j48.predict_folds(space, folds, results, done)
                    return results, space.tree
                except OutOfRoom as shortage:
                    room[shortage.args[0]] *= 4
                    del space

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        return self._run(dataset, folds)[0]

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Tree:
        bounds, none = np.array([0, len(rows)]), np.zeros(2, np.int64)
        return _compacted(self._run(dataset, Folds(rows, bounds, rows[:0], none, none[:1]))[1])

    def answer(self, learned: Tree, X: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(X), learned.weights.counts.shape[1]))
        answer(learned, bool(self.laplace), X, np.arange(len(X), dtype=np.int32), probabilities)
        return probabilities

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-5 + 2e-9 * dataset.X.size * np.log2(len(dataset.y) + 1)

    def _line(self, parent: int, branch: int) -> str:
        """A branch's condition and, if it ends in a leaf, the leaf."""
        node = self.learned_.nodes[parent]
        attribute, child = self.attributes_[node["attribute"]], node["first_child"] + branch
        if attribute.values is None:
            condition = f"{attribute.name} {'>' if branch else '<='} {node['threshold']:.10g}"
        else:
            condition = f"{attribute.name} = {attribute.values[branch]}"
        if self.learned_.nodes[child]["branches"]:
            return condition
        return f"{condition}: {self._leaf(child, parent)}"

    def _leaf(self, leaf: int, parent: int) -> str:
        counts, totals, _ = self.learned_.weights
        label = counts[leaf if totals[leaf] >= EPSILON else parent].argmax()
        rows, errors = round(totals[leaf], 2), round(totals[leaf] - counts[leaf, label], 2)
        return f"{self.classes_[label]} ({rows:.10g}{f'/{errors:.10g}' if errors else ''})"

    def _outline(self, title: str, row: np.ndarray | None) -> Outline:
        """The whole tree, or the branches that `row` takes."""
        nodes, weights = self.learned_
        lines, waiting = [], [(0, -1, "")]
        while waiting:
            at, depth, text = waiting.pop()
            if at or not nodes[at]["branches"]:
                lines.append((max(depth, 0), text or self._leaf(0, 0)))
            node = nodes[at]
            for branch in reversed(range(node["branches"])):
                child, text = node["first_child"] + branch, self._line(at, branch)
                if row is not None:
                    value = row[node["attribute"]]
                    if np.isnan(value) and weights.totals[child] >= EPSILON:
                        text += f"  [missing, so {weights.shares[child]:.0%} goes this way]"
                    elif branch == branch_for(node, value):
                        text += (
                            f"  [it is {value_text(self.attributes_[node['attribute']], value)}]"
                        )
                    else:
                        continue
                waiting.append((child, depth + 1, text))
        return Outline(title, lines)

    def _describe(self) -> list[Block]:
        branches = self.learned_.nodes["branches"]
        return [
            self._outline("The tree; a leaf shows (training rows/errors among them)", None),
            f"Leaves: {np.count_nonzero(branches == 0)}. Nodes in all: {len(branches)}.",
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        return [self._outline("The row's way through the tree", row)]


def _compacted(tree: Tree) -> Tree:
    """A copy without the nodes that pruning cut off, level by level."""
    levels = [np.zeros(1, np.int64)]
    while len(levels[-1]):
        parents = tree.nodes[levels[-1]]
        counts = parents["branches"]
        shifts = np.repeat(parents["first_child"] - (np.cumsum(counts) - counts), counts)
        levels.append(shifts + np.arange(len(shifts)))
    kept = np.concatenate(levels)
    nodes = tree.nodes[kept]
    nodes["first_child"] = 1 + np.cumsum(nodes["branches"]) - nodes["branches"]
    return Tree(nodes, Weights(*(array[kept] for array in tree.weights)))
