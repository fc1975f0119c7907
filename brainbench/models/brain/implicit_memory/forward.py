"""The routed network that fills in the masked part of 32 rows at once, and its error."""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inner
from brainbench.compiled.simd import fma, if_above, zeros
from brainbench.models.brain.implicit_memory.sheets import LANES, combine, get, project, put

TINY = 1e-12  # keeps the slope of a distance finite where the completion is exact


class Network(NamedTuple):
    """Two ReLU layers and a linear one, all float32."""

    first: np.ndarray  # columns × hidden
    second: np.ndarray  # hidden × hidden
    last: np.ndarray  # columns × hidden
    biases: np.ndarray  # of the first, second and last layer, end to end


class Masks(NamedTuple):
    columns: np.ndarray  # uint32: mask `m` hides `columns[bounds[m]:bounds[m + 1]]`
    bounds: np.ndarray  # int64


class Batch(NamedTuple):
    """32 rows, and working space. The float32 arrays are sheets."""

    by_angle: bool  # the distance; otherwise Euclid's
    columns: np.ndarray  # uint32: 0, 1, 2 and so on, for each column
    units: np.ndarray  # uint32: the same for each hidden unit
    values: np.ndarray  # 0 where missing
    known: np.ndarray  # 1, or 0 where missing
    energy: np.ndarray  # one line: each row's squared length
    routed: np.ndarray  # a line a column
    whole: np.ndarray  # a line a unit: the first layer's input with nothing masked
    inner: np.ndarray  # a line a unit


class Trace(NamedTuple):
    """What each of several passes left behind; the first index is the pass."""

    first: np.ndarray  # a sheet of the first layer's output
    second: np.ndarray
    errors: np.ndarray  # a sheet of completion minus row, valid in the masked lines
    sums: np.ndarray  # two lines: error · error, and row · error
    distances: np.ndarray  # float64, passes × lanes
    slopes: np.ndarray  # two lines: d distance / d error = slopes[0] × error + slopes[1] × row


@inner
def load(encoded: np.ndarray, rows: np.ndarray, views: np.ndarray, batch: Batch) -> None:
    """Put up to 32 rows in `batch`. Lane `i` reads its row's columns in the order `views[i]`."""
    for lane in range(len(rows)):
        for column in range(len(batch.columns)):
            value = encoded[rows[lane], views[lane, column]]
            batch.known[column, lane] = value == value
            batch.values[column, lane] = value if value == value else 0
    energy = zeros(LANES)
    for column in batch.columns:
        energy = fma(get(batch.values, column), get(batch.values, column), energy)
    put(batch.energy, 0, energy)


@inner
def route(network: Network, routing: np.ndarray, batch: Batch) -> None:
    """Begin one class's passes. `routing` multiplies the inputs of the three layers, in order."""
    for column in batch.columns:
        put(batch.routed, column, get(batch.values, column) * routing[column])
    combine(network.first, batch.columns, batch.routed, batch.whole)


@inner
def complete(
    network: Network, routing: np.ndarray, mask: np.ndarray, batch: Batch, trace: Trace, slot: int
) -> None:
    """Fill in `mask` after `route`, and leave the outcome in pass `slot` of `trace`."""
    width, hidden = network.first.shape
    first, second, errors = trace.first[slot], trace.second[slot], trace.errors[slot]
    # The masked part is the smaller, so it is cheaper to take it away than to add up the rest.
    combine(network.first, mask, batch.routed, first)
    for unit in range(hidden):
        line = get(batch.whole, unit) - get(first, unit) + network.biases[unit]
        put(first, unit, if_above(line, 0, line, 0))
        put(batch.inner, unit, get(first, unit) * routing[width + unit])
    combine(network.second, batch.units, batch.inner, second)
    for unit in range(hidden):
        line = get(second, unit) + network.biases[hidden + unit]
        put(second, unit, if_above(line, 0, line, 0))
        put(batch.inner, unit, get(second, unit) * routing[width + hidden + unit])
    project(network.last, mask, batch.inner, errors)
    squared = along = zeros(LANES)
    for column in mask:
        value = get(batch.values, column)
        line = get(errors, column) + network.biases[2 * hidden + column] - value
        error = line * get(batch.known, column)
        put(errors, column, error)
        squared = fma(error, error, squared)
        along = fma(error, value, along)
    put(trace.sums[slot], 0, squared)
    put(trace.sums[slot], 1, along)
    _measure(batch, trace.sums[slot], trace.distances[slot], trace.slopes[slot])


@inner
def _measure(batch: Batch, sums: np.ndarray, distances: np.ndarray, slopes: np.ndarray) -> None:
    """The distance between each row and its completion, which is the row plus the error."""
    if not batch.by_angle:
        for lane in range(len(distances)):
            distances[lane] = math.sqrt(sums[0, lane] + TINY)
            slopes[0, lane] = 1 / distances[lane]
        return
    for lane in range(len(distances)):
        energy, along = np.float64(batch.energy[lane]), np.float64(sums[1, lane])
        # Both are multiplied by the lengths of the row and of its completion.
        sine = math.sqrt(max(energy * sums[0, lane] - along * along, TINY))
        cosine = energy + along
        size = sine * sine + cosine * cosine
        distances[lane] = math.atan2(sine, cosine)
        slopes[0, lane] = cosine * energy / (sine * size)
        slopes[1, lane] = -(cosine * along / sine + sine) / size if energy else 0


@inner
def add_distances(
    network: Network,
    routings: np.ndarray,
    masks: Masks,
    batch: Batch,
    trace: Trace,
    totals: np.ndarray,
) -> None:
    """Add each loaded row's distance under each mask to `totals`, which is rows × classes."""
    for label in range(len(routings)):
        route(network, routings[label], batch)
        for index in range(len(masks.bounds) - 1):
            mask = masks.columns[masks.bounds[index] : masks.bounds[index + 1]]
            complete(network, routings[label], mask, batch, trace, 0)
            for lane in range(min(LANES, len(totals))):
                totals[lane, label] += trace.distances[0, lane]
