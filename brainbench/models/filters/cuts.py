"""Fayyad and Irani's cuts: an interval is halved for as long as that shortens its description."""

import math

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.quicksort import quicksorted
from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.filters.contingency import LN2, column_entropy, conditional_entropy


def find_cuts(training: Dataset, better_encoding: bool, kononenko: bool) -> dict[int, np.ndarray]:
    """For each numeric attribute, its cuts in ascending order."""
    columns = sorted_columns(training)
    rule = bool(better_encoding), bool(kononenko)
    rows = training.y, row_weights(training), training.n_classes
    cuts, order = {}, np.arange(len(training.y), dtype=np.int32)
    for attribute in np.flatnonzero(training.levels == 0)[::-1].tolist():
        values, ranks = columns.distinct[columns.bounds[attribute] :], columns.ranks[attribute]
        if training.weights is None:
            order = columns.order[attribute]
        else:  # sums of fractions turn on the order of ties, which is that of Weka's sorts
            order = order[quicksorted(ranks[order].view(np.uint32))]
        above = np.flatnonzero(_mark_cuts(order, ranks, rows, rule))
        cuts[attribute] = values[above - 1] / 2 + values[above] / 2
    return dict(reversed(cuts.items()))


def row_weights(training: Dataset) -> np.ndarray:
    return np.ones(len(training.y)) if training.weights is None else training.weights


def intervals(column: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Each value's interval, from 0. A value on a cut is in the lower one."""
    return np.where(np.isnan(column), np.nan, cuts.searchsorted(column))


@inlined
def _size(counts: np.ndarray) -> tuple[float, int]:
    """The total weight, and the number of classes that have any."""
    total, present = 0.0, 0
    for count in counts:
        total += count
        present += count > 0
    return total, present


@inlined
def _kononenko_bits(counts: np.ndarray, n_classes: int) -> float:
    length = math.lgamma(_size(counts)[0] + n_classes) - math.lgamma(float(n_classes))
    for count in counts:
        length -= math.lgamma(count + 1)
    return length / LN2


@inner
def _pays(tables: np.ndarray, gain: float, choices: int, kononenko: bool) -> bool:
    """Whether a cut saves more bits than it takes. `tables` are the whole and its two sides."""
    total, classes = _size(tables[0])
    naming = math.log(choices) / LN2
    if kononenko:
        sides = _kononenko_bits(tables[1], classes) + _kononenko_bits(tables[2], classes)
        return _kononenko_bits(tables[0], classes) > naming + sides
    saved = classes * column_entropy(tables[:1])
    for side in range(1, 3):
        saved -= _size(tables[side])[1] * column_entropy(tables[side : side + 1])
    return gain > (naming + (math.log(3.0**classes - 2) / LN2 - saved)) / total


@inner
def _best_cut(
    order: np.ndarray, ranks: np.ndarray, rows: tuple, tables: np.ndarray, rule: tuple[bool, bool]
) -> int:
    """How many of the rows in `order` lie below the cut, or 0 if none pays."""
    y, weights, n_classes = rows
    for label in range(n_classes):
        tables[0, label] = tables[3, label] = 0
    for row in order:
        tables[0, y[row]] += weights[row]
    sides = tables[3:]
    for label in range(n_classes):
        sides[1, label] = tables[0, label]
    least = whole = column_entropy(tables[:1])
    best = candidates = 0
    for place in range(1, len(order) if whole > 0 else 0):
        row = order[place - 1]
        sides[0, y[row]] += weights[row]
        sides[1, y[row]] -= weights[row]
        if ranks[row] < ranks[order[place]]:
            candidates += 1
            entropy = conditional_entropy(sides)
            if entropy < least:
                best, least = place, entropy
                for label in range(n_classes):
                    tables[1, label], tables[2, label] = sides[0, label], sides[1, label]
    better_encoding, kononenko = rule
    choices = candidates if better_encoding else len(order) - 1
    return best if best and _pays(tables, whole - least, choices, kononenko) else 0


@kernel
def _mark_cuts(
    order: np.ndarray, ranks: np.ndarray, rows: tuple, rule: tuple[bool, bool]
) -> np.ndarray:
    """For each rank of an attribute's values, whether a cut lies just below it."""
    marks = np.zeros(len(order), np.bool_)
    tables, ends = np.empty((5, rows[2])), np.empty(len(order), np.int64)
    known = len(order)
    while known and ranks[order[known - 1]] < 0:
        known -= 1
    start, waiting, ends[0] = 0, 1, known
    while waiting:
        below = _best_cut(order[start : ends[waiting - 1]], ranks, rows, tables, rule)
        if below:
            marks[ranks[order[start + below]]], ends[waiting] = True, start + below
            waiting += 1
        else:
            waiting -= 1
            start = ends[waiting]
    return marks
