"""Vectors of float32 for kernels, as portable LLVM IR.

A vector has a fixed number of lanes, which LLVM splits over whatever registers the machine has,
so the order of the arithmetic is the same on AVX-512, AVX2 and NEON. Where an operation takes
several operands, a plain number stands for a vector that has it in every lane.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_FLOAT = ir.FloatType()
_INT = ir.IntType(32)


def aligned_zeros(count: int) -> np.ndarray:
    """A float32 array in which no vector straddles two cache lines."""
    spare = np.zeros(count + LANES, np.float32)
    start = -(spare.__array_interface__["data"][0] // 4) % LANES
    return spare[start : start + count]


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.lanes))


def _constant(element: Any, values: Sequence[float]) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), list(values))


def _spread(builder: Any, scalar: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(scalar.type, lanes), None)
    first = builder.insert_element(blank, scalar, _INT(0))
    return builder.shuffle_vector(first, blank, _constant(_INT, [0] * lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: int) -> Any:
    """Where `args[0].flat[args[1]]` is. NUMBA_BOUNDSCHECK applies, as it does to indexing."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, offset, array.nitems)
        last = builder.add(offset, offset.type(lanes - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    return builder.gep(array.data, [offset], inbounds=True)


def _lanewise(operands: Sequence[Any], emit: Callable[..., Any]) -> Any:
    """An intrinsic that gives `emit` the builder and each operand as a vector."""
    vector = next(each for each in operands if isinstance(each, Vector))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = [
            value
            if kind == vector
            else _spread(builder, context.cast(builder, value, kind, types.float32), vector.lanes)
            for value, kind in zip(args, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    return vector(*operands), generate


def _fused(builder: Any, *operands: Any) -> Any:
    kind = operands[0].type
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(kind, [kind] * 3), f"llvm.fmuladd.v{kind.count}f32"
    )
    return builder.call(function, operands)


@intrinsic(prefer_literal=True)
def zeros(_: Any, lanes: Any) -> Any:
    """A vector of zeros. `lanes` is a constant."""
    vector = Vector(lanes.literal_value)
    return vector(lanes), lambda *_: _constant(_FLOAT, [0.0] * vector.lanes)


@intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """`array.flat[offset]`, without the test for a negative offset."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, 1))

    return array.dtype(array, offset), generate


@intrinsic
def load(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """The numbers from `array.flat[offset]` on, as many as the vector `like` has lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, like.lanes)
        return builder.load(builder.bitcast(address, args[2].type.as_pointer()), align=4)

    return like(array, offset, like), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, vector.lanes)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=4)

    return types.void(array, offset, vector), generate


@intrinsic
def repeat(_: Any, vector: Any, like: Any) -> Any:
    """`vector` over and over, in as many lanes as `like` has."""
    lanes = _constant(_INT, [lane % vector.lanes for lane in range(like.lanes)])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.shuffle_vector(args[0], args[0], lanes)

    return like(vector, like), generate


@intrinsic
def fma(_: Any, factor: Any, other: Any, addend: Any) -> Any:
    """`factor * other + addend`, rounded once if the machine can."""
    return _lanewise((factor, other, addend), _fused)


def _define(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanewise((left, right), getattr(ir.IRBuilder, instruction))

    @overload(symbol, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@intrinsic
def bit(_: Any, vector: Any, position: Any) -> Any:
    """1 in each lane whose 32 bits have a one at `position`, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shift = _spread(builder, context.cast(builder, args[1], position, types.int32), LANES)
        shifted = builder.lshr(builder.bitcast(args[0], shift.type), shift)
        return builder.sitofp(builder.and_(shifted, _constant(_INT, [1] * LANES)), args[0].type)

    return vector(vector, position), generate


@intrinsic
def put_totals(_: Any, vector: Any, lane: Any, four: Any) -> Any:
    """`vector` with the sums of `four` vectors in the lanes from `lane`, a multiple of 4, on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, pattern: Sequence[int], distance: int) -> Any:
            picked = [block + index for block in range(0, LANES, 4) for index in pattern]
            partners = [index ^ distance for index in picked]
            return builder.fadd(
                builder.shuffle_vector(left, right, _constant(_INT, picked)),
                builder.shuffle_vector(left, right, _constant(_INT, partners)),
            )

        first, second, third, fourth = cgutils.unpack_tuple(builder, args[2])
        woven = (0, LANES, 1, LANES + 1)
        halves = fold(first, second, woven, 2), fold(third, fourth, woven, 2)
        totals = fold(*halves, (0, 1, LANES, LANES + 1), 2)
        for distance in (4, 8):
            totals = fold(totals, totals, range(4), distance)
        wanted = _spread(builder, context.cast(builder, args[1], lane, types.int32), LANES)
        blocks = _constant(_INT, [index & ~3 for index in range(LANES)])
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
    lanes = value.type.count

    def every(number: float) -> Any:
        return _constant(_FLOAT, [float(np.float32(number))] * lanes)

    for comparison, limit in (("<", every(SATURATION)), (">", every(-SATURATION))):
        value = builder.select(builder.fcmp_ordered(comparison, value, limit), value, limit)
    to_base_two = every(-math.log2(math.e))
    rounded = _fused(builder, value, to_base_two, every(_ROUNDER))
    rest = _fused(builder, value, to_base_two, builder.fsub(every(_ROUNDER), rounded))
    # Pairs of terms, then Horner's rule in the square: two thirds of the plain rule's latency.
    square = builder.fmul(rest, rest)
    power = every(_POWER_OF_TWO[6])
    for degree in (4, 2, 0):
        pair = _fused(builder, rest, every(_POWER_OF_TWO[degree + 1]), every(_POWER_OF_TWO[degree]))
        power = _fused(builder, power, square, pair)
    shift = _constant(_INT, [23] * lanes)
    whole = builder.bitcast(builder.shl(builder.bitcast(rounded, shift.type), shift), value.type)
    return builder.fdiv(every(1), _fused(builder, power, whole, every(1)))


@intrinsic
def logistic(_: Any, vector: Any) -> Any:
    """1 / (1 + exp(-x)), with x held within ±SATURATION."""
    return _lanewise((vector,), _logistic)
