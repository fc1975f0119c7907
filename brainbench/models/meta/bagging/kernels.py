"""Bags as distinct rows of a larger table, so that a model can train many of them in one batch."""

import numpy as np

from brainbench.compiled.jit import kernel


@kernel
def number_copies(rows: np.ndarray, bounds: np.ndarray, most: np.ndarray) -> np.ndarray:
    """For each of `rows`, how often it came before in its bag. `most` rises to each row's count.

    Bag `i` is `rows[bounds[i]:bounds[i + 1]]`.
    """
    numbers, seen = np.empty(len(rows), np.int32), np.empty(len(most), np.int32)
    for bag in range(len(bounds) - 1):
        for row in range(len(seen)):
            seen[row] = 0
        for index in range(np.uint64(bounds[bag]), np.uint64(bounds[bag + 1])):
            numbers[index] = seen[np.uint32(rows[index])]
            seen[np.uint32(rows[index])] += 1
        for row in range(len(seen)):
            most[row] = max(most[row], seen[row])
    return numbers
