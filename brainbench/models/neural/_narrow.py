"""Backpropagation for sixteen small nets at once, each in a SIMD lane of its own.

Offsets count floats, so neighbouring vectors are LANES apart. `links` holds, unit after unit, a
weight and its latest step for the bias and each node below. `nodes` has three parts of one
layout, in which each layer is a constant 1 and then its units: the values for the present row,
those for the row before, and the errors (times the learning rate).
"""

from typing import Any

import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.compiled.simd import LANES, bit, fma, item, load, logistic, store, zeros
from brainbench.models.neural._basics import FLOOR, INLINED, Schedule, rate_in

#: A row's last vector holds bits: the target of each output, and here whether the lane has a row.
PRESENT_BIT = 30
_LINK = 2 * LANES


@kernel(**INLINED)
def _forward(links: np.ndarray, nodes: np.ndarray, sizes: Any, parts: Any, pending: Any) -> None:
    """Take the step that the row before left pending and, in the same pass, answer this row."""
    now, before, errors = parts
    present, momentum, floor = pending
    link = below = 0
    for layer in range(1, len(sizes)):
        first = below + (item(sizes, layer - 1) + 1) * LANES
        for unit in range(item(sizes, layer)):
            place = first + (unit + 1) * LANES
            error = load(nodes, errors + place, floor)
            total = zeros(LANES)
            node = below
            while node < first:
                push = fma(error, load(nodes, before + node, floor), floor)
                step = fma(momentum, load(links, link + LANES, floor), push)
                weight = fma(present, step, load(links, link, floor))
                store(links, link, weight)
                store(links, link + LANES, step)
                total = fma(weight, load(nodes, now + node, floor), total)
                link += _LINK
                node += LANES
            store(nodes, now + place, logistic(total))
        below = first


@kernel(**INLINED)
def _backward(links: np.ndarray, nodes: np.ndarray, sizes: Any, parts: Any, lesson: Any) -> None:
    now, _, errors = parts
    targets, rate, floor = lesson
    units = item(sizes, len(sizes) - 1)
    above = len(nodes) // 3 - units * LANES
    for unit in range(units):
        value = load(nodes, now + above + unit * LANES, floor)
        miss = (bit(targets, unit) - value) * rate
        store(nodes, errors + above + unit * LANES, fma(miss, value * (1 - value), floor))
    start = len(links)
    for layer in range(len(sizes) - 2, 0, -1):
        units, units_above = item(sizes, layer), item(sizes, layer + 1)
        first = above - (units + 1) * LANES
        stride = (units + 1) * _LINK
        start -= units_above * stride
        for unit in range(units):
            blame = floor
            link, node = start + (unit + 1) * _LINK, errors + above
            while node < errors + above + units_above * LANES:
                blame = fma(load(nodes, node, floor), load(links, link, floor), blame)
                link += stride
                node += LANES
            value = load(nodes, now + first + unit * LANES, floor)
            store(nodes, errors + first + unit * LANES, fma(blame, value * (1 - value), floor))
        above = first


@kernel(_nrt=False)
def train(
    links: np.ndarray, nodes: np.ndarray, sizes: np.ndarray, rows: np.ndarray, schedule: Schedule
) -> None:
    """`rows` is rows × (inputs + 1) × LANES. A lane that lacks a row stands still during it."""
    inputs, part = sizes[0], len(nodes) // 3
    now, before, errors = 0, part, 2 * part
    present = zeros(LANES)
    row = epoch = 0
    for _ in range(schedule.epochs * len(rows) + 1):  # one more, for the last pending step
        start = row * (inputs + 1) * LANES
        for column in range(inputs):
            store(nodes, now + (column + 1) * LANES, load(rows, start + column * LANES, present))
        pending = present, fma(present, schedule.momentum, 1 - present), present * FLOOR
        _forward(links, nodes, sizes, (now, before, errors), pending)
        targets = load(rows, start + inputs * LANES, present)
        present = bit(targets, PRESENT_BIT)
        lesson = targets, present * rate_in(schedule, epoch), present * FLOOR
        _backward(links, nodes, sizes, (now, before, errors), lesson)
        now, before = before, now
        row += 1
        if row == len(rows):
            row, epoch = 0, epoch + 1
