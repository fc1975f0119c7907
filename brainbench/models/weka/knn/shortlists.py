"""Each row's nearest rows in the whole dataset, found once for many folds.

A shortlist only says where to look first. A fold measures the training rows on it by its own
scale, and takes the answer only if no row off the list can be as near. So results are those of a
full search, and test rows have no part in them.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.weka.knn.exact import (
    HIGH,
    LOW,
    WIDTH,
    Examples,
    Nearest,
    admit,
    fit_scale,
    set_query,
    squared_distance,
)
from brainbench.models.weka.knn.screen import (
    GROUP,
    Screen,
    aim_probes,
    fill_table,
    find_candidates,
    kth_bound,
    measure,
    reach,
)


class Shortlists(NamedTuple):
    bounds: np.ndarray  # row `r` has the entries from `bounds[r]` up to `bounds[r + 1]`
    rows: np.ndarray
    squares: np.ndarray  # rough, and ascending
    exact: np.ndarray  # squares by `scale`, as folds that have it find them; until then, -1
    limits: np.ndarray  # by row: every row off its list is farther than this
    scale: np.ndarray  # of the whole dataset, by which these were measured
    has_missing: np.ndarray


@inner
def make_shortlists(
    lists: Shortlists, examples: Examples, screen: Screen, nearest: Nearest, length: int
) -> None:
    """Each has `length` rows and their ties, or none if those exceed its share of the room."""
    n_rows, width = examples.X.shape
    every_row = screen.candidates[:n_rows]
    for row in range(n_rows):
        every_row[row] = row
    fit_scale(screen.scale, examples, every_row)
    fill_table(screen, examples, every_row)
    used = 0
    for start in range(0, n_rows, GROUP):
        n_queries = min(GROUP, n_rows - start)
        for slot in range(n_queries):
            set_query(screen.scale, examples.nominal, examples.X[start + slot])
            aim_probes(screen, slot, screen.scale, examples.nominal)
        measure(screen, n_rows, n_queries)
        for slot in range(n_queries):
            limit = kth_bound(screen, slot, n_rows, length, nearest)
            for _ in range(3):  # far enough that a fold can tell its ties from all the rest
                limit = reach(limit, width)
            found = find_candidates(screen, slot, n_rows, limit)
            if found * n_rows > len(lists.rows):
                found, limit = 0, -1.0
            nearest.size[0] = 0
            for row in screen.candidates[:found]:
                admit(nearest, found, np.float64(screen.rough[slot, row]), row)
            for index in range(found):
                lists.rows[used], lists.squares[used] = nearest.rows[index], nearest.keys[index]
                lists.exact[used] = -1
                used += 1
            lists.bounds[start + slot + 1], lists.limits[start + slot] = used, limit


@inner
def least_ratio(lists: Shortlists, scale: np.ndarray, nominal: np.ndarray) -> float:
    """The least that a squared distance by a fold's `scale` can be, over that of the shortlists.

    A narrower range only stretches the gap between known values. The gap to a missing one is at
    least a half, and shrinks by no more than the ends of the range have moved.
    """
    shift = 0.0
    for attribute in range(len(nominal)):
        if lists.has_missing[attribute] and not nominal[attribute]:
            raised = scale[LOW, attribute] - lists.scale[LOW, attribute]
            lowered = lists.scale[HIGH, attribute] - scale[HIGH, attribute]
            moved = max(raised, lowered) / lists.scale[WIDTH, attribute]
            shift = moved if moved > shift else shift
    return max(1 - 2 * shift, 0.5) ** 2


@inlined
def has_their_scale(lists: Shortlists, scale: np.ndarray, nominal: np.ndarray) -> bool:
    same = True
    for attribute in range(len(nominal)):
        for end in (LOW, HIGH):
            same &= nominal[attribute] | (scale[end, attribute] == lists.scale[end, attribute])
    return same


@inlined
def applies(scale: np.ndarray, nominal: np.ndarray, values: np.ndarray) -> bool:
    """False if the fold ignores a difference, because all its training rows have one value."""
    ignored, lows, widths = False, scale[LOW], scale[WIDTH]
    for attribute in range(len(values)):
        differs = abs(values[attribute] * 0.5 - lows[attribute]) > 0
        ignored |= differs & (widths[attribute] == np.inf) & (not nominal[attribute])
    return not ignored


class Lookup(NamedTuple):
    """What a fold brings to the shortlists."""

    trains: np.ndarray  # by row
    scale: np.ndarray
    ratio: float  # from `least_ratio`
    same_scale: bool  # from `has_their_scale`
    k: int


@inlined
def look_up(
    lists: Shortlists, examples: Examples, fold: Lookup, row: int, nearest: Nearest
) -> bool:
    """Find `row`'s neighbours, and say whether they are certain."""
    nearest.size[0] = 0
    needed = np.inf
    for entry in range(lists.bounds[row], lists.bounds[row + 1]):
        if lists.squares[entry] > needed:
            return True
        other = lists.rows[entry]
        if fold.trains[other]:
            square = lists.exact[entry] if fold.same_scale else -1.0
            if square < 0:
                square = squared_distance(fold.scale, examples, other)
                if fold.same_scale:
                    lists.exact[entry] = square
            admit(nearest, fold.k, square, other)
            if nearest.size[0] >= fold.k:
                needed = reach(nearest.keys[fold.k - 1] / fold.ratio, len(examples.nominal))
    return needed < lists.limits[row]
