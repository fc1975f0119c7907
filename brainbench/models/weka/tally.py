"""How many rows of each class have each value of each attribute.

A dataset is tallied once. A fold subtracts the rows that it holds out, which are far fewer than
those it trains on, and is left with exactly the counts of its training rows.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, kernel
from brainbench.data.dataset import Dataset
from brainbench.models.columns import SortedColumns, sorted_columns


class Tally(NamedTuple):
    """A bin is a value and a class that occur together. Bins ascend by value, missing last."""

    bounds: np.ndarray  # attribute `a` has the bins from `bounds[a]` up to `bounds[a + 1]`
    values: np.ndarray  # of each bin; NaN if missing
    labels: np.ndarray
    totals: np.ndarray
    bins_of: np.ndarray  # rows × attributes
    y: np.ndarray


class Bins(NamedTuple):
    """One attribute's bins. A value that no training row has is there with a count of 0."""

    values: np.ndarray
    labels: np.ndarray
    counts: np.ndarray


def tally(dataset: Dataset) -> Tally:
    return _tally_rows(sorted_columns(dataset), dataset.y, dataset.n_classes)


@kernel
def _tally_rows(columns: SortedColumns, y: np.ndarray, n_classes: int) -> Tally:
    n_attributes, n_rows = columns.order.shape
    room = min(n_attributes * n_rows, (len(columns.distinct) + n_attributes) * n_classes)
    bounds = np.zeros(n_attributes + 1, np.int64)
    values, labels, totals = np.empty(room), np.empty(room, np.int32), np.zeros(room, np.int32)
    bins_of = np.empty((n_rows, n_attributes), np.int32)
    latest_bin = np.empty(n_classes, np.int64)
    for label in range(n_classes):
        latest_bin[label] = -1
    used = 0
    for attribute in range(n_attributes):
        ranks, distinct = columns.ranks[attribute], columns.distinct[columns.bounds[attribute] :]
        previous, first_bin = -2, used
        for row in columns.order[attribute]:
            rank, label = ranks[row], y[row]
            if label < 0:
                continue
            if rank != previous:
                previous, first_bin = rank, used
            if latest_bin[label] < first_bin:
                latest_bin[label], labels[used] = used, label
                values[used] = distinct[rank] if rank >= 0 else np.nan
                used += 1
            bins_of[row, attribute] = latest_bin[label]
            totals[latest_bin[label]] += 1
        bounds[attribute + 1] = used
    return Tally(bounds, values[:used], labels[:used], totals[:used], bins_of, y)


@kernel
def count_training_rows(tally: Tally, rows: np.ndarray) -> np.ndarray:
    """The count of each bin among `rows`."""
    trains = np.zeros(len(tally.y), np.bool_)
    for row in rows:
        trains[row] = True
    counts = tally.totals.copy()
    for row, label in enumerate(tally.y):
        if not trains[row] and label >= 0:
            for attribute in range(tally.bins_of.shape[1]):
                counts[np.uint32(tally.bins_of[row, attribute])] -= 1
    return counts


@inlined
def split_bins(tally: Tally, counts: np.ndarray, attribute: int) -> tuple[Bins, Bins]:
    """An attribute's bins of known values, and of missing ones."""
    start, stop = tally.bounds[attribute], tally.bounds[attribute + 1]
    middle = stop
    while middle > start and np.isnan(tally.values[middle - 1]):
        middle -= 1
    return (
        Bins(tally.values[start:middle], tally.labels[start:middle], counts[start:middle]),
        Bins(tally.values[middle:stop], tally.labels[middle:stop], counts[middle:stop]),
    )


@kernel
def weigh_training_rows(tally: Tally, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight of each bin among `rows`, or nothing if there are no `weights`.

    They are added up, since subtracting the held-out rows would leave rounding errors of theirs.
    """
    sums = np.zeros(len(tally.totals) if len(weights) else 0)
    for index in range(len(rows) if len(weights) else 0):
        for attribute in range(tally.bins_of.shape[1]):
            sums[np.uint32(tally.bins_of[rows[index], attribute])] += weights[rows[index]]
    return sums
