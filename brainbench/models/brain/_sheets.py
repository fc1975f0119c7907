"""Matrix products on *sheets*: float32 arrays with a line for each unit and a lane for each row.

A line is one vector. Unlike a BLAS, this sums in one fixed order, so a row's result does not
depend on its neighbours or on the number of threads, and it skips lines at no cost.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function

from brainbench.compiled.jit import kernel
from brainbench.compiled.simd import aligned_zeros, fma, load, store, zeros

LANES = 32
Line = Any  # in annotations; the type exists only in compiled code
intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument


def blank(*shape: int) -> np.ndarray:
    return aligned_zeros(math.prod(shape)).reshape(shape)


@kernel(forceinline=True, _nrt=False)
def get(sheet: np.ndarray, index: int) -> Line:
    """Line `index` of a C-ordered array, whatever its shape."""
    return load(sheet, index * LANES, zeros(LANES))


@kernel(forceinline=True, _nrt=False)
def put(sheet: np.ndarray, index: int, line: Line) -> None:
    store(sheet, index * LANES, line)


@intrinsic
def over_root(_: Any, line: Any, square: Any) -> Any:
    """`line / sqrt(square)`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(args[1].type, [args[1].type])
        root = get_or_insert_function(builder.module, shape, f"llvm.sqrt.v{LANES}f32")
        return builder.fdiv(args[0], builder.call(root, [args[1]]))

    return line(line, square), generate


@intrinsic
def where_positive(_: Any, gate: Any, line: Any) -> Any:
    """`line` where `gate` is above 0, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        nothing = args[0].type(None)
        return builder.select(builder.fcmp_ordered(">", args[0], nothing), args[1], nothing)

    return line(gate, line), generate


@intrinsic
def lane_sum(_: Any, line: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (total,), size = args, LANES
        while size := size // 2:
            picks = ir.VectorType(ir.IntType(32), size)
            halves = (picks(list(range(start, start + size))) for start in (0, size))
            total = builder.fadd(*(builder.shuffle_vector(total, total, half) for half in halves))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(line), generate


@kernel(_nrt=False)
def combine(weights: np.ndarray, picked: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """`out = weights[picked].T @ inputs[picked]`, for weights with a multiple of 4 columns."""
    for block in range(weights.shape[1] // 4):
        unit = 4 * block
        first = second = third = fourth = zeros(LANES)
        for index in picked:
            line = get(inputs, index)
            first = fma(weights[index, unit], line, first)
            second = fma(weights[index, unit + 1], line, second)
            third = fma(weights[index, unit + 2], line, third)
            fourth = fma(weights[index, unit + 3], line, fourth)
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
        first = second = third = fourth = zeros(LANES)
        for unit in range(weights.shape[1]):
            line = get(inputs, unit)
            first = fma(weights[one, unit], line, first)
            second = fma(weights[two, unit], line, second)
            third = fma(weights[three, unit], line, third)
            fourth = fma(weights[four, unit], line, fourth)
        put(out, one, first)
        put(out, two, second)
        put(out, three, third)
        put(out, four, fourth)
