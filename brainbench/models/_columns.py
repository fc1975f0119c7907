"""The kernels behind `columns`."""

import numpy as np

from brainbench.compiled.jit import kernel


@kernel(_nrt=False)
def _find_ranks(column: np.ndarray, distinct: np.ndarray, ranks: np.ndarray) -> None:
    """A binary search for every row, one step at a time so that none waits for its last load."""
    for row in range(len(column)):
        ranks[row] = 0
    span = len(distinct)
    while span > 1:
        half = span >> 1
        ahead = distinct[half:]
        for row in range(len(column)):
            ranks[row] += half * (ahead[np.uint32(ranks[row])] <= column[row])
        span -= half
    for row in range(len(column)):
        ranks[row] = -1 if np.isnan(column[row]) else ranks[row]


@kernel(_nrt=False)
def _order_by_rank(ranks: np.ndarray, places: np.ndarray, order: np.ndarray) -> None:
    """A counting sort. `places` starts as zeros; rank -1 indexes its end, so missing goes last."""
    for rank in ranks:
        places[rank] += 1
    start = 0
    for rank in range(len(places)):
        places[rank], start = start, start + places[rank]
    for row, rank in enumerate(ranks):
        order[np.uint32(places[rank])] = row
        places[rank] += 1


@kernel
def rank_columns(
    values: np.ndarray,
    levels: np.ndarray,
    ascending: np.ndarray,
    filled: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Fill the order, ranks, distinct values and bounds of some attributes.

    `values` is attributes × rows, and `ascending` holds its numeric attributes, sorted.
    """
    order, ranks, distinct, bounds = filled
    numeric = 0
    for attribute in range(len(values)):
        found, count = distinct[bounds[attribute] :], np.int64(levels[attribute])
        for level in range(count):
            found[level] = level
        if count == 0:
            previous = np.nan
            for value in ascending[numeric]:
                if np.isnan(value):
                    break
                count += value != previous
                found[np.uint64(count - 1)] = previous = value
            numeric += 1
        bounds[attribute + 1] = bounds[attribute] + count
        _find_ranks(values[attribute], found[:count], ranks[attribute])
        _order_by_rank(ranks[attribute], np.zeros(count + 1, np.int32), order[attribute])
