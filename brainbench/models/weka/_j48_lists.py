"""Sorted lists of rows, which J48 filters from node to node in place of sorting again.

A node's lists lie end to end, each as its attribute, its length and its rows, and `END` follows
the last. Rows descend by value, missing ones first. Rows with the attribute's lowest value are
left out, since no cut lies below them; in sparse data that is most rows. An attribute that can no
longer be cut has no list.
"""

import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.models.columns import SortedColumns

END = 0xFFFFFFFF
HEADER = 2


@kernel(_nrt=False)
def list_all_rows(columns: SortedColumns, levels: np.ndarray, lists: np.ndarray) -> None:
    at = 0
    for attribute in range(len(levels)):
        if levels[attribute]:
            continue
        order, ranks, length = columns.order[attribute], columns.ranks[attribute], 0
        while length < len(order) and ranks[order[len(order) - 1 - length]] != 0:
            lists[at + HEADER + length] = order[len(order) - 1 - length]
            length += 1
        lists[at], lists[at + 1] = attribute, length
        at += HEADER + length
    lists[at] = END


@kernel(_nrt=False)
def room_for(lists: np.ndarray, n_rows: int) -> int:
    """The most that `lists` can take up when filtered to `n_rows` rows."""
    at, room = 0, HEADER + 1
    while lists[at] != END:
        room += HEADER + min(lists[at + 1], n_rows)
        at += HEADER + lists[at + 1]
    return room


@kernel(forceinline=True, _nrt=False)
def _close_list(lists: np.ndarray, start: int, stop: int, ranks: np.ndarray, n_rows: int) -> int:
    """Keep the list at `start` if a cut may still part its rows. Return where the next begins."""
    length = stop - start - HEADER
    if length == 0 or (length == n_rows and ranks[lists[start + HEADER]] == ranks[lists[stop - 1]]):
        return start
    lists[start + 1] = length
    return stop


@kernel(_nrt=False)
def filter_lists(
    lists: np.ndarray, ranks: np.ndarray, wanted: np.ndarray, n_rows: int, kept: np.ndarray
) -> int:
    """Write into `kept` the lists of the `n_rows` rows that are `wanted`; return their size."""
    at = start = 0
    while lists[at] != END:
        attribute, rows = lists[at], lists[at + HEADER : at + HEADER + lists[at + 1]]
        kept[start] = attribute
        stop = np.uint64(start + HEADER)
        for index in range(len(rows)):
            kept[stop] = row = rows[index]
            stop += wanted[row]
        start = _close_list(kept, start, np.int64(stop), ranks[attribute], n_rows)
        at += HEADER + len(rows)
    kept[start] = END
    return start + 1


@kernel(_nrt=False)
def deal_lists(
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
        rows = lists[at + HEADER : at + HEADER + lists[at + 1]]
        for branch in range(len(visits)):
            if ends[branch] >= 0:
                starts[branch], kept[ends[branch]] = ends[branch], lists[at]
                ends[branch] += HEADER
        for index in range(len(rows)):
            row = rows[index]
            taken = np.int64(branch_of[row])
            shared = taken == len(visits)
            for branch in range(0 if shared else taken, len(visits) if shared else taken + 1):
                if ends[branch] >= 0 and (not shared or visits[branch]["end"]):
                    kept[ends[branch]] = row
                    ends[branch] += 1
        for branch in range(len(visits)):
            if ends[branch] >= 0:
                kept[starts[branch] + 1] = ends[branch] - starts[branch] - HEADER
        at += HEADER + len(rows)
    for branch in range(len(visits)):
        if ends[branch] >= 0:
            kept[ends[branch]] = END
