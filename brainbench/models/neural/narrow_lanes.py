"""Backpropagation for sixteen small nets at once, each in a SIMD lane of its own.

Offsets count floats, so neighbouring vectors are LANES apart. `links` holds a vector for each
weight, in the usual order, and then one for each weight's latest step. `nodes` has three parts of
one layout, in which each layer is a constant 1 and then its units: the values for the present
row, those for the row before, and the errors (times the learning rate).
"""

from typing import Any

import numpy as np

from brainbench.compiled.exponential import logistic
from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import LANES, fma, item, load, repeat, store, zeros
from brainbench.models.neural.basics import FLOOR, Schedule, rate_in
from brainbench.models.neural.vectors import bit

#: A row's last vector holds bits: the target of each output, and here whether the lane has a row.
PRESENT_BIT = 30
_TWO_VECTORS, _FOUR_VECTORS = 2 * LANES, 4 * LANES


@inlined
def forward_units(links: np.ndarray, nodes: np.ndarray, span: Any, turn: Any, like: Any) -> None:
    """Take the step that the row before left pending and, in the same pass, answer this row.

    It serves as many neighbouring units as `like` has room for. `turn` holds the parts of `nodes`
    and then, with a lane for each net, whether a step is pending, the momentum and the floor.
    """
    (link, stride), (node, stop, spacing), place = span
    (now, before, errors), present = turn[0], repeat(turn[1], like)
    momentum, floor = repeat(turn[2], like), repeat(turn[3], like)
    steps = len(links) >> 1
    error = load(nodes, errors + place, like)
    total = like
    while node < stop:
        push = fma(error, repeat(load(nodes, before + node, turn[1]), like), floor)
        step = fma(momentum, load(links, steps + link, like), push)
        weight = fma(present, step, load(links, link, like))
        store(links, link, weight)
        store(links, steps + link, step)
        total = fma(weight, repeat(load(nodes, now + node, turn[1]), like), total)
        link, node = link + stride, node + spacing
    store(nodes, now + place, logistic(total))


@inlined
def _forward(links: np.ndarray, nodes: np.ndarray, sizes: np.ndarray, turn: Any) -> None:
    start = below = 0
    for layer in range(1, len(sizes)):
        count, width = item(sizes, layer - 1) + 1, item(sizes, layer) * LANES
        stop = below + count * LANES
        done = 0
        while done < width:
            span = (start + done, width), (below, stop, LANES), stop + LANES + done
            if width - done >= _FOUR_VECTORS:
                forward_units(links, nodes, span, turn, zeros(_FOUR_VECTORS))
                done += _FOUR_VECTORS
            elif width - done >= _TWO_VECTORS:
                forward_units(links, nodes, span, turn, zeros(_TWO_VECTORS))
                done += _TWO_VECTORS
            else:
                forward_units(links, nodes, span, turn, zeros(LANES))
                done += LANES
        start, below = start + count * width, stop


@inlined
def set_error(nodes: np.ndarray, parts: Any, place: int, blame: Any, floor: Any) -> None:
    value = load(nodes, parts[0] + place, floor)
    store(nodes, parts[2] + place, fma(blame, value * (1 - value), floor))


@inlined
def _backward(links: np.ndarray, nodes: np.ndarray, sizes: Any, parts: Any, wanted: Any) -> None:
    now, _, errors = parts
    targets, rate, floor = wanted
    units = item(sizes, len(sizes) - 1)
    above = len(nodes) // 3 - units * LANES
    for unit in range(units):
        place = above + unit * LANES
        set_error(
            nodes, parts, place, (bit(targets, unit) - load(nodes, now + place, rate)) * rate, floor
        )
    start = len(links) >> 1
    for layer in range(len(sizes) - 2, 0, -1):
        units, width = item(sizes, layer), item(sizes, layer + 1) * LANES
        first = above - (units + 1) * LANES
        start -= (units + 1) * width
        unit = 0
        while unit < units:  # two at a time, so that neither sum waits for its last term
            other = min(unit + 1, units - 1)
            blame = others_blame = floor
            link, others_link, node = start + (unit + 1) * width, start + (other + 1) * width, 0
            while node < width:
                error = load(nodes, errors + above + node, floor)
                blame = fma(error, load(links, link + node, floor), blame)
                others_blame = fma(error, load(links, others_link + node, floor), others_blame)
                node += LANES
            set_error(nodes, parts, first + unit * LANES, blame, floor)
            set_error(nodes, parts, first + other * LANES, others_blame, floor)
            unit += 2
        above = first


@inner
def train(
    links: np.ndarray, nodes: np.ndarray, sizes: np.ndarray, rows: np.ndarray, schedule: Schedule
) -> None:
    """`rows` is rows × (inputs + 1) × LANES. A lane that lacks a row stands still during it."""
    inputs, part = sizes[0], len(nodes) // 3
    now, before, errors = 0, part, 2 * part
    present = zeros(LANES)
    row, epoch = 0, schedule.done
    for _ in range((schedule.epochs - epoch) * len(rows) + 1):  # one more, for the pending step
        start = row * (inputs + 1) * LANES
        for column in range(inputs):
            store(nodes, now + (column + 1) * LANES, load(rows, start + column * LANES, present))
        momentum = fma(present, schedule.momentum, 1 - present)
        _forward(links, nodes, sizes, ((now, before, errors), present, momentum, present * FLOOR))
        targets = load(rows, start + inputs * LANES, present)
        present = bit(targets, PRESENT_BIT)
        wanted = targets, present * rate_in(schedule, epoch), present * FLOOR
        _backward(links, nodes, sizes, (now, before, errors), wanted)
        now, before = before, now
        row += 1
        if row == len(rows):
            row, epoch = 0, epoch + 1
