"""The kernel behind `columns`."""

import numpy as np

from brainbench.compiled.jit import kernel


@kernel
def rank_columns(
    values: np.ndarray,
    levels: np.ndarray,
    any_order: np.ndarray,
    filled: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Fill the order, ranks, distinct values and bounds of some attributes.

    `values` is attributes × rows. `any_order` sorts each numeric one, with ties in any order.
    """
    order, ranks, distinct, bounds = filled
    n_rows = values.shape[1]
    numeric = 0
    for attribute in range(len(values)):
        column, rank_of, found = values[attribute], ranks[attribute], distinct[bounds[attribute] :]
        count = levels[attribute]
        if count:
            for level in range(count):
                found[level] = level
            for row in range(n_rows):
                rank_of[row] = -1 if np.isnan(column[row]) else int(column[row])
        else:
            previous = np.nan
            for row in any_order[numeric]:
                value = column[row]
                if np.isnan(value):
                    rank_of[row] = -1
                    continue
                count += value != previous
                found[count - 1] = previous = value
                rank_of[row] = count - 1
            numeric += 1
        bounds[attribute + 1] = bounds[attribute] + count

        # A counting sort puts ties in row order. Rank -1 indexes the end, so missing goes last.
        places = np.zeros(count + 1, np.int32)
        for rank in rank_of:
            places[rank] += 1
        start = 0
        for rank in range(count + 1):
            places[rank], start = start, start + places[rank]
        for row, rank in enumerate(rank_of):
            order[attribute, places[rank]] = row
            places[rank] += 1
