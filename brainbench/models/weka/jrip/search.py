"""The condition that gains most on the rows that a rule covers.

Nothing is sorted here. Each distinct value of the dataset has a slot, in ascending order, and rows
add their weights to their slots. A row leaves out each attribute's commonest value, whose weight is
what remains; in sparse data that is most of the work.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.rules.rule_list import AT_LEAST, AT_MOST, EQUAL
from brainbench.models.shared_work import once_per_dataset

LN2 = math.log(2)
_RESIDUE = 1e-12  # of a sum: what rounding may leave of it after its parts are taken off

#: A condition on an attribute's ranks. It passes those from `low` to `low + span`.
TEST = np.dtype([("attribute", "u4"), ("relation", "u4"), ("low", "i4"), ("span", "u4")])


class Slots(NamedTuple):
    starts: np.ndarray  # by attribute; its first slot is for missing values
    commonest: np.ndarray  # by attribute
    of_rows: np.ndarray  # row `r` has `of_rows[row_starts[r]:row_starts[r + 1]]`
    row_starts: np.ndarray


class Search(NamedTuple):
    levels: np.ndarray
    ranks: np.ndarray
    weights: np.ndarray  # by row
    labels: np.ndarray  # by row
    slots: Slots
    sums: np.ndarray  # the negative and the positive weight in each slot; zeros between searches
    touched: np.ndarray  # a byte for each slot; zeros between searches
    touched_words: np.ndarray  # the same, eight at a time
    listed: np.ndarray  # scratch for the touched slots


@once_per_dataset
def _find_slots(dataset: Dataset) -> Slots:
    columns = sorted_columns(dataset)
    starts = columns.bounds + np.arange(len(columns.bounds))
    slots = np.add(columns.ranks.T, starts[:-1] + 1, dtype=np.int32, order="C")
    counts = np.bincount(slots.ravel(), minlength=starts[-1])
    commonest = np.array([low + counts[low:high].argmax() for low, high in pairwise(starts)], int)
    listed = slots != commonest
    row_starts = np.concatenate([[0], np.cumsum(np.count_nonzero(listed, axis=1))])
    return Slots(starts, commonest, slots[listed].view(np.uint32), row_starts)


def new_search(dataset: Dataset) -> Search:
    ranks = sorted_columns(dataset).ranks  # first, or the time of the slots would include it
    slots = _find_slots(dataset)
    n_slots = slots.starts[-1]
    words = np.zeros(n_slots // 8 + 1, np.uint64)
    return Search(
        dataset.levels,
        ranks,
        np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights,
        dataset.y,
        slots,
        sums=np.zeros((n_slots, 2)),
        touched=words.view(np.uint8),
        touched_words=words,
        listed=np.empty(n_slots + 1, np.uint32),
    )


@inlined
def holds(test: np.void, rank: int) -> bool:
    """Never for a missing value, whose rank is -1."""
    return np.uint32(rank - test["low"]) <= test["span"]


@inner
def keep_passing(search: Search, test: np.void, rows: np.ndarray) -> int:
    """Move the rows that pass to the front, over the others. Return their number."""
    ranks, kept = search.ranks[test["attribute"]], np.uint64(0)
    for index in range(len(rows)):
        rows[kept] = row = rows[index]
        kept += np.uint64(holds(test, ranks[row]))
    return int(np.int64(kept))


@inner
def weigh(search: Search, rows: np.ndarray, label: int) -> tuple[float, float]:
    """The weight of the rows of class `label`, and of all."""
    positive = total = 0.0
    for index in range(len(rows)):
        weight = search.weights[rows[index]]
        positive += weight * (search.labels[rows[index]] == label)
        total += weight
    return positive, total


@inner
def _tally(search: Search, rows: np.ndarray, label: int) -> None:
    """Fill `sums` but for the commonest values, and `listed` with the slots in use, in order."""
    slots, sums, touched, listed = search.slots, search.sums, search.touched, search.listed
    for index in range(len(rows)):
        row = rows[index]
        weight, side = search.weights[row], np.uint64(search.labels[row] == label)
        for at in range(np.uint64(slots.row_starts[row]), np.uint64(slots.row_starts[row + 1])):
            slot = slots.of_rows[at]
            sums[slot, side] += weight
            touched[slot] = 1
    for attribute in range(len(slots.commonest)):
        touched[np.uint64(slots.commonest[attribute])] = 1
    found = np.uint64(0)
    for word in range(len(search.touched_words)):
        if search.touched_words[word]:
            for byte in range(8):
                listed[found] = 8 * word + byte
                found += touched[np.uint64(8 * word + byte)]
            search.touched_words[word] = 0
    listed[found] = len(sums)


@inlined
def _gain(positive: float, total: float, before: float, best: float) -> float:
    """In bits, over a precision of `before`; or 0, if a bound shows that it is under `best`.

    The bound, ln z ≤ (z − 1)/√z, spares almost every logarithm.
    """
    top, bottom = positive + 1, (total + 1) * before
    lead, bar = positive * (top - bottom), best * (0.999999 * LN2)
    if lead * abs(lead) <= bar * bar * top * bottom:
        return 0.0
    return positive * (math.log(top / (total + 1)) / LN2 - math.log(before) / LN2)


@inner
def find_best(
    search: Search, rows: np.ndarray, label: int, covered: tuple[float, float], test: np.void
) -> float:
    """Write the first best `test`, and return the positive weight that passes it; -1 if none gains.

    `covered` is what `weigh` gives for `rows`. A best threshold is always a positive row's value.
    """
    _tally(search, rows, label)
    sums, listed, (starts, commonest, _, _) = search.sums, search.listed, search.slots
    before, residue = (covered[0] + 1) / (covered[1] + 1), covered[0] * _RESIDUE
    best, passing, chosen, stop = 0.0, -1.0, (0, 0, 0), np.uint64(0)
    for attribute in range(len(commonest)):
        start, missing = stop, starts[attribute]
        negative, positive = covered[1] - covered[0], covered[0]
        while listed[stop] < starts[attribute + 1]:
            negative -= sums[listed[stop], 0]
            positive -= sums[listed[stop], 1]
            stop += np.uint64(1)
        sums[commonest[attribute], 0], sums[commonest[attribute], 1] = negative, positive
        known_positive = covered[0] - sums[missing, 1]
        known = covered[1] - sums[missing, 1] - sums[missing, 0]
        sums[missing, 0] = sums[missing, 1] = lower_positive = lower = 0.0
        nominal = search.levels[attribute] > 0
        for index in range(start, stop):
            slot = listed[index]
            positive, total = sums[slot, 1], sums[slot, 1] + sums[slot, 0]
            sums[slot, 0] = sums[slot, 1] = 0.0
            upper_positive, upper = known_positive - lower_positive, known - lower
            lower_positive, lower = lower_positive + positive, lower + total
            if positive <= residue:
                continue
            rank = slot - missing - 1
            if not nominal:
                gain = _gain(upper_positive, upper, before, best)
                if gain > best:
                    best, passing, chosen = gain, upper_positive, (attribute, AT_LEAST, rank)
                positive, total = lower_positive, lower
            gain = _gain(positive, total, before, best)
            if gain > best:
                best, passing = gain, positive
                chosen = attribute, EQUAL if nominal else AT_MOST, rank
    test["attribute"], test["relation"], rank = chosen
    test["low"] = 0 if chosen[1] == AT_MOST else rank
    test["span"] = 2**31 - 1 if chosen[1] == AT_LEAST else rank - test["low"]
    return passing


@inner
def count_conditions(search: Search, rows: np.ndarray) -> int:
    """How many conditions the training `rows` allow."""
    count = 0
    for attribute, n_values in enumerate(search.levels):
        count += n_values
        if n_values == 0:
            start, stop = search.slots.starts[attribute], search.slots.starts[attribute + 1]
            seen, ranks = search.touched[start:stop], search.ranks[attribute]
            for row in rows:
                seen[np.uint32(ranks[np.uint32(row)] + 1)] = 1
            seen[0] = 0
            for index in range(len(seen)):
                count += 2 * np.int64(seen[index])
                seen[index] = 0
    return count
