"""Sequential minimal optimisation of one two-class machine.

A point's `weight` is y·α, and its `score` is y − Σ weight·K, which is libsvm's −y·G. At the
optimum no weight that may rise has a higher score than one that may fall. Pairs are chosen by
libsvm's second-order rule, with its ties and its float32 kernel values, so that the steps
are the same.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, lane_numbers, load, spread
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.simd import Lanes, fma, if_above, largest, store
from brainbench.models.support_vectors.kernels import (
    Space,
    aligned,
    pack,
    padded,
    table_places,
    write_row,
)

_LEAST_CURVATURE = 1e-12


class Goal(NamedTuple):
    costs: np.ndarray  # of a row of weight 1, ascending. A machine is trained for each.
    tolerance: float
    max_steps: int


class State(NamedTuple):
    """Arrays of whole lanes. A bar is 0 where the move is allowed, and −∞ where it is not."""

    weight: np.ndarray
    score: np.ndarray
    floor: np.ndarray  # of the weight: 0 if the point is positive, or else minus its cost
    ceiling: np.ndarray
    rise_bar: np.ndarray
    fall_bar: np.ndarray
    diagonal: np.ndarray


class KernelRows(NamedTuple):
    """The kernel among some points. A point's row is worked out when first needed, and kept."""

    rows: np.ndarray
    panels: np.ndarray
    places: np.ndarray
    offsets: np.ndarray  # of each point's row in `cache`, or -1. The last is that of the next.
    cache: np.ndarray


@kernel
def new_kernel_rows(space: Space, rows: np.ndarray, cache: np.ndarray) -> KernelRows:
    offsets = np.full(len(rows) + 1, -1)
    offsets[-1] = 0
    panels = pack(space.points, rows[:0] if len(space.table) else rows)
    return KernelRows(rows, panels, table_places(space, rows), offsets, cache)


@inlined
def _row_offset(space: Space, kept: KernelRows, point: int, size: int) -> int:
    rows, panels, places, offsets, cache = kept
    if offsets[point] < 0:
        used = offsets[point] = offsets[-1]
        write_row(space, rows[point], panels, places, cache[used : used + size])
        offsets[-1] += size
    return offsets[point]


@kernel
def new_state(count: int) -> State:
    size = padded(count)
    room = aligned(7 * size)
    for start in range(0, 7 * size, LANES):
        store(room, start, spread(-np.inf if 4 * size <= start < 6 * size else 0.0))
    return State(
        room[:size],
        room[size : 2 * size],
        room[2 * size : 3 * size],
        room[3 * size : 4 * size],
        room[4 * size : 5 * size],
        room[5 * size : 6 * size],
        room[6 * size :],
    )


@inlined
def set_weight(state: State, point: int, weight: float) -> None:
    state.weight[point] = weight
    state.rise_bar[point] = 0.0 if weight < state.ceiling[point] else -np.inf
    state.fall_bar[point] = 0.0 if weight > state.floor[point] else -np.inf


@inlined
def is_unbounded(state: State, point: int) -> bool:
    return state.rise_bar[point] == 0 and state.fall_bar[point] == 0


@kernel(forceinline=True)
def _track(best: Lanes, starts: Lanes, values: Lanes, start: int) -> tuple[Lanes, Lanes]:
    """Each lane's highest value so far, and the start of the last block that held it."""
    return if_above(values, best, values, best), if_above(best, values, starts, start)


@kernel(forceinline=True)
def _winner(best: Lanes, starts: Lanes) -> tuple[float, int]:
    """The highest value, and its last position."""
    top = largest(best)
    return top, int(largest(if_above(top, best, 0.0, starts + lane_numbers())))


@inlined
def extremes(state: State, sign: float, first: int, stride: int) -> tuple[Lanes, Lanes]:
    """By lane, the highest score that may rise (sign 1) or, negated, the lowest that may fall."""
    bar = state.rise_bar if sign > 0 else state.fall_bar
    best, starts = spread(-np.inf), spread(0.0)
    for start in range(first, len(bar), stride):
        values = load(state.score, start) * sign + load(bar, start)
        best, starts = _track(best, starts, values, start)
    return best, starts


@inner
def most_extreme(state: State, sign: float) -> tuple[float, int]:
    best, starts = extremes(state, sign, 0, LANES)
    return _winner(best, starts)


@inlined
def _partner(state: State, riser: int, cache: np.ndarray, row: int) -> tuple[float, int]:
    """The optimality gap, and the point whose fall gains most beside `riser`'s rise."""
    top, own = state.score[riser], state.diagonal[riser]
    gaps, best, starts = spread(0.0), spread(0.0), spread(0.0)
    for start in range(0, len(state.score), LANES):
        gap = top - load(state.score, start) + load(state.fall_bar, start)
        gap = if_above(gap, 0.0, gap, 0.0)
        gaps = if_above(gap, gaps, gap, gaps)
        curvature = fma(load(cache, row + start), -2.0, load(state.diagonal, start) + own)
        gain = gap * gap / if_above(curvature, 0.0, curvature, _LEAST_CURVATURE)
        best, starts = _track(best, starts, gain, start)
    gain, faller = _winner(best, starts)
    return (largest(gaps) if gain > 0 else 0.0), faller


@inlined
def _move(state: State, riser: int, faller: int, between: float) -> tuple[float, float]:
    """Take the best step that the bounds allow. Returns the change in each weight."""
    curvature = state.diagonal[riser] + state.diagonal[faller] - 2.0 * between
    if not curvature > 0:
        curvature = _LEAST_CURVATURE
    high, low = state.weight[riser], state.weight[faller]
    ceiling, floor = state.ceiling[riser], state.floor[faller]
    step = (state.score[riser] - state.score[faller]) / curvature
    step = min(step, ceiling - high, low - floor)
    set_weight(state, riser, ceiling if step == ceiling - high else high + step)
    set_weight(state, faller, floor if step == low - floor else low - step)
    return state.weight[riser] - high, state.weight[faller] - low


@inner
def optimise(space: Space, kept: KernelRows, state: State, goal: Goal) -> tuple[int, bool]:
    """Step until the gap is within the tolerance.

    Returns the number of steps, and whether a weight ever came up against its cost.
    """
    size, cache, capped = len(state.score), kept.cache, False
    top, riser = most_extreme(state, 1.0)
    for steps in range(goal.max_steps):
        if top == -np.inf or riser >= len(kept.rows):
            return steps, capped
        rising = _row_offset(space, kept, riser, size)
        gap, faller = _partner(state, riser, cache, rising)
        if gap < goal.tolerance or faller >= len(kept.rows):
            return steps, capped
        falling = _row_offset(space, kept, faller, size)
        rise, fall = _move(state, riser, faller, cache[rising + faller])
        capped |= 0 < state.ceiling[riser] <= state.weight[riser]
        capped |= 0 > state.floor[faller] >= state.weight[faller]
        best, starts = spread(-np.inf), spread(0.0)
        for start in range(0, size, LANES):
            change = load(cache, rising + start) * rise + load(cache, falling + start) * fall
            score = load(state.score, start) - change
            store(state.score, start, score)
            best, starts = _track(best, starts, score + load(state.rise_bar, start), start)
        top, riser = _winner(best, starts)
    return goal.max_steps, capped
