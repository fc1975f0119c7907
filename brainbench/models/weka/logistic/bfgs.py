"""BFGS, with the line search and the stopping rules that give Weka's probabilities.

Where classes can be separated the objective is almost flat, and the path decides the predictions.
So every constant here matters, and so does starting each fit afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.weka.logistic.curvature import (
    Curvature,
    combine,
    descent,
    dot,
    scale,
    update,
)
from brainbench.models.weka.logistic.likelihood import Problem, evaluate

TINY = 2.0**-26
SUFFICIENT_FALL = 1e-4
SUFFICIENT_FLATTENING = 0.9
SHORTEST_STEP = 1e-6  # relative to the coefficients
LONGEST_STEP = 100.0  # times the gradient's length, or the number of coefficients


class Vectors(NamedTuple):
    point: np.ndarray
    gradient: np.ndarray
    direction: np.ndarray
    trial: np.ndarray
    trial_gradient: np.ndarray
    step: np.ndarray
    change: np.ndarray


@inlined
def _at_least(value: float, floor: float) -> float:
    """`floor` if `value` is NaN."""
    return value if value > floor else floor


@inlined
def _at_most(value: float, ceiling: float) -> float:
    return ceiling if value > ceiling else value


@inner
def _relative_size(vector: np.ndarray, point: np.ndarray) -> float:
    largest = 0.0
    for index in range(len(point)):
        largest = _at_least(abs(vector[index]) / _at_least(abs(point[index]), 1.0), largest)
    return largest


@inner
def _try(problem: Problem, vectors: Vectors, length: float) -> tuple[float, float]:
    """The objective and its slope, this far along the direction."""
    combine(vectors.point, length, vectors.direction, vectors.trial)
    loss = evaluate(problem, vectors.trial, vectors.trial_gradient)
    return loss, dot(vectors.trial_gradient, vectors.direction)


@inlined
def _backtrack(
    slope: float, length: float, rise: float, before: float, rise_before: float
) -> float:
    """The minimum of the parabola through one trial, or of the cubic through the last two."""
    excess = (rise - length * slope) / (length * length)
    if before == 0:
        return _at_least(-slope / (2 * excess), 0.1 * length)
    excess_before = (rise_before - before * slope) / (before * before)
    cubic = (excess - excess_before) / (length - before)
    square = (length * excess_before - before * excess) / (length - before)
    root = math.sqrt(_at_least(square * square - 3 * cubic * slope, 0.0))
    lowest = (root - square) / (3 * cubic) if cubic else -slope / (2 * square)
    return _at_least(_at_most(lowest, 0.5 * length), 0.1 * length)


@inner
def _search_line(
    problem: Problem, vectors: Vectors, start: float, slope: float, longest: float
) -> float:
    """Leave the step's end in `trial`, and return the objective there; NaN if none was found.

    `low` is the longest step so far that fell enough, and `high` the shortest that did not.
    """
    shortest = SHORTEST_STEP / _relative_size(vectors.direction, vectors.point)
    length, low, low_loss, low_slope, high, high_loss = 1.0, 0.0, start, slope, 0.0, start
    while True:
        loss, end_slope = _try(problem, vectors, length)
        narrowing = low > 0 and high > 0
        if loss <= start + SUFFICIENT_FALL * length * slope:
            if end_slope >= SUFFICIENT_FLATTENING * slope or (high == 0 and length >= longest):
                return loss
            low, low_loss, low_slope = length, loss, end_slope
            if high == 0:
                length = _at_most(2 * length, longest)
                continue
        elif low == 0:
            if not length >= shortest > 0:
                return np.nan
            shorter = _backtrack(slope, length, loss - start, high, high_loss - start)
            length, high, high_loss = shorter, length, loss
            continue
        else:
            high, high_loss = length, loss
        width = high - low
        if narrowing and width < shortest:
            return _try(problem, vectors, low)[0]
        lowest = -low_slope * width * width / (2 * (high_loss - low_loss - low_slope * width))
        length = low + _at_most(_at_least(lowest, 0.2 * width), width)
        if not low < length < high:  # rounding has closed the bracket
            return _try(problem, vectors, low)[0]


@inner
def minimize(
    problem: Problem, curvature: Curvature, vectors: Vectors, n_coefficients: int, iterations: int
) -> bool:
    """Move `vectors.point` downhill, from no known curvature. False if `iterations` ran out."""
    point, gradient, direction, trial, trial_gradient, step, change = vectors
    loss, n_updates = evaluate(problem, point, gradient), np.int64(0)
    reach = LONGEST_STEP * _at_least(math.sqrt(dot(gradient, gradient)), float(n_coefficients))
    for _ in range(iterations):
        descent(curvature, n_updates, gradient, direction)
        length = math.sqrt(dot(direction, direction))
        if length > reach:
            scale(reach / length, direction, direction)
        slope = dot(gradient, direction)
        if not slope < -TINY:
            return True
        loss = _search_line(problem, vectors, loss, slope, _at_least(reach / length, 1.0))
        if math.isnan(loss):
            return True
        combine(trial, -1.0, point, step)
        combine(trial_gradient, -1.0, gradient, change)
        scale(1.0, trial, point)
        scale(1.0, trial_gradient, gradient)
        steepest, product = 0.0, dot(step, change)
        for index in range(len(point)):
            own = abs(gradient[index]) * _at_least(abs(direction[index]), 1.0)
            steepest = _at_least(own, steepest)
        if abs(product) < TINY or _relative_size(step, point) < TINY:
            return True
        if steepest / _at_least(loss, 1.0) < TINY:
            return True
        if product >= TINY * _at_least(math.sqrt(dot(step, step) * dot(change, change)), 1.0):
            update(curvature, n_updates, step, change)
            n_updates += 1
    return False
