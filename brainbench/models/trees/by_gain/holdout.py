"""REPTree's held-out rows: setting them aside, pruning by their errors, and adding them back."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.models.trees.by_gain.weighted import clear
from brainbench.models.trees.tree import Tree, branch_for
from brainbench.resampling.kernels import draw_stratified


class Holdout(NamedTuple):
    n_parts: int
    prunes: bool
    rows: np.ndarray  # those that grow the tree, then those that are held out
    counts: np.ndarray  # nodes × classes
    labels: np.ndarray  # what each node predicts
    waiting: np.ndarray  # a `BRANCH` for each node


@kernel(_nrt=True)
def set_aside(holdout: Holdout, y: np.ndarray, train: np.ndarray, seed: int) -> int:
    """Fill `holdout.rows`, and return how many grow the tree: all, if some part would be empty."""
    size, n_parts, rows = len(train), holdout.n_parts, holdout.rows
    labels, scratch = np.empty(size, np.int32), np.empty((4, size), np.int32)
    for index in range(size):
        labels[index] = y[train[index]]
    wanted, bounds = np.empty((1, 2), np.int64), np.empty((2, 2), np.int64)
    wanted[0, 0], wanted[0, 1] = seed, 0
    dealt, growing, held = scratch[0], scratch[2], scratch[3]
    draw_stratified(labels, n_parts, wanted, scratch, growing, held, bounds)
    if holdout.prunes and size >= n_parts:
        n_growing = bounds[0, 1]
        for index in range(size):
            rows[index] = train[growing[index] if index < n_growing else held[index - n_growing]]
        return n_growing
    filled = 0
    for part in range(min(n_parts, size)):
        for index in range(part, size, n_parts):
            rows[filled] = train[dealt[index]]
            filled += 1
    return size


@inlined
def _majority(tree: Tree, at: int) -> int:
    counts, total, best = tree.weights.counts[at], tree.weights.totals[at], 0
    for label in range(len(counts)):
        best = label if counts[label] / total > counts[best] / total else best
    return best


@inlined
def _send_down(holdout: Holdout, tree: Tree, values: np.ndarray, label: int, weight: float) -> None:
    waiting, shares, height = holdout.waiting, tree.weights.shares, 0
    at = np.uint64(0)
    while True:
        node = tree.nodes[at]
        holdout.counts[at, label] += weight
        node["errors"] += weight * (label != holdout.labels[at])
        if node["branches"]:
            branch = branch_for(node, values[np.uint32(node["attribute"])])
            if branch < node["branches"]:
                at = np.uint64(node["first_child"] + branch)
                continue
            for child in range(node["first_child"], node["first_child"] + node["branches"]):
                waiting[height]["node"], waiting[height]["weight"] = child, weight * shares[child]
                height += shares[child] > 0
        if not height:
            return
        height -= 1
        at, weight = np.uint64(waiting[height]["node"]), waiting[height]["weight"]


@inner
def prune(holdout: Holdout, tree: Tree, n_nodes: int, data: tuple, rows: np.ndarray) -> None:
    """`data` is the values, classes and weights of all rows, of which `rows` were held out."""
    (X, y, weights), (nodes, (counts, totals, _)) = data, tree
    clear(holdout.counts[:n_nodes])
    holdout.labels[0] = _majority(tree, 0)
    for at in range(n_nodes):
        first, nodes[at]["errors"] = nodes[at]["first_child"], 0
        for child in range(first, first + nodes[at]["branches"]):
            holdout.labels[child] = _majority(tree, child) if totals[child] else holdout.labels[at]
    for row in rows:
        _send_down(holdout, tree, X[row], np.uint32(y[row]), weights[row])
    for at in range(n_nodes - 1, -1, -1):  # children follow their parent
        node, errors = nodes[at], 0.0
        for child in range(node["first_child"], node["first_child"] + node["branches"]):
            errors += nodes[child]["errors"]
        if node["branches"] and errors < node["errors"]:
            node["errors"] = errors
        else:
            node["branches"] = 0
        total = 0.0
        for label in range(counts.shape[1]):
            counts[at, label] += holdout.counts[at, label]
            total += counts[at, label]
        totals[at] = total
