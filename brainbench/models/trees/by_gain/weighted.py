"""Judging attributes by tables of any weights, each summed in the order in which Weka sums it.

A table has a line for each branch and a column for each class. An `order` holds a node's rows in
the low bits of its items.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.brain.recall_network.quicksort import ROW_BITS
from brainbench.models.filters.contingency import column_entropy, conditional_entropy
from brainbench.models.trees.by_gain.whole import CONSTANT, Offer
from brainbench.models.trees.tree import EPSILON


class Weighing(NamedTuple):
    y: np.ndarray
    weight_of: np.ndarray  # by row, at the present node
    table: np.ndarray
    trial: np.ndarray
    shares: np.ndarray  # by branch
    missing: np.ndarray  # rows


def new_weighing(y: np.ndarray, levels: np.ndarray, n_classes: int) -> Weighing:
    lines = levels.max(initial=2) + 1
    table, trial = np.empty((lines, n_classes)), np.empty((3, n_classes))
    return Weighing(y, np.empty(len(y)), table, trial, np.empty(lines), np.empty(len(y), np.int64))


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
def _class_of_group(
    weighing: Weighing, order: np.ndarray, start: int, slight: float
) -> tuple[int, int]:
    """Where the rows of one value stop, and their class; -1 if they are mixed, or one is slight."""
    stop, label = start, np.int64(weighing.y[order[np.uint64(start)] & ROW_BITS])
    while stop < len(order) and order[np.uint64(stop)] >> 32 == order[np.uint64(start)] >> 32:
        row = order[np.uint64(stop)] & ROW_BITS
        label |= -np.int64((weighing.y[row] != label) | (weighing.weight_of[row] < slight))
        stop += 1
    return stop, label


@inner
def best_cut(
    weighing: Weighing, order: np.ndarray, table: np.ndarray, before: float
) -> tuple[int, float]:
    """How many of the sorted rows lie below the best cut, or 0 if there is none, and its gain.

    `table` starts with all of them in branch 1, and ends as that cut's. Entropy is concave in the
    weight of one class that changes sides, so no cut amid rows of one class is best (Fayyad and
    Irani 1992), unless rounding outweighs a slight row.
    """
    trial, total = weighing.trial[: len(table)], 0.0
    copy_table(table, trial)
    for weight in table[1]:
        total += weight
    best, place, start, previous = -np.inf, 0, 0, -1
    while start < len(order):
        stop, label = _class_of_group(weighing, order, start, EPSILON * total)
        if start and (label < 0 or label != previous or not place):
            gain = before - conditional_entropy(trial)
            if gain > best:
                best, place = gain, start
                copy_table(trial, table)
        for index in range(start, stop):
            row = order[np.uint64(index)] & ROW_BITS
            trial[0, np.uint32(weighing.y[row])] += weighing.weight_of[row]
            trial[1, np.uint32(weighing.y[row])] -= weighing.weight_of[row]
        start, previous = stop, label
    return place, best


@inner
def tabulate(
    weighing: Weighing, order: np.ndarray, ranks: np.ndarray, table: np.ndarray, is_nominal: bool
) -> int:
    """Sum rows by value or, if numeric, into branch 1. The last line has those that miss it.

    They are also listed as `missing`, and their number is returned.
    """
    clear(table)
    n_missing = 0
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        line = np.int64(ranks[row]) if is_nominal else 1 | np.int64(ranks[row]) >> 63
        table[line, np.uint32(weighing.y[row])] += weighing.weight_of[row]
        weighing.missing[np.uint64(n_missing)] = row
        n_missing += line < 0
    return n_missing


@inner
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
