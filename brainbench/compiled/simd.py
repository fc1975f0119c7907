"""Vectors of floats for kernels, as portable LLVM IR. They take `+`, `-`, `*` and `/`.

A vector has a fixed number of lanes, which LLVM splits over whatever registers the machine has,
so the order of the arithmetic is the same on AVX-512, AVX2 and NEON. Where an operation takes
several operands, a plain number stands for a vector that has it in every lane. Arrays are
contiguous float32 or float64, and offsets count as if they were flat.
"""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from brainbench.compiled.vector_ir import (
    INT,
    Vector,
    address,
    call,
    converted,
    lanewise,
    loading,
    shuffle,
    vector_address,
)

LANES = 16  # of float32, in a cache line
Lanes = Any  # a vector, in annotations; the type exists only in compiled code


def aligned_zeros(count: int) -> np.ndarray:
    """A float32 array in which no vector straddles two cache lines."""
    spare = np.zeros(count + LANES, np.float32)
    start = -(spare.__array_interface__["data"][0] // 4) % LANES
    return spare[start : start + count]


@intrinsic(prefer_literal=True)
def zeros(_: Any, lanes: Any) -> Any:
    """A float32 vector of zeros. `lanes` is a constant."""
    vector = Vector(types.float32, lanes.literal_value)
    return vector(lanes), lambda context, *_: context.get_constant_null(vector)


@intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """`array.flat[offset]`, of any type, without the test for a negative offset."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(address(context, builder, signature, args, 1))

    return array.dtype(array, offset), generate


@intrinsic
def load(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """The numbers from `array.flat[offset]` on, as a vector of the same type as `like`."""
    return loading(like, array, offset, like)


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = vector_address(context, builder, signature, args, vector.lanes)
        stored = converted(builder, args[2], context.get_data_type(array.dtype))
        builder.store(stored, place, align=4)

    return types.void(array, offset, vector), generate


@intrinsic
def repeat(_: Any, vector: Any, like: Any) -> Any:
    """`vector` over and over, in as many lanes as `like` has."""
    picked = [lane % vector.lanes for lane in range(like.lanes)]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return shuffle(builder, args[0], args[0], picked)

    return like(vector, like), generate


def _define(symbol: Any, instruction: str) -> None:
    """Unlike numba's `overload`, this compiles no function for each pair of types."""
    apply = functools.partial(lanewise, getattr(ir.IRBuilder, instruction))

    def typed(left: Any, right: Any) -> Any:
        return apply(left, right)[0] if Vector in (type(left), type(right)) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return apply(*signature.args)[1](context, builder, signature, args)

    type_callable(symbol)(lambda _: typed)
    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(symbol, *operands)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def fma(_: Any, factor: Any, other: Any, addend: Any) -> Any:
    """`factor * other + addend`, rounded once if the machine can."""
    return lanewise(lambda builder, *three: call(builder, "fmuladd", *three), factor, other, addend)


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    return lanewise(lambda builder, value: call(builder, "sqrt", value), vector)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left > right else otherwise`, lane by lane."""

    def emit(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    return lanewise(emit, left, right, then, otherwise)


@intrinsic
def if_unequal(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left != right else otherwise`, lane by lane. NaN equals nothing."""

    def emit(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_unordered("!=", left, right), *choices)

    return lanewise(emit, left, right, then, otherwise)


@intrinsic
def smaller(_: Any, left: Any, right: Any) -> Any:
    """The smaller of each pair of lanes; `right` where `left` is NaN."""

    def emit(builder: Any, *both: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *both), *both)

    return lanewise(emit, left, right)


@intrinsic
def at_most(_: Any, left: Any, right: Any) -> Any:
    """Of 64 lanes, a bit for each in which `left <= right`."""

    def emit(builder: Any, *both: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<=", *both), ir.IntType(64))

    return lanewise(emit, left, right, result=types.int64)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The largest lane. None may be NaN."""

    def emit(builder: Any, value: Any) -> Any:
        element = value.type.element
        return call(builder, "vector.reduce.fmax", value, result=element, fastmath=("nnan",))

    return lanewise(emit, vector, result=vector.element)


@intrinsic
def lane_sum(_: Any, vector: Any) -> Any:
    """The sum of the lanes, half onto half. Their number is a power of two."""

    def emit(builder: Any, total: Any) -> Any:
        while size := total.type.count // 2:
            halves = range(size), range(size, 2 * size)
            total = builder.fadd(*(shuffle(builder, total, total, half) for half in halves))
        return builder.extract_element(total, INT(0))

    return lanewise(emit, vector, result=vector.element)
