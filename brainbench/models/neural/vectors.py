"""The operations on float32 vectors that only the nets need."""

from collections.abc import Sequence
from typing import Any

from numba import types
from numba.extending import intrinsic

from brainbench.compiled.simd import LANES
from brainbench.compiled.vector_ir import INT, constant, in_every_lane, shuffle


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

        first, second, third, fourth = (builder.extract_value(args[2], i) for i in range(4))
        woven = (0, LANES, 1, LANES + 1)
        halves = fold(first, second, woven, 2), fold(third, fourth, woven, 2)
        totals = fold(*halves, (0, 1, LANES, LANES + 1), 2)
        for distance in (4, 8):
            totals = fold(totals, totals, range(4), distance)
        wanted = in_every_lane(builder, context.cast(builder, args[1], lane, types.int32), LANES)
        blocks = constant(INT, [index & ~3 for index in range(LANES)])
        return builder.select(builder.icmp_signed("==", blocks, wanted), totals, args[0])

    return vector(vector, lane, four), generate
