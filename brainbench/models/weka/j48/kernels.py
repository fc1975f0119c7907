"""J48's kernels, put together: grow, collapse, prune, predict."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.trees.routing import Traffic, aim, start_at_root
from brainbench.models.trees.tree import Tree, Weights, predict_rows
from brainbench.models.weka.j48.grow import Grower, grow
from brainbench.models.weka.j48.history import History, forget
from brainbench.models.weka.j48.prune import Pruner, collapse, prune
from brainbench.resampling.folds import Folds

#: The parameters in which the members of a family may differ.
MEMBER = np.dtype(
    [("min_leaf", "i8"), ("confidence", "f8"), ("deviations", "f8")]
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
    grown: Tree  # a copy from before any pruning
    grown_cases: np.ndarray
    visits: np.ndarray
    waiting: np.ndarray
    history: History
    members: np.ndarray  # by ascending `min_leaf`


@inner
def _copy(source: tuple, copy: tuple, n_nodes: int, n_cases: int) -> None:
    """Each is a tree and its cases."""
    (nodes, (counts, totals, shares)), cases = source
    (new_nodes, (new_counts, new_totals, new_shares)), new_cases = copy
    for at in range(n_nodes):
        new_nodes[at], new_totals[at], new_shares[at] = nodes[at], totals[at], shares[at]
        for label in range(counts.shape[1]):
            new_counts[at, label] = counts[at, label]
    for index in range(n_cases):
        new_cases[index] = cases[index]


@inlined
def _is_whole(space: Workspace, n_nodes: int) -> bool:
    whole = space.grower.unweighted
    for at in range(n_nodes):
        node = space.tree.nodes[at]
        whole &= not (node["branches"] > 0 and space.has_missing[node["attribute"]])
    return whole


@inner
def predict_folds(
    space: Workspace, folds: Folds, results: Batch, probabilities: np.ndarray, done: np.ndarray
) -> None:
    """Run the folds from `done[0]` on, counting it up. The last tree stays in `space`.

    `probabilities` is members × test rows × classes.
    """
    tree, traffic, visits, y = space.tree, space.traffic, space.visits, space.grower.numeric.labels
    working, saved = (tree, traffic.cases), (space.grown, space.grown_cases)
    started = fitted = cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, _ = open_fold(folds, results, fold)
        forget(space.history)
        min_leaf, n_nodes, whole = 0, 0, False
        for index in range(len(space.members)):
            member = space.members[index]
            if member["min_leaf"] == min_leaf:
                _copy(saved, working, n_nodes, len(train))
            else:
                min_leaf = member["min_leaf"]
                start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
                n_nodes = grow(space.grower, tree, traffic, train, visits, space.history, min_leaf)
                collapse(tree, n_nodes)
                whole = _is_whole(space, n_nodes)
                if len(space.members) > 1:
                    _copy(working, saved, n_nodes, len(train))
            if member["prunes"]:
                if whole:
                    aim(visits[0], 0, 0, len(train), len(train))
                else:
                    start_at_root(tree, traffic.cases, y, space.weights, train, visits[0])
                settings = member["confidence"], member["deviations"], member["raise_subtrees"]
                pruner = Pruner(*settings, space.has_missing, space.trial, whole)
                prune(pruner, tree, traffic, visits)
            if index == 0:
                fitted = cpu_seconds()
            filled = probabilities[index, folds.test_bounds[fold] :]
            predict_rows(tree, member["laplace"], space.X, test, filled, space.waiting)
        started = close_fold(results, fold, started, fitted)
        done[0] += 1
