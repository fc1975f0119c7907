"""One small net with a unit in each SIMD lane, by the arithmetic of `narrow_lanes`, bit for bit.

Layers are padded to whole vectors, and in `nodes` each follows a vector of ones. `mirror` holds
the matrices after the first again, transposed, so that errors pass down with no sum across lanes.
"""

from typing import Any

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import LANES, fma, item, load, store, zeros
from brainbench.models.neural.basics import FLOOR, Schedule, rate_in, take_step
from brainbench.models.neural.narrow_lanes import forward_units, set_error


@inlined
def _width(sizes: np.ndarray, layer: int) -> int:
    return (item(sizes, layer) + LANES - 1) & -LANES


@inlined
def _forward(links: np.ndarray, nodes: np.ndarray, sizes: np.ndarray, turn: Any) -> None:
    start, below = 0, LANES
    for layer in range(1, len(sizes)):
        count, width = item(sizes, layer - 1), _width(sizes, layer)
        first = below + _width(sizes, layer - 1) + LANES
        done = 0
        while done < width:
            span = (start + done, width), (below - 1, below + count, 1), first + done
            forward_units(links, nodes, span, turn, zeros(LANES))
            done += LANES
        start, below = start + (count + 1) * width, first


@inlined
def _backward(mirror: np.ndarray, nodes: np.ndarray, sizes: Any, parts: Any, momentum: Any) -> None:
    now, _, errors = parts
    floor = zeros(LANES) + FLOOR
    above = len(nodes) // 3 - _width(sizes, len(sizes) - 1)
    start = steps = len(mirror) >> 1
    for layer in range(len(sizes) - 2, 0, -1):
        width, count = _width(sizes, layer), item(sizes, layer + 1)
        first = above - LANES - width
        start -= count * width
        done = 0
        while done < width:
            values, blame = load(nodes, now + first + done, floor), floor
            link, unit = start + done, 0
            while unit < count:
                error = item(nodes, errors + above + unit)
                weights = take_step(mirror, link, steps + link, fma(error, values, floor), momentum)
                blame = fma(error, weights, blame)
                link, unit = link + width, unit + 1
            set_error(nodes, parts, first + done, blame, floor)
            done += LANES
        above = first


@inner
def train(
    weights: Any, nodes: np.ndarray, sizes: np.ndarray, data: Any, schedule: Schedule
) -> None:
    """Each row has inputs, then targets, and a factor for its learning rate."""
    (links, mirror), (rows, rate_factors) = weights, data
    inputs, outputs, part = _width(sizes, 0), _width(sizes, len(sizes) - 1), len(nodes) // 3
    now, before, errors = 0, part, 2 * part
    present, floor = zeros(1), zeros(LANES) + FLOOR
    row, epoch = 0, schedule.done
    while True:
        start, parts, done = row * (inputs + outputs), (now, before, errors), 0
        while done < inputs:
            store(nodes, now + LANES + done, load(rows, start + done, floor))
            done += LANES
        momentum = fma(present, schedule.momentum, 1 - present)
        _forward(links, nodes, sizes, (parts, present, momentum, present * FLOOR))
        if epoch == schedule.epochs:  # that took the last pending step
            return
        present, place = zeros(1) + 1, part - outputs
        rate = np.float32(rate_in(schedule, epoch)) * item(rate_factors, row)
        while place < part:
            miss = load(rows, start + done, floor) - load(nodes, now + place, floor)
            set_error(nodes, parts, place, miss * rate, floor)
            place, done = place + LANES, done + LANES
        _backward(mirror, nodes, sizes, parts, schedule.momentum)
        now, before = before, now
        row += 1
        if row == len(rows):
            row, epoch = 0, epoch + 1
