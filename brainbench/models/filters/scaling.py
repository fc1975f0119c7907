"""Columns scaled by their range. All of it is worked in halves, which cannot overflow."""

import numpy as np

from brainbench.compiled.jit import kernel

_NEGLIGIBLE = 1e-15  # products of less would be denormal in float32, which is slow
_FARTHEST = 1e25  # test values stop here, so that their sums stay finite in float32


@kernel
def find_ranges(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The lowest and the highest known value of each column in `rows`; ∞ and −∞ if it has none."""
    ranges = np.empty((2, X.shape[1]))
    lows, highs = ranges[0], ranges[1]
    for column in range(len(lows)):
        lows[column], highs[column] = np.inf, -np.inf
    for row in rows:
        for column in range(len(lows)):
            value = X[np.uint32(row), column]
            lows[column] = value if value < lows[column] else lows[column]
            highs[column] = value if value > highs[column] else highs[column]
    return ranges


@kernel
def to_unit_range(X: np.ndarray, fill: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Each range becomes 0 to 1, and a constant 0. A missing value is first replaced by `fill`."""
    scaled = np.empty(X.shape)
    for row in range(len(X)):
        for column in range(len(fill)):
            value = X[row, column]
            value = value if value == value else fill[column]
            low, high = ranges[0, column] * 0.5, ranges[1, column] * 0.5
            scaled[row, column] = (value * 0.5 - low) / (high - low) if high > low else 0.0
    return scaled


@kernel
def to_signed_range(X: np.ndarray, rows: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """`rows` in float32. Each range becomes -1 to 1, and a constant or a missing value 0."""
    scaled = np.empty((len(rows), X.shape[1]), np.float32)
    middles, reaches = np.empty(X.shape[1]), np.empty(X.shape[1])
    for column in range(len(middles)):
        low, high = ranges[0, column] * 0.5, ranges[1, column] * 0.5
        middles[column] = high + low  # NaN if no value was known: the column is always missing
        reaches[column] = high - low if high > low else 1.0
    for position in range(len(rows)):
        values = X[rows[position]]
        for column in range(len(values)):
            value = (values[column] - middles[column]) / reaches[column]
            value = value if abs(value) > _NEGLIGIBLE else 0.0
            scaled[position, column] = max(-_FARTHEST, min(value, _FARTHEST))
    return scaled
