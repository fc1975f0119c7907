"""Binary search without a branch on the data, which the processor could not predict."""

import numpy as np

from brainbench.compiled.jit import inlined


@inlined
def _count(ascending: np.ndarray, value: float, or_equal: bool) -> int:
    count, span = 0, len(ascending)
    while span > 1:
        half = span >> 1
        probe = ascending[np.uint64(count + half - 1)]
        count += half * (probe <= value if or_equal else probe < value)
        span -= half
    if span:
        probe = ascending[np.uint64(count)]
        count += probe <= value if or_equal else probe < value
    return count


@inlined
def count_below(ascending: np.ndarray, value: float) -> int:
    """How many of `ascending` are less than `value`. None are less than NaN."""
    return _count(ascending, value, False)


@inlined
def count_up_to(ascending: np.ndarray, value: float) -> int:
    """How many of `ascending` are at most `value`."""
    return _count(ascending, value, True)
