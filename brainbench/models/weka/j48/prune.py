"""Collapsing and pruning J48's tree."""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.routing import Traffic, aim, arrive, branch_for_rank, divide
from brainbench.models.trees.tree import EPSILON, OutOfRoom, Tree, Weights, misclassified

COLLAPSE_SLACK = 1e-3
PRUNE_SLACK = 0.1 + EPSILON
_NEVER = 2**62


class Pruner(NamedTuple):
    confidence: float
    deviations: float  # the normal deviate that leaves `confidence` in the tail
    raise_subtrees: bool
    has_missing: np.ndarray  # by attribute: whether any value is missing
    trial: Weights  # the weights that a subtree would have if it were raised
    #: Every case has weight 1 at every node. Their order then changes no sum, so pruning can start
    #: from the weights and the cases as growing left them.
    whole: bool


@inner
def collapse(tree: Tree, n_nodes: int) -> None:
    """Remove each test that does not lower the errors on the training rows."""
    for at in range(n_nodes - 1, -1, -1):
        node = tree.nodes[at]
        own = misclassified(tree.weights.counts[at], tree.weights.totals[at])
        errors = 0.0 if node["branches"] else own
        for branch in range(node["branches"]):
            errors += tree.nodes[node["first_child"] + branch]["errors"]
        node["errors"] = errors
        if errors >= own - COLLAPSE_SLACK:
            node["branches"] = 0


@inlined
def _upper_limit(total: float, errors: float, deviations: float) -> float:
    """Wilson's upper limit on the errors among `total` rows, with a continuity correction."""
    if errors + 0.5 >= total:
        return errors if errors > total else total
    rate, square = (errors + 0.5) / total, deviations * deviations
    spread = math.sqrt(rate / total - rate * rate / total + square / (4 * total * total))
    return total * (rate + square / (2 * total) + deviations * spread) / (1 + square / total)


@inner
def leaf_errors(counts: np.ndarray, total: float, confidence: float, deviations: float) -> float:
    if total < EPSILON:
        return 0.0
    errors = misclassified(counts, total)
    if errors >= 1:
        return _upper_limit(total, errors, deviations)
    if_none = total * (1 - confidence ** (1 / total))
    return errors + if_none + errors * (_upper_limit(total, 1.0, deviations) - 1 - if_none)


@inlined
def _errors_if_raised(
    pruner: Pruner, tree: Tree, traffic: Traffic, child: int, visits: np.ndarray, room: float
) -> float:
    """The estimated errors of `child`'s subtree, were all of its parent's cases sent down it.

    `visits[0]` is at the parent. Where no value is missing, the child's own cases would end where
    they are, so only the others travel. A whole case never lowers a leaf's errors, so once they
    have grown by more than `room`, the trial ends with infinity.
    """
    parent, trial = visits[0], Tree(tree.nodes, pruner.trial)
    node, cases = tree.nodes[parent["node"]], traffic.cases
    start = stop = parent["free"]
    if start + parent["stop"] - parent["start"] > len(cases):
        raise OutOfRoom("cases")
    ranks, own_branch = traffic.ranks[node["attribute"]], child - node["first_child"]
    for index in range(parent["start"], parent["stop"]):
        case = cases[np.uint64(stop)] = cases[np.uint64(index)]
        taken = branch_for_rank(node["branches"], node["threshold_rank"], ranks[case["row"]])
        stop += (not node["plain"]) | (taken != own_branch)

    aim(visits[1], child, start, stop, stop)
    height, errors = 2, 0.0
    while height > 1:
        height -= 1
        visit = visits[height]
        at = visit["node"]
        if node["plain"] and visit["start"] == visit["stop"]:
            errors += tree.nodes[at]["errors"]
        elif tree.nodes[at]["branches"]:
            arrive(visit, cases)
            divide(trial, traffic, visit, visits[height:])
            height += tree.nodes[at]["branches"]
        else:
            counts, total = pruner.trial.counts[at], pruner.trial.totals[at]
            if node["plain"]:
                total += tree.weights.totals[at]
                for label in range(len(counts)):
                    counts[label] += tree.weights.counts[at, label]
            estimate = leaf_errors(counts, total, pruner.confidence, pruner.deviations)
            errors += estimate
            room -= estimate - tree.nodes[at]["errors"]
            if pruner.whole and room < 0:
                return np.inf
    return errors


@inlined
def _settle(pruner: Pruner, tree: Tree, traffic: Traffic, visits: np.ndarray) -> bool:
    """Decide on the node of `visits[0]`, whose children are pruned. False if one replaces it."""
    at = visits[0]["node"]
    node, (counts, totals, _) = tree.nodes[at], tree.weights
    as_leaf = leaf_errors(counts[at], totals[at], pruner.confidence, pruner.deviations)
    if node["branches"]:
        node["plain"] = not pruner.has_missing[node["attribute"]]
        as_tree, as_branch, heaviest, most = 0.0, np.inf, 0, 0.0
        for child in range(node["first_child"], node["first_child"] + node["branches"]):
            as_tree += tree.nodes[child]["errors"]
            node["plain"] &= tree.nodes[child]["plain"]
            if most - totals[child] < EPSILON:  # the last wins a tie
                heaviest, most = child, totals[child]
        # Raising a leaf is the same as becoming one.
        if pruner.raise_subtrees and tree.nodes[heaviest]["branches"]:
            room = as_tree - tree.nodes[heaviest]["errors"] + 2 * PRUNE_SLACK
            as_branch = _errors_if_raised(pruner, tree, traffic, heaviest, visits, room)
        if as_leaf - as_tree >= PRUNE_SLACK or as_leaf - as_branch >= PRUNE_SLACK:
            if as_branch - as_tree < PRUNE_SLACK:
                tree.nodes[at] = tree.nodes[heaviest]
                return False
            node["errors"] = as_tree
            return True
    node["branches"], node["errors"], node["plain"] = 0, as_leaf, True
    return True


@inlined
def _revisit(tree: Tree, visit: np.void, visits: np.ndarray) -> None:
    """As `divide`, for whole cases that it has divided before."""
    node, start = tree.nodes[visit["node"]], visit["start"]
    for branch in range(node["branches"]):
        child = node["first_child"] + branch
        stop = start + np.int64(tree.weights.totals[child])
        aim(visits[branch], child, start, stop, visit["free"])
        start = stop


@inner
def prune(pruner: Pruner, tree: Tree, traffic: Traffic, visits: np.ndarray) -> None:
    """Prune from the root, which `visits[0]` is at.

    Weights are found afresh on the way down. If cases are whole, only raised subtrees need that.
    """
    height, afresh_from = 1, _NEVER if pruner.whole else 0
    while height:
        visit = visits[height - 1]
        branches = tree.nodes[visit["node"]]["branches"]
        if branches and not visit["returning"]:
            if height < afresh_from:
                _revisit(tree, visit, visits[height:])
            else:
                arrive(visit, traffic.cases)
                divide(tree, traffic, visit, visits[height:])
            visit["returning"] = True
            height += branches
        elif _settle(pruner, tree, traffic, visits[height - 1 :]):
            afresh_from = _NEVER if height == afresh_from else afresh_from
            height -= 1
        else:
            visit["returning"], afresh_from = False, min(height, afresh_from)
