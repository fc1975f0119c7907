"""Matrix products on *sheets*: float32 arrays with a line for each unit and a lane for each row.

A line is one vector. Unlike a BLAS, this sums in one fixed order, so a row's result does not
depend on its neighbours or on the number of threads, and it skips lines at no cost.
"""

import math

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import Lanes, aligned_zeros, fma, load, store, zeros

LANES = 32


def blank(*shape: int) -> np.ndarray:
    return aligned_zeros(math.prod(shape)).reshape(shape)


@inlined
def get(sheet: np.ndarray, index: int) -> Lanes:
    """Line `index` of a C-ordered array, whatever its shape."""
    return load(sheet, index * LANES, zeros(LANES))


@inlined
def put(sheet: np.ndarray, index: int, line: Lanes) -> None:
    store(sheet, index * LANES, line)


@inner
def combine(weights: np.ndarray, picked: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """`out = weights[picked].T @ inputs[picked]`, for weights with a multiple of 4 columns."""
    for block in range(weights.shape[1] // 4):
        unit = 4 * block
        first = second = third = fourth = zeros(LANES)
        for index in picked:
            line = get(inputs, index)
            first = fma(weights[index, unit], line, first)
            second = fma(weights[index, unit + 1], line, second)
            third = fma(weights[index, unit + 2], line, third)
            fourth = fma(weights[index, unit + 3], line, fourth)
        put(out, unit, first)
        put(out, unit + 1, second)
        put(out, unit + 2, third)
        put(out, unit + 3, fourth)


@inner
def project(weights: np.ndarray, picked: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """`out[picked] = weights[picked] @ inputs`."""
    last = len(picked) - 1
    for start in range(0, len(picked), 4):
        one, two = picked[start], picked[min(start + 1, last)]
        three, four = picked[min(start + 2, last)], picked[min(start + 3, last)]
        first = second = third = fourth = zeros(LANES)
        for unit in range(weights.shape[1]):
            line = get(inputs, unit)
            first = fma(weights[one, unit], line, first)
            second = fma(weights[two, unit], line, second)
            third = fma(weights[three, unit], line, third)
            fourth = fma(weights[four, unit], line, fourth)
        put(out, one, first)
        put(out, two, second)
        put(out, three, third)
        put(out, four, fourth)
