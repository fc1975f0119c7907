"""The SVM's kernel function, between one point and a panel of `LANES` points.

A panel holds its points column by column. Distances are taken in doubles, from differences,
since unscaled columns such as timestamps would lose all their digits in |a|² + |b|² − 2a·b.
"""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.models.weka._svm_lanes import (
    LANES,
    Lanes,
    if_above,
    load,
    low_bits_as_exponent,
    multiply_add,
    spread,
    store,
)

KINDS = ("linear", "poly", "rbf", "sigmoid")
LINEAR, POLY, RBF, SIGMOID = range(4)

_TAYLOR = tuple(1 / math.factorial(power) for power in range(9, -1, -1))
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding it leaves a biased exponent in the lowest bits
_LN2 = math.log(2)
_LOWEST_EXPONENT = -708.0


class KernelFunction(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


@kernel
def padded(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


@kernel
def aligned(size: int) -> np.ndarray:
    """Empty doubles that start on a cache line, so that no load straddles two."""
    room = np.empty(size + 8)
    skip = (-np.int64(room.ctypes.data) & 63) >> 3
    return room[skip : skip + size]


@kernel
def pack(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The panels of `points[rows]`, end to end. The last point fills the spare lanes."""
    width = points.shape[1]
    panels = aligned(padded(len(rows)) * width)
    for position in range(padded(len(rows))):
        row = np.uint64(rows[min(position, len(rows) - 1)])
        first = position // LANES * LANES * width + position % LANES
        for column in range(width):
            panels[np.uint64(first + column * LANES)] = points[row, column]
    return panels


@kernel(forceinline=True)
def _exp_negative(exponent: Lanes) -> Lanes:
    """exp(x) for x ≤ 0, to 11 digits."""
    rounded = multiply_add(exponent, 1 / _LN2, _ROUNDER)
    rest = multiply_add(rounded - _ROUNDER, -_LN2, exponent)
    series = spread(_TAYLOR[0])
    for term in _TAYLOR[1:]:
        series = multiply_add(series, rest, term)
    return if_above(exponent, _LOWEST_EXPONENT, series * low_bits_as_exponent(rounded), 0.0)


@kernel
def _from_product(function: KernelFunction, product: Lanes) -> Lanes:
    if function.kind == LINEAR:
        return product
    base = multiply_add(product, function.gamma, function.coef0)
    if function.kind == POLY:
        power = base
        for _ in range(function.degree - 1):
            power = power * base
        return power
    sign = if_above(base, 0.0, 1.0, -1.0)
    decay = _exp_negative(base * sign * -2.0)
    return sign * (1.0 - decay) / (decay + 1.0)  # tanh


@kernel(forceinline=True)
def evaluate(
    function: KernelFunction, panels: np.ndarray, start: int, points: np.ndarray, row: int
) -> Lanes:
    """The kernel between `points[row]` and the packed points from `start` on."""
    width = points.shape[1]
    first = start * width
    total = spread(0.0)
    if function.kind == RBF:
        for column in range(width):
            gap = load(panels, first + column * LANES) - points[np.uint64(row), column]
            total = multiply_add(gap, gap, total)
        return _exp_negative(total * -function.gamma)
    for column in range(width):
        packed = load(panels, first + column * LANES)
        total = multiply_add(packed, points[np.uint64(row), column], total)
    return total if function.kind == LINEAR else _from_product(function, total)


@kernel
def diagonal(function: KernelFunction, points: np.ndarray) -> np.ndarray:
    """The kernel between each point and itself."""
    values = aligned(padded(len(points)))
    for row in range(len(values)):
        values[row] = 1.0
    if function.kind != RBF:
        for row in range(len(points)):
            square = 0.0
            for value in points[row]:
                square += value * value
            values[row] = square
        for start in range(0, len(values), LANES):
            store(values, start, _from_product(function, load(values, start)))
    return values[: len(points)]


@kernel
def fill_table(
    function: KernelFunction, points: np.ndarray, columns: np.ndarray, table: np.ndarray
) -> None:
    """`table[row, place]` becomes the kernel between points `row` and `columns[place]`."""
    panels = pack(points, columns)
    for first in range(0, len(points), LANES):  # several rows use a panel while it is at hand
        for start in range(0, len(columns), LANES):
            for row in range(first, min(first + LANES, len(points))):
                values = evaluate(function, panels, start, points, row)
                store(table, row * table.shape[1] + start, values)
