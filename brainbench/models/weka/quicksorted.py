"""Weka's quicksort, for callers that have plain values."""

import numpy as np

from brainbench.models.brain.recall_network.quicksort import ROW_BITS, new_sorter, sort


def quicksorted(values: np.ndarray) -> np.ndarray:
    """The positions of `values` in ascending order, with ties as Weka's quicksort leaves them."""
    _, keys, counts = np.unique(values, return_inverse=True, return_counts=True)
    sorter = new_sorter(len(values))
    sorter.items[:] |= keys << 32
    sorter.starts[: len(counts) + 1] = np.cumsum([0, *counts])
    sort(sorter, len(counts))
    return sorter.items & ROW_BITS
