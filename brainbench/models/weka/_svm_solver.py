"""Sequential minimal optimisation of one two-class machine.

A point's `weight` is y·α, and its `score` is y − Σ weight·K, which is libsvm's −y·G. At the
optimum no weight that may rise has a higher score than one that may fall. Pairs are chosen by
libsvm's second-order rule, with its ties and its float32 kernel values, so that a small problem
takes the same steps. A large one is solved a working set at a time: its kernel rows stay in the
processor's cache, and memory grows with the points, not with their square.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.models.weka._svm_kernel import (
    LINEAR,
    KernelFunction,
    aligned,
    evaluate,
    pack,
    padded,
)
from brainbench.models.weka._svm_lanes import (
    LANES,
    Lanes,
    if_above,
    lane_numbers,
    largest,
    load,
    multiply_add,
    spread,
    store,
    to_single,
)

WHOLE = 1024  # a problem of up to so many points is its own working set
_NOMINEES = 64  # points that enter a working set to rise, and as many to fall
_KEPT = 256  # points that may stay in it
_ROUND_GAIN = 0.2  # a working set is left when its gap has shrunk to this share
_LEAST_CURVATURE = 1e-12


class Space(NamedTuple):
    """Prepared points, and their kernel."""

    points: np.ndarray
    function: KernelFunction
    diagonal: np.ndarray
    table: np.ndarray  # float32 kernel values, a row for each point; empty if there is none
    places: np.ndarray  # each point's column in `table`


class Goal(NamedTuple):
    cost: float
    tolerance: float
    max_steps: int


class State(NamedTuple):
    """Arrays of whole lanes. A bar is 0 where the move is allowed, and −∞ where it is not."""

    weight: np.ndarray
    score: np.ndarray
    ceiling: np.ndarray  # a weight lies between `ceiling - cost` and `ceiling`
    rise_bar: np.ndarray
    fall_bar: np.ndarray
    diagonal: np.ndarray


@kernel
def _new_state(count: int) -> State:
    size = padded(count)
    room = aligned(6 * size)
    for start in range(0, 6 * size, LANES):
        store(room, start, spread(-np.inf if 3 * size <= start < 5 * size else 0.0))
    return State(
        room[:size],
        room[size : 2 * size],
        room[2 * size : 3 * size],
        room[3 * size : 4 * size],
        room[4 * size : 5 * size],
        room[5 * size :],
    )


@kernel(forceinline=True, _nrt=False)
def _set_weight(state: State, point: int, weight: float, cost: float) -> None:
    state.weight[point] = weight
    state.rise_bar[point] = 0.0 if weight < state.ceiling[point] else -np.inf
    state.fall_bar[point] = 0.0 if weight > state.ceiling[point] - cost else -np.inf


@kernel(forceinline=True)
def _track(best: Lanes, starts: Lanes, values: Lanes, start: int) -> tuple[Lanes, Lanes]:
    """Each lane's highest value so far, and the start of the last block that held it."""
    return if_above(values, best, values, best), if_above(best, values, starts, start)


@kernel(forceinline=True)
def _winner(best: Lanes, starts: Lanes) -> tuple[float, int]:
    """The highest value, and its last position."""
    top = largest(best)
    return top, int(largest(if_above(top, best, 0.0, starts + lane_numbers())))


@kernel(forceinline=True, _nrt=False)
def _extremes(state: State, sign: float, first: int, stride: int) -> tuple[Lanes, Lanes]:
    """By lane, the highest score that may rise (sign 1) or, negated, the lowest that may fall."""
    bar = state.rise_bar if sign > 0 else state.fall_bar
    best, starts = spread(-np.inf), spread(0.0)
    for start in range(first, len(bar), stride):
        values = load(state.score, start) * sign + load(bar, start)
        best, starts = _track(best, starts, values, start)
    return best, starts


@kernel(_nrt=False)
def _most_extreme(state: State, sign: float) -> tuple[float, int]:
    best, starts = _extremes(state, sign, 0, LANES)
    return _winner(best, starts)


@kernel(forceinline=True, _nrt=False)
def _partner(state: State, riser: int, cache: np.ndarray, row: int) -> tuple[float, int]:
    """The optimality gap, and the point whose fall gains most beside `riser`'s rise."""
    top, own = state.score[riser], state.diagonal[riser]
    gaps, best, starts = spread(0.0), spread(0.0), spread(0.0)
    for start in range(0, len(state.score), LANES):
        gap = top - load(state.score, start) + load(state.fall_bar, start)
        gap = if_above(gap, 0.0, gap, 0.0)
        gaps = if_above(gap, gaps, gap, gaps)
        curvature = multiply_add(load(cache, row + start), -2.0, load(state.diagonal, start) + own)
        gain = gap * gap / if_above(curvature, 0.0, curvature, _LEAST_CURVATURE)
        best, starts = _track(best, starts, gain, start)
    gain, faller = _winner(best, starts)
    return (largest(gaps) if gain > 0 else 0.0), faller


@kernel(forceinline=True, _nrt=False)
def _move(
    state: State, riser: int, faller: int, between: float, cost: float
) -> tuple[float, float]:
    """Take the best step that the bounds allow. Returns the change in each weight."""
    curvature = state.diagonal[riser] + state.diagonal[faller] - 2.0 * between
    if not curvature > 0:
        curvature = _LEAST_CURVATURE
    high, low = state.weight[riser], state.weight[faller]
    ceiling, floor = state.ceiling[riser], state.ceiling[faller] - cost
    step = (state.score[riser] - state.score[faller]) / curvature
    step = min(step, ceiling - high, low - floor)
    _set_weight(state, riser, ceiling if step == ceiling - high else high + step, cost)
    _set_weight(state, faller, floor if step == low - floor else low - step, cost)
    return state.weight[riser] - high, state.weight[faller] - low


@kernel(_nrt=False)
def _write_row(
    space: Space, row: int, panels: np.ndarray, places: np.ndarray, values: np.ndarray
) -> None:
    if len(space.table):
        for position in range(len(values)):
            values[position] = space.table[np.uint64(row), places[position]]
    else:
        for start in range(0, len(values), LANES):
            store(values, start, evaluate(space.function, panels, start, space.points, row))


@kernel
def _table_places(space: Space, rows: np.ndarray) -> np.ndarray:
    """The columns of `rows` in the table, with the last repeated as `pack` repeats it."""
    places = np.empty(padded(len(rows)) if len(space.table) else 0, np.uint32)
    for position in range(len(places)):
        places[position] = space.places[rows[min(position, len(rows) - 1)]]
    return places


@kernel
def _optimise(space: Space, rows: np.ndarray, state: State, goal: Goal, cache: np.ndarray) -> int:
    """Step until the gap is within the tolerance. Returns the number of steps."""
    size = len(state.score)
    panels = pack(space.points, rows[:0] if len(space.table) else rows)
    places = _table_places(space, rows)
    offsets = np.full(size, -1)  # of each point's kernel row in `cache`
    used = 0
    top, riser = _most_extreme(state, np.float64(1))
    for steps in range(goal.max_steps):
        if top == -np.inf or riser >= len(rows):
            return steps
        if offsets[riser] < 0:
            _write_row(space, rows[riser], panels, places, cache[used : used + size])
            offsets[riser], used = used, used + size
        rising = offsets[riser]
        gap, faller = _partner(state, riser, cache, rising)
        if gap < goal.tolerance or faller >= len(rows):
            return steps
        if offsets[faller] < 0:
            _write_row(space, rows[faller], panels, places, cache[used : used + size])
            offsets[faller], used = used, used + size
        falling = offsets[faller]
        rise, fall = _move(state, riser, faller, cache[rising + faller], goal.cost)
        best, starts = spread(-np.inf), spread(0.0)
        for start in range(0, size, LANES):
            change = load(cache, rising + start) * rise + load(cache, falling + start) * fall
            score = load(state.score, start) - change
            store(state.score, start, score)
            best, starts = _track(best, starts, score + load(state.rise_bar, start), start)
        top, riser = _winner(best, starts)
    return goal.max_steps


@kernel
def _next_members(state: State, previous: np.ndarray) -> np.ndarray:
    """A working set: the worst offenders, and the newest unbounded points of the one before.

    The points are dealt into `_NOMINEES` hands, each of which names its worst. That is nearly
    as good as sorting, and takes one pass.
    """
    members = np.empty(2 * _NOMINEES + _KEPT, np.int64)
    taken = np.zeros(len(state.score), np.bool_)
    nominees = np.empty(LANES)
    count = 0
    for sign in (1.0, -1.0):
        for first in range(0, _NOMINEES, LANES):
            best, starts = _extremes(state, sign, first, _NOMINEES)
            store(nominees, 0, if_above(best, -np.inf, starts + lane_numbers(), -1.0))
            for nominee in nominees:
                if nominee >= 0 and not taken[int(nominee)]:
                    taken[int(nominee)] = True
                    members[count] = int(nominee)
                    count += 1
    for point in previous:
        unbounded = state.rise_bar[point] == 0 and state.fall_bar[point] == 0
        if unbounded and not taken[point] and count < len(members):
            members[count] = point
            count += 1
    return members[:count]


@kernel
def _rescore(
    space: Space, panels: np.ndarray, moved: np.ndarray, changes: np.ndarray, score: np.ndarray
) -> None:
    """Bring every score up to date with the `changes` to the weights of the `moved` points."""
    points = space.points
    if space.function.kind == LINEAR:  # the changes add up to a single point
        points = np.zeros((1, space.points.shape[1]))
        for index in range(len(moved)):
            for column in range(points.shape[1]):
                points[0, column] += changes[index] * space.points[moved[index], column]
        moved, changes = np.zeros(1, np.int32), np.full(1, 1.0)
    for start in range(0, len(score), LANES):
        total = spread(0.0)
        for index in range(len(moved)):
            values = evaluate(space.function, panels, start, points, moved[index])
            total = multiply_add(to_single(values), changes[index], total)
        store(score, start, load(score, start) - total)


@kernel
def _rescore_from_table(
    table: np.ndarray, places: np.ndarray, moved: np.ndarray, changes: np.ndarray, score: np.ndarray
) -> None:
    """`_rescore`, to the last bit. Whole blocks of the table are cheaper to add than to pick from."""
    totals = aligned(table.shape[1])
    starts = np.empty(len(totals) // LANES, np.int64)
    needed = np.zeros(len(starts), np.bool_)
    for place in places:
        needed[place // LANES] = True
    count = 0
    for block in range(len(needed)):
        if needed[block]:
            store(totals, block * LANES, spread(0.0))
            starts[count] = block * LANES
            count += 1
    for first in range(0, len(moved), 8):  # few enough rows for the processor to read ahead
        for block in range(count):
            start = starts[block]
            total = load(totals, start)
            for index in range(first, min(first + 8, len(moved))):
                values = load(table, moved[index] * len(totals) + start)
                total = multiply_add(values, changes[index], total)
            store(totals, start, total)
    for position in range(len(score)):
        score[position] -= totals[places[position]]


@kernel
def _optimise_in_parts(
    space: Space, rows: np.ndarray, state: State, goal: Goal, cache: np.ndarray
) -> int:
    tabled = len(space.table) > 0 and space.function.kind != LINEAR
    panels = pack(space.points, rows[:0] if tabled else rows)
    places = _table_places(space, rows)
    members = np.empty(0, np.int64)
    steps = 0
    while steps < goal.max_steps:
        gap = _most_extreme(state, np.float64(1))[0] + _most_extreme(state, np.float64(-1))[0]
        if not gap >= goal.tolerance:
            break
        members = _next_members(state, members)
        part, moved = _new_state(len(members)), np.empty(len(members), np.int32)
        for index, point in enumerate(members):
            moved[index] = rows[point]
            part.score[index], part.ceiling[index] = state.score[point], state.ceiling[point]
            part.diagonal[index] = state.diagonal[point]
            _set_weight(part, index, state.weight[point], goal.cost)
        # Half the tolerance, lest the last rounds each mend one pair and unsettle another.
        tolerance = max(goal.tolerance / 2, gap * _ROUND_GAIN)
        part_goal = Goal(goal.cost, tolerance, goal.max_steps - steps)
        steps += _optimise(space, moved, part, part_goal, cache)
        changes, count = np.empty(len(members)), 0
        for index, point in enumerate(members):
            if part.weight[index] != state.weight[point]:
                moved[count], changes[count] = rows[point], part.weight[index] - state.weight[point]
                _set_weight(state, point, part.weight[index], goal.cost)
                count += 1
        if count == 0:
            break
        if tabled:
            _rescore_from_table(space.table, places, moved[:count], changes, state.score)
        else:
            _rescore(space, panels, moved[:count], changes, state.score)
    return steps


@kernel
def _bias(state: State) -> float:
    """The mean score of the unbounded points or, if there is none, the middle of what is allowed."""
    total, count = 0.0, 0
    for point in range(len(state.score)):
        if state.rise_bar[point] == 0 and state.fall_bar[point] == 0:
            total += state.score[point]
            count += 1
    if count:
        return total / count
    return (_most_extreme(state, np.float64(1))[0] - _most_extreme(state, np.float64(-1))[0]) / 2


@kernel
def solve(
    space: Space, rows: np.ndarray, positives: int, goal: Goal, cache: np.ndarray
) -> tuple[np.ndarray, float, bool]:
    """The weights and bias that part the first `positives` of `rows` from the others.

    The flag tells whether the tolerance was reached. `cache` is room for `WHOLE`² kernel values.
    """
    state = _new_state(len(rows))
    for point in range(len(rows)):
        state.score[point] = 1.0 if point < positives else -1.0
        state.ceiling[point] = goal.cost if point < positives else 0.0
        state.diagonal[point] = space.diagonal[rows[point]]
        _set_weight(state, point, 0.0, goal.cost)
    if len(rows) <= WHOLE:
        steps = _optimise(space, rows, state, goal, cache)
    else:
        steps = _optimise_in_parts(space, rows, state, goal, cache)
    return state.weight, _bias(state), steps < goal.max_steps
