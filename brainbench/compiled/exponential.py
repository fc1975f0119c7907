"""Exponentials of `simd`'s vectors. The C library's `exp` takes one number a call.

All part x into a whole power of two, which is written straight into a float's exponent, and a
small rest for a polynomial. They differ in precision, and so in that polynomial.
"""

import functools
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from brainbench.compiled.vector_ir import call, constant, lanewise

SATURATION = 45.0
_LOWEST_EXPONENT = -708.0
#: 2**r on [-0.5, 0.5], lowest power first. Its error is a thirtieth of float32's rounding.
_POWER_OF_TWO = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 6, (-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef
)


def _every(like: Any, number: float) -> Any:
    return constant(like.type.element, [float(number)] * like.type.count)


def _whole_power(builder: Any, value: Any, factor: float) -> tuple[Any, Any]:
    """-n and 2**n, for the whole number n that is nearest to `value * factor`."""
    bits, digits, bias = (64, 52, 1023) if value.type.element == ir.DoubleType() else (32, 23, 127)
    # Adding this rounds to n, and leaves 2**n's exponent field in the lowest bits.
    rounder = _every(value, 1.5 * 2**digits + bias)
    rounded = call(builder, "fmuladd", value, _every(value, factor), rounder)
    shift = constant(ir.IntType(bits), [digits] * value.type.count)
    power = builder.bitcast(builder.shl(builder.bitcast(rounded, shift.type), shift), value.type)
    return builder.fsub(rounder, rounded), power


def _exp_negative(degree: int, builder: Any, value: Any) -> Any:
    """By Taylor's series."""
    fused, every = functools.partial(call, builder, "fmuladd"), functools.partial(_every, value)
    negated, whole = _whole_power(builder, value, 1 / math.log(2))
    rest, series = fused(negated, every(math.log(2)), value), every(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        series = fused(series, rest, every(1 / math.factorial(power)))
    normal = builder.fcmp_ordered(">", value, every(_LOWEST_EXPONENT))
    return builder.select(normal, builder.fmul(series, whole), every(0))


@intrinsic
def exp_negative(_: Any, vector: Any) -> Any:
    """exp(x) for doubles x ≤ 0, to 11 digits."""
    return lanewise(functools.partial(_exp_negative, 9), vector)


@intrinsic
def exp_negative_in_full(_: Any, vector: Any) -> Any:
    """exp(x) for doubles x ≤ 0, to the digits that x itself determines."""
    return lanewise(functools.partial(_exp_negative, 13), vector)


@intrinsic
def logistic(_: Any, vector: Any) -> Any:
    """1 / (1 + exp(-x)) in float32, with x held within ±SATURATION."""

    def emit(builder: Any, value: Any) -> Any:
        fused, every = functools.partial(call, builder, "fmuladd"), functools.partial(_every, value)
        for comparison, limit in (("<", every(SATURATION)), (">", every(-SATURATION))):
            value = builder.select(builder.fcmp_ordered(comparison, value, limit), value, limit)
        negated, whole = _whole_power(builder, value, -math.log2(math.e))
        rest = fused(value, every(-math.log2(math.e)), negated)
        # Pairs of terms, then Horner's rule in the square: two thirds of the plain rule's latency.
        square, power = builder.fmul(rest, rest), every(_POWER_OF_TWO[6])
        for degree in (4, 2, 0):
            pair = fused(rest, every(_POWER_OF_TWO[degree + 1]), every(_POWER_OF_TWO[degree]))
            power = fused(power, square, pair)
        return builder.fdiv(every(1), fused(power, whole, every(1)))

    return lanewise(emit, vector)
