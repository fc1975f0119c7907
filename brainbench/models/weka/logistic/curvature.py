"""BFGS's estimate of the inverse Hessian, as a matrix or as the updates that would make it.

Both start from the identity and give the same directions, until the updates outgrow their memory
(Nocedal and Wright 2006, equation 6.17 and algorithm 7.4). Vectors are filled up with zeros to a
multiple of `LANES`.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, load, spread
from brainbench.compiled.jit import inner
from brainbench.compiled.simd import fma, lane_sum, store
from brainbench.models.weka.logistic.likelihood import aligned

MOST_DENSE = 256  # coefficients; beyond that the updates are also quicker than the matrix
MOST_REMEMBERED = 2**25  # numbers in all the updates
FEWEST_UPDATES = 5


class Curvature(NamedTuple):
    """One form is in use, and the other's arrays are empty."""

    matrix: np.ndarray
    steps: np.ndarray  # a ring of the latest updates
    changes: np.ndarray  # in the gradient, over those steps
    products: np.ndarray  # of each step and its change
    scratch: np.ndarray


def new_curvature(n_coefficients: int, size: int, most_updates: int) -> Curvature:
    dense = n_coefficients <= MOST_DENSE
    kept = 0 if dense else min(most_updates, max(MOST_REMEMBERED // (2 * size), FEWEST_UPDATES))
    steps, changes = aligned(2, kept, size)
    matrix = aligned(n_coefficients * dense, size)
    return Curvature(matrix, steps, changes, np.empty(kept), np.zeros(max(kept, size)))


@inner
def dot(first: np.ndarray, second: np.ndarray) -> float:
    total = spread(0.0)
    for at in range(0, len(first), LANES):
        total = fma(load(first, at), load(second, at), total)
    return lane_sum(total)


@inner
def combine(base: np.ndarray, factor: float, other: np.ndarray, result: np.ndarray) -> None:
    """`result = base + factor * other`."""
    for at in range(0, len(base), LANES):
        store(result, at, fma(load(other, at), factor, load(base, at)))


@inner
def scale(factor: float, vector: np.ndarray, result: np.ndarray) -> None:
    for at in range(0, len(vector), LANES):
        store(result, at, load(vector, at) * factor)


@inner
def update(curvature: Curvature, n_updates: int, step: np.ndarray, change: np.ndarray) -> None:
    """Add an update to the `n_updates` that count."""
    matrix, product = curvature.matrix, dot(step, change)
    if len(curvature.steps):
        place = n_updates % len(curvature.steps)
        scale(1.0, step, curvature.steps[place])
        scale(1.0, change, curvature.changes[place])
        curvature.products[place] = product
        return
    mapped = curvature.scratch
    for index in range(len(matrix)):
        if n_updates == 0:
            scale(0.0, step, matrix[index])
            matrix[index, index] = 1
        mapped[index] = dot(matrix[index], change)
    factor = 1 + dot(mapped, change) / product
    for index in range(len(matrix)):
        row = matrix[index]
        combine(row, (factor * step[index] - mapped[index]) / product, step, row)
        combine(row, -step[index] / product, mapped, row)


@inner
def descent(
    curvature: Curvature, n_updates: int, gradient: np.ndarray, direction: np.ndarray
) -> None:
    """Write the quasi-Newton `direction`, from the first `n_updates` updates."""
    matrix, steps, changes, products, factors = curvature
    scale(-1.0, gradient, direction)
    if len(steps) == 0:
        for index in range(len(matrix) if n_updates else 0):
            direction[index] = -dot(matrix[index], gradient)
        return
    oldest = n_updates - len(steps) if n_updates > len(steps) else 0
    for age in range(n_updates - 1, oldest - 1, -1):
        place = age % len(steps)
        factors[place] = dot(steps[place], direction) / products[place]
        combine(direction, -factors[place], changes[place], direction)
    if oldest:  # the latest update's scale stands in for those that are forgotten
        place = (n_updates - 1) % len(steps)
        scale(products[place] / dot(changes[place], changes[place]), direction, direction)
    for age in range(oldest, n_updates):
        place = age % len(steps)
        factor = factors[place] - dot(changes[place], direction) / products[place]
        combine(direction, factor, steps[place], direction)
