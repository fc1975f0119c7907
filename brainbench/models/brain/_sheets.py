"""Matrix products on *sheets*: float32 arrays with a line for each unit and a lane for each row.

A line is one LLVM vector. Unlike a BLAS, this sums in one fixed order, so a row's result does not
depend on its neighbours or on the number of threads, and it skips lines at no cost.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from brainbench.compiled.jit import kernel

LANES = 32
Line = Any  # in annotations; the type exists only in compiled code

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LineType(types.Type):
    pass


_LINE = _LineType("SheetLine")
register_model(_LineType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def blank(*shape: int) -> np.ndarray:
    """Zeros that start at a cache line, since a load that straddles two costs double."""
    size = int(np.prod(shape))
    raw = np.zeros(size + 16, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + size].reshape(shape)


def _as_line(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LINE:
        return value
    single = context.cast(builder, value, kind, types.float32)
    head = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(head, head, ir.VectorType(ir.IntType(32), LANES)(None))


def _on_lines(build: Callable[..., Any], *kinds: Any) -> Any:
    """An intrinsic's signature and code. A plain number stands for itself in every lane."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        lines = [_as_line(context, builder, *pair) for pair in zip(values, kinds, strict=True)]
        return build(builder, *lines)

    return _LINE(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


@intrinsic
def get(_: Any, sheet: Any, index: Any) -> Any:
    """Line `index` of a C-ordered float32 array, whatever its shape."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LINE(sheet, index), generate


@intrinsic
def put(_: Any, sheet: Any, index: Any, line: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        stored = _as_line(context, builder, values[2], line)
        builder.store(stored, _address(context, builder, signature, values), align=4)

    return types.void(sheet, index, line), generate


@intrinsic
def everywhere(_: Any, number: Any) -> Any:
    return _on_lines(lambda _, line: line, number)


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, *lines: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR] * len(lines))
        function = get_or_insert_function(builder.module, shape, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, lines)

    return call


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    return _on_lines(_llvm("fmuladd"), left, right, addend)


@intrinsic
def root(_: Any, line: Any) -> Any:
    return _on_lines(_llvm("sqrt"), line)


@intrinsic
def where_positive(_: Any, gate: Any, line: Any) -> Any:
    """`line` where `gate` is above 0, and 0 elsewhere."""

    def build(builder: Any, gate: Any, line: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", gate, _VECTOR(None)), line, _VECTOR(None))

    return _on_lines(build, gate, line)


@intrinsic
def lane_sum(_: Any, line: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (total,), size = values, LANES
        while size := size // 2:
            picks = ir.VectorType(ir.IntType(32), size)
            low, high = (picks(list(range(start, start + size))) for start in (0, size))
            total = builder.fadd(*(builder.shuffle_vector(total, total, p) for p in (low, high)))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(line), generate


def _arithmetic(operation: Any, instruction: Callable[..., Any]) -> None:
    apply = intrinsic(lambda _, left, right: _on_lines(instruction, left, right))

    @overload(operation, strict=False, jit_options={"forceinline": True})
    def on_lines(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _LINE in (left, right) else None


_arithmetic(operator.add, ir.IRBuilder.fadd)
_arithmetic(operator.sub, ir.IRBuilder.fsub)
_arithmetic(operator.mul, ir.IRBuilder.fmul)
_arithmetic(operator.truediv, ir.IRBuilder.fdiv)


@kernel(_nrt=False)
def combine(weights: np.ndarray, picked: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """`out = weights[picked].T @ inputs[picked]`, for weights with a multiple of 4 columns."""
    for block in range(weights.shape[1] // 4):
        unit = 4 * block
        first = second = third = fourth = everywhere(0)
        for index in picked:
            line = get(inputs, index)
            first = multiply_add(weights[index, unit], line, first)
            second = multiply_add(weights[index, unit + 1], line, second)
            third = multiply_add(weights[index, unit + 2], line, third)
            fourth = multiply_add(weights[index, unit + 3], line, fourth)
        put(out, unit, first)
        put(out, unit + 1, second)
        put(out, unit + 2, third)
        put(out, unit + 3, fourth)


@kernel(_nrt=False)
def project(weights: np.ndarray, picked: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """`out[picked] = weights[picked] @ inputs`."""
    last = len(picked) - 1
    for start in range(0, len(picked), 4):
        one, two = picked[start], picked[min(start + 1, last)]
        three, four = picked[min(start + 2, last)], picked[min(start + 3, last)]
        first = second = third = fourth = everywhere(0)
        for unit in range(weights.shape[1]):
            line = get(inputs, unit)
            first = multiply_add(weights[one, unit], line, first)
            second = multiply_add(weights[two, unit], line, second)
            third = multiply_add(weights[three, unit], line, third)
            fourth = multiply_add(weights[four, unit], line, fourth)
        put(out, one, first)
        put(out, two, second)
        put(out, three, third)
        put(out, four, fourth)
