"""A decision tree as arrays, and its predictions.

The kernels that grow one work in arrays that are made once and serve every fold. They raise
`OutOfRoom` with the name of any that proves too small.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner

EPSILON = 1e-6  # Weka takes closer numbers to be equal

NODE = np.dtype(
    [
        ("attribute", "i4"),
        ("branches", "i4"),  # 0 in a leaf
        ("first_child", "i4"),  # the others follow it
        ("plain", "?"),  # no test here or below meets a missing value
        ("threshold", "f8"),  # values up to it take branch 0; NaN in a nominal test
        ("threshold_rank", "i4"),  # among the dataset's values; -1 in a nominal test
        ("errors", "f8"),  # of its subtree: first as counted, then as estimated
    ],
    align=True,
)
BRANCH = np.dtype([("node", "i8"), ("weight", "f8")])  # one that a row has yet to go down


class OutOfRoom(Exception):
    pass


class Weights(NamedTuple):
    counts: np.ndarray  # nodes × classes
    totals: np.ndarray
    shares: np.ndarray  # of the parent's cases with a known value


class Tree(NamedTuple):
    nodes: np.ndarray  # the root is first
    weights: Weights


def new_weights(n_nodes: int, n_classes: int) -> Weights:
    return Weights(np.empty((n_nodes, n_classes)), np.empty(n_nodes), np.empty(n_nodes))


def compacted(tree: Tree) -> Tree:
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


@inlined
def branch_for(node: np.void, value: float) -> np.int64:
    if np.isnan(value):
        return node["branches"]
    return np.int64(value) if np.isnan(node["threshold"]) else np.int64(value > node["threshold"])


@inlined
def misclassified(counts: np.ndarray, total: float) -> float:
    majority = 0.0
    for count in counts:
        majority = count if count - majority > EPSILON else majority
    return total - majority


@inner
def predict_rows(
    tree: Tree,
    laplace: bool,
    X: np.ndarray,
    rows: np.ndarray,
    probabilities: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """Add each row's distribution to `probabilities`, which starts as zeros.

    `waiting` is scratch, with a `BRANCH` for each node.
    """
    nodes, (counts, totals, shares) = tree
    n_classes = counts.shape[1]
    for position, row in enumerate(rows):
        waiting[0]["node"], waiting[0]["weight"], height = 0, 1, 1
        while height:
            height -= 1
            at, weight = np.uint64(waiting[height]["node"]), waiting[height]["weight"]
            while nodes[at]["branches"]:
                first, branches = nodes[at]["first_child"], nodes[at]["branches"]
                branch = branch_for(nodes[at], X[row, nodes[at]["attribute"]])
                if branch == branches:
                    for child in range(first + branches - 1, first - 1, -1):
                        if totals[child] >= EPSILON:
                            waiting[height]["node"] = child
                            waiting[height]["weight"] = weight * shares[child]
                            height += 1
                    weight = 0.0
                    break
                if totals[first + branch] < EPSILON:  # an empty leaf answers as its parent would
                    break
                at = np.uint64(first + branch)
            if weight:
                total = totals[at] + laplace * n_classes
                for label in range(n_classes):
                    chance = (counts[at, label] + laplace) / total
                    probabilities[position, label] += weight * chance


def predict(tree: Tree, laplace: bool, X: np.ndarray) -> np.ndarray:
    """Each row's distribution. `laplace` adds one to each class's weight in a leaf."""
    probabilities = np.zeros((len(X), tree.weights.counts.shape[1]))
    rows, waiting = np.arange(len(X), dtype=np.int32), np.empty(len(tree.nodes), BRANCH)
    predict_rows(tree, laplace, X, rows, probabilities, waiting)
    return probabilities
