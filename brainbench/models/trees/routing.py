"""How weighted rows travel down a tree, in growing and in pruning.

A case is a row with a weight. A row that lacks a tested value takes every branch, each with a
share of its weight.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.trees.tree import EPSILON, OutOfRoom, Tree

CASE = np.dtype([("row", "u4"), ("label", "u4"), ("weight", "f8")])
#: A node that waits on a stack. Its cases are `start:stop`, and a share of `unknown:end`, which
#: lack the value that its parent tests. Cases from `free` on are not in use.
VISIT = np.dtype(
    [(name, "i8") for name in ("node", "start", "stop", "unknown", "end", "free", "depth", "lists")]
    + [("share", "f8"), ("returning", "?")],
    align=True,
)


class Traffic(NamedTuple):
    ranks: np.ndarray  # cases are routed by these, which are more compact than their values
    cases: np.ndarray
    spare_cases: np.ndarray
    branch_of: np.ndarray  # by row, at the latest division; the number of branches if missing
    places: np.ndarray  # one a branch, and one for missing values


def new_traffic(dataset: Dataset, n_cases: int) -> Traffic:
    n_rows = len(dataset.y)
    return Traffic(
        sorted_columns(dataset).ranks,
        cases=np.empty(n_cases, CASE),
        spare_cases=np.empty(n_rows, CASE),
        branch_of=np.empty(n_rows, np.uint32),
        places=np.empty(dataset.levels.max(initial=2) + 1, np.int64),
    )


@inlined
def branch_for_rank(branches: int, threshold_rank: int, rank: int) -> int | np.int64:
    known = rank if threshold_rank < 0 else np.int64(rank > threshold_rank)
    return branches if rank < 0 else known


@inlined
def aim(visit: np.void, node: int, start: int, stop: int, free: int) -> None:
    """Make `visit` one to `node`, with exactly these cases."""
    visit["node"], visit["start"], visit["stop"], visit["free"] = node, start, stop, free
    visit["unknown"] = visit["end"] = 0
    visit["returning"] = False


@inner
def arrive(visit: np.void, cases: np.ndarray) -> None:
    """Bring all of a visit's cases into `start:stop`. Only shared cases call for a copy."""
    if visit["end"] == visit["unknown"]:
        return
    own, shared = cases[visit["start"] : visit["stop"]], cases[visit["unknown"] : visit["end"]]
    start, stop = visit["free"], visit["free"] + len(own) + len(shared)
    if stop > len(cases):
        raise OutOfRoom("cases")
    copies = cases[start:stop]
    for index in range(len(own)):
        copies[index] = own[index]
    copies = copies[len(own) :]
    for index in range(len(shared)):
        copies[index] = shared[index]
        copies[index]["weight"] *= visit["share"]
    aim(visit, visit["node"], start, stop, stop)


@inlined
def _sort_by_branch(node: np.void, cases: np.ndarray, traffic: Traffic, counts: np.ndarray) -> None:
    """Order `cases` by branch, leave each branch's end in `places`, and count the known ones."""
    branches, places, spare = node["branches"], traffic.places, traffic.spare_cases
    for branch in range(branches + 1):
        places[branch] = 0
    ranks, threshold = traffic.ranks[node["attribute"]], node["threshold_rank"]
    for index in range(len(cases)):
        case = spare[index] = cases[index]
        taken = np.uint32(branch_for_rank(branches, threshold, ranks[case["row"]]))
        traffic.branch_of[case["row"]] = taken
        places[taken] += 1
        if taken < branches:
            counts[taken, case["label"]] += case["weight"]
    start = 0
    for branch in range(branches + 1):
        places[branch], start = start, start + places[branch]
    for index in range(len(cases)):
        taken = traffic.branch_of[spare[index]["row"]]
        cases[np.uint64(places[taken])] = spare[index]
        places[taken] += 1


@inner
def divide(tree: Tree, traffic: Traffic, visit: np.void, visits: np.ndarray) -> None:
    """Weigh the children of a node that its cases have reached, and write a visit to each.

    `visit` may be the first of `visits`.
    """
    node, start, end, free = tree.nodes[visit["node"]], visit["start"], visit["stop"], visit["free"]
    first, branches = node["first_child"], node["branches"]
    counts, totals, shares = tree.weights
    for child in range(first, first + branches):
        for label in range(counts.shape[1]):
            counts[child, label] = 0
    _sort_by_branch(node, traffic.cases[start:end], traffic, counts[first:])
    known = 0.0
    for child in range(first, first + branches):
        total = 0.0
        for count in counts[child]:
            total += count
        totals[child] = total
        known += total

    unknown, own_start = start + traffic.places[branches - 1], start
    for branch in range(branches):
        child, onward, own_stop = first + branch, visits[branch], start + traffic.places[branch]
        share = shares[child] = totals[child] / known if known >= EPSILON else 1 / branches
        aim(onward, child, own_start, own_stop, free)
        own_start = own_stop
        if share > EPSILON:
            onward["unknown"], onward["end"], onward["share"] = unknown, end, share
            total = totals[child]
            for index in range(unknown, end):
                case = traffic.cases[index]
                counts[child, case["label"]] += share * case["weight"]
                total += share * case["weight"]
            totals[child] = total


@inner
def start_at_root(
    tree: Tree,
    cases: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    visit: np.void,
) -> None:
    """Make `rows` the cases of a `visit` to the root. `y` and `weights` are by row."""
    counts, total = tree.weights.counts[0], 0.0
    for label in range(len(counts)):
        counts[label] = 0
    for index, row in enumerate(rows):
        case, label, weight = cases[index], y[row], weights[row]
        case["row"], case["label"], case["weight"] = row, label, weight
        counts[label] += weight
        total += weight
    tree.weights.totals[0] = total
    aim(visit, 0, 0, len(rows), len(rows))
