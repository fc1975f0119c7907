"""What all ways of training share: first weights, steps, and a net's answers.

A net's weights are one float32 array. Layer after layer, it holds a matrix with a column for
each unit: its bias, then a row for each unit or input below.
"""

from typing import Any, NamedTuple

import numpy as np

from brainbench.compiled.exponential import SATURATION
from brainbench.compiled.java_random import new_generator, next_real, shuffle
from brainbench.compiled.jit import inlined, kernel
from brainbench.compiled.simd import fma, load, store

#: Added to each error and step, within a multiply-add that is needed anyway. No float32 weight
#: feels it, and it keeps vanishing terms out of the denormals, which can be 100 times slower.
FLOOR = 1e-15


class Schedule(NamedTuple):
    learning_rate: float
    momentum: float
    epochs: int
    decay: bool
    done: int = 0  # of those epochs, by earlier stages


@inlined
def rate_in(schedule: Schedule, epoch: int) -> float:
    """The learning rate of an epoch, counted from 0."""
    return schedule.learning_rate / (epoch + 1) if schedule.decay else schedule.learning_rate


@inlined
def take_step(memory: np.ndarray, link: int, latest: int, push: Any, momentum: float) -> Any:
    """Move the weights at `link`, whose step is kept at `latest`, and return them as they were."""
    weights = load(memory, link, push)
    step = fma(momentum, load(memory, latest, push), push)
    store(memory, link, weights + step)
    store(memory, latest, step)
    return weights


@kernel
def _draw_into(weights: np.ndarray, start: int, stop: int, step: int, random: np.ndarray) -> None:
    for index in range(start, stop, step):
        weights[index] = next_real(random) * 0.1 - 0.05


@kernel
def draw_start(seed: int, sizes: np.ndarray, order: np.ndarray, weights: np.ndarray) -> None:
    """Shuffle `order` and fill `weights`, drawing in the sequence that Weka does."""
    random = new_generator(seed)
    shuffle(random, order)
    last = len(weights) - (sizes[-2] + 1) * sizes[-1]
    _draw_into(weights, last, last + sizes[-1], 1, random)
    start = 0
    for layer in range(1, len(sizes) - 1):
        units = sizes[layer]
        stop = start + (sizes[layer - 1] + 1) * units
        for bias in range(start, start + units):
            _draw_into(weights, bias, stop if layer > 1 else bias + 1, units, random)
        start = stop
    _draw_into(weights, sizes[1], (sizes[0] + 1) * sizes[1], 1, random)
    if len(sizes) > 2:
        _draw_into(weights, last + sizes[-1], len(weights), 1, random)


@kernel
def add_product(total: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """`total += left @ right`. Unlike with BLAS, a row's sums do not depend on the other rows."""
    block = 4  # rows that share one pass over `right`
    for first in range(0, len(left), block):
        for inner in range(len(right)):
            terms = right[inner]
            for row in range(first, min(first + block, len(left))):
                factor, sums = left[row, inner], total[row]
                for column in range(len(terms)):
                    sums[column] += factor * terms[column]


@kernel
def respond(inputs: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The output units' values for each row of `inputs`."""
    values, start = inputs, 0
    for units in sizes[1:]:
        below, first = values, start + units
        start = first + below.shape[1] * units
        values = np.zeros((len(inputs), units), np.float32)
        add_product(values, below, weights[first:start].reshape(below.shape[1], units))
        for row in range(len(values)):
            for unit in range(units):
                total = np.float64(values[row, unit] + weights[first - units + unit])
                values[row, unit] = 0.0 if total < -SATURATION else 1 / (1 + np.exp(-total))
    return values
