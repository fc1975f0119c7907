"""The generator of `java.util.Random`, from which Weka draws its folds and weights.

A generator is an int64 array of one element, its 48-bit state.
"""

import numpy as np

from brainbench.compiled.jit import kernel

_MULTIPLIER = 0x5DEECE66D
_STATE_MASK = (1 << 48) - 1


@kernel
def new_generator(seed: int) -> np.ndarray:
    generator = np.empty(1, np.int64)
    generator[0] = (seed ^ _MULTIPLIER) & _STATE_MASK
    return generator


@kernel
def _advance(state: int) -> int:
    return (state * _MULTIPLIER + 11) & _STATE_MASK


@kernel
def _draw_below(state: int, bound: int) -> tuple[int, int]:
    """The next state, and a whole number in [0, bound)."""
    while True:
        state = _advance(state)
        bits = state >> 17
        if bound & (bound - 1) == 0:
            return state, (bound * bits) >> 31
        value = int(np.int64(np.uint32(bits) % np.uint32(bound)))
        if bits - value + bound - 1 < 1 << 31:
            return state, value


@kernel
def next_int(generator: np.ndarray, bound: int) -> int:
    generator[0], value = _draw_below(generator[0], bound)
    return value


@kernel
def next_real(generator: np.ndarray) -> float:
    """A number in [0, 1)."""
    first = _advance(generator[0])
    generator[0] = _advance(first)
    return (((first >> 22) << 27) + (generator[0] >> 21)) / (1 << 53)


@kernel
def shuffle(generator: np.ndarray, rows: np.ndarray) -> None:
    state = generator[0]
    for position in range(len(rows) - 1, 0, -1):
        state, other = _draw_below(state, position + 1)
        rows[position], rows[other] = rows[other], rows[position]
    generator[0] = state
