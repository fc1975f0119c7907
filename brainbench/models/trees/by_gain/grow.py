"""Growing a tree depth first, branches in order, as the random draws require.

A row is plain if its weight is whole and it misses no value. Any other has weight 0 in its case,
and its true weight beside it. A node of plain rows takes the quick way, and so do all below it.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.java_random import next_int
from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.quicksort import ROW_BITS
from brainbench.models.columns import SortedColumns
from brainbench.models.trees.by_gain.sorting import Sorting, Ties, sort_items, sort_rows
from brainbench.models.trees.by_gain.weighted import Weighing, copy_table, judge_weighted
from brainbench.models.trees.by_gain.whole import (
    CONSTANT,
    LOW_16,
    Counting,
    Offer,
    divide_whole,
    judge_whole,
    label_of,
    open_node,
    row_of,
)
from brainbench.models.trees.routing import branch_for_rank
from brainbench.models.trees.tree import EPSILON, OutOfRoom, Tree

_CACHED_ROWS = 4096  # the order in which so few are read does not matter
VISIT = np.dtype([(name, "i8") for name in ("node", "start", "stop", "depth", "is_plain")])
#: The node at which an attribute was last found constant.
FINDING = np.dtype([("depth", "i8"), ("node", "i8")])


class Rules(NamedTuple):
    is_random: bool  # RandomTree's rules, or else REPTree's
    n_judged: int  # attributes, at the least
    min_weight: float
    max_depth: int
    random_ties: bool


class Grower(NamedTuple):
    rules: Rules
    columns: SortedColumns
    levels: np.ndarray
    sorting: Sorting
    ties: Ties
    counting: Counting
    weighing: Weighing
    cases: np.ndarray  # a stack, with the node in hand on top unless it is plain
    weights: np.ndarray  # of `cases`
    case_of: np.ndarray  # by row
    order: np.ndarray  # the rows of a node that is not plain
    root_places: np.ndarray  # attributes × rows: REPTree's order of ties is fixed at the root
    spans: np.ndarray  # each branch's start, and its stop
    deck: np.ndarray  # the attributes, as the draws have left them
    findings: np.ndarray
    path: np.ndarray  # the nodes above the one in hand, by depth
    visits: np.ndarray
    gains: np.ndarray  # by node, times its weight


@inlined
def _n_ranks(columns: SortedColumns, attribute: int) -> int:
    return columns.bounds[np.uint64(attribute + 1)] - columns.bounds[np.uint64(attribute)]


@inlined
def _may_split(rules: Rules, tree: Tree, at: int, depth: int) -> bool:
    """Also make `at` a leaf for now, and total its weights."""
    counts, total, largest = tree.weights.counts[np.uint64(at)], 0.0, 0.0
    for count in counts:
        total += count
        largest = count if count > largest else largest
    tree.weights.totals[np.uint64(at)], tree.nodes[np.uint64(at)]["branches"] = total, 0
    is_mixed = abs(total - largest) >= EPSILON
    return is_mixed & (total >= 2 * rules.min_weight) & (depth < rules.max_depth)


@inlined
def _arrive(grower: Grower, cases: np.ndarray, weights: np.ndarray) -> bool:
    """Whether all `cases` are plain. Make ready for either way of judging them."""
    totals, is_plain = grower.counting.totals, True
    for label in range(len(totals)):
        totals[label] = 0
    for index in range(len(cases)):
        totals[label_of(cases[index])] += cases[index] & LOW_16
        if not cases[index] & LOW_16:
            is_plain = False
            break
    for index in range(0 if is_plain else len(cases)):
        row = grower.order[index] = row_of(cases[index])
        grower.case_of[row], grower.weighing.weight_of[row] = cases[index], weights[index]
    return is_plain


@inlined
def _order_by_row(cases: np.ndarray, case_of: np.ndarray) -> None:
    """Every plain node then reads its columns forwards, which the cache can foresee."""
    for row in range(len(case_of)):
        case_of[row] = 0
    for case in cases:
        case_of[row_of(case)] = case
    filled, row = 0, 0
    while filled < len(cases):
        cases[np.uint64(filled)] = case = case_of[np.uint64(row)]
        filled, row = filled + (case != 0), row + 1


@inlined
def _fix_orders(grower: Grower, cases: np.ndarray) -> None:
    order, columns = grower.order[: len(cases)], grower.columns
    for attribute in range(len(grower.levels)):
        if not grower.levels[attribute]:
            ranks, n_ranks = columns.ranks[attribute], _n_ranks(columns, attribute)
            sort_rows(grower.sorting, grower.ties, order, ranks, n_ranks, True)
            for index in range(len(cases)):
                grower.root_places[attribute, order[index] & ROW_BITS] = index
                order[index] = row_of(cases[index])


@inner
def _in_root_order(
    sorting: Sorting, order: np.ndarray, places: np.ndarray, ranks: np.ndarray
) -> None:
    """Leave `order` as it is, and its rows sorted in `sorting.result`."""
    for index in range(len(order)):
        sorting.given[index] = np.int64(places[order[index] & ROW_BITS]) << 32 | order[index]
    sort_items(sorting, len(order), len(places))
    for index in range(1, len(order) + 1):
        row = sorting.result[index] & ROW_BITS
        sorting.result[index] = np.int64(ranks[row]) << 32 | row


@inlined
def _judge_weighted(grower: Grower, n_cases: int, attribute: int, is_constant: bool) -> Offer:
    order, ranks = grower.order[:n_cases], grower.columns.ranks[attribute]
    n_values = np.int64(grower.levels[attribute])
    if not n_values and grower.rules.is_random:  # even a constant attribute reorders the rows
        n_ranks = _n_ranks(grower.columns, attribute)
        sort_rows(grower.sorting, grower.ties, order, ranks, n_ranks, True)
    if is_constant:
        return CONSTANT, 0, 0
    if not n_values and not grower.rules.is_random:
        _in_root_order(grower.sorting, order, grower.root_places[attribute], ranks)
        order = grower.sorting.result[1 : n_cases + 1]
    return judge_weighted(grower.weighing, order, ranks, n_values)


@inlined
def _draw(grower: Grower, generator: np.ndarray, n_drawn: int) -> int:
    if not grower.rules.is_random:
        return n_drawn
    deck, last = grower.deck, len(grower.deck) - n_drawn - 1
    place = np.uint64(next_int(generator, last + 1))
    attribute = deck[place]
    deck[place], deck[np.uint64(last)] = deck[np.uint64(last)], attribute
    return attribute


@inlined
def _choose(
    grower: Grower, tree: Tree, visit: np.void, generator: np.ndarray, first_child: int
) -> tuple[int, Offer]:
    """The best attribute and its offer. Unless the node is plain, also weigh its children."""
    rules, cases = grower.rules, grower.cases[visit["start"] : visit["stop"]]
    node, depth, is_plain = open_node(grower.counting, cases), visit["depth"], visit["is_plain"]
    chosen, best = -1, (0.0, 0, 0)
    for n_drawn in range(len(grower.deck)):
        if n_drawn >= rules.n_judged and best[0] > EPSILON:
            break
        attribute = _draw(grower, generator, n_drawn)
        at = np.uint64(attribute)
        finding, n_values = grower.findings[at], grower.levels[at]
        above = grower.path[np.uint64(finding["depth"])]
        is_constant = (finding["depth"] < depth) & (above == finding["node"])
        if not is_plain:
            offer = _judge_weighted(grower, len(cases), attribute, is_constant)
        elif is_constant:
            continue
        else:
            column = grower.columns.ranks[at], _n_ranks(grower.columns, attribute), n_values > 0
            offer = judge_whole(grower.counting, grower.sorting, node, column, best[0])
        if offer[0] == CONSTANT and not is_constant:
            finding["depth"], finding["node"] = depth, visit["node"]
        wins_tie = (offer[0] == best[0]) & (attribute < chosen) & (not rules.random_ties)
        if (offer[0] > best[0]) | wins_tie:
            chosen, best = attribute, offer
            if not is_plain:
                table = grower.weighing.table[: n_values or 2]
                copy_table(table, tree.weights.counts[first_child:])
                for branch in range(len(table)):
                    tree.weights.shares[first_child + branch] = grower.weighing.shares[branch]
    return chosen, best


@inlined
def _set_test(grower: Grower, node: np.void, attribute: int, offer: Offer) -> None:
    node["attribute"], node["threshold"], node["threshold_rank"] = attribute, np.nan, -1
    node["branches"] = grower.levels[attribute] or 2
    if not grower.levels[attribute]:
        values = grower.columns.distinct[grower.columns.bounds[attribute] :]
        below, above = values[offer[1]], values[offer[2]]
        # Weka sends the middle itself to branch 1, and a `Tree` its threshold to branch 0.
        threshold = np.nextafter(below / 2 + above / 2, -np.inf)
        node["threshold"], node["threshold_rank"] = max(threshold, below), offer[1]


@inlined
def _divide_plain(grower: Grower, tree: Tree, visit: np.void) -> None:
    node, cases = tree.nodes[visit["node"]], grower.cases[visit["start"] : visit["stop"]]
    branches, histogram = node["branches"], grower.counting.histogram
    scratch = grower.sorting.spare, grower.spans[0, :branches], grower.spans[1, :branches]
    ranks = grower.columns.ranks[node["attribute"]]
    divide_whole(grower.counting, cases, ranks, node["threshold_rank"], scratch)
    counts, shares, total = tree.weights.counts, tree.weights.shares, 0
    for weight in grower.counting.totals:
        total += weight
    for branch in range(branches):
        child, weight = np.uint64(node["first_child"] + branch), 0
        cells = histogram[branch * counts.shape[1] :]
        for label in range(counts.shape[1]):
            counts[child, label] = cells[label]
            weight += cells[label]
            cells[label] = 0
        shares[child] = weight / total


@inlined
def _divide_weighted(grower: Grower, tree: Tree, visit: np.void) -> None:
    """Put the children's cases in their parent's place, in its order, with the first on top."""
    node, order = tree.nodes[visit["node"]], grower.order[: visit["stop"] - visit["start"]]
    branches, below = np.int64(node["branches"]), node["threshold_rank"]
    ranks, shares = grower.columns.ranks[node["attribute"]], tree.weights.shares
    starts, stops, shares = grower.spans[0], grower.spans[1], shares[node["first_child"] :]
    cases, weights = grower.cases[visit["start"] :], grower.weights[visit["start"] :]
    for branch in range(branches + 1):
        stops[branch] = 0
    for item in order:
        stops[np.uint64(branch_for_rank(branches, below, ranks[item & ROW_BITS]))] += 1
    start = 0
    for branch in range(branches - 1, -1, -1):
        size = stops[branch] + stops[branches] * (shares[branch] > 0)
        starts[branch], stops[branch], start = start, start, start + size
    if start > len(cases):
        raise OutOfRoom("cases")
    for item in order:
        case, weight = grower.case_of[item & ROW_BITS], grower.weighing.weight_of[item & ROW_BITS]
        taken = np.uint64(branch_for_rank(branches, below, ranks[item & ROW_BITS]))
        if ranks[item & ROW_BITS] >= 0:
            place = np.uint64(stops[taken])
            cases[place], weights[place] = case, weight
            stops[taken] += 1
            continue
        for branch in range(branches):
            if shares[branch] > 0:
                cases[stops[branch]], weights[stops[branch]] = case, shares[branch] * weight
                stops[branch] += 1


@inlined
def _send_visits(grower: Grower, tree: Tree, visit: np.void, height: int) -> int:
    """Stack a visit to each child that may split, over `visit`. Return the stack's new height."""
    node, rules, n_heavy, top = tree.nodes[visit["node"]], grower.rules, 0, height
    start, depth, is_plain = visit["start"], visit["depth"] + 1, visit["is_plain"]
    for step in range(node["branches"]):
        branch = np.uint64(node["branches"] - 1 - step)
        child, onward = node["first_child"] + np.int64(branch), grower.visits[np.uint64(top)]
        onward["node"], onward["depth"], onward["is_plain"] = child, depth, is_plain
        onward["start"] = start + grower.spans[0, branch]
        onward["stop"] = start + grower.spans[1, branch]
        top += _may_split(rules, tree, child, depth) & (onward["stop"] > onward["start"])
        n_heavy += tree.weights.totals[np.uint64(child)] >= rules.min_weight
    if rules.is_random or n_heavy >= 2:
        return top
    node["branches"] = 0
    return height


@inner
def grow(grower: Grower, tree: Tree, n_cases: int, generator: np.ndarray) -> int:
    """Grow from the first cases, whose weights the root has. Return the number of nodes."""
    for attribute in range(len(grower.deck)):
        grower.deck[attribute] = attribute
        grower.findings[attribute]["depth"], grower.findings[attribute]["node"] = 0, -1
    root, n_nodes = grower.visits[0], 1
    root["node"] = root["start"] = root["depth"] = root["is_plain"] = 0
    root["stop"], height = n_cases, np.int64(_may_split(grower.rules, tree, 0, 0))
    while height:
        height -= 1
        visit = grower.visits[np.uint64(height)]
        at, start, stop = np.uint64(visit["node"]), visit["start"], visit["stop"]
        if n_nodes + grower.spans.shape[1] > len(tree.nodes):
            raise OutOfRoom("nodes")
        grower.path[np.uint64(visit["depth"])] = at
        if visit["is_plain"]:
            for label in range(len(grower.counting.totals)):
                grower.counting.totals[label] = tree.weights.counts[at, label]
        else:
            visit["is_plain"] = _arrive(grower, grower.cases[start:stop], grower.weights[start:])
            if not (at or visit["is_plain"] or grower.rules.is_random):
                _fix_orders(grower, grower.cases[start:stop])
            if visit["is_plain"] and not at and n_cases > _CACHED_ROWS:
                _order_by_row(grower.cases[:n_cases], grower.case_of)
        attribute, offer = _choose(grower, tree, visit, generator, n_nodes)
        if offer[0] <= EPSILON:
            continue
        node, grower.gains[at] = tree.nodes[at], offer[0] * tree.weights.totals[at]
        _set_test(grower, node, attribute, offer)
        node["first_child"] = n_nodes
        if visit["is_plain"]:
            _divide_plain(grower, tree, visit)
        else:
            _divide_weighted(grower, tree, visit)
        height = _send_visits(grower, tree, visit, height)
        n_nodes += node["branches"]
    return n_nodes
