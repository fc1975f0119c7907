"""The mesh's subnets, and the search for nearest neurons that every kind of target shares.

An anchor's *pool* is the stored rows that hold its nearest neurons. Queries with the same pool
are answered together, one other attribute at a time, from a table of the values linked there.
"""

from typing import Any, NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.search import count_below
from brainbench.models.columns import SortedColumns

# In floating point 3.1 is nearer to 3.0 than to 3.2. This allows for the rounding of all three.
ROUNDING = 4 * np.finfo(np.float64).eps


class Subnets(NamedTuple):
    """A subnet's neurons are its distinct values, ascending, then one (NaN) for missing values."""

    values: np.ndarray  # float64: subnet `a` has `values[bounds[a]:bounds[a + 1]]`
    bounds: np.ndarray  # int64
    neurons: np.ndarray  # int32, attributes × stored rows: a row's neuron within the subnet
    rows: np.ndarray  # int32: the neuron at `values[i]` links `rows[starts[i]:starts[i + 1]]`
    starts: np.ndarray  # int64
    commonest: np.ndarray  # int64: each subnet's neuron with the most rows
    nominal: np.ndarray  # bool


class Queries(NamedTuple):
    values: np.ndarray  # float64, attributes × queries
    order: np.ndarray  # int64: each attribute's queries by value, missing last
    neurons: np.ndarray  # int32: the neuron of equal value, or else a number past the subnet's end


class Pool(NamedTuple):
    anchor: int
    first: int  # the anchor's nearest neurons
    stop: int
    begin: int  # the queries that share them, as a stretch of `Queries.order[anchor]`
    end: int


class Linked(NamedTuple):
    """Working space: the neurons of one subnet that a pool's rows link to."""

    sizes: np.ndarray  # int32: how many of the pool's rows each neuron has; 0 between uses
    neurons: np.ndarray  # int32: those with any
    values: np.ndarray  # float64: their values
    places: np.ndarray  # int32: where each of them stands in `neurons`


@kernel
def build(columns: SortedColumns, position: np.ndarray, size: int, nominal: np.ndarray) -> Subnets:
    """Subnets of `size` rows. `position` gives a dataset row's place among them, or -1."""
    width = len(nominal)
    values = np.empty(len(columns.distinct) + width, np.float64)
    starts = np.empty(len(values) + 1, np.int64)
    bounds = np.empty(width + 1, np.int64)
    commonest = np.empty(width, np.int64)
    neurons = np.empty((width, size), np.int32)
    rows = np.empty(width * size, np.int32)
    made = placed = 0
    for attribute in range(width):
        bounds[attribute] = made
        previous = -2
        for source in columns.order[attribute]:
            row, rank = position[source], columns.ranks[attribute, source]
            if row < 0:
                continue
            if rank != previous:
                index = columns.bounds[attribute] + rank
                values[made] = columns.distinct[index] if rank >= 0 else np.nan
                starts[made], previous = placed, rank
                made += 1
            neurons[attribute, row] = made - 1 - bounds[attribute]
            rows[placed] = row
            placed += 1
        if previous != -1:
            values[made], starts[made] = np.nan, placed
            made += 1
        starts[made] = placed
        best = bounds[attribute]
        for neuron in range(best, made):
            if starts[neuron + 1] - starts[neuron] > starts[best + 1] - starts[best]:
                best = neuron
        commonest[attribute] = best - bounds[attribute]
    bounds[width] = made
    return Subnets(values[:made], bounds, neurons, rows, starts[: made + 1], commonest, nominal)


@inner
def match(subnets: Subnets, queries: Queries) -> None:
    """Fill in `queries.neurons`."""
    for attribute in range(len(subnets.nominal)):
        values = known_values(subnets, attribute)
        for query in range(queries.values.shape[1]):
            value = queries.values[attribute, query]
            place = count_below(values, value)
            found = place < len(values) and values[place] == value
            queries.neurons[attribute, query] = place if found else len(values) + 1


@kernel(inline="always")
def known_values(subnets: Subnets, attribute: int) -> np.ndarray:
    return subnets.values[subnets.bounds[attribute] : subnets.bounds[attribute + 1] - 1]


@kernel(inline="always")
def rows_of(subnets: Subnets, attribute: int, first: int, stop: int) -> np.ndarray:
    base = subnets.bounds[attribute]
    return subnets.rows[subnets.starts[base + first] : subnets.starts[base + stop]]


@inlined
def nearest(values: np.ndarray, value: float, depth: int) -> tuple[int, int]:
    """The stretch of `values` with the `depth` nearest, and any as near as the last of them.

    Both ends rise with `value`, so their sum names a stretch.
    """
    first = stop = count_below(values, value)
    while stop - first < min(depth, len(values)):
        if first == 0:
            stop += 1
        elif stop == len(values):
            first -= 1
        else:
            below, above = values[first - 1], values[stop]
            lean = (value - below) - (above - value)
            slack = ROUNDING * max(abs(below), abs(above))
            first -= lean <= slack
            stop += lean >= -slack
    return first, stop


@inner
def next_pool(subnets: Subnets, queries: Queries, anchor: int, begin: int, depth: int) -> Pool:
    """The pool of the query at `begin`. It is empty if the anchor has nothing to go on."""
    values, order = known_values(subnets, anchor), queries.order[anchor]
    pooled, end = (0, 0), begin
    while end < len(order):
        value, equal = queries.values[anchor, order[end]], queries.neurons[anchor, order[end]]
        if equal < len(values) and (depth == 1 or subnets.nominal[anchor]):
            found: Any = np.int64(equal), equal + 1
        elif subnets.nominal[anchor] or np.isnan(value):
            found = 0, 0
        else:
            found = nearest(values, value, depth)
        if end > begin and found != pooled:
            break
        pooled = found
        end += 1
    return Pool(anchor, pooled[0], pooled[1], begin, end)


@inlined
def link(linked: Linked, count: int, neuron: int) -> int:
    """Note one more row at `neuron`, and return the new count of linked neurons."""
    size = linked.sizes[np.uint32(neuron)]
    linked.sizes[np.uint32(neuron)] = size + 1
    if size == 0:
        linked.neurons[count] = neuron
        return count + 1
    return count


@inlined
def arrange(linked: Linked, count: int, values: np.ndarray) -> int:
    """Sort the linked neurons of a subnet with `values`. Returns how many have a value."""
    if count * count < 2 * len(values):
        for unsorted in range(1, count):
            neuron, place = linked.neurons[unsorted], unsorted
            while place and linked.neurons[place - 1] > neuron:
                linked.neurons[place] = linked.neurons[place - 1]
                place -= 1
            linked.neurons[place] = neuron
    else:
        place = 0
        for neuron in range(len(values) + 1):
            linked.neurons[np.uint64(place)] = neuron
            place += linked.sizes[neuron] > 0
    known = count - (linked.sizes[len(values)] > 0)
    for place in range(known):
        neuron = np.uint32(linked.neurons[place])
        linked.values[place] = values[neuron]
        linked.places[neuron] = place
    return known


@inlined
def nearest_linked(
    linked: Linked, values: np.ndarray, value: float, equal: int, nominal: bool, depth: int
) -> tuple[int, int]:
    """`nearest` among the linked `values`, for a known `value` whose own neuron is `equal`."""
    if linked.sizes[np.uint32(equal)] and (depth == 1 or nominal):
        place: Any = np.int64(linked.places[np.uint32(equal)])
        return place, place + 1
    return (0, 0) if nominal else nearest(values, value, depth)
