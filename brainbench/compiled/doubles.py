"""Vectors of 32 doubles, which a kernel treats as one number.

LLVM will not vectorise a search for the best index, and a loop that it does vectorise may round
its last few elements differently. With explicit lanes, a value never depends on its position.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from brainbench.compiled.vector_ir import Vector, constant, converted, lanewise, loading

LANES = 32
_DOUBLES = Vector(types.float64, LANES)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    return loading(_DOUBLES, array, offset)


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return lanewise(lambda _, lanes: lanes, number, vector=_DOUBLES)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return lanewise(lambda _: constant(ir.DoubleType(), range(LANES)), vector=_DOUBLES)


@intrinsic
def to_single(_: Any, lanes: Any) -> Any:
    """Rounded as storing in a float32 array would round."""

    def emit(builder: Any, value: Any) -> Any:
        return converted(builder, converted(builder, value, ir.FloatType()), ir.DoubleType())

    return lanewise(emit, lanes)
