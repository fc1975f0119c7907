"""The boosted network's passes over the training rows.

Four members are trained side by side, each with a quarter of the rows held out. A vector's 16
lanes are four classes of four members each, and a row's probabilities take as many vectors as its
classes need. An edge's votes multiply them, which spares an exponential for each row.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from brainbench.compiled import simd
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.simd import LANES
from brainbench.compiled.vector_ir import lanewise, shuffle

MEMBERS = 4
_LEAST_PROBABILITY = 1e-12  # keeps the arithmetic clear of subnormal numbers, which are slow
#: From `MEMBERS - 1 - member` on: 0 in that member's lanes, and 1 in the others.
_IN_TRAINING = np.tile(np.array([1] * (MEMBERS - 1) + [0], np.float32), LANES // MEMBERS + 1)


class Rows(NamedTuple):
    """Row `r` is held out from member `r % MEMBERS`."""

    beliefs: np.ndarray  # float32, flat: rows × classes (padded) × members
    labels: np.ndarray
    truths: np.ndarray  # float32: the lanes of class `k`'s right answer start at `width - 4 * k`
    width: int  # lanes in a row
    in_training: np.ndarray  # `_IN_TRAINING`


def new_rows(labels: np.ndarray, prior: np.ndarray) -> Rows:
    width = -(-len(prior) * MEMBERS // LANES) * LANES
    beliefs, truths = simd.aligned_zeros(len(labels) * width), np.zeros(2 * width, np.float32)
    beliefs.reshape(-1, width)[:, : len(prior) * MEMBERS] = prior.repeat(MEMBERS)
    truths[width : width + MEMBERS] = 1
    return Rows(beliefs, labels, truths, width, _IN_TRAINING)


@intrinsic
def _over_total(_: Any, vector: Any) -> Any:
    """In each lane, 1 over the sum of its member's four lanes."""

    def emit(builder: Any, total: Any) -> Any:
        for distance in (MEMBERS, 2 * MEMBERS):
            partners = [lane ^ distance for lane in range(LANES)]
            total = builder.fadd(total, shuffle(builder, total, total, partners))
        return builder.fdiv(total.type([1.0] * LANES), total)

    return lanewise(emit, vector)


@inlined
def _sum_errors(rows: Rows, width: int, first: int, edges: np.ndarray, sums: tuple) -> None:
    like, (errors, curvatures) = simd.zeros(LANES), sums
    for place in range(len(edges)):
        row, edge = first + place, edges[place] * width
        in_training = simd.load(rows.in_training, ~row & (MEMBERS - 1), like)
        truth = width - MEMBERS * simd.item(rows.labels, row)
        for lane in range(0, width, LANES):
            belief = simd.load(rows.beliefs, row * width + lane, like)
            error = simd.load(rows.truths, truth + lane, like) - belief
            total = simd.fma(error, in_training, simd.load(errors, edge + lane, like))
            simd.store(errors, edge + lane, total)
            total = simd.fma(
                belief * in_training, 1 - belief, simd.load(curvatures, edge + lane, like)
            )
            simd.store(curvatures, edge + lane, total)


@inner
def sum_errors(rows: Rows, first: int, edges: np.ndarray, sums: tuple) -> None:
    """Each edge's slope and curvature of the log loss, over the rows from `first` on."""
    errors, curvatures = sums
    for lane in range(len(errors)):
        errors[lane] = curvatures[lane] = 0
    if rows.width == LANES:  # a constant width removes the inner loop
        _sum_errors(rows, LANES, first, edges, sums)
    else:
        _sum_errors(rows, rows.width, first, edges, sums)


@inlined
def _apply_factors(beliefs: np.ndarray, width: int, edges: np.ndarray, factors: np.ndarray) -> None:
    like = simd.zeros(LANES)
    for row in range(len(edges)):
        start, edge, total = row * width, edges[row] * width, like
        for lane in range(0, width, LANES):
            factor = simd.load(factors, edge + lane, like)
            total = simd.fma(simd.load(beliefs, start + lane, like), factor, total)
        scale = _over_total(total)
        for lane in range(0, width, LANES):
            belief = simd.load(beliefs, start + lane, like) * simd.load(factors, edge + lane, like)
            simd.store(beliefs, start + lane, simd.fma(belief, scale, _LEAST_PROBABILITY))


@inner
def apply_factors(rows: Rows, edges: np.ndarray, factors: np.ndarray) -> None:
    if rows.width == LANES:
        _apply_factors(rows.beliefs, LANES, edges, factors)
    else:
        _apply_factors(rows.beliefs, rows.width, edges, factors)


@kernel(_nrt=False, fastmath={"reassoc"})
def gain(sums: tuple, ridge: float) -> np.float32:
    """Twice the fall in loss that a Newton step promises, less what chance alone would give."""
    (errors, curvatures), total = sums, np.float32(0)
    for lane in range(len(errors)):
        signal = errors[lane] * errors[lane] - curvatures[lane]
        total += signal / (curvatures[lane] + np.float32(ridge))
    return total


@inner
def newton_step(sums: tuple, rate: float, ridge: float) -> None:
    """Turn the slopes into votes, and the curvatures into the factors exp(vote)."""
    errors, curvatures = sums
    one = np.float32(1)
    for lane in range(len(errors)):
        vote = np.float32(rate) * errors[lane] / (curvatures[lane] + np.float32(ridge))
        errors[lane] = vote = min(max(vote, -one), one)
        factor = one
        for degree in range(7, 0, -1):  # Taylor's series vectorises, which exp does not
            factor = one + factor * vote * np.float32(1 / degree)
        curvatures[lane] = factor


@inner
def held_out_loss(rows: Rows) -> float:
    """The mean log loss of each row under the member that never learns from it."""
    total = 0.0
    for row, label in enumerate(rows.labels):
        total -= np.log(rows.beliefs[row * rows.width + MEMBERS * label + row % MEMBERS])
    return total / len(rows.labels)
