"""One two-class machine: a small problem whole, and a large one a working set at a time.

A working set's kernel rows stay in the processor's cache, and the scores of all the other points
are brought up to date once a round. Memory need not grow with the square of the points.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, lane_numbers, load, spread, to_single
from brainbench.compiled.jit import kernel
from brainbench.compiled.simd import fma, if_above, store
from brainbench.models.support_vectors.kernels import (
    LINEAR,
    Space,
    aligned,
    combine,
    evaluate,
    pack,
    padded,
    table_places,
)
from brainbench.models.support_vectors.steps import (
    Goal,
    State,
    extremes,
    is_unbounded,
    most_extreme,
    new_kernel_rows,
    new_state,
    optimise,
    set_weight,
)

WHOLE = 2560  # a problem of up to so many points is its own working set
_WHOLE_LINEAR = 512  # lower, since a linear problem's rounds are cheap
_MAX_HANDS = 512  # a working set has up to four points for each; see `_next_members`
_ROUND_GAIN = 0.6  # a working set is left when its gap has shrunk to this share
_MAX_CACHE = 100 * 2**20  # kernel values


class _Moves(NamedTuple):
    """Points whose weights have changed. A slot is a row of the kept kernel values, or -1."""

    rows: np.ndarray
    changes: np.ndarray
    slots: np.ndarray


@kernel
def _hands(points: int) -> int:
    """A larger working set wastes fewer moves, but each of its steps costs more."""
    return min(max(padded(points // 64), 2 * LANES), _MAX_HANDS)


@kernel
def cache_size(rows: int) -> int:
    """How many kernel values `solve` may store, for any problem among so many rows."""
    return min(padded(rows) ** 2, _MAX_CACHE) + (4 * _hands(padded(rows))) ** 2


@kernel
def _next_members(state: State, previous: np.ndarray) -> np.ndarray:
    """A working set: the worst offenders, and the newest unbounded points of the one before.

    The points are dealt into hands, and each names its worst to rise and to fall. That is
    nearly as good as sorting, and takes one pass.
    """
    hands = _hands(len(state.score))
    members = np.empty(4 * hands, np.int64)
    taken = np.zeros(len(state.score), np.bool_)
    nominees = np.empty(LANES)
    count = 0
    for sign in (1.0, -1.0):
        for first in range(0, hands, LANES):
            best, starts = extremes(state, sign, first, hands)
            store(nominees, 0, if_above(best, -np.inf, starts + lane_numbers(), -1.0))
            for nominee in nominees:
                if nominee >= 0 and not taken[int(nominee)]:
                    taken[int(nominee)] = True
                    members[count] = int(nominee)
                    count += 1
    for point in previous:
        if is_unbounded(state, point) and not taken[point] and count < len(members):
            members[count] = point
            count += 1
    return members[:count]


@kernel
def _rescore(
    space: Space, panels: np.ndarray, moves: _Moves, kept: np.ndarray, score: np.ndarray
) -> None:
    """Bring every score up to date, and keep the kernel row of each move that has a slot."""
    points, (rows, changes, slots) = space.points, moves
    if space.function.kind == LINEAR:
        points = np.zeros((1, points.shape[1]))
        combine(space.points, rows, changes, points[0])
        rows, changes = np.zeros(1, np.int32), np.full(1, 1.0)
    for start in range(0, len(score), LANES):
        total = spread(0.0)
        for index in range(0, len(rows), 2):
            other = min(index + 1, len(rows) - 1)
            values, others = evaluate(
                space.function, panels, start, points, (rows[index], rows[other])
            )
            total = fma(to_single(values), changes[index], total)
            if other > index:
                total = fma(to_single(others), changes[other], total)
            if slots[index] >= 0:
                store(kept, slots[index] * len(score) + start, values)
            if slots[other] >= 0:
                store(kept, slots[other] * len(score) + start, others)
        store(score, start, load(score, start) - total)


@kernel
def _rescore_from(
    table: np.ndarray, places: np.ndarray, rows: np.ndarray, changes: np.ndarray, score: np.ndarray
) -> None:
    """`_rescore`, to the last bit, from kernel values at hand.

    Whole blocks of the table are cheaper to add up than to pick from.
    """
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
    for first in range(0, len(rows), 8):  # few enough rows for the processor to read ahead
        for block in range(count):
            start = starts[block]
            total = load(totals, start)
            for index in range(first, min(first + 8, len(rows))):
                values = load(table, rows[index] * len(totals) + start)
                total = fma(values, changes[index], total)
            store(totals, start, total)
    for position in range(len(score)):
        score[position] -= totals[places[position]]


@kernel
def _solve_part(
    space: Space, rows: np.ndarray, members: np.ndarray, state: State, goal: Goal, cache: np.ndarray
) -> tuple[np.ndarray, int]:
    """Optimise the weights of `members` alone. Returns the change in each, and the steps taken."""
    part, part_rows = new_state(len(members)), np.empty(len(members), np.int32)
    for index, point in enumerate(members):
        part_rows[index] = rows[point]
        part.score[index], part.ceiling[index] = state.score[point], state.ceiling[point]
        part.floor[index], part.diagonal[index] = state.floor[point], state.diagonal[point]
        set_weight(part, index, state.weight[point])
    steps, _ = optimise(space, new_kernel_rows(space, part_rows, cache), part, goal)
    changes = np.empty(len(members))
    for index, point in enumerate(members):
        changes[index] = part.weight[index] - state.weight[point]
        set_weight(state, point, part.weight[index])
    return changes, steps


@kernel
def _sort_moves(
    rows: np.ndarray, members: np.ndarray, changes: np.ndarray, state: State, slots: np.ndarray
) -> tuple[_Moves, _Moves]:
    """The moves whose kernel rows must be computed, and those whose rows are kept.

    An unbounded point is likely to move again, so it gets a slot while `slots[-1]` remain.
    """
    size = len(members)
    moved, by, kept_in = np.empty(size, np.int32), np.empty(size), np.empty(size, np.int32)
    new, old = 0, size
    for index, point in enumerate(members):
        if changes[index] == 0:
            continue
        if slots[point] >= 0:
            place = old = old - 1
        else:
            place, new = new, new + 1
            if slots[-1] and is_unbounded(state, point):
                slots[point] = slots[-1] = slots[-1] - 1
        moved[place], by[place], kept_in[place] = rows[point], changes[index], slots[point]
    return _Moves(moved[:new], by[:new], kept_in[:new]), _Moves(
        moved[old:], by[old:], kept_in[old:]
    )


@kernel
def _optimise_in_parts(
    space: Space, rows: np.ndarray, state: State, goal: Goal, cache: np.ndarray
) -> int:
    """Slots are given out even if there is a table, so that sums keep their order."""
    size, linear = len(state.score), space.function.kind == LINEAR
    tabled = len(space.table) > 0 and not linear
    panels = pack(space.points, rows[:0] if tabled else rows)
    places = table_places(space, rows) if tabled else np.empty(size, np.uint32)
    for position in range(0 if tabled else size):
        places[position] = position
    slots = np.full(size + 1, -1)
    slots[-1] = 0 if linear else min(size, _MAX_CACHE // size)
    kept = cache[(4 * _hands(size)) ** 2 :][: slots[-1] * size].reshape(slots[-1], size)
    members = np.empty(0, np.int64)
    steps = 0
    while steps < goal.max_steps:
        gap = most_extreme(state, 1.0)[0] + most_extreme(state, -1.0)[0]
        if not gap >= goal.tolerance:
            break
        members = _next_members(state, members)
        # Half the tolerance, lest the last rounds each mend one pair and unsettle another.
        tolerance = max(goal.tolerance / 2, gap * _ROUND_GAIN)
        part_goal = Goal(goal.costs, tolerance, goal.max_steps - steps)
        changes, taken = _solve_part(space, rows, members, state, part_goal, cache)
        steps += taken
        new, old = _sort_moves(rows, members, changes, state, slots)
        if len(new.rows) + len(old.rows) == 0:
            return goal.max_steps  # rounding allows no further step
        if tabled:
            _rescore_from(space.table, places, new.rows, new.changes, state.score)
            _rescore_from(space.table, places, old.rows, old.changes, state.score)
        else:
            _rescore(space, panels, new, kept, state.score)
            if len(old.rows):
                _rescore_from(kept, places, old.slots, old.changes, state.score)
    return steps


@kernel
def _bias(state: State) -> float:
    """The mean score of the unbounded points or, with none, the middle of what is allowed."""
    total, count = 0.0, 0
    for point in range(len(state.score)):
        if is_unbounded(state, point):
            total += state.score[point]
            count += 1
    if count:
        return total / count
    return (most_extreme(state, 1.0)[0] - most_extreme(state, -1.0)[0]) / 2


@kernel
def _first_state(space: Space, rows: np.ndarray, positives: int, unit_cost: float) -> State:
    state = new_state(len(rows))
    for point in range(len(rows)):
        state.score[point] = 1.0 if point < positives else -1.0
        cost = unit_cost * space.row_weights[rows[point]]
        state.floor[point] = 0.0 if point < positives else -cost
        state.ceiling[point] = cost if point < positives else 0.0
        state.diagonal[point] = space.diagonal[rows[point]]
        set_weight(state, point, 0.0)
    return state


@kernel
def solve(
    space: Space, rows: np.ndarray, positives: int, goal: Goal, cache: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """For each cost, the weights and bias that part the first `positives` of `rows` from the rest.

    The flag tells whether all reached the tolerance. `cache` holds `cache_size` float32 values.
    """
    weights, biases = np.empty((len(goal.costs), len(rows))), np.empty(len(goal.costs))
    whole = len(rows) <= (_WHOLE_LINEAR if space.function.kind == LINEAR else WHOLE)
    kept = new_kernel_rows(space, rows if whole else rows[:0], cache)
    state, capped, converged = new_state(np.int64(0)), True, True
    for index, cost in enumerate(goal.costs):
        if capped:  # otherwise a higher cost would take the very same steps
            state = _first_state(space, rows, positives, cost)
            if whole:
                steps, capped = optimise(space, kept, state, goal)
            else:
                steps = _optimise_in_parts(space, rows, state, goal, cache)
            converged &= steps < goal.max_steps
        for point in range(len(rows)):
            weights[index, point] = state.weight[point]
        biases[index] = _bias(state)
    return weights, biases, converged
