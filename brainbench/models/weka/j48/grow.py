"""Growing J48's tree, depth first."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.columns import SortedColumns
from brainbench.models.trees.lists import Lists, list_rows, pass_lists_on
from brainbench.models.trees.routing import Traffic, arrive, divide
from brainbench.models.trees.tree import EPSILON, OutOfRoom, Tree, misclassified
from brainbench.models.weka.j48.history import History, follow
from brainbench.models.weka.j48.split import (
    Node,
    Nominal,
    Numeric,
    choose,
    offer_cuts,
    offer_values,
    withdraw_values,
    x_ln_x,
)
from brainbench.models.weka.j48.tolerance import is_lost


class Grower(NamedTuple):
    levels: np.ndarray
    numeric: Numeric
    nominal: Nominal
    lists: Lists
    offers: np.ndarray
    present: np.ndarray
    trains: np.ndarray  # by row
    crowding: np.ndarray  # of the whole dataset; empty if even lost columns keep their tolerance
    min_leaf: int
    unweighted: bool  # every row starts with weight 1


@inlined
def may_split(tree: Tree, node: int, min_leaf: int) -> bool:
    total = tree.weights.totals[node]
    if 2 * min_leaf - total > EPSILON:
        return False
    return misclassified(tree.weights.counts[node], total) >= EPSILON


@inlined
def _collect_offers(
    grower: Grower, tree: Tree, at: int, cases: np.ndarray, lists: np.ndarray, wanted: tuple
) -> None:
    """`wanted` is `min_leaf`, the offers, and whether they hold those of a smaller `min_leaf`."""
    min_leaf, offers, recalled = wanted
    counts, total = tree.weights.counts[at], tree.weights.totals[at]
    numeric, n_present = grower.numeric, 0
    entropy = x_ln_x(total, numeric.x_ln_x)
    for label, count in enumerate(counts):
        grower.present[n_present] = label
        n_present += count > 0
        entropy -= x_ln_x(count, numeric.x_ln_x)
    whole = grower.unweighted and total == len(cases)
    for index in range(0 if whole else len(cases)):
        numeric.weight_of[cases[index]["row"]] = cases[index]["weight"]
    for attribute in range(0 if recalled else len(offers)):
        offers[attribute]["gain"], offers[attribute]["support"] = np.nan, 0
    present = grower.present[:n_present]
    node = Node(counts, present, total, entropy, len(cases), whole, min_leaf)
    offer_cuts(node, numeric, lists, offers)
    if recalled:
        withdraw_values(grower.nominal, min_leaf, offers)
    elif len(grower.nominal.attributes):
        offer_values(node, grower.nominal, cases, numeric.x_ln_x, offers)


@inner
def _threshold(columns: SortedColumns, trains: np.ndarray, attribute: int, offer: np.void) -> int:
    """The rank of the largest training value that is not above the middle of the cut."""
    order, ranks = columns.order[attribute], columns.ranks[attribute]
    values = columns.distinct[columns.bounds[attribute] :]
    below, above = values[offer["below"]], values[offer["above"]]
    middle = below / 2 + above / 2
    if middle == above or offer["above"] == offer["below"] + 1:
        return offer["below"]
    position, span = 0, len(order)
    while span > 1:
        half = span >> 1
        rank = ranks[order[position + half]]
        position += half * (rank >= 0 and values[rank] <= middle)
        span -= half
    while not trains[order[position]]:
        position -= 1
    return ranks[order[position]]


@inlined
def begin(grower: Grower, rows: np.ndarray) -> None:
    """Take `rows` as the training set, and put their lists at the foot of the first stack."""
    columns = grower.numeric.columns
    for row in range(len(grower.trains)):
        grower.trains[row] = 0
    for row in rows:
        grower.trains[row] = 1
    for attribute, crowding in enumerate(grower.crowding):
        lost = crowding > 0 and is_lost(columns, grower.trains, attribute)
        grower.numeric.crowding[attribute] = 0 if lost else crowding
    list_rows(columns, grower.levels, grower.trains, len(rows), grower.lists.stacks[0])


@inlined
def find_test(
    grower: Grower, tree: Tree, at: int, cases: np.ndarray, lists: np.ndarray, n_rows: int
) -> int:
    """Give a node its best test, and return the branches that it needs; 0 if it has none.

    `n_rows` counts the whole training set.
    """
    _collect_offers(grower, tree, at, cases, lists, (grower.min_leaf, grower.offers, False))
    return _take_best(grower, tree.nodes[at], grower.offers, n_rows)


@inlined
def _take_best(grower: Grower, node: np.void, offers: np.ndarray, n_rows: int) -> int:
    attribute, columns = choose(offers, grower.levels, n_rows), grower.numeric.columns
    if attribute < 0:
        return 0
    node["attribute"], node["threshold"], node["threshold_rank"] = attribute, np.nan, -1
    if grower.levels[attribute]:
        return grower.levels[attribute]
    rank = _threshold(columns, grower.trains, attribute, offers[attribute])
    node["threshold"] = columns.distinct[columns.bounds[attribute] + rank]
    node["threshold_rank"] = rank
    return 2


@inner
def grow(
    grower: Grower,
    tree: Tree,
    traffic: Traffic,
    rows: np.ndarray,
    visits: np.ndarray,
    history: History,
    min_leaf: int,
) -> int:
    """Grow from the root, which `visits[0]` is at. Return the number of nodes."""
    lists = grower.lists
    begin(grower, rows)
    lists.heights[1] = visits[0]["depth"] = 0
    visits[0]["lists"] = 0 if may_split(tree, 0, min_leaf) else -1
    n_nodes = height = 1
    while height:
        height -= 1
        visit = visits[height]
        node = tree.nodes[visit["node"]]
        node["branches"] = 0
        if visit["lists"] < 0:
            continue
        lists.heights[visit["depth"] & 1] = visit["lists"]  # to be reused by its grandchildren
        arrive(visit, traffic.cases)
        cases = traffic.cases[visit["start"] : visit["stop"]]
        own = lists.stacks[visit["depth"] & 1][visit["lists"] :]
        entry, offers, recalled = history.entry_of[visit["node"]], grower.offers, False
        if entry >= 0:
            offers, recalled = history.offers[entry], history.entries[entry]["has_offers"] > 0
            history.entries[entry]["has_offers"] = 1
        _collect_offers(grower, tree, visit["node"], cases, own, (min_leaf, offers, recalled))
        branches = _take_best(grower, node, offers, len(rows))
        if branches == 0:
            continue
        if n_nodes + branches > len(tree.nodes):
            raise OutOfRoom("nodes")
        node["branches"], node["first_child"] = branches, n_nodes
        follow(history, visit["node"], node, len(cases))
        parent = visit["start"], visit["stop"], visit["depth"], visit["lists"]
        divide(tree, traffic, visit, visits[height:])
        children = visits[height : height + branches]
        for branch in range(branches):
            goes_on = may_split(tree, n_nodes + branch, min_leaf)
            children[branch]["lists"] = 0 if goes_on else -1
        pass_lists_on(lists, traffic, parent, children)
        n_nodes += branches
        height += branches
    return n_nodes
