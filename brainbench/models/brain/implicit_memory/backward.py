"""Adam on the completion network: first its weights, then each class's routing."""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inner, kernel
from brainbench.compiled.simd import fma, if_above, lane_sum, sqrt, zeros
from brainbench.models.brain.implicit_memory.forward import (
    Batch,
    Masks,
    Network,
    Trace,
    complete,
    load,
    route,
)
from brainbench.models.brain.implicit_memory.sheets import LANES, combine, get, project, put

MOMENTUM, MEMORY = 0.9, 0.99  # Adam's β₁ and β₂
# Added to every gradient, this keeps Adam's averages out of the slow subnormal numbers.
FLOOR = 1e-15
HOPELESS = 20  # a class this far behind in the softmax gets no share, for the same reason


class Minibatches(NamedTuple):
    """What each step trains on."""

    encoded: np.ndarray  # float32, rows × columns; NaN where missing
    labels: np.ndarray  # int64: each row's class, among those that have a routing
    rows: np.ndarray  # int64, steps × lanes
    views: np.ndarray  # uint32, kinds × lanes × columns: steps take the kinds in turn
    masks: Masks
    chosen: np.ndarray  # int64, steps × masks a step


class Adam(NamedTuple):
    """Flat float32 arrays, padded to whole lines."""

    rate: float  # falls linearly to 0
    values: np.ndarray
    gradient: np.ndarray
    mean: np.ndarray
    square: np.ndarray


class Signals(NamedTuple):
    """Sheets of the loss's gradient."""

    pull: np.ndarray  # classes × lanes: at the distances of one class's passes
    columns: np.ndarray  # at the output, and then at the routed input
    second: np.ndarray  # at the second layer's sums
    first: np.ndarray
    whole: np.ndarray  # `first`, summed over a class's passes
    routing: np.ndarray  # a line a routing weight
    turned: np.ndarray  # working space: lanes × lanes
    scores: np.ndarray  # working space, and no sheet: float64, one a class


@inner
def train_base(
    network: Network,
    gradient: Network,
    adam: Adam,
    minibatches: Minibatches,
    plain: np.ndarray,
    work: tuple[Batch, Trace, Signals],
) -> None:
    """Lower the distance, without labels. The networks are views of `adam`; `plain` is all 1."""
    batch, trace, signals = work
    hidden, slot = len(batch.units), 0
    put(signals.pull, slot, zeros(LANES) + 1 / LANES)
    for step in range(len(minibatches.rows)):
        load(
            minibatches.encoded,
            minibatches.rows[step],
            minibatches.views[step % len(minibatches.views)],
            batch,
        )
        mask = _mask(minibatches, step, slot)
        route(network, plain, batch)
        complete(network, plain, mask, batch, trace, slot)
        _backward(network, plain, mask, signals.pull[0], slot, work)
        for column in mask:
            put(batch.routed, column, zeros(LANES))
            gradient.biases[2 * hidden + column] = lane_sum(get(signals.columns, column))
        for unit in range(hidden):
            gradient.biases[unit] = lane_sum(get(signals.first, unit))
            gradient.biases[hidden + unit] = lane_sum(get(signals.second, unit))
        _outer(batch.routed, batch.columns, signals.first, gradient.first, signals)
        _outer(trace.first[0], batch.units, signals.second, gradient.second, signals)
        _outer(signals.columns, mask, trace.second[0], gradient.last, signals)
        _update(adam, step, len(minibatches.rows))


@inner
def train_routing(
    network: Network,
    earlier: np.ndarray,
    routings: np.ndarray,
    adam: Adam,
    minibatches: Minibatches,
    contrast: tuple[float, float],
    work: tuple[Batch, Trace, Signals],
) -> None:
    """Train a set of routing weights on top of `earlier`, and leave their product in `routings`.

    The loss is the cross-entropy of a softmax over the classes' distances, plus the own class's
    scaled distance times `fidelity`. With one routing only the latter is left. The softmax's
    sharpness is learned from the cross-entropy alone: its logarithm over `first_sharpness` follows
    the routing weights in `adam`.
    """
    batch, trace, signals = work
    first_sharpness, fidelity = contrast
    passes, size = minibatches.chosen.shape[1], routings.shape[1]
    _stack(earlier, adam.values, routings)
    for step in range(len(minibatches.rows)):
        load(
            minibatches.encoded,
            minibatches.rows[step],
            minibatches.views[step % len(minibatches.views)],
            batch,
        )
        for label in range(len(routings)):
            route(network, routings[label], batch)
            for index in range(passes):
                mask = _mask(minibatches, step, index)
                complete(network, routings[label], mask, batch, trace, label * passes + index)
        sharpness = first_sharpness * math.exp(adam.values[routings.size])
        adam.gradient[routings.size] = _pull(minibatches, step, sharpness, fidelity, trace, signals)
        for label in range(len(routings)):
            _routing_gradient(network, routings[label], minibatches, step, label, work)
            for index in range(size):
                slope = lane_sum(get(signals.routing, index))
                adam.gradient[label * size + index] = slope * earlier[label, index]
        _update(adam, step, len(minibatches.rows))
        _stack(earlier, adam.values, routings)


@kernel(inline="always")
def _mask(minibatches: Minibatches, step: int, index: int) -> np.ndarray:
    chosen = minibatches.chosen[step, index]
    return minibatches.masks.columns[
        minibatches.masks.bounds[chosen] : minibatches.masks.bounds[chosen + 1]
    ]


@inner
def _stack(earlier: np.ndarray, latest: np.ndarray, routings: np.ndarray) -> None:
    for label in range(len(routings)):
        own = latest[label * routings.shape[1] :]
        for index in range(routings.shape[1]):
            routings[label, index] = earlier[label, index] * own[index]


@inner
def _pull(
    minibatches: Minibatches,
    step: int,
    sharpness: float,
    fidelity: float,
    trace: Trace,
    signals: Signals,
) -> float:
    """Fill in `signals.pull`, and return the loss's slope in the logarithm of the sharpness."""
    classes, passes = len(signals.pull), minibatches.chosen.shape[1]
    slope, scores = 0.0, signals.scores
    for lane in range(LANES):
        least, total = np.inf, 0.0
        for label in range(classes):
            summed = 0.0
            for index in range(passes):
                summed += trace.distances[label * passes + index, lane]
            scores[label] = sharpness * summed / passes
            least = min(least, scores[label])
        for label in range(classes):
            lag = scores[label] - least
            signals.pull[label, lane] = math.exp(-lag) if lag < HOPELESS else 0
            total += signals.pull[label, lane]
        for label in range(classes):
            own = label == minibatches.labels[minibatches.rows[step, lane]]
            surprise = own - signals.pull[label, lane] / total
            slope += surprise * scores[label] / LANES
            signals.pull[label, lane] = (surprise + own * fidelity) * sharpness / (passes * LANES)
    return slope


@inner
def _routing_gradient(
    network: Network,
    routing: np.ndarray,
    minibatches: Minibatches,
    step: int,
    label: int,
    work: tuple[Batch, Trace, Signals],
) -> None:
    """Leave each lane's gradient for one class in `signals.routing`."""
    batch, _, signals = work
    for index in range(len(routing)):
        put(signals.routing, index, zeros(LANES))
    for unit in batch.units:
        put(signals.whole, unit, zeros(LANES))
    passes = minibatches.chosen.shape[1]
    for index in range(passes):
        mask = _mask(minibatches, step, index)
        _backward(network, routing, mask, signals.pull[label], label * passes + index, work)
        project(network.first, mask, signals.first, signals.columns)
        for column in mask:
            put(
                signals.routing, column, get(signals.routing, column) - get(signals.columns, column)
            )
        for unit in batch.units:
            put(signals.whole, unit, get(signals.whole, unit) + get(signals.first, unit))
    project(network.first, batch.columns, signals.whole, signals.columns)
    for column in batch.columns:
        visible = get(signals.routing, column) + get(signals.columns, column)
        put(signals.routing, column, visible * get(batch.values, column))


@inner
def _backward(
    network: Network,
    routing: np.ndarray,
    mask: np.ndarray,
    pull: np.ndarray,
    slot: int,
    work: tuple[Batch, Trace, Signals],
) -> None:
    """Carry the gradient from the distances of pass `slot` back to the first layer's sums."""
    batch, trace, signals = work
    width, hidden = network.first.shape
    by_error = get(trace.slopes[slot], 0) * get(pull, 0)
    by_value = get(trace.slopes[slot], 1) * get(pull, 0)
    for column in mask:
        line = by_error * get(trace.errors[slot], column) + by_value * get(batch.values, column)
        put(signals.columns, column, line)
    combine(network.last, mask, signals.columns, signals.second)
    start = width + hidden
    _through_routing(signals.second, trace.second[slot], routing[start:], signals.routing[start:])
    project(network.second, batch.units, signals.second, signals.first)
    _through_routing(signals.first, trace.first[slot], routing[width:], signals.routing[width:])


@inner
def _through_routing(
    signal: np.ndarray, outputs: np.ndarray, routing: np.ndarray, gradient: np.ndarray
) -> None:
    """Pass `signal` back through a layer's routing and its ReLU, and add to `gradient`."""
    for unit in range(len(signal)):
        line, output = get(signal, unit), get(outputs, unit)
        put(gradient, unit, fma(line, output, get(gradient, unit)))
        put(signal, unit, if_above(output, 0, line * routing[unit], 0))


@inner
def _outer(
    left: np.ndarray, picked: np.ndarray, right: np.ndarray, out: np.ndarray, signals: Signals
) -> None:
    """`out[picked] = left[picked] @ right.T`, for 32 lines of `right` at a time."""
    blocks, piece = len(right) // LANES, signals.routing  # free while the base is trained
    for block in range(blocks):
        for unit in range(LANES):
            for lane in range(LANES):
                signals.turned[lane, unit] = right[np.uint64(block * LANES + unit), lane]
        project(left, picked, signals.turned, piece)
        for index in picked:
            put(out, index * blocks + block, get(piece, index))


@inner
def _update(adam: Adam, step: int, steps: int) -> None:
    """One step of Adam, which also clears the gradient."""
    unbiased = math.sqrt(1 - MEMORY ** (step + 1.0)) / (1 - MOMENTUM ** (step + 1.0))
    rate = adam.rate * (1 - step / steps) * unbiased
    for index in range(len(adam.values) // LANES):
        slope = get(adam.gradient, index) + FLOOR
        mean = get(adam.mean, index) * MOMENTUM + slope * (1 - MOMENTUM)
        square = get(adam.square, index) * MEMORY + slope * slope * (1 - MEMORY)
        put(adam.values, index, get(adam.values, index) - rate * (mean / sqrt(square + 1e-12)))
        put(adam.mean, index, mean)
        put(adam.square, index, square)
        put(adam.gradient, index, zeros(LANES))
