"""Sorted lists of rows, which a tree filters from node to node in place of sorting again.

A node's lists lie end to end, each as its attribute, its length and its entries, and `END`
follows the last. An entry packs a row with the rank of its value, which would otherwise be a
cache miss away. Rows descend by value, missing ones first. Rows with the attribute's lowest value
are left out, since no cut lies below them; in sparse data that is most rows. An attribute that can
no longer be cut has no list.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.data.dataset import Dataset
from brainbench.models.columns import SortedColumns
from brainbench.models.trees.routing import Traffic
from brainbench.models.trees.tree import OutOfRoom

END = -1
HEADER = 2
MOST_FILTERED = 3  # for more branches than this, one slower pass beats a quick one for each


class Lists(NamedTuple):
    """Children's lists go on one stack while their parent's are read from the other."""

    stacks: np.ndarray  # one for even depths and one for odd
    heights: np.ndarray
    wanted: np.ndarray  # by row
    marks: np.ndarray


def new_lists(dataset: Dataset, size: int) -> Lists:
    return Lists(
        stacks=np.empty((2, size), np.int64),
        heights=np.empty(2, np.int64),
        wanted=np.empty(len(dataset.y), np.uint8),
        marks=np.empty((2, dataset.levels.max(initial=2)), np.int64),
    )


@inlined
def row_of(entry: int) -> np.uint32:
    return np.uint32(entry)


@inlined
def rank_of(entry: int) -> int:
    return entry >> 32


@inlined
def _close_list(lists: np.ndarray, start: int, stop: int, n_rows: int) -> int:
    """Keep the list at `start` if a cut may still part its rows. Return where the next begins."""
    length = stop - start - HEADER
    if length == 0 or (length == n_rows and rank_of(lists[start + HEADER] ^ lists[stop - 1]) == 0):
        return start
    lists[start + 1] = length
    return stop


@inner
def list_rows(
    columns: SortedColumns, levels: np.ndarray, wanted: np.ndarray, n_rows: int, lists: np.ndarray
) -> None:
    """Write the lists of the `n_rows` rows that are `wanted`."""
    start = 0
    for attribute in range(len(levels)):
        if levels[attribute]:
            continue
        order, ranks = columns.order[attribute], columns.ranks[attribute]
        lists[start] = attribute
        stop = np.uint64(start + HEADER)
        for index in range(len(order)):
            row = np.uint32(order[np.uint64(len(order) - 1 - index)])
            if ranks[row] == 0:
                break
            lists[stop] = np.int64(ranks[row]) << 32 | np.int64(row)
            stop += wanted[row]
        start = _close_list(lists, start, np.int64(stop), n_rows)
    lists[start] = END


@inner
def _room_for(lists: np.ndarray, n_rows: int) -> int:
    """The most that `lists` can take up when filtered to `n_rows` rows."""
    at, room = 0, HEADER + 1
    while lists[at] != END:
        room += HEADER + (lists[at + 1] if lists[at + 1] < n_rows else n_rows)
        at += HEADER + lists[at + 1]
    return room


@inner
def filter_lists(lists: np.ndarray, wanted: np.ndarray, n_rows: int, kept: np.ndarray) -> int:
    """Write into `kept` the lists of the `n_rows` rows that are `wanted`; return their size."""
    at = start = 0
    while lists[at] != END:
        entries = lists[at + HEADER : at + HEADER + lists[at + 1]]
        kept[start] = lists[at]
        stop = np.uint64(start + HEADER)
        for index in range(len(entries)):
            kept[stop] = entry = entries[index]
            stop += wanted[row_of(entry)]
        start = _close_list(kept, start, np.int64(stop), n_rows)
        at += HEADER + len(entries)
    kept[start] = END
    return start + 1


@inner
def _deal_lists(
    lists: np.ndarray,
    branch_of: np.ndarray,
    visits: np.ndarray,
    marks: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Filter for many branches in one pass, each into `kept` from its visit's `lists` on.

    A visit whose `lists` is negative gets none. `marks` is scratch, two a branch.
    """
    starts, ends = marks[0], marks[1]
    for branch in range(len(visits)):
        ends[branch] = visits[branch]["lists"]
    at = 0
    while lists[at] != END:
        entries = lists[at + HEADER : at + HEADER + lists[at + 1]]
        for branch in range(len(visits)):
            if ends[branch] >= 0:
                starts[branch], kept[ends[branch]] = ends[branch], lists[at]
                ends[branch] += HEADER
        for index in range(len(entries)):
            entry = entries[index]
            taken = np.int64(branch_of[row_of(entry)])
            shared = taken == len(visits)
            for branch in range(0 if shared else taken, len(visits) if shared else taken + 1):
                if ends[branch] >= 0 and (not shared or visits[branch]["end"]):
                    kept[ends[branch]] = entry
                    ends[branch] += 1
        for branch in range(len(visits)):
            if ends[branch] >= 0:
                kept[starts[branch] + 1] = ends[branch] - starts[branch] - HEADER
        at += HEADER + len(entries)
    for branch in range(len(visits)):
        if ends[branch] >= 0:
            kept[ends[branch]] = END


@inlined
def _n_cases(visit: np.void) -> int:
    return visit["stop"] - visit["start"] + visit["end"] - visit["unknown"]


@inlined
def pass_lists_on(
    lists: Lists, traffic: Traffic, parent: tuple[int, ...], visits: np.ndarray
) -> None:
    """Give lists to the children's `visits`, except those whose `lists` is -1: the leaves.

    `parent` is the `start`, `stop`, `depth` and `lists` of the visit that was just divided.
    """
    start, stop, depth, at = parent
    side = (depth + 1) & 1
    own, stack = lists.stacks[depth & 1][at:], lists.stacks[side]
    for branch in range(len(visits)):
        visit = visits[branch]
        visit["depth"] = depth + 1
        if visit["lists"] < 0:
            continue
        visit["lists"], size = lists.heights[side], _room_for(own, _n_cases(visit))
        if visit["lists"] + size > len(stack):
            raise OutOfRoom("lists")
        if len(visits) <= MOST_FILTERED:
            for index in range(start, stop):
                is_own = (visit["start"] <= index) & (index < visit["stop"])
                is_shared = (visit["unknown"] <= index) & (index < visit["end"])
                lists.wanted[traffic.cases[np.uint64(index)]["row"]] = is_own | is_shared
            size = filter_lists(own, lists.wanted, _n_cases(visit), stack[visit["lists"] :])
        lists.heights[side] += size
    if len(visits) > MOST_FILTERED:
        _deal_lists(own, traffic.branch_of, visits, lists.marks, stack)
