"""Sorting a node's rows by rank. An item is a key in its high 32 bits, and anything in its low."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined
from brainbench.compiled.quicksort import ROW_BITS, Sorter, sort
from brainbench.compiled.simd import Lanes, if_above, load, store, zeros

_MOST_COMPARED = 64
_WIDEST_DIGIT = 11


class Sorting(NamedTuple):
    given: np.ndarray
    result: np.ndarray  # from position 1 on, which leaves room for a sentinel
    spare: np.ndarray
    counters: np.ndarray
    keys: np.ndarray
    keys_as_floats: np.ndarray  # the same bits, which compare in the same order
    places: np.ndarray


class Ties(NamedTuple):
    """What it takes besides to leave ties in Weka's order."""

    key_of: np.ndarray  # by row, or by rank
    starts: np.ndarray  # these are a `Sorter`'s
    ups: np.ndarray
    downs: np.ndarray
    pending: np.ndarray


def new_sorting(n_rows: int) -> Sorting:
    given, result, spare = np.empty((3, n_rows + 1), np.int64)
    keys, places = np.zeros(_MOST_COMPARED, np.int32), np.empty(_MOST_COMPARED, np.float32)
    counters = np.empty(1 << _WIDEST_DIGIT, np.uint32)
    return Sorting(given, result, spare, counters, keys, keys.view(np.float32), places)


def new_ties(n_rows: int) -> Ties:
    key_of, starts, ups, downs = np.empty((4, n_rows + 2), np.uint32)
    return Ties(key_of, starts, ups, downs, np.empty((64, 4), np.int64))


@inlined
def _count_smaller(sorting: Sorting, n_items: int, places: Lanes) -> None:
    keys = load(sorting.keys_as_floats, 0, places)
    for index in range(n_items):
        places = if_above(keys, sorting.keys_as_floats[index], places + 1, places)
    store(sorting.places, 0, places)


@inlined
def _sort_by_digit(
    items: np.ndarray, result: np.ndarray, counters: np.ndarray, shift: int, mask: int
) -> None:
    for digit in range(len(counters)):
        counters[digit] = 0
    for index in range(len(items)):
        counters[np.uint64(items[index] >> shift & mask)] += 1
    start = 0
    for digit in range(len(counters)):
        counters[digit], start = start, start + counters[digit]
    for index in range(len(items)):
        item = items[index]
        own = np.uint64(item >> shift & mask)
        place = counters[own]
        counters[own], result[place] = place + 1, item


@inlined
def sort_items(sorting: Sorting, n_items: int, n_keys: int) -> None:
    """A stable sort with no branch on the data. A few items each count those that precede them."""
    given, result = sorting.given[:n_items], sorting.result[1 : n_items + 1]
    if n_items <= _MOST_COMPARED and n_keys < 1 << 23:
        for index in range(n_items):
            sorting.keys[index] = (1 << 29) + (given[index] >> 32 << 6) + index
        if n_items <= 16:
            _count_smaller(sorting, n_items, zeros(16))
        else:
            _count_smaller(sorting, n_items, zeros(64))
        for index in range(n_items):
            result[np.uint32(np.int32(sorting.places[index]))] = given[index]
        return
    bits = passes = 1
    while n_keys > 1 << bits:
        bits += 1
    width = bits
    while width > _WIDEST_DIGIT or min(n_keys, 1 << width) > 4 * n_items + 16:
        passes += 1
        width = (bits + passes - 1) // passes
    counters = sorting.counters[: min(n_keys, 1 << width)]
    for done in range(passes):
        target = result if (passes - done) & 1 else sorting.spare[:n_items]
        _sort_by_digit(given, target, counters, 32 + done * width, (1 << width) - 1)
        given = target


@inlined
def _key_by_counting(ties: Ties, order: np.ndarray, n_ranks: int) -> int:
    """Make the keys run 0, 1, 2 and so on, find where each `starts`, and return their number."""
    keys, n_keys, start = ties.key_of, 0, 0
    for rank in range(n_ranks):
        keys[rank] = 0
    for index in range(len(order)):
        keys[np.uint64(order[index] >> 32)] += 1
    for rank in range(n_ranks):
        count = keys[rank]
        keys[rank], ties.starts[np.uint64(n_keys)] = n_keys, start
        n_keys, start = n_keys + (count > 0), start + count
    for index in range(len(order)):
        order[index] = np.int64(keys[np.uint64(order[index] >> 32)]) << 32 | order[index] & ROW_BITS
    return n_keys


@inlined
def _key_by_sorting(ties: Ties, order: np.ndarray, result: np.ndarray) -> int:
    """Likewise, from the same items in the order of their keys."""
    n_keys, previous = 0, -1
    for index in range(len(order)):
        item = result[index]
        ties.starts[np.uint64(n_keys)] = index
        n_keys += item >> 32 != previous
        ties.key_of[item & ROW_BITS], previous = n_keys - 1, item >> 32
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        order[index] = np.int64(ties.key_of[row]) << 32 | row
    return n_keys


@inlined
def sort_rows(
    sorting: Sorting, ties: Ties, order: np.ndarray, ranks: np.ndarray, n_ranks: int, as_weka: bool
) -> None:
    """Sort `order`, whose items hold rows, by `ranks`, with missing values last.

    Afterwards, two items have equal keys if their values are equal. Sums of fractional weights
    depend on the order of ties, which `as_weka` makes that of Weka's quicksort.
    """
    for index in range(len(order)):
        row = order[index] & ROW_BITS
        key = min(int(np.int64(np.uint32(ranks[row]))), n_ranks)
        order[index] = sorting.given[index] = key << 32 | row
    if as_weka and n_ranks < 4 * len(order):
        n_keys = _key_by_counting(ties, order, n_ranks + 1)
    else:
        sort_items(sorting, len(order), n_ranks + 1)
        n_keys = _key_by_sorting(ties, order, sorting.result[1:]) if as_weka else len(order)
        if n_keys == len(order):
            for index in range(len(order)):
                order[index] = sorting.result[index + 1]
            return
    ties.starts[n_keys] = len(order)
    sort(Sorter(order, ties.starts, sorting.spare, ties.ups, ties.downs, ties.pending), n_keys)
