"""Judging attributes by tables of any weights, each summed in the order in which Weka sums it.

A table has a line for each branch and a column for each class. An `order` holds a node's rows in
the low bits of its items.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.quicksort import ROW_BITS
from brainbench.models.filters.contingency import column_entropy, conditional_entropy
from brainbench.models.trees.by_gain.whole import CONSTANT, Offer
from brainbench.models.trees.tree import EPSILON

_ONE_OR_ZERO = np.array([1.0, 0.0])  # looked up, since a conversion would become a branch


class Weighing(NamedTuple):
    y: np.ndarray
    weight_of: np.ndarray  # by row, at the present node
    table: np.ndarray
    trial: np.ndarray
    shares: np.ndarray  # by branch
    missing: np.ndarray  # rows
    cuts: np.ndarray  # places in an order


def new_weighing(y: np.ndarray, levels: np.ndarray, n_classes: int) -> Weighing:
    lines = levels.max(initial=2) + 1
    table, trial = np.empty((lines, n_classes)), np.empty((3, n_classes))
    return Weighing(
        y, np.empty(len(y)), table, trial, np.empty(lines), *np.empty((2, len(y)), np.int64)
    )


@inlined
def clear(table: np.ndarray) -> None:
    for line in range(len(table)):
        for label in range(table.shape[1]):
            table[line, label] = 0


@inlined
def copy_table(table: np.ndarray, copy: np.ndarray) -> None:
    for line in range(len(table)):
        for label in range(table.shape[1]):
            copy[line, label] = table[line, label]


@inlined
def _list_cuts(weighing: Weighing, order: np.ndarray, slight: float) -> int:
    """List the first of the `cuts`, and those that do not lie amid rows of one class.

    Entropy is concave in the weight of one class that changes sides, so no other cut is best
    (Fayyad and Irani 1992), unless rounding outweighs a `slight` row.
    """
    key, label, is_mixed = order[0] >> 32, np.int64(-1), np.int64(1)
    n_cuts = start = listed = np.int64(0)
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        own = np.int64(weighing.y[row]) | -np.int64(weighing.weight_of[row] < slight)
        is_gap, differs = np.int64(order[index] >> 32 != key), np.int64((own != label) | (own < 0))
        start += (index - start) & -is_gap
        is_new = (differs | is_gap & is_mixed) & np.int64(start != listed)
        weighing.cuts[np.uint64(n_cuts)] = start
        n_cuts, listed = n_cuts + is_new, listed + ((start - listed) & -is_new)
        key, label, is_mixed = order[index] >> 32, own, (is_mixed | differs) & ~is_gap
    return int(n_cuts)


@inlined
def best_cut(
    weighing: Weighing, order: np.ndarray, table: np.ndarray, before: float
) -> tuple[int, float]:
    """How many of the sorted rows lie below the best cut, or 0 if there is none, and its gain.

    `table` starts with all of them in branch 1, and ends as that cut's.
    """
    trial, total = weighing.trial[: len(table)], 0.0
    copy_table(table, trial)
    for weight in table[1]:
        total += weight
    best, place, start = -np.inf, 0, 0
    for cut in weighing.cuts[: _list_cuts(weighing, order, EPSILON * total) if len(order) else 0]:
        for index in range(start, cut):
            row = order[np.uint64(index)] & ROW_BITS
            own, weight = np.uint32(weighing.y[row]), weighing.weight_of[row]
            trial[0, own] += weight
            trial[1, own] -= weight
        gain, start = before - conditional_entropy(trial), cut
        if gain > best:
            best, place = gain, cut
            copy_table(trial, table)
    return place, best


@inlined
def _sum_one_cell(
    weighing: Weighing, order: np.ndarray, ranks: np.ndarray, table: np.ndarray, shift: int
) -> int:
    """Sum the middle row's cell, list the other rows as `missing`, and return their number.

    Most rows often share a cell, and in memory each addition would wait long for the last.
    """
    middle, n_others = order[len(order) >> 1] & ROW_BITS, 0
    line, label, total = np.int64(ranks[middle]) >> shift, weighing.y[middle], 0.0
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        is_other = np.uint32((np.int64(ranks[row]) >> shift ^ line | weighing.y[row] ^ label) != 0)
        total += weighing.weight_of[row] * _ONE_OR_ZERO[is_other]
        weighing.missing[np.uint64(n_others)] = row
        n_others += int(is_other)
    table[line + (shift > 0), label] = total
    return n_others


@inner
def tabulate(
    weighing: Weighing, order: np.ndarray, ranks: np.ndarray, table: np.ndarray, is_nominal: bool
) -> int:
    """Sum rows by value or, if numeric, into branch 1. The last line has those that miss it.

    They are also listed as `missing`, and their number is returned.
    """
    clear(table)
    n_missing, shift, bit = 0, 0 if is_nominal else 63, np.int64(not is_nominal)
    if len(order) > 32 and ranks[order[len(order) >> 1] & ROW_BITS] >= 0:
        order = weighing.missing[: _sum_one_cell(weighing, order, ranks, table, shift)]
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        line = np.int64(ranks[row]) >> shift | bit
        table[line, np.uint32(weighing.y[row])] += weighing.weight_of[row]
        weighing.missing[np.uint64(n_missing)] = row
        n_missing += bool(line < 0)
    return n_missing


@inlined
def judge_weighted(
    weighing: Weighing, order: np.ndarray, ranks: np.ndarray, n_values: int
) -> Offer:
    """Leave the attribute's table and shares in `weighing`. Numeric rows come sorted.

    `n_values` is 0 for a numeric attribute.
    """
    branches = n_values or 2
    n_missing = tabulate(weighing, order, ranks, weighing.table[: branches + 1], n_values > 0)
    table, shares, below, above = weighing.table[:branches], weighing.shares, -1, -1
    if not n_values:
        known = order[: len(order) - n_missing]
        if len(known) == 0 or known[0] >> 32 == known[-1] >> 32:
            return CONSTANT, 0, 0
        place = best_cut(weighing, known, table, column_entropy(table))[0]
        below, above = ranks[known[place - 1] & ROW_BITS], ranks[known[place] & ROW_BITS]
    total, filled = 0.0, 0
    for branch in range(branches):
        weight = 0.0
        for label in range(table.shape[1]):
            weight += table[branch, label]
        shares[branch] = weight
        total += weight
        filled += weight > 0
    if n_values and filled < 2:
        return CONSTANT, 0, 0
    if total < EPSILON:
        return 0.0, 0, 0
    for branch in range(branches):
        shares[branch] /= total
    for row in weighing.missing[:n_missing]:
        for branch in range(branches):
            table[branch, np.uint32(weighing.y[row])] += shares[branch] * weighing.weight_of[row]
    gain = column_entropy(table) - conditional_entropy(table)
    return max(gain, 0.0), below, above
