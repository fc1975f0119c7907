"""Backpropagation with a unit in each SIMD lane. A few nets take turns, to hide their waits.

Each net has one row of `memory`. The first layer is a table and a history of its errors, as
`first_layer` explains. A later layer holds, for each vector of nodes below, a weight vector and
its latest step for each unit. Layers are padded to whole vectors with units that never fire.
"""

from typing import Any, NamedTuple

import numpy as np

from brainbench.compiled.exponential import logistic
from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import LANES, fma, item, load, store, zeros
from brainbench.models.neural.basics import FLOOR, Schedule, rate_in, take_step
from brainbench.models.neural.vectors import put_totals

#: A layer's sizes, then where its parts start in a net's memory.
LAYER = np.dtype(
    [
        (name, np.int64)
        for name in ("units", "width", "weights", "biases", "values", "errors", "history")
    ]
)
LINK = 2 * LANES
_TWO_VECTORS, _FOUR_VECTORS = 2 * LANES, 4 * LANES


class Rows(NamedTuple):
    """The training rows of all the nets, net after net. A row reads an even number of slots."""

    labels: np.ndarray  # int32, nets × rows
    rate_factors: np.ndarray  # float32, nets × rows: each multiplies the learning rate
    echoes: np.ndarray  # float32, nets × rows × lags: the factor of each past error, oldest first
    factors: np.ndarray  # float32: of the table's slots, in one run after another
    slots: np.ndarray  # int32: where each factor's slot starts; none if every run takes them all
    bounds: np.ndarray  # int64: row r reads from bounds[2r], and writes from bounds[2r + 1], on


@inlined
def _write_and_read_all(memory: np.ndarray, table: Any, rows: Rows, pair: Any, error: Any) -> Any:
    """Add the written row's share of `error` to each slot, and sum the slots for the read row."""
    place, width = table
    count = item(rows.bounds, 1)
    written, read = pair[0] * count, pair[1] * count
    even = odd = error * 0
    stop = read + count
    while read < stop:
        slot = fma(item(rows.factors, written), error, load(memory, place, error))
        store(memory, place, slot)
        even = fma(item(rows.factors, read), slot, even)
        slot = fma(item(rows.factors, written + 1), error, load(memory, place + width, error))
        store(memory, place + width, slot)
        odd = fma(item(rows.factors, read + 1), slot, odd)
        place, written, read = place + 2 * width, written + 2, read + 2
    return even, odd


@inlined
def _write_and_read_some(memory: np.ndarray, table: int, rows: Rows, pair: Any, error: Any) -> Any:
    """The same for rows that list their slots."""
    written, read = pair
    term, stop = item(rows.bounds, 2 * written + 1), item(rows.bounds, 2 * written + 2)
    while term < stop:
        place = table + item(rows.slots, term)
        store(memory, place, fma(item(rows.factors, term), error, load(memory, place, error)))
        term += 1
    even = odd = error * 0
    term, stop = item(rows.bounds, 2 * read), item(rows.bounds, 2 * read + 1)
    while term < stop:
        slot = load(memory, table + item(rows.slots, term), error)
        even = fma(item(rows.factors, term), slot, even)
        slot = load(memory, table + item(rows.slots, term + 1), error)
        odd = fma(item(rows.factors, term + 1), slot, odd)
        term += 2
    return even, odd


@inlined
def _first_units(memory: np.ndarray, first: Any, rows: Rows, turn: Any, like: Any) -> None:
    """The values of as many units of the first layer as `like` has lanes."""
    start, oldest, pair, gain = turn
    width, lags = first.width, rows.echoes.shape[2]
    past = start + first.history + oldest * width
    error = load(memory, past + (lags - 2) * width, like) * gain
    if len(rows.slots):
        even, odd = _write_and_read_some(memory, start + first.weights, rows, pair, error)
    else:
        even, odd = _write_and_read_all(memory, (start + first.weights, width), rows, pair, error)
    echo = pair[1] * lags
    stop = echo + lags
    while echo < stop:
        even = fma(item(rows.echoes, echo), load(memory, past, like), even)
        odd = fma(item(rows.echoes, echo + 1), load(memory, past + width, like), odd)
        echo, past = echo + 2, past + 2 * width
    store(memory, start + first.values, logistic(even + odd))


@inlined
def _first_layer(memory: np.ndarray, first: Any, rows: Rows, turn: Any) -> None:
    """Take the units up to four vectors at a time, which share each factor that is loaded."""
    start, oldest, pair, gain = turn
    left = first.width
    while left:
        turn = start + first.width - left, oldest, pair, gain
        if left >= _FOUR_VECTORS:
            _first_units(memory, first, rows, turn, zeros(_FOUR_VECTORS))
            left -= _FOUR_VECTORS
        elif left >= _TWO_VECTORS:
            _first_units(memory, first, rows, turn, zeros(_TWO_VECTORS))
            left -= _TWO_VECTORS
        else:
            _first_units(memory, first, rows, turn, zeros(LANES))
            left -= LANES


@inlined
def _forward(memory: np.ndarray, start: int, below: Any, layer: Any) -> None:
    totals = zeros(LANES)
    units = layer.units
    stride = ((units + 3) & ~3) * LINK
    unit = 0
    while unit < units:
        first = second = third = fourth = zeros(LANES) + FLOOR
        link, node = start + layer.weights + unit * LINK, start + below.values
        while node < start + below.values + below.width:
            values = load(memory, node, totals)
            first = fma(values, load(memory, link, totals), first)
            second = fma(values, load(memory, link + LINK, totals), second)
            third = fma(values, load(memory, link + 2 * LINK, totals), third)
            fourth = fma(values, load(memory, link + 3 * LINK, totals), fourth)
            link, node = link + stride, node + LANES
        lane = unit & (LANES - 1)
        totals = put_totals(totals, lane, (first, second, third, fourth))
        if lane + 4 == LANES or unit + 4 >= units:
            biases = load(memory, start + layer.biases + 2 * (unit - lane), totals)
            store(memory, start + layer.values + unit - lane, logistic(totals + biases))
            totals = zeros(LANES)
        unit += 4


@inlined
def _step(memory: np.ndarray, link: int, push: Any, momentum: float) -> Any:
    return take_step(memory, link, link + LANES, push, momentum)


@inlined
def _backward(memory: np.ndarray, start: int, below: Any, layer: Any, momentum: float) -> None:
    """Pass the layer's errors down, and move its weights in the same pass."""
    floor = zeros(LANES) + FLOOR
    errors, units = start + layer.errors, layer.units
    node = 0
    while node < below.width:
        values = load(memory, start + below.values + node, floor)
        even = odd = floor
        link, unit = start + layer.weights + 2 * node * ((units + 3) & ~3), 0
        while unit < units:
            error = item(memory, errors + unit)
            even = fma(error, _step(memory, link, fma(error, values, floor), momentum), even)
            error = item(memory, errors + unit + 1)
            odd = fma(error, _step(memory, link + LINK, fma(error, values, floor), momentum), odd)
            link, unit = link + 2 * LINK, unit + 2
        store(memory, start + below.errors + node, fma(even + odd, values * (1 - values), floor))
        node += LANES
    unit = 0
    while unit < units:
        _step(memory, start + layer.biases + 2 * unit, load(memory, errors + unit, floor), momentum)
        unit += LANES


@inlined
def _compare(memory: np.ndarray, start: int, last: Any, wanted: Any, rate: float) -> None:
    targets, label = wanted
    unit = 0
    while unit < last.width:
        values = load(memory, start + last.values + unit, zeros(LANES))
        miss = (load(targets, label * last.width + unit, values) - values) * rate
        store(memory, start + last.errors + unit, fma(miss, values * (1 - values), FLOOR))
        unit += LANES


@inlined
def _remember(memory: np.ndarray, start: int, first: Any, oldest: int, lags: int) -> None:
    """The history is a ring that is kept twice over, so that it can be read without wrapping."""
    width = first.width
    place, unit = start + first.history + oldest * width, 0
    while unit < width:
        errors = load(memory, start + first.errors + unit, zeros(LANES))
        store(memory, place + unit, errors)
        store(memory, place + lags * width + unit, errors)
        unit += LANES


@inner
def train(
    memory: np.ndarray, layers: np.ndarray, rows: Rows, targets: np.ndarray, schedule: Schedule
) -> None:
    nets, count, lags = rows.echoes.shape
    size, depth = memory.shape[1], len(layers)
    momentum, gain = np.float32(schedule.momentum), np.float32(1 / (1 - schedule.momentum))
    oldest, written = schedule.done * count % lags, (2 * count - 2) % count
    for epoch in range(schedule.done, schedule.epochs):
        rate = np.float32(rate_in(schedule, epoch))
        for row in range(count):
            for net in range(nets):
                pair = net * count + written, net * count + row
                _first_layer(memory, layers[0], rows, (net * size, oldest, pair, gain))
            for index in range(1, depth):
                for net in range(nets):
                    _forward(memory, net * size, layers[index - 1], layers[index])
            for net in range(nets):
                wanted = targets, item(rows.labels, net * count + row)
                own_rate = rate * item(rows.rate_factors, net * count + row)
                _compare(memory, net * size, layers[depth - 1], wanted, own_rate)
            for index in range(depth - 1, 0, -1):
                for net in range(nets):
                    _backward(memory, net * size, layers[index - 1], layers[index], momentum)
            for net in range(nets):
                _remember(memory, net * size, layers[0], oldest, lags)
            oldest = oldest + 1 if oldest + 1 < lags else 0
            written = written + 1 if written + 1 < count else 0
