"""Grown trees, packed end to end with no more than it takes to predict."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.tree import OutOfRoom, Tree, branch_for

#: A leaf's `first_child` is its line among the answers.
PACKED = np.dtype(
    [(name, "i4") for name in ("attribute", "branches", "first_child")]
    + [("threshold", "f8"), ("share", "f8")]
)
TREES, NODES, ANSWERS = range(3)


class Forest(NamedTuple):
    roots: np.ndarray
    nodes: np.ndarray
    answers: np.ndarray  # distributions. Pure leaves share the first lines, one for each class
    importances: np.ndarray  # by attribute: the gains of its tests, times their nodes' weights
    used: np.ndarray  # TREES, NODES and ANSWERS


class Mixing(NamedTuple):
    """A line for each test, on the way to a node, of a value that the row lacks."""

    spans: np.ndarray  # the child in hand, and where the children stop
    sums: np.ndarray


def new_forest(n_trees: int, room: dict[str, int], n_attributes: int, n_classes: int) -> Forest:
    answers = np.empty((n_classes + room["answers"], n_classes))
    answers[:n_classes] = np.eye(n_classes)
    roots, nodes = np.empty(n_trees, np.int64), np.zeros(room["forest"], PACKED)
    return Forest(roots, nodes, answers, np.zeros(n_attributes), np.array([0, 0, n_classes]))


def trimmed(forest: Forest) -> Forest:
    """Without its spare room. A large forest is not copied: it never touched that room."""
    parts = (array[:used] for array, used in zip(forest, forest.used, strict=False))
    roots, nodes, answers = (part.copy() if part.nbytes < 2**25 else part for part in parts)
    return forest._replace(roots=roots, nodes=nodes, answers=answers)


def new_mixing(n_nodes: int, n_classes: int) -> Mixing:
    return Mixing(np.empty((n_nodes, 2), np.int64), np.empty((n_nodes, n_classes)))


@inlined
def _answer_of(forest: Forest, counts: np.ndarray, total: float) -> int:
    n_present = present = 0
    for label in range(len(counts)):
        n_present += counts[label] != 0
        present += label * (counts[label] != 0)
    if n_present == 1:
        return present
    line = forest.used[ANSWERS]
    if line == len(forest.answers):
        raise OutOfRoom("answers")
    for label in range(len(counts)):
        forest.answers[line, label] = counts[label] / total
    forest.used[ANSWERS] += 1
    return line


@inner
def pack(forest: Forest, tree: Tree, n_nodes: int, gains: np.ndarray) -> None:
    """An empty leaf gets its parent's answer. Its share is 0, so it adds to no missing value's."""
    root, (counts, totals, shares) = forest.used[NODES], tree.weights
    if root + n_nodes > len(forest.nodes):
        raise OutOfRoom("forest")
    packed = forest.nodes[root:]
    if not tree.nodes[0]["branches"]:
        packed[0]["first_child"] = _answer_of(forest, counts[0], totals[0])
    for at in range(n_nodes):
        node, copy, own = tree.nodes[at], packed[at], -1
        copy["branches"] = node["branches"]
        if not node["branches"]:
            continue
        copy["attribute"], copy["threshold"] = node["attribute"], node["threshold"]
        copy["first_child"] = root + node["first_child"]
        forest.importances[node["attribute"]] += gains[at]
        for branch in range(node["branches"]):
            child = np.uint64(node["first_child"] + branch)
            packed[child]["share"] = shares[child]
            if not totals[child]:
                own = _answer_of(forest, counts[at], totals[at]) if own < 0 else own
                packed[child]["first_child"] = own
            elif not tree.nodes[child]["branches"]:
                packed[child]["first_child"] = _answer_of(forest, counts[child], totals[child])
    forest.roots[forest.used[TREES]] = root
    forest.used[TREES] += 1
    forest.used[NODES] += n_nodes


@inlined
def _vote(forest: Forest, mixing: Mixing, root: int, values: np.ndarray, votes: np.ndarray) -> None:
    """A missing value mixes its branches' answers from the bottom up, which rounds as Weka does."""
    nodes, (spans, sums), at, level = forest.nodes, mixing, np.uint64(root), -1
    while True:
        while nodes[at]["branches"]:
            node = nodes[at]
            branch = branch_for(node, values[np.uint32(node["attribute"])])
            if branch == node["branches"]:
                level += 1
                spans[level, 0], spans[level, 1] = node["first_child"], node["first_child"] + branch
                for label in range(len(votes)):
                    sums[level, label] = 0
                branch = 0
            at = np.uint64(node["first_child"] + branch)
        line = np.uint64(nodes[at]["first_child"])
        if level < 0 and line < len(votes):
            votes[line] += 1
            return
        answer = forest.answers[line]
        while level >= 0:
            share = nodes[spans[level, 0]]["share"]
            for label in range(len(votes)):
                sums[level, label] += share * answer[label]
            spans[level, 0] += 1
            if spans[level, 0] < spans[level, 1]:
                break
            answer, level = sums[level], level - 1
        if level < 0:
            for label in range(len(votes)):
                votes[label] += answer[label]
            return
        at = np.uint64(spans[level, 0])


@inner
def add_votes(
    forest: Forest, mixing: Mixing, X: np.ndarray, rows: np.ndarray, votes: np.ndarray
) -> None:
    """Add each tree's distribution for each of `rows`, in the order of the trees."""
    for root in forest.roots[: forest.used[TREES]]:
        for index in range(len(rows)):
            _vote(forest, mixing, root, X[np.uint32(rows[index])], votes[index])
