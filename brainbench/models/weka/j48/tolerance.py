"""Which neighbouring values a cut may part.

Weka never cuts between values within 1e-5 of each other, so it loses a column in small units. A
column counts as lost when one stretch without a possible cut holds over a quarter of the gaps
between its training values. Any two of its values may then be parted.
"""

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.data.dataset import Dataset
from brainbench.models.columns import SortedColumns, sorted_columns
from brainbench.models.shared_work import once_per_dataset

SMALLEST_GAP = 1e-5
LONGEST_STRETCH = 0.25


def _too_close(values: np.ndarray) -> np.ndarray:
    """For each value but the last, whether the next is higher, but not enough for a cut."""
    return (values[:-1] < values[1:]) & (values[1:] <= values[:-1] + SMALLEST_GAP)


@once_per_dataset
def may_lose_a_column(dataset: Dataset) -> bool:
    """Whether any choice of training rows would. Two rows with close values are one such.

    It needs no kernel, because a study asks before it starts its workers.
    """
    numeric = np.flatnonzero(dataset.levels == 0)
    return any(_too_close(np.sort(dataset.X[:, attribute])).any() for attribute in numeric)


@once_per_dataset
def find_crowding(dataset: Dataset) -> np.ndarray:
    """By attribute: values that are more ranks apart than this are never too close."""
    columns, crowding = sorted_columns(dataset), np.zeros(len(dataset.levels), np.int64)
    close_before = np.flatnonzero(_too_close(columns.distinct)).searchsorted(columns.bounds)
    for attribute in np.flatnonzero(close_before[1:] > close_before[:-1]):
        values = columns.distinct[columns.bounds[attribute] : columns.bounds[attribute + 1]]
        reached = values.searchsorted(values + SMALLEST_GAP, side="right")
        crowding[attribute] = (reached - np.arange(len(values))).max() - 1
    return crowding


@inlined
def apart(values: np.ndarray, crowding: int, below: int, above: int) -> bool:
    """Whether a cut may lie between two ranks. It seldom needs to look at their values."""
    if np.uint64(above - below - 1) < np.uint64(crowding):
        return values[below] + SMALLEST_GAP < values[above]
    return below < above


@inner
def is_lost(columns: SortedColumns, trains: np.ndarray, attribute: int) -> bool:
    """Judged by the rows that `trains` marks."""
    previous, gaps, stretch, longest = np.nan, 0, 0, 0
    for position in range(len(trains)):
        row = np.uint32(columns.order[attribute, position])
        rank = columns.ranks[attribute, row]
        if trains[row] and rank >= 0:
            value = columns.distinct[np.uint64(columns.bounds[attribute] + rank)]
            gaps += value > previous
            stretch = 0 if previous + SMALLEST_GAP < value else stretch + (value > previous)
            previous, longest = value, stretch if stretch > longest else longest
    return longest > LONGEST_STRETCH * gaps
