"""The order in which a median-of-three quicksort leaves ties, without most of its work.

Weka's results depend on that order, and so do the recall network's nodes. Since it is known
beforehand where each key will end up, a range without ties is placed at once, a range of nothing
but ties needs no comparison, and the others are partitioned without a branch on the data.

An item is a key in its high 32 bits and a row in its low ones. Keys run 0, 1, 2 and so on.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel

ROW_BITS = 0xFFFFFFFF
_LONGEST_TABLED = 96
#: Past this many passes over the items, the input is one that makes quicksort quadratic. The rest
#: is then placed at once, which sorts it but leaves its ties in another order.
_MOST_PASSES = 500


class Sorter(NamedTuple):
    items: np.ndarray
    starts: np.ndarray  # key `k` ends up in `items[starts[k]:starts[k + 1]]`
    spare: np.ndarray
    ups: np.ndarray  # where the upward cursor stops
    downs: np.ndarray
    pending: np.ndarray  # ranges: first and last place, least and greatest key


def _tie_orders() -> np.ndarray:
    """Row n says where each place gets its item from, when n equal keys are sorted."""
    orders = np.tile(np.arange(_LONGEST_TABLED + 1, dtype=np.uint8), (_LONGEST_TABLED + 1, 1))
    for size in range(4, len(orders)):
        order, centre = orders[size], (size - 1) // 2
        order[[centre, size - 2]] = order[[size - 2, centre]]
        order[1 : size - 2] = order[size - 3 : 0 : -1].copy()
        order[[centre, size - 2]] = order[[size - 2, centre]]
        for part in (order[:centre], order[centre + 1 : size]):
            part[:] = part[orders[len(part), : len(part)]]
    return orders


_TIE_ORDERS = _tie_orders()


@kernel
def new_sorter(size: int) -> Sorter:
    items = np.empty(size, np.int64)
    for row in range(size):
        items[row] = row
    places = np.empty((3, size + 2), np.uint32)
    pending = np.empty((64, 4), np.int64)
    return Sorter(items, places[0], np.empty(size, np.int64), places[1], places[2], pending)


@inlined
def _exchange(items: np.ndarray, one: int, other: int) -> None:
    first, second = np.uint32(one), np.uint32(other)
    items[first], items[second] = items[second], items[first]


@inlined
def _order(items: np.ndarray, one: int, other: int) -> None:
    first, second = items[np.uint32(one)], items[np.uint32(other)]
    change = (first ^ second) & -np.int64(first >> 32 > second >> 32)
    items[np.uint32(one)], items[np.uint32(other)] = first ^ change, second ^ change


@inlined
def _partition(sorter: Sorter, first: int, last: int) -> int:
    """Exchange the cursors' stops in pairs, and return where they meet."""
    items, ups, downs = sorter.items, sorter.ups, sorter.downs
    pivot = items[np.uint32(last - 1)] >> 32
    floor, ceiling = pivot << 32, (pivot + 1) << 32
    # The cursors meet among the pivot's final places, so neither needs to look beyond them.
    top = min(last - 1, int(np.int64(sorter.starts[np.uint32(pivot + 1)])))
    bottom = max(first + 1, int(np.int64(sorter.starts[np.uint32(pivot)])))
    found = np.uint64(0)
    for place in range(np.uint64(first + 1), np.uint64(top)):
        ups[found] = place
        found += np.uint64(items[place] >= floor)
    ups[found] = last - 1
    found = np.uint64(0)
    for step in range(last - 1 - bottom):
        downs[found] = last - 2 - step
        found += np.uint64(items[np.uint64(last - 2 - step)] < ceiling)
    downs[found] = first
    pair, meeting = np.uint64(0), last - 1
    while ups[pair] < downs[pair]:
        meeting = int(np.int64(downs[pair]))
        _exchange(items, ups[pair], meeting)
        pair += np.uint64(1)
    return min(meeting, int(np.int64(ups[pair])))


@inlined
def _partition_ties(items: np.ndarray, first: int, last: int) -> int:
    """Both cursors stop at every place, which reverses the items between them."""
    for step in range((last - first - 2) >> 1):
        up, down = np.uint64(first + 1 + step), np.uint64(last - 2 - step)
        items[up], items[down] = items[down], items[up]
    return (first + last) >> 1


@inlined
def _shuffle_ties(part: np.ndarray, spare: np.ndarray) -> None:
    for place in range(len(part)):
        spare[place] = part[_TIE_ORDERS[len(part), place]]
    for place in range(len(part)):
        part[place] = spare[place]


@inlined
def _place(sorter: Sorter, first: int, last: int, least: int, greatest: int) -> None:
    items, cursors = sorter.items, sorter.ups
    for key in range(np.uint64(least), np.uint64(greatest + 1)):
        cursors[key] = sorter.starts[key]
    cursors[least] = first
    for place in range(np.uint64(first), np.uint64(last + 1)):
        cursor = np.uint64(items[place] >> 32)
        sorter.spare[cursors[cursor]] = items[place]
        cursors[cursor] += 1
    for place in range(np.uint64(first), np.uint64(last + 1)):
        items[place] = sorter.spare[place]


@inner
def sort(sorter: Sorter, n_keys: int) -> None:
    items, pending = sorter.items, sorter.pending
    first, last, least, greatest = 0, len(items) - 1, 0, n_keys - 1
    waiting, allowance = 0, _MOST_PASSES * len(items)
    while True:
        size, centre = last - first + 1, (first + last) >> 1
        if size <= 3:
            _order(items, first, centre)
            _order(items, first, last)
            _order(items, centre, last)
        elif least == greatest and size <= _LONGEST_TABLED:
            _shuffle_ties(items[first : last + 1], sorter.spare)
        elif greatest - least == last - first or allowance < 0:
            _place(sorter, first, last, least, greatest)
        else:
            allowance -= size
            _order(items, first, centre)
            _order(items, first, last)
            _order(items, centre, last)
            _exchange(items, centre, last - 1)
            if least == greatest:
                meeting = _partition_ties(items, first, last)
            else:
                meeting = _partition(sorter, first, last)
            _exchange(items, meeting, last - 1)
            pivot = items[np.uint32(meeting)] >> 32
            left = first, meeting - 1, least, pivot - (sorter.starts[pivot] == meeting)
            right = meeting + 1, last, pivot + (sorter.starts[pivot + 1] == meeting + 1), greatest
            shorter, longer = (left, right) if meeting <= centre else (right, left)
            for field in range(4):  # the longer part waits, so at most log2(size) ever do
                pending[waiting, field] = longer[field]
            waiting += 1
            first, last, least, greatest = shorter
            continue
        if waiting == 0:
            return
        waiting -= 1
        first, last = pending[waiting, 0], pending[waiting, 1]
        least, greatest = pending[waiting, 2], pending[waiting, 3]


def quicksorted(values: np.ndarray) -> np.ndarray:
    """The positions of `values` in ascending order, with ties as Weka's quicksort leaves them."""
    _, keys, counts = np.unique(values, return_inverse=True, return_counts=True)
    sorter = new_sorter(len(values))
    sorter.items[:] |= keys << 32
    sorter.starts[: len(counts) + 1] = np.cumsum([0, *counts])
    sort(sorter, len(counts))
    return sorter.items & ROW_BITS
