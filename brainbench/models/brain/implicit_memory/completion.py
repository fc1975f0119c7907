"""Trains and runs Implicit Memory's network: arrays and working space for its kernels."""

import math
from typing import NamedTuple

import numpy as np

from brainbench.models.brain.implicit_memory import backward, forward
from brainbench.models.brain.implicit_memory.backward import Adam, Minibatches, Signals
from brainbench.models.brain.implicit_memory.forward import Batch, Network, Trace
from brainbench.models.brain.implicit_memory.sheets import LANES, blank
from brainbench.models.brain.implicit_memory.signals import Signal, listed, unchanged_view


class Recipe(NamedTuple):
    """How a kind of signal is trained."""

    hidden: int
    steps: int
    epochs: int  # small data stops after so many, short of `steps`
    base_steps: float  # as a multiple of the routing's
    base_rate: float
    routing_rate: float
    passes: int  # masks that a routing step takes the mean over
    sharpness: float  # of the softmax at the start
    fidelity: float  # weight of the own class's distance beside the cross-entropy

    def steps_for(self, rows: int) -> int:
        return min(self.steps, self.epochs * math.ceil(rows / LANES))


class Trainer:
    """Draws minibatches from the training rows, and trains on them."""

    def __init__(
        self, signal: Signal, recipe: Recipe, masks: np.ndarray, generator: np.random.Generator
    ) -> None:
        self.signal, self.recipe, self.generator = signal, recipe, generator
        self.masks = listed(masks)
        self.views = signal.draw_views(generator)

    def base(self, encoded: np.ndarray) -> Network:
        """A network that completes all the rows."""
        width, hidden = self.signal.width, self.recipe.hidden
        adam = _adam(self.recipe.base_rate, (2 * width + hidden + 2) * hidden + width)
        network = _network(adam.values, width, hidden)
        for weights, inputs in zip(network[:3], (width, hidden, 8 * hidden), strict=True):
            self.generator.random(out=weights, dtype=np.float32)
            weights -= 0.5
            weights *= (12 / inputs) ** 0.5
        network.biases[: 2 * hidden] = 0.1  # every unit starts alive, even with all masked
        steps = math.ceil(self.recipe.base_steps * self.recipe.steps_for(len(encoded)))
        minibatches = self._minibatches(encoded, np.zeros(len(encoded), np.int64), steps, 1)
        plain = np.ones(width + 2 * hidden, np.float32)
        gradient = _network(adam.gradient, width, hidden)
        backward.train_base(network, gradient, adam, minibatches, plain, self._work(1, 1))
        return Network(*(part.copy() for part in network))

    def routing(
        self, network: Network, earlier: np.ndarray, encoded: np.ndarray, labels: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """`earlier` times a newly trained set of weights, and the sharpness that suits them."""
        recipe = self.recipe
        adam = _adam(recipe.routing_rate, earlier.size + 1)
        adam.values[: earlier.size] = 1
        routings = np.empty_like(earlier)
        minibatches = self._minibatches(
            encoded, labels, recipe.steps_for(len(encoded)), recipe.passes
        )
        contrast = recipe.sharpness, recipe.fidelity if len(earlier) > 1 else 1.0
        work = self._work(len(earlier), recipe.passes)
        backward.train_routing(network, earlier, routings, adam, minibatches, contrast, work)
        return routings, recipe.sharpness * float(np.exp(adam.values[earlier.size]))

    def _minibatches(
        self, encoded: np.ndarray, labels: np.ndarray, steps: int, passes: int
    ) -> Minibatches:
        rows = self._dealt(len(encoded), steps, LANES)
        chosen = self._dealt(len(self.masks.bounds) - 1, steps, passes)
        return Minibatches(encoded, labels, rows, self.views, self.masks, chosen)

    def _dealt(self, count: int, steps: int, each: int) -> np.ndarray:
        """Steps × `each` numbers below `count`, from one shuffle after another."""
        shuffles = np.tile(np.arange(count), (math.ceil(steps * each / count), 1))
        return self.generator.permuted(shuffles, axis=1).ravel()[: steps * each].reshape(-1, each)

    def _work(self, classes: int, passes: int) -> tuple[Batch, Trace, Signals]:
        width, hidden = self.signal.width, self.recipe.hidden
        lines = classes, width, hidden, hidden, hidden, width + 2 * hidden, LANES
        signals = Signals._make([*(blank(count, LANES) for count in lines), np.empty(classes)])
        return *_space(width, hidden, self.signal.by_angle, classes * passes), signals


class Completer(NamedTuple):
    """A trained network with a routing for each class, and the masks that test a row."""

    network: Network
    routings: np.ndarray  # float32, classes × (columns + 2 × hidden)
    masks: np.ndarray  # bool, masks × columns
    by_angle: bool

    def distances(self, encoded: np.ndarray) -> np.ndarray:
        """Rows × classes: the mean distance between a row and its completions."""
        batch, trace = self._space()
        view, masks = unchanged_view(encoded.shape[1]), listed(self.masks)
        network, routings = self._writeable()
        totals = np.zeros((len(encoded), len(routings)))
        for start in range(0, len(encoded), LANES):
            forward.load(encoded, np.arange(start, min(start + LANES, len(encoded))), view, batch)
            forward.add_distances(network, routings, masks, batch, trace, totals[start:])
        return totals / len(self.masks)

    def completions(self, row: np.ndarray) -> np.ndarray:
        """Masks × classes × columns: one encoded row as each class fills it in."""
        batch, trace = self._space()
        forward.load(row[np.newaxis], np.arange(1), unchanged_view(len(row)), batch)
        network, routings = self._writeable()
        filled = np.tile(row, (len(self.masks), len(routings), 1))
        for label, routing in enumerate(routings):
            forward.route(network, routing, batch)
            for index, hidden in enumerate(self.masks):
                mask = np.flatnonzero(hidden).astype(np.uint32)
                forward.complete(network, routing, mask, batch, trace, 0)
                filled[index, label, mask] += trace.errors[0, mask, 0]
        return filled

    def _space(self) -> tuple[Batch, Trace]:
        width, hidden = self.network.first.shape
        return _space(width, hidden, self.by_angle, 1)

    def _writeable(self) -> tuple[Network, np.ndarray]:
        """numba would compile every kernel again for read-only arrays."""
        *parts, routings = (np.require(part, None, "W") for part in (*self.network, self.routings))
        return Network(*parts), routings


def _adam(rate: float, size: int) -> Adam:
    return Adam(rate, *blank(4, math.ceil(size / LANES) * LANES))


def _network(flat: np.ndarray, width: int, hidden: int) -> Network:
    *weights, biases = np.split(flat, np.cumsum([width, hidden, width]) * hidden)
    first, second, last = (part.reshape(-1, hidden) for part in weights)
    return Network(first, second, last, biases[: 2 * hidden + width])


def _space(width: int, hidden: int, by_angle: bool, passes: int) -> tuple[Batch, Trace]:
    batch = Batch(
        by_angle=by_angle,
        columns=np.arange(width, dtype=np.uint32),
        units=np.arange(hidden, dtype=np.uint32),
        values=blank(width, LANES),
        known=blank(width, LANES),
        energy=blank(LANES),
        routed=blank(width, LANES),
        whole=blank(hidden, LANES),
        inner=blank(hidden, LANES),
    )
    trace = Trace(
        first=blank(passes, hidden, LANES),
        second=blank(passes, hidden, LANES),
        errors=blank(passes, width, LANES),
        sums=blank(passes, 2, LANES),
        distances=np.zeros((passes, LANES)),
        slopes=blank(passes, 2, LANES),
    )
    return batch, trace
