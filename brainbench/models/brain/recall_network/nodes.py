"""The Recall Network's layers: their nodes, and the route that a row takes through them."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.quicksort import ROW_BITS, Sorter, new_sorter, sort
from brainbench.compiled.search import count_up_to
from brainbench.models.columns import SortedColumns

_DECIMALS = 1e5
_MOST_MERGED = 0.5  # a layer that rounding would cost this share of its nodes is left unrounded
#: Nodes lie at least half as far apart as values do, so rounding merges none if values are this
#: far apart. That is twice a rounding step, and room for the error of a large midpoint.
SAFE_DISTANCE = 3 / _DECIMALS


class Training(NamedTuple):
    columns: SortedColumns
    y: np.ndarray
    levels: np.ndarray
    n_classes: int
    min_bucket: int
    always_round: bool


class Memory(NamedTuple):
    """The training rows' routes. An edge's votes are counted from them when it is asked for."""

    centres: np.ndarray  # the value of each node, ascending within a layer, layer after layer
    bounds: np.ndarray  # layer `a` has `centres[bounds[a]:bounds[a + 1]]`
    routes: np.ndarray  # uint32, layers × rows: the node, counted from 1; 0 for a missing value
    labels: np.ndarray
    prior: np.ndarray


@inner
def round_node(value: float) -> float:
    """To five decimals, half away from zero, judged on the exact binary value."""
    size = abs(value)
    scaled = size * _DECIMALS
    if scaled >= 2.0**52:
        return value
    # Dekker's product: `error` is exactly what the multiplication above lost.
    split = size * (2.0**27 + 1)
    high = split - (split - size)
    error = (high * _DECIMALS - scaled) + (size - high) * _DECIMALS
    whole = np.floor(scaled)
    rest = scaled - whole
    return np.copysign((whole + (rest > 0.5 or (rest == 0.5 and error >= 0))) / _DECIMALS, value)


@inlined
def _nearest(centres: np.ndarray, value: float, below: int) -> int:
    """The node of `value`, the lower on a tie. `below` of the centres are at most `value`."""
    lower, upper = np.uint64(max(below - 1, 0)), np.uint64(min(below, len(centres) - 1))
    nearer = lower if value - centres[lower] <= centres[upper] - value else upper
    return 1 + int(np.int64(nearer))


@inner
def _sort_rows(sorter: Sorter, route: np.ndarray, distinct: np.ndarray, room: tuple) -> int:
    """Sort by `route`, for now each row's rank plus 1. Return the number of distinct values.

    Those values are left in `room`'s second array, and the key of each rank in its first.
    """
    keys, values = room
    for rank in range(len(distinct) + 1):
        keys[rank] = 0
    for rank in route:
        keys[rank] += 1
    count = start = 0
    for rank in range(len(distinct)):
        rows = keys[rank + 1]
        keys[rank + 1], values[count], sorter.starts[count] = count, distinct[rank], start
        count += rows > 0
        start += rows
    keys[0], sorter.starts[count], sorter.starts[count + 1] = count, start, len(route)
    for place in range(len(route)):
        row = sorter.items[place] & ROW_BITS
        sorter.items[place] = np.int64(keys[route[row]]) << 32 | row
    sort(sorter, count + (start < len(route)))
    return count


@inlined
def _fill_bucket(
    sorter: Sorter, labels: np.ndarray, span: tuple[int, int], min_bucket: int, counts: np.ndarray
) -> tuple[int, int]:
    """Count the bucket that opens `span`. Return its end, and the class that filled it."""
    items, (place, known), label = sorter.items, span, np.uint32(0)
    for other in range(len(counts)):
        counts[other] = 0
    while place < known and counts[label] < min_bucket:
        label = labels[items[np.uint64(place)] & ROW_BITS]
        counts[label] += 1
        place += 1
    run = place
    while place < known and labels[items[np.uint64(place)] & ROW_BITS] == label:
        place += 1
    counts[label] += place - run
    stop = np.int64(sorter.starts[(items[place - 1] >> 32) + 1])
    for tied in range(np.uint64(place), np.uint64(stop)):
        counts[labels[items[tied] & ROW_BITS]] += 1
    return int(stop), int(np.int64(label))


@inner
def _find_centres(
    sorter: Sorter, labels: np.ndarray, values: np.ndarray, min_bucket: int, room: tuple
) -> int:
    """The least value, the boundaries between buckets and the greatest value. Return how many."""
    counts, centres = room
    known, start, previous = np.int64(sorter.starts[len(values)]), 0, -1
    centres[0], found = values[0], 1
    while start < known:
        stop, label = _fill_bucket(sorter, labels, (start, known), min_bucket, counts)
        for other in range(len(counts)):
            label = other if counts[other] > counts[label] else label
        if previous < 0:
            previous = label
        elif counts[previous] < counts[label]:
            key, previous = sorter.items[start] >> 32, label
            centres[found] = values[key - 1] / 2 + values[key] / 2
            found += centres[found] > centres[found - 1]
        start = stop
    centres[found] = values[-1]
    return found + (centres[found] > centres[found - 1])


@inner
def _round_centres(centres: np.ndarray, always: bool, spare: np.ndarray) -> int:
    """Round as the authors do, unless the unit is too small for that. Return how many are left."""
    spare[0], kept = round_node(centres[0]), 1
    for centre in centres[1:]:
        spare[kept] = round_node(centre)
        kept += spare[kept] > spare[kept - 1]
    if not always and len(centres) - kept >= _MOST_MERGED * len(centres):
        return len(centres)
    for node in range(kept):
        centres[node] = spare[node]
    return kept


@inner
def _ranks_to_nodes(
    route: np.ndarray, distinct: np.ndarray, centres: np.ndarray, nodes: np.ndarray
) -> None:
    nodes[0] = below = 0
    for rank, value in enumerate(distinct):
        while below < len(centres) and centres[np.uint64(below)] <= value:
            below += 1
        nodes[rank + 1] = _nearest(centres, value, below)
    for row in range(len(route)):
        route[row] = nodes[route[row]]


@kernel
def memorise(training: Training, rows: np.ndarray) -> Memory:
    """`rows` may repeat. Each numeric sort starts from the order that the last one left."""
    columns, levels, size = training.columns, training.levels, len(rows)
    labels, prior = np.empty(size, np.uint32), np.zeros(training.n_classes)
    for place, row in enumerate(rows):
        labels[place] = training.y[row]
        prior[labels[place]] += 1 / size
    room = 0
    for level in levels:
        room += level if level else size // training.min_bucket + 3
    centres, bounds = np.empty(room), np.zeros(len(levels) + 1, np.int64)
    routes, sorter = np.empty((len(levels), size), np.uint32), new_sorter(size)
    by_rank, values = np.empty(len(training.y) + 1, np.uint32), np.empty(size + 1)
    counts = np.empty(training.n_classes, np.int32)
    for layer, level in enumerate(levels):
        route, ranks, nodes = routes[layer], columns.ranks[layer], centres[bounds[layer] :]
        for place in range(size):
            route[place] = ranks[np.uint32(rows[place])] + 1
        found = np.int64(level)
        for node in range(found):
            nodes[node] = node
        if level == 0:
            distinct = columns.distinct[columns.bounds[layer] : columns.bounds[layer + 1]]
            known = values[: _sort_rows(sorter, route, distinct, (by_rank, values))]
            if len(known):
                found = _find_centres(sorter, labels, known, training.min_bucket, (counts, nodes))
                found = _round_centres(nodes[:found], training.always_round, values)
                _ranks_to_nodes(route, distinct, nodes[:found], by_rank)
        bounds[layer + 1] = bounds[layer] + found
    return Memory(centres[: bounds[-1]].copy(), bounds, routes, labels, prior)


@kernel
def find_routes(memory: Memory, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    routes = np.zeros((X.shape[1], len(rows)), np.uint32)
    for layer in range(len(routes)):
        centres = memory.centres[memory.bounds[layer] : memory.bounds[layer + 1]]
        for place in range(len(rows) if len(centres) else 0):
            value = X[np.uint32(rows[place]), layer]
            if not np.isnan(value):
                routes[layer, place] = _nearest(centres, value, count_up_to(centres, value))
    return routes
