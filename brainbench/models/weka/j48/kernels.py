"""J48's kernels, put together: grow, collapse, prune, predict."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inner
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.trees.routing import Traffic, start_at_root
from brainbench.models.trees.tree import Tree, Weights, predict_rows
from brainbench.models.weka.j48.grow import Grower, grow
from brainbench.models.weka.j48.prune import Pruner, collapse, prune
from brainbench.resampling.folds import Folds

#: What a candidate does with the grown tree.
FINISH = np.dtype(
    [("confidence", "f8"), ("deviations", "f8")]
    + [(name, "?") for name in ("prunes", "raise_subtrees", "laplace")],
    align=True,
)


class Workspace(NamedTuple):
    X: np.ndarray
    weights: np.ndarray  # by row
    tree: Tree
    traffic: Traffic
    grower: Grower
    has_missing: np.ndarray  # as in a `Pruner`
    trial: Weights
    grown: np.ndarray  # the nodes before any pruning
    visits: np.ndarray
    waiting: np.ndarray
    finishes: np.ndarray  # those that do not prune come first, since pruning changes the weights


@inner
def predict_folds(
    space: Workspace, folds: Folds, results: Batch, probabilities: np.ndarray, done: np.ndarray
) -> None:
    """Run the folds from `done[0]` on, counting it up. The last tree stays in `space`.

    `probabilities` is finishes × test rows × classes.
    """
    tree, traffic, visits, y = space.tree, space.traffic, space.visits, space.grower.numeric.labels
    started = fitted = cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, _ = open_fold(folds, results, fold)
        start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
        n_nodes = grow(space.grower, tree, traffic, train, visits)
        collapse(tree, n_nodes)
        for at in range(n_nodes if len(space.finishes) > 1 else 0):
            space.grown[at] = tree.nodes[at]
        for index in range(len(space.finishes)):
            finish = space.finishes[index]
            if finish["prunes"]:
                for at in range(n_nodes if index else 0):
                    tree.nodes[at] = space.grown[at]
                pruner = Pruner(
                    finish["confidence"],
                    finish["deviations"],
                    finish["raise_subtrees"],
                    space.has_missing,
                    space.trial,
                )
                start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
                prune(pruner, tree, traffic, visits)
            if index == 0:
                fitted = cpu_seconds()
            filled = probabilities[index, folds.test_bounds[fold] :]
            predict_rows(tree, finish["laplace"], space.X, test, filled, space.waiting)
        started = close_fold(results, fold, started, fitted)
        done[0] += 1
