"""Judging attributes at a node whose rows have whole weights and miss no value.

Sums are then exact in any order, and x·ln x comes from a table. Gains often tie, and rounding
decides among them, so a gain that may win is worked out term by term in Weka's order.

A case packs a row, its class and its weight into 32, 16 and 16 bits.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined
from brainbench.models.filters.contingency import LN2
from brainbench.models.trees.by_gain.sorting import Sorting, sort_items

LOW_16 = 0xFFFF
CONSTANT = -1.0  # in place of a gain: no node below can be split by this attribute either
MOST_CELLS = 1 << 16  # in a numeric attribute's histogram
_ROUNDING = 1e-9  # of total·ln total: well above the error of a running score

Offer = tuple[
    float, int | np.int64, int | np.int64
]  # a gain, and the ranks on either side of a cut


class Counting(NamedTuple):
    x_ln_x: np.ndarray
    totals: np.ndarray  # by class
    present: np.ndarray  # the classes whose total is above 0
    side: np.ndarray  # by class
    histogram: np.ndarray  # ranks × classes, flat; zeros between uses
    is_seen: np.ndarray  # by rank; likewise
    seen: np.ndarray
    scores: np.ndarray


class Node(NamedTuple):
    cases: np.ndarray
    present: np.ndarray
    total: int
    entropy: float


@inlined
def row_of(case: int) -> np.uint64:
    return np.uint64(case) >> np.uint64(32)


@inlined
def label_of(case: int) -> int:
    return case >> 16 & LOW_16


@inlined
def open_node(counting: Counting, cases: np.ndarray) -> Node:
    """From `counting.totals`."""
    n_present = total = 0
    for label in range(len(counting.totals)):
        counting.present[np.uint64(n_present)] = label
        n_present += counting.totals[label] > 0
        total += counting.totals[label]
    present, terms = counting.present[:n_present], 0.0
    for label in present:
        terms -= counting.x_ln_x[np.uint64(counting.totals[label])]
    entropy = (terms + counting.x_ln_x[np.uint64(total)]) / (total * LN2)
    return Node(cases, present, total, entropy)


@inlined
def _gain_of_cut(counting: Counting, node: Node) -> float:
    """`counting.side` holds the weights below the cut."""
    x_ln_x, terms, below = counting.x_ln_x, 0.0, 0
    for label in node.present:
        terms += x_ln_x[np.uint64(counting.side[label])]
        below += counting.side[label]
    terms -= x_ln_x[np.uint64(below)]
    for label in node.present:
        terms += x_ln_x[np.uint64(counting.totals[label] - counting.side[label])]
    terms -= x_ln_x[np.uint64(node.total - below)]
    return node.entropy + terms / (node.total * LN2)


@inlined
def _fill_histogram(counting: Counting, node: Node, ranks: np.ndarray, n_ranks: int) -> int:
    """Also list the ranks that are `seen`, and return their number."""
    n_classes, n_seen = len(counting.totals), 0
    for index in range(len(node.cases)):
        case = node.cases[index]
        rank = np.uint32(ranks[row_of(case)])
        counting.histogram[np.uint64(rank * n_classes + label_of(case))] += case & LOW_16
        counting.is_seen[rank] = 1
    for place in range(n_ranks):
        counting.seen[np.uint64(n_seen)] = place
        n_seen += counting.is_seen[place]
        counting.is_seen[place] = 0
    return n_seen


@inlined
def _judge_histogram(
    counting: Counting, node: Node, ranks: np.ndarray, n_ranks: int, is_nominal: bool
) -> Offer:
    n_seen = _fill_histogram(counting, node, ranks, n_ranks)
    histogram, n_classes, seen = counting.histogram, len(counting.totals), counting.seen
    best, place, terms = CONSTANT, 0, 0.0
    if is_nominal:
        for index in range(n_seen):
            weight = 0
            for label in node.present:
                cell = np.uint64(seen[index] * n_classes + label)
                terms += counting.x_ln_x[histogram[cell]]
                weight += histogram[cell]
                histogram[cell] = 0
            terms -= counting.x_ln_x[np.uint64(weight)]
        return (max(node.entropy + terms / (node.total * LN2), 0.0) if n_seen > 1 else best), -1, -1
    for label in node.present:
        counting.side[label] = histogram[np.uint64(seen[n_seen - 1] * n_classes + label)] = 0
    for index in range(n_seen - 1):
        for label in node.present:
            cell = np.uint64(seen[index] * n_classes + label)
            counting.side[label] += histogram[cell]
            histogram[cell] = 0
        gain = _gain_of_cut(counting, node)
        place += (index - place) * (gain > best)
        best = gain if gain > best else best
    return best, np.int64(seen[place]), np.int64(seen[place + 1])


@inlined
def _score_cuts(counting: Counting, node: Node, items: np.ndarray) -> float:
    """Score the cut below each of `items` but the first, from the top down. Return the highest.

    A score is (gain·ln 2 − ln total)·total, but for rounding.
    """
    x_ln_x, side = counting.x_ln_x, counting.side
    for label in node.present:
        side[label] = 0
    terms, above, highest = 0.0, 0, -np.inf
    item = items[len(items) - 1]
    for step in range(len(items) - 1):
        index = np.uint64(len(items) - 2 - step)
        own, weight, lower = label_of(item), item & LOW_16, items[index]
        old, rest = side[own], counting.totals[own] - side[own]
        side[own] = old + weight
        above += weight
        gained = x_ln_x[np.uint64(old + weight)] - x_ln_x[np.uint64(old)]
        terms += gained + (x_ln_x[np.uint64(rest - weight)] - x_ln_x[np.uint64(rest)])
        sides = x_ln_x[np.uint64(above)] + x_ln_x[np.uint64(node.total - above)]
        is_tie = ((item ^ lower) >> 32) - 1 >> 63  # -1 or 0
        score = counting.scores[index] = terms - sides + np.float64(is_tie << 50)
        highest, item = score if score > highest else highest, lower
    return highest


@inlined
def _judge_sorted(
    counting: Counting, sorting: Sorting, node: Node, ranks: np.ndarray, n_ranks: int, rival: float
) -> Offer:
    """Rows of rank 0, which are most rows in sparse data, lie below every cut and go unsorted."""
    n_items, differences = 0, np.int64(0)
    first = np.int64(ranks[row_of(node.cases[0])])
    for index in range(len(node.cases)):
        case = node.cases[index]
        rank = np.int64(ranks[row_of(case)])
        sorting.given[np.uint64(n_items)] = rank << 32 | case & 0xFFFFFFFF
        n_items += rank != 0
        differences |= rank ^ first
    if not differences:
        return CONSTANT, 0, 0
    sort_items(sorting, n_items, n_ranks)
    sorting.result[0] = 0
    items = sorting.result[np.int64(n_items == len(node.cases)) : n_items + 1]
    whole = counting.x_ln_x[np.uint64(node.total)]
    enough = _score_cuts(counting, node, items) - _ROUNDING * whole
    if enough + 2 * _ROUNDING * whole + whole < rival * node.total * LN2:
        return 0.0, 0, 0
    for label in node.present:
        counting.side[label] = counting.totals[label]
    best, place = 0.0, 0
    for step in range(len(items) - 1):
        index = len(items) - 2 - step
        item = items[np.uint64(index + 1)]
        counting.side[label_of(item)] -= item & LOW_16
        if counting.scores[np.uint64(index)] >= enough:
            gain = _gain_of_cut(counting, node)
            if gain >= best:
                best, place = gain, index
    return best, items[place] >> 32, items[place + 1] >> 32


@inlined
def judge_whole(
    counting: Counting,
    sorting: Sorting,
    node: Node,
    column: tuple[np.ndarray, int, bool],
    rival: float,
) -> Offer:
    """`column` is the ranks, their number, and whether they are nominal.

    A gain that is less than `rival` may be given as 0.
    """
    (ranks, n_ranks, is_nominal), n_cases = column, len(node.cases)
    if n_cases == 2:  # any test that parts them leaves no entropy
        one, other = np.int64(ranks[row_of(node.cases[0])]), np.int64(ranks[row_of(node.cases[1])])
        return (CONSTANT if one == other else node.entropy), min(one, other), max(one, other)
    is_few = n_ranks * len(node.present) <= 3 * n_cases + 8
    if is_nominal or (is_few and n_ranks * len(counting.totals) <= MOST_CELLS):
        return _judge_histogram(counting, node, ranks, n_ranks, is_nominal)
    return _judge_sorted(counting, sorting, node, ranks, n_ranks, rival)


@inlined
def divide_whole(
    counting: Counting, cases: np.ndarray, ranks: np.ndarray, below: int, scratch: tuple
) -> None:
    """Order `cases` by branch, stably, and leave the branches' weights in the histogram.

    `below` is the rank below a cut, or -1. `scratch` is spare cases, and each branch's start and
    stop to fill in.
    """
    (spare, starts, stops), n_classes = scratch, len(counting.totals)
    if below >= 0:
        middle = np.int64(0)
        for index in range(len(cases)):
            case = cases[index]
            is_above = np.int64(ranks[row_of(case)] > below)
            counting.histogram[np.uint64(is_above * n_classes + label_of(case))] += case & LOW_16
            cases[np.uint64(middle)] = spare[np.uint64(index - middle)] = case
            middle += 1 - is_above
        upper = cases[middle:]
        for index in range(len(upper)):
            upper[index] = spare[index]
        starts[0], stops[0], starts[1], stops[1] = 0, middle, middle, len(cases)
        return
    for branch in range(len(stops)):
        stops[branch] = 0
    for index in range(len(cases)):
        case = spare[index] = cases[index]
        rank = np.uint32(ranks[row_of(case)])
        counting.histogram[np.uint64(rank * n_classes + label_of(case))] += case & LOW_16
        stops[rank] += 1
    start = 0
    for branch in range(len(stops)):
        starts[branch], stops[branch], start = start, start, start + stops[branch]
    for index in range(len(cases)):
        rank = np.uint32(ranks[row_of(spare[index])])
        cases[np.uint64(stops[rank])] = spare[index]
        stops[rank] += 1
