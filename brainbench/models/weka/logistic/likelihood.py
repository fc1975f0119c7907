"""The penalised negative log-likelihood, its gradient, and the probabilities.

The last class scores 0. Coefficients are flat: for each other class its intercept, then one for
each column.
"""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, load, spread
from brainbench.compiled.exponential import exp_negative_in_full
from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import aligned_zeros, fma, if_above, if_unequal, lane_sum, store
from brainbench.models.weka.logistic.columns import Columns, standardized

BLOCK = 8 * LANES  # rows, which stay in the cache from their scores to their gradient


class Problem(NamedTuple):
    """Rows are filled up to whole blocks with rows of weight 0."""

    blocks: np.ndarray  # blocks × (1 + columns) × BLOCK; the first column is all ones
    labels: np.ndarray  # float64
    weights: np.ndarray
    n_rows: int
    ridge: float
    residuals: np.ndarray  # classes × BLOCK of scratch
    sums: np.ndarray  # LANES of scratch


def aligned(*shape: int) -> np.ndarray:
    return aligned_zeros(2 * math.prod(shape)).view(np.float64).reshape(shape)


def new_problem(
    columns: Columns,
    expanded: np.ndarray,
    labelling: tuple[np.ndarray, np.ndarray, int],
    ridge: float,
) -> Problem:
    """`labelling` is each row's class, its weight, and the number of classes."""
    n_rows, n_blocks = len(expanded), -(-len(expanded) // BLOCK)
    blocks = aligned(n_blocks, 1 + len(columns.used), BLOCK)
    _fill_blocks(columns, expanded, blocks)
    labels, weights = np.zeros((2, n_blocks * BLOCK))
    labels[:n_rows], weights[:n_rows], n_classes = labelling
    residuals = aligned(n_classes, BLOCK)
    return Problem(blocks, labels, weights, n_rows, ridge, residuals, np.empty(LANES))


@inner
def _fill_blocks(columns: Columns, expanded: np.ndarray, blocks: np.ndarray) -> None:
    for first in range(0, len(expanded), 8):  # a cache line of each column at a time
        block, stop = blocks[first // BLOCK], min(first + 8, len(expanded))
        for index in range(-1, len(columns.used)):
            for row in range(first, stop):
                value = standardized(columns, expanded[row], index) if index >= 0 else 1.0
                block[np.uint64(index + 1), np.uint64(row % BLOCK)] = value


@inlined
def _score(block: np.ndarray, coefficients: np.ndarray, n_rows: int, scores: np.ndarray) -> None:
    """Two vectors of rows at a time, so that each sum has another to overlap with."""
    for at in range(0, n_rows, 2 * LANES):
        for label in range(len(scores) - 1):
            own, first, second = coefficients[label * len(block) :], spread(0.0), spread(0.0)
            for column in range(len(block)):
                first = fma(load(block, column * BLOCK + at), own[column], first)
                second = fma(load(block, column * BLOCK + at + LANES), own[column], second)
            store(scores, label * BLOCK + at, first)
            store(scores, label * BLOCK + at + LANES, second)


@inlined
def _to_residuals(problem: Problem, first_row: int, at: int) -> float:
    """Turn the scores of `LANES` rows into their weighted residuals, and return their loss."""
    scores, last = problem.residuals, len(problem.residuals) - 1
    labels, weights = load(problem.labels, first_row + at), load(problem.weights, first_row + at)
    highest = true = total = spread(0.0)
    store(scores, last * BLOCK + at, highest)
    for label in range(last):
        score = load(scores, label * BLOCK + at)
        highest = if_above(score, highest, score, highest)
        true = if_unequal(labels, label, true, score)
    for label in range(last + 1):
        odds = exp_negative_in_full(load(scores, label * BLOCK + at) - highest)
        store(scores, label * BLOCK + at, odds)
        total = total + odds
    shares = weights / total
    for label in range(last):
        expected = load(scores, label * BLOCK + at) * shares
        store(scores, label * BLOCK + at, if_unequal(labels, label, expected, expected - weights))

    # Neighbours of equal weight share a logarithm.
    store(problem.sums, 0, total)
    loss, product, own = (
        lane_sum((highest - true) * weights),
        1.0,
        problem.weights[first_row + at :],
    )
    for lane in range(LANES):
        product *= problem.sums[lane]
        if lane == LANES - 1 or own[lane] != own[lane + 1]:
            loss += own[lane] * math.log(product)
            product = 1.0
    return loss


@inner
def evaluate(problem: Problem, coefficients: np.ndarray, gradient: np.ndarray) -> float:
    """Return the objective, and write its gradient."""
    width, residuals, loss = problem.blocks.shape[1], problem.residuals, 0.0
    for label in range(len(residuals) - 1):
        gradient[label * width] = 0
        for index in range(label * width + 1, (label + 1) * width):
            gradient[index] = 2 * problem.ridge * coefficients[index]
            loss += problem.ridge * coefficients[index] * coefficients[index]
    for first_row in range(0, problem.n_rows, BLOCK):
        block, n_rows = problem.blocks[first_row // BLOCK], min(BLOCK, problem.n_rows - first_row)
        _score(block, coefficients, n_rows, residuals)
        for at in range(0, n_rows, LANES):
            loss += _to_residuals(problem, first_row, at)
        for column in range(width):
            for label in range(len(residuals) - 1):
                total = spread(0.0)
                for at in range(0, n_rows, LANES):
                    values = load(block, column * BLOCK + at)
                    total = fma(values, load(residuals, label * BLOCK + at), total)
                gradient[np.uint64(label * width + column)] += lane_sum(total)
    return loss


@inner
def predict(
    columns: Columns, coefficients: np.ndarray, expanded: np.ndarray, probabilities: np.ndarray
) -> None:
    """`coefficients` is (1 + columns) × classes here, the last class included."""
    for row in range(len(expanded)):
        scores, values, highest, total = probabilities[row], expanded[row], 0.0, 0.0
        for label in range(len(scores)):
            scores[label] = coefficients[0, label]
        for index in range(len(columns.used)):
            value, own = standardized(columns, values, index), coefficients[index + 1]
            for label in range(len(scores)):
                scores[label] += value * own[label]
        for score in scores:
            highest = score if score > highest else highest
        for label in range(len(scores)):
            scores[label] = math.exp(scores[label] - highest)
            total += scores[label]
        for label in range(len(scores)):
            scores[label] /= total
