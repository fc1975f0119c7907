"""The operations on float32 vectors that only the nets need."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from brainbench.compiled.simd import LANES
from brainbench.compiled.vector_ir import INT, call, constant, in_every_lane, lanewise, shuffle


@intrinsic
def bit(_: Any, vector: Any, position: Any) -> Any:
    """1 in each lane whose 32 bits have a one at `position`, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shift = in_every_lane(builder, context.cast(builder, args[1], position, types.int32), LANES)
        shifted = builder.lshr(builder.bitcast(args[0], shift.type), shift)
        return builder.sitofp(builder.and_(shifted, constant(INT, [1] * LANES)), args[0].type)

    return vector(vector, position), generate


@intrinsic
def put_totals(_: Any, vector: Any, lane: Any, four: Any) -> Any:
    """`vector` with the sums of `four` vectors in the lanes from `lane`, a multiple of 4, on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, pattern: Sequence[int], distance: int) -> Any:
            picked = [block + index for block in range(0, LANES, 4) for index in pattern]
            partners = [index ^ distance for index in picked]
            return builder.fadd(
                shuffle(builder, left, right, picked), shuffle(builder, left, right, partners)
            )

        first, second, third, fourth = cgutils.unpack_tuple(builder, args[2])
        woven = (0, LANES, 1, LANES + 1)
        halves = fold(first, second, woven, 2), fold(third, fourth, woven, 2)
        totals = fold(*halves, (0, 1, LANES, LANES + 1), 2)
        for distance in (4, 8):
            totals = fold(totals, totals, range(4), distance)
        wanted = in_every_lane(builder, context.cast(builder, args[1], lane, types.int32), LANES)
        blocks = constant(INT, [index & ~3 for index in range(LANES)])
        return builder.select(builder.icmp_signed("==", blocks, wanted), totals, args[0])

    return vector(vector, lane, four), generate


#: 2**r on [-0.5, 0.5], lowest power first. Its error is a thirtieth of float32's rounding.
_POWER_OF_TWO = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 6, (-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef
)
#: Adding this rounds to a whole number n, and leaves 2**n's exponent field in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
SATURATION = 45.0


def _logistic(builder: Any, value: Any) -> Any:
    lanes, fused = value.type.count, functools.partial(call, builder, "fmuladd")

    def every(number: float) -> Any:
        return constant(value.type.element, [float(np.float32(number))] * lanes)

    for comparison, limit in (("<", every(SATURATION)), (">", every(-SATURATION))):
        value = builder.select(builder.fcmp_ordered(comparison, value, limit), value, limit)
    to_base_two = every(-math.log2(math.e))
    rounded = fused(value, to_base_two, every(_ROUNDER))
    rest = fused(value, to_base_two, builder.fsub(every(_ROUNDER), rounded))
    # Pairs of terms, then Horner's rule in the square: two thirds of the plain rule's latency.
    square = builder.fmul(rest, rest)
    power = every(_POWER_OF_TWO[6])
    for degree in (4, 2, 0):
        pair = fused(rest, every(_POWER_OF_TWO[degree + 1]), every(_POWER_OF_TWO[degree]))
        power = fused(power, square, pair)
    shift = constant(INT, [23] * lanes)
    whole = builder.bitcast(builder.shl(builder.bitcast(rounded, shift.type), shift), value.type)
    return builder.fdiv(every(1), fused(power, whole, every(1)))


@intrinsic
def logistic(_: Any, vector: Any) -> Any:
    """1 / (1 + exp(-x)), with x held within ±SATURATION."""
    return lanewise(_logistic, vector)
