"""PART's kernels, put together: a rule from each partial tree, until no row is left."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.rules.learner import Job
from brainbench.models.rules.rule_list import (
    ABOVE,
    AT_MOST,
    EQUAL,
    RuleList,
    add_rule,
    coverage,
    predict_rows,
)
from brainbench.models.trees.routing import start_at_root
from brainbench.models.trees.tree import EPSILON
from brainbench.models.weka.j48.grow import begin
from brainbench.models.weka.part.partial_tree import Builder, build, heaviest_leaf


class Workspace(NamedTuple):
    X: np.ndarray
    weights: np.ndarray  # by row
    left: np.ndarray  # the rows that the rules so far do not wholly cover
    left_weights: np.ndarray  # by row
    path: np.ndarray  # room for one rule's conditions


@inlined
def _path_to(builder: Builder, leaf: int, path: np.ndarray) -> int:
    """Write the conditions from the root down at the end of `path`; return where they start."""
    start, at = len(path), leaf
    while at:
        start, parent = start - 1, builder.progress[at]["parent"]
        condition, node = path[start], builder.tree.nodes[parent]
        branch = at - node["first_child"]
        condition["attribute"] = node["attribute"]
        condition["share"] = builder.tree.weights.shares[at]
        if node["threshold_rank"] < 0:
            condition["relation"], condition["value"] = EQUAL, branch
        else:
            condition["relation"] = ABOVE if branch else AT_MOST
            condition["value"] = node["threshold"]
        at = parent
    return start


@inner
def _learn(builder: Builder, space: Workspace, train: np.ndarray, rules: RuleList) -> None:
    tree, grower, left, weights = builder.tree, builder.grower, space.left, space.left_weights
    begin(grower, train)
    for row in range(len(grower.lists.wanted)):
        grower.lists.wanted[row] = 0
    for position, row in enumerate(train):
        left[position], weights[row] = row, space.weights[row]
    rules.size[0], n_left = 0, len(train)
    while n_left:
        rows, y = left[:n_left], grower.numeric.labels
        start_at_root(tree, builder.traffic.cases, y, weights, rows, builder.visits[0])
        leaf = heaviest_leaf(builder, build(builder, len(train)))
        conditions = space.path[_path_to(builder, leaf, space.path) :]
        add_rule(rules, conditions, tree.weights.counts[leaf])
        n_left = 0
        for row in rows:
            uncovered = 1 - coverage(conditions, space.X[row])
            left[n_left] = row
            weights[row] *= uncovered
            n_left += uncovered > EPSILON


@inner
def predict_folds(builder: Builder, space: Workspace, job: Job) -> None:
    (folds, results, done, rules), started = job, cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        _learn(builder, space, train, rules)
        fitted = cpu_seconds()
        predict_rows(rules, space.X, test, probabilities)
        started = close_fold(results, fold, started, fitted)
        done[0] += 1
