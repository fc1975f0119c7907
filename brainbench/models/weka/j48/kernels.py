"""J48's kernels, put together: grow, collapse, prune, predict."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inner
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.trees.routing import Traffic, start_at_root
from brainbench.models.trees.tree import Tree, predict_rows
from brainbench.models.weka.j48.grow import Grower, grow
from brainbench.models.weka.j48.prune import Pruner, collapse, prune
from brainbench.resampling.folds import Folds


class Workspace(NamedTuple):
    X: np.ndarray
    weights: np.ndarray  # by row
    tree: Tree
    traffic: Traffic
    grower: Grower
    pruner: Pruner
    visits: np.ndarray
    waiting: np.ndarray
    prunes: bool
    laplace: bool


@inner
def predict_folds(space: Workspace, folds: Folds, results: Batch, done: np.ndarray) -> None:
    """Run the folds from `done[0]` on, counting it up. The last one's tree stays in `space`."""
    tree, traffic, visits, y = space.tree, space.traffic, space.visits, space.grower.numeric.labels
    started = cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
        collapse(tree, grow(space.grower, tree, traffic, train, visits))
        if space.prunes:
            start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
            prune(space.pruner, tree, traffic, visits)
        fitted = cpu_seconds()
        predict_rows(tree, space.laplace, space.X, test, probabilities, space.waiting)
        started = close_fold(results, fold, started, fitted)
        done[0] += 1
