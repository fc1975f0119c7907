import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.compiled.search import count_below, count_up_to


@kernel
def both(ascending, value):
    return count_below(ascending, value), count_up_to(ascending, value)


def test_counts_are_those_of_a_scan():
    rng = np.random.default_rng(0)
    for size in range(20):
        ascending = np.sort(rng.integers(8, size=size)).astype(float)
        for value in (*np.arange(-1, 9, 0.5), np.nan):
            assert both(ascending, value) == ((ascending < value).sum(), (ascending <= value).sum())
