"""Nets of one shape: training many of them, and asking one."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.simd import LANES
from brainbench.models.filters.scaling import find_ranges, to_signed_range
from brainbench.models.neural import narrow, wide
from brainbench.models.neural.basics import Schedule, draw_start, respond
from brainbench.models.neural.weights import Run, count_weights

MOST_WEIGHTS = 2**27  # half a gigabyte, of which training keeps up to three copies

LearningRate = Annotated[
    float, Field(gt=0, le=1, description="How far each row moves the weights (Weka's -L).")
]
Momentum = Annotated[
    float, Field(ge=0, le=0.99, description="The share of a step that carries over (Weka's -M).")
]
_LAYER = r" *(\d{1,9}|[aiot]) *"
Layers = (
    Annotated[str, Field(pattern=f"^{_LAYER}(,{_LAYER})*$")]
    | Annotated[int, Field(ge=0, lt=10**9)]
    | Sequence[Annotated[int, Field(gt=0, lt=10**9)]]
)


def layer_sizes(inputs: int, hidden: str | int | Sequence[int], outputs: int) -> np.ndarray:
    """The number of nodes in each layer, from Weka's notation for the hidden ones."""
    named = {"a": (inputs + outputs) // 2, "i": inputs, "o": outputs, "t": inputs + outputs}
    words = [word.strip() for entry in np.ravel(hidden) for word in str(entry).split(",")]
    counts = [named[word] if word in named else int(float(word)) for word in words]
    return np.array([inputs, *filter(None, counts), outputs], np.int64)


class Example(NamedTuple):
    """What one net is to learn."""

    inputs: np.ndarray  # float32, rows × inputs
    labels: np.ndarray  # int32: each row's class
    seed: int
    row_weights: np.ndarray | None = None


class Net(NamedTuple):
    sizes: np.ndarray
    weights: np.ndarray

    def respond(self, inputs: np.ndarray) -> np.ndarray:
        return respond(inputs, self.sizes, self.weights)


class Trainer(NamedTuple):
    sizes: np.ndarray  # int64: nodes in each layer, from the inputs to the outputs
    targets: np.ndarray  # bool, classes × outputs: what each class should give
    schedule: Schedule

    @property
    def nets_per_batch(self) -> int:
        return LANES if narrow.suits(self.sizes) else wide.nets_per_batch(self.sizes)

    def declines(self) -> str | None:
        if (self.sizes[:-1] + 1.0) @ self.sizes[1:] <= MOST_WEIGHTS:
            return None
        return (
            f"layers of {', '.join(map(str, self.sizes))} nodes need more than {MOST_WEIGHTS:,} "
            "weights. Ask for fewer hidden units, or drop attributes that have very many values."
        )

    def train(self, stops: Sequence[int], examples: Iterable[Example]) -> list[list[Net]]:
        """The nets after each of these ascending numbers of epochs, from one run."""
        way = narrow if narrow.suits(self.sizes) else wide
        stages = [self.schedule._replace(done=a, epochs=b) for a, b in pairwise([0, *stops])]
        runs, size = map(self._start, examples), self.nets_per_batch
        nets: list[list[Net]] = [[] for _ in stops]
        while batch := list(islice(runs, size)):
            pauses = way.train(batch, self.sizes, self.targets, stages)
            for own, _ in zip(nets, pauses, strict=True):
                own += [Net(self.sizes, run.weights.copy()) for run in batch]
        return nets

    def seconds_per_net(self, rows: float, inputs_in_use: float) -> float:
        """Roughly, in a full batch. Of an attribute's indicators, one is in use."""
        weights = count_weights(self.sizes)
        if narrow.suits(self.sizes):
            nanoseconds = 2 + 0.08 * weights
        else:
            vectors = -(-self.sizes[1:] // LANES)
            slots = min(self.sizes[0], 1.7 * inputs_in_use + 16, 0.7 * rows + 4) + 8
            nanoseconds = (
                25 + 0.37 * slots * vectors[0] + 1.4 * float(vectors[:-1] @ self.sizes[2:])
            )
        return 1e-4 + 1e-9 * float(nanoseconds * rows * self.schedule.epochs + 12 * weights)

    def _start(self, example: Example) -> Run:
        order = np.arange(len(example.labels), dtype=np.int32)
        weights = np.empty(count_weights(self.sizes), np.float32)
        draw_start(example.seed, self.sizes, order, weights)
        row_weights = None if example.row_weights is None else example.row_weights[order]
        return Run(example.inputs.take(order, axis=0), example.labels[order], weights, row_weights)


def load_kernels() -> None:
    """Reach every kernel: a dataset's shape decides which it needs."""
    X, rows = np.zeros((1, 1)), np.zeros(1, np.int32)
    inputs = to_signed_range(X, rows, find_ranges(X, rows))
    for hidden, nets in ((50, 1), (1, LANES), (400, 1)):  # alone, in lanes, and wide
        trainer = Trainer(layer_sizes(1, hidden, 1), np.eye(1), Schedule(0.1, 0.1, 1, False))
        trainer.train([1], [Example(inputs, rows, 0)] * nets)[0][0].respond(inputs)
