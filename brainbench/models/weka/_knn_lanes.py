"""The comparisons of `simd` vectors that the search for neighbours needs."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def smaller(_: Any, left: Any, right: Any) -> Any:
    """The smaller of each pair of lanes; `right` where `left` is NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return left(left, right), generate


@intrinsic
def count_unequal(_: Any, total: Any, left: Any, right: Any) -> Any:
    """`total`, plus 1 in each lane where `left` and `right` differ or either is NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        more = builder.fadd(args[0], ir.Constant(args[0].type, [1.0] * total.lanes))
        return builder.select(builder.fcmp_unordered("!=", *args[1:]), more, args[0])

    return total(total, left, right), generate


@intrinsic
def at_most(_: Any, left: Any, right: Any) -> Any:
    """Of 64 lanes, a bit for each in which `left <= right`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(64))

    return types.int64(left, right), generate
