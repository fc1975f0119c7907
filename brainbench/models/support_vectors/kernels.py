"""The SVM's kernel function, between points and a panel of `LANES` points.

A panel holds its points column by column. Distances are taken in doubles, from differences,
since unscaled columns such as timestamps would lose all their digits in |a|² + |b|² − 2a·b.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, load, spread
from brainbench.compiled.exponential import exp_negative
from brainbench.compiled.jit import inner, kernel
from brainbench.compiled.simd import Lanes, fma, if_above, store

KINDS = ("linear", "poly", "rbf", "sigmoid")
LINEAR, POLY, RBF, SIGMOID = range(4)


class KernelFunction(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


class Space(NamedTuple):
    """Prepared points, and their kernel."""

    points: np.ndarray
    row_weights: np.ndarray
    function: KernelFunction
    diagonal: np.ndarray
    table: np.ndarray  # float32 kernel values, a row for each point; empty if there is none
    places: np.ndarray  # each training point's column in `table`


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


@kernel
def _from_product(function: KernelFunction, product: Lanes) -> Lanes:
    if function.kind == LINEAR:
        return product
    base = fma(product, function.gamma, function.coef0)
    if function.kind == POLY:
        power = base
        for _ in range(function.degree - 1):
            power = power * base
        return power
    sign = if_above(base, 0.0, 1.0, -1.0)
    decay = exp_negative(base * sign * -2.0)
    return sign * (1.0 - decay) / (decay + 1.0)  # tanh


@kernel(forceinline=True)
def evaluate(
    function: KernelFunction, panels: np.ndarray, start: int, points: np.ndarray, rows: tuple
) -> tuple[Lanes, Lanes]:
    """The kernel between each of two `rows` and the packed points from `start` on.

    One row alone would leave half of the processor's arithmetic idle.
    """
    width, one, two = points.shape[1], np.uint64(rows[0]), np.uint64(rows[1])
    first = second = spread(0.0)
    if function.kind == RBF:
        for column in range(width):
            packed = load(panels, start * width + column * LANES)
            offset, other_offset = packed - points[one, column], packed - points[two, column]
            first = fma(offset, offset, first)
            second = fma(other_offset, other_offset, second)
        return exp_negative(first * -function.gamma), exp_negative(second * -function.gamma)
    for column in range(width):
        packed = load(panels, start * width + column * LANES)
        first = fma(packed, points[one, column], first)
        second = fma(packed, points[two, column], second)
    if function.kind == LINEAR:
        return first, second
    return _from_product(function, first), _from_product(function, second)


@kernel
def combine(points: np.ndarray, rows: np.ndarray, weights: np.ndarray, total: np.ndarray) -> None:
    """Add the weighted points to `total`. Under a linear kernel, that point acts for them all."""
    for index in range(len(rows)):
        row, weight = np.uint32(rows[index]), weights[index]
        for column in range(len(total)):
            total[column] += weight * points[row, column]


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
    """`table[row, place]` becomes the kernel between points `row` and `columns[place]`.

    Only the rows that `columns` names are filled.
    """
    panels = pack(points, columns)
    for first in range(0, len(columns), LANES):  # several rows use a panel while it is at hand
        for start in range(0, len(columns), LANES):
            for index in range(first, min(first + LANES, len(columns)), 2):
                row, other = columns[index], columns[min(index + 1, len(columns) - 1)]
                values, others = evaluate(function, panels, start, points, (row, other))
                store(table, row * table.shape[1] + start, values)
                store(table, other * table.shape[1] + start, others)


@kernel
def table_places(space: Space, rows: np.ndarray) -> np.ndarray:
    """The columns of `rows` in the table, with the last repeated as `pack` repeats it."""
    places = np.empty(padded(len(rows)) if len(space.table) else 0, np.uint32)
    for position in range(len(places)):
        places[position] = space.places[rows[min(position, len(rows) - 1)]]
    return places


@inner
def write_row(
    space: Space, row: int, panels: np.ndarray, places: np.ndarray, values: np.ndarray
) -> None:
    """The kernel between one point and those that have these `panels`, or `places` in the table."""
    if len(space.table):
        for position in range(len(values)):
            values[position] = space.table[np.uint64(row), places[position]]
    else:
        for start in range(0, len(values), LANES):
            lanes, _ = evaluate(space.function, panels, start, space.points, (row, row))
            store(values, start, lanes)
