"""Sorted lists of rows, which J48 filters from node to node in place of sorting again.

A node's lists lie end to end, each as its attribute, its length and its entries, and `END`
follows the last. An entry packs a row with the rank of its value, which would otherwise be a
cache miss away. Rows descend by value, missing ones first. Rows with the attribute's lowest value
are left out, since no cut lies below them; in sparse data that is most rows. An attribute that can
no longer be cut has no list.
"""

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.columns import SortedColumns

END = -1
HEADER = 2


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
def room_for(lists: np.ndarray, n_rows: int) -> int:
    """The most that `lists` can take up when filtered to `n_rows` rows."""
    at, room = 0, HEADER + 1
    while lists[at] != END:
        room += HEADER + min(lists[at + 1], n_rows)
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
