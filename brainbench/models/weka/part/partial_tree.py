"""A partial tree: J48's tests, purest branch first, until a subtree survives its pruning."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.lists import filter_lists
from brainbench.models.trees.routing import Traffic, arrive, divide
from brainbench.models.trees.tree import EPSILON, OutOfRoom, Tree
from brainbench.models.weka.j48.grow import Grower, find_test, may_split
from brainbench.models.weka.j48.prune import PRUNE_SLACK, leaf_errors
from brainbench.models.weka.j48.split import LN2, x_ln_x

#: What is known of a node. Its lists are `lists:lists_end` of the first stack.
PROGRESS = np.dtype(
    [(name, "i8") for name in ("parent", "lists", "lists_end")]
    + [("entropy", "f8"), ("expanded", "?")],
    align=True,
)


class Builder(NamedTuple):
    grower: Grower
    tree: Tree
    traffic: Traffic
    visits: np.ndarray  # by node
    progress: np.ndarray  # by node
    prunes: bool
    confidence: float
    deviations: float


@inlined
def _take_lists(builder: Builder, at: int, cases: np.ndarray) -> int:
    """Filter a node's lists from its parent's, and return where they start.

    Most nodes are never expanded, and need none. The root's are those of the tree before, and
    shrink where they lie.
    """
    stack, wanted = builder.grower.lists.stacks[0], builder.grower.lists.wanted
    own = builder.progress[at]
    parent = builder.progress[own["parent"]]
    own["lists"] = parent["lists_end"] if at else 0
    if at and 2 * parent["lists_end"] - parent["lists"] > len(stack):
        raise OutOfRoom("lists")
    lists = stack[own["lists"] :]
    for index in range(len(cases)):
        wanted[cases[index]["row"]] = 1
    size = filter_lists(stack[parent["lists"] :], wanted, len(cases), lists)
    for index in range(len(cases)):
        wanted[cases[index]["row"]] = 0
    own["lists_end"] = own["lists"] + size
    return own["lists"]


@inlined
def _expand(builder: Builder, at: int, n_nodes: int, n_rows: int) -> int:
    """Give a node a test and children, if it can have them. Return their number."""
    grower, tree, traffic = builder.grower, builder.tree, builder.traffic
    node, visit, table = tree.nodes[at], builder.visits[at], grower.numeric.x_ln_x
    node["branches"], builder.progress[at]["expanded"] = 0, True
    if not may_split(tree, at, grower.min_leaf):
        return 0
    arrive(visit, traffic.cases)
    cases = traffic.cases[visit["start"] : visit["stop"]]
    lists = grower.lists.stacks[0][_take_lists(builder, at, cases) :]
    branches = find_test(grower, tree, at, cases, lists, n_rows)
    if branches == 0:
        return 0
    if n_nodes + branches > len(tree.nodes):
        raise OutOfRoom("nodes")
    node["branches"], node["first_child"] = branches, n_nodes
    divide(tree, traffic, visit, builder.visits[n_nodes:])
    for child in range(n_nodes, n_nodes + branches):
        own, total = builder.progress[child], tree.weights.totals[child]
        entropy = x_ln_x(total, table)
        for count in tree.weights.counts[child]:
            entropy -= x_ln_x(count, table)
        own["parent"], own["expanded"] = at, False
        own["entropy"] = entropy / LN2 / total if grower.min_leaf - total < EPSILON else np.inf
    return branches


@inlined
def _purest_waiting(progress: np.ndarray, node: np.void) -> int:
    """The child to expand next, or -1. Light ones have infinite entropy, and are passed over."""
    purest, least = -1, np.inf
    for child in range(node["first_child"], node["first_child"] + node["branches"]):
        if not progress[child]["expanded"]:
            entropy = progress[child]["entropy"]
            if entropy < EPSILON:
                return child
            if least - entropy > EPSILON:
                purest, least = child, entropy
    return purest


@inlined
def _is_worth_its_leaves(builder: Builder, at: int) -> bool:
    node, (counts, totals, _) = builder.tree.nodes[at], builder.tree.weights
    confidence, deviations, errors = builder.confidence, builder.deviations, 0.0
    for child in range(node["first_child"], node["first_child"] + node["branches"]):
        errors += leaf_errors(counts[child], totals[child], confidence, deviations)
    return leaf_errors(counts[at], totals[at], confidence, deviations) - errors >= PRUNE_SLACK


@inner
def build(builder: Builder, n_rows: int) -> int:
    """Grow from the root, which `visits[0]` is at. Return the deepest inner node, or the root.

    Every other inner node is an ancestor of that one. `n_rows` counts the whole training set.
    """
    nodes, progress = builder.tree.nodes, builder.progress
    at, n_nodes = 0, 1
    progress[0]["parent"] = progress[0]["lists"] = 0
    while True:
        n_nodes += _expand(builder, at, n_nodes, n_rows)
        while True:
            child = _purest_waiting(progress, nodes[at])
            if child >= 0:
                break
            if nodes[at]["branches"]:
                if not builder.prunes or _is_worth_its_leaves(builder, at):
                    return at
                nodes[at]["branches"], n_nodes = 0, nodes[at]["first_child"]
            if at == 0:
                return at
            at = progress[at]["parent"]
        at = child


@inner
def heaviest_leaf(builder: Builder, deepest: int) -> int:
    """Among the expanded leaves. From `deepest` up, each node picks among its children's picks."""
    nodes, totals, at, leaf = builder.tree.nodes, builder.tree.weights.totals, deepest, deepest
    while True:
        from_below, most, first = leaf, 0.0, nodes[at]["first_child"]
        for child in range(first, first + nodes[at]["branches"]):
            if builder.progress[child]["expanded"]:
                pick = from_below if nodes[child]["branches"] else child
                if totals[pick] - most > EPSILON:
                    leaf, most = pick, totals[pick]
        if at == 0:
            return leaf
        at = builder.progress[at]["parent"]
