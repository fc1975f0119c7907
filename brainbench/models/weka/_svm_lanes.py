"""`Lanes`: 32 doubles that a kernel treats as one number, in portable LLVM vector code.

LLVM will not vectorise a search for the best index, and a loop that it does vectorise may round
its last few elements differently. With explicit lanes, a value never depends on its position.
A plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import do_boundscheck, get_or_insert_function
from numba.extending import models, overload, register_model

LANES = 32
Lanes = Any  # in annotations; the type exists only in compiled code
intrinsic: Any = extending.intrinsic  # its own annotations count the typing context as an argument

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_SINGLES = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


class _LanesType(types.Type):
    pass


_LANES_TYPE = _LanesType("SvmLanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES_TYPE:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_DOUBLES(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _lanewise(build: Callable[..., Any], *kinds: Any, result: Any = _LANES_TYPE) -> Any:
    """An intrinsic's signature and code, from `build(builder, *operands)`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values, kinds, strict=True)
        return build(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return result(*kinds), generate


def _call(builder: Any, name: str, result: Any, *operands: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [_DOUBLES] * len(operands))
    function = get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, operands, **flags)


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanewise(lambda builder, *both: getattr(builder, instruction)(*both), left, right)

    @overload(operation, strict=False, jit_options={"forceinline": True})
    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _LANES_TYPE in (left, right) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return _lanewise(lambda _, lanes: lanes, number)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _lanewise(lambda _: _DOUBLES([float(lane) for lane in range(LANES)]))


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    def build(builder: Any, *operands: Any) -> Any:
        return _call(builder, "fmuladd", _DOUBLES, *operands)

    return _lanewise(build, left, right, addend)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left > right else otherwise`, lane by lane."""

    def build(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    return _lanewise(build, left, right, then, otherwise)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest lane. None may be NaN."""

    def build(builder: Any, lanes: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", ir.DoubleType(), lanes, fastmath=("nnan",))

    return _lanewise(build, lanes, result=types.float64)


@intrinsic
def to_single(_: Any, lanes: Any) -> Any:
    """Rounded as storing in a float32 array would round."""
    return _lanewise(lambda ops, lanes: ops.fpext(ops.fptrunc(lanes, _SINGLES), _DOUBLES), lanes)


@intrinsic
def low_bits_as_exponent(_: Any, lanes: Any) -> Any:
    def build(builder: Any, lanes: Any) -> Any:
        bits = builder.shl(builder.bitcast(lanes, _INTEGERS), _INTEGERS([52] * LANES))
        return builder.bitcast(bits, _DOUBLES)

    return _lanewise(build, lanes)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    if context.enable_boundscheck:
        for offset in (values[1], builder.add(values[1], values[1].type(LANES - 1))):
            do_boundscheck(context, builder, offset, array.nitems)
    vector = _SINGLES if signature.args[0].dtype == types.float32 else _DOUBLES
    return builder.bitcast(builder.gep(array.data, [values[1]]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """The elements of a contiguous float array from `start` on, counted as if it were flat."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.load(_address(context, builder, signature, values), align=4)
        return builder.fpext(lanes, _DOUBLES) if array.dtype == types.float32 else lanes

    return _LANES_TYPE(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        single = array.dtype == types.float32
        stored = builder.fptrunc(values[2], _SINGLES) if single else values[2]
        builder.store(stored, _address(context, builder, signature, values), align=4)

    return types.none(array, types.intp, lanes), generate
