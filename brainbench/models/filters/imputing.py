"""What replaces a missing value: the mean of a numeric attribute, the mode of a nominal one."""

import numpy as np

from brainbench.compiled.jit import kernel

_SHRINK = 2.0**-32  # exact, and keeps a sum of huge values finite


@kernel
def means_and_modes(
    expanded: np.ndarray, rows: np.ndarray, levels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """One for each column that `indicators.expand` made. Of tied modes, the first is taken.

    `weights` has one for each row of `expanded`.
    """
    fill, known = np.zeros(expanded.shape[1]), np.zeros(expanded.shape[1])
    for row in rows:
        weight = weights[np.uint32(row)]
        for column in range(len(fill)):
            value = expanded[np.uint32(row), column]
            fill[column] += value * _SHRINK * weight if value == value else 0.0
            known[column] += weight if value == value else 0.0
    first = 0
    for count in levels:
        end = first + (count if count > 2 else 1)
        mode = first
        for column in range(first, end):
            mode = column if fill[column] > fill[mode] else mode
        mean = fill[first] / known[first] / _SHRINK if known[first] else 0.0
        for column in range(first, end):
            if count > 2:
                fill[column] = column == mode
            else:
                fill[column] = np.float64(mean > 0.5) if count else mean
        first = end
    return fill
