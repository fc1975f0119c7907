"""The columns that the regression sees: imputed, without the useless ones, and standardised."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, kernel
from brainbench.models.filters.imputing import means_and_modes
from brainbench.models.filters.scaling import find_ranges

MOST_DISTINCT = 0.99  # of the rows; a nominal attribute with more values only names them
_FARTHEST = 1e150  # test values stop here, so that their scores stay finite


class Columns(NamedTuple):
    """Those of `indicators.expand` that are used. All but `used` has one entry for each."""

    used: np.ndarray
    fill: np.ndarray
    half_means: np.ndarray  # halves cannot overflow in a difference
    half_deviations: np.ndarray
    n_wekas: int  # Weka also keeps the indicators of values that no row has


@inlined
def standardized(columns: Columns, values: np.ndarray, index: int) -> float:
    value = values[np.uint64(columns.used[index])]
    value = value if value == value else columns.fill[index]
    value = (value * 0.5 - columns.half_means[index]) / columns.half_deviations[index]
    return _FARTHEST if value > _FARTHEST else -_FARTHEST if value < -_FARTHEST else value


@kernel
def choose_columns(
    expanded: np.ndarray, levels: np.ndarray, weights: np.ndarray, standardize: bool
) -> Columns:
    """From the training rows alone."""
    rows = np.empty(len(expanded), np.int32)
    for row in range(len(rows)):
        rows[row] = row
    fill, ranges = means_and_modes(expanded, rows, levels, weights), find_ranges(expanded, rows)
    used, kept = np.empty(len(fill), np.int64), np.empty((3, len(fill)))
    first = n_used = n_wekas = 0
    for count in levels:
        end, before = first + (count if count > 2 else 1), n_used
        for column in range(first, end):
            low, high = ranges[0, column] * 0.5, ranges[1, column] * 0.5
            used[n_used], kept[0, n_used] = column, fill[column]
            kept[1, n_used] = low if standardize else 0.0
            kept[2, n_used] = high - low if standardize else 0.5
            n_used += low < high
        if count and (2 if count == 2 else n_used - before) > MOST_DISTINCT * len(rows):
            n_used = before
        n_wekas += (end - first) * (n_used > before)
        first = end
    columns = Columns(used[:n_used], kept[0, :n_used], kept[1, :n_used], kept[2, :n_used], n_wekas)
    if standardize:
        _standardize(columns, expanded, weights)
    return columns


@kernel
def _standardize(columns: Columns, expanded: np.ndarray, weights: np.ndarray) -> None:
    """`columns` comes scaled to [0, 1], where no square overflows and no digits cancel."""
    sums, squares, total = np.zeros(len(columns.used)), np.zeros(len(columns.used)), 0.0
    for row in range(len(expanded)):
        values, weight = expanded[row], weights[row]
        total += weight
        for index in range(len(sums)):
            value = standardized(columns, values, index)
            sums[index] += weight * value
            squares[index] += weight * value * value
    for index in range(len(sums)):
        mean = sums[index] / total
        variance = (squares[index] - mean * sums[index]) / (total - 1 if total > 1 else total)
        columns.half_means[index] += mean * columns.half_deviations[index]
        columns.half_deviations[index] *= np.sqrt(variance) if variance > 0 else 1.0
