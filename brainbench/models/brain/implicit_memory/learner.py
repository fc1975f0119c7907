"""ImplicitMemory's parameters and training."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.brain.images import ImageShape, image_mismatch
from brainbench.models.brain.implicit_memory.completion import Completer, Recipe, Trainer
from brainbench.models.brain.implicit_memory.sheets import LANES
from brainbench.models.brain.implicit_memory.signals import (
    MOST_VALUES,
    ImageSignal,
    Signal,
    TableSignal,
)
from brainbench.models.built_in import BuiltIn
from brainbench.models.filters.indicators import indicator_bounds
from brainbench.models.learner import Learner
from brainbench.models.parameters import Seed

TABLES = Recipe(
    hidden=64,
    steps=400,
    epochs=30,
    base_steps=0.3,
    base_rate=0.003,
    routing_rate=0.12,
    passes=3,
    sharpness=2.0,
    fidelity=0.0,
)
IMAGES = Recipe(
    hidden=128,
    steps=1000,
    epochs=100,
    base_steps=5.0,
    base_rate=0.002,
    routing_rate=0.03,
    passes=4,
    sharpness=50.0,
    fidelity=0.05,
)
# A base that has learned few images by heart completes new ones poorly.
UNSHIFTED_IMAGES = IMAGES._replace(base_steps=0.3)
OWN_CLASS_IMAGES = IMAGES._replace(base_steps=0.5, epochs=260, routing_rate=0.1)
STACKED_SETS = 3  # of routing weights, in the paper
ROWS_CHECKED = 512  # to see whether every row is completed best by its own class
CELLS_AT_ONCE = 2**20  # of test rows, which are encoded a block at a time

Routing = Annotated[
    Literal["contrastive", "own_class"],
    Field(description="Train each class's routing against the others, or alone as in the paper."),
]
MaskCount = Annotated[int, Field(ge=1, le=1000, description="How many masks test a row.")]
Masked = Annotated[
    float, Field(gt=0, lt=1, description="Share of a table's attributes that a mask hides.")
]
Hidden = Annotated[
    Annotated[int, Field(ge=LANES, le=4096, multiple_of=LANES)] | None,
    Field(description="Units in each of the two layers. If none, 64, or 128 for images."),
]
Steps = Annotated[
    Annotated[int, Field(ge=1, le=100_000)] | None,
    Field(description="Batches of 32 rows that train the routing. If none, as suits the data."),
]
Blur = Annotated[
    float, Field(ge=0, le=0.5, description="Images are blurred by this share of their side.")
]
Shift = Annotated[
    float, Field(ge=0, le=0.5, description="Training images move by up to this share of a side.")
]


class Fitted(NamedTuple):
    prior: np.ndarray  # of each declared class; those above 0 have a routing
    signal: Signal
    completer: Completer | None  # None if no attribute varies or there is only one class
    sharpness: float  # probabilities are a softmax of the distances times minus this


@dataclass(frozen=True)
class ImplicitMemoryLearner(BuiltIn):
    """One network, routed for each class, fills in masked parts; the best completion wins."""

    name = "implicit_memory"
    version = 1
    search_space: ClassVar = [{"masked": [0.5]}]

    routing: Routing = "contrastive"
    image_shape: ImageShape = None
    masks: MaskCount = 30
    masked: Masked = 0.3
    hidden: Hidden = None
    steps: Steps = None
    blur: Blur = 0.035
    shift: Shift = 0.07
    random_state: Seed = None

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        generator, recipe = np.random.default_rng(seed), self._recipe()
        prior = np.bincount(dataset.y[rows], minlength=dataset.n_classes) / len(rows)
        rows = _sample(rows, dataset.y, recipe.steps * LANES, generator)  # training meets no more
        X, labels = dataset.X[rows], (np.cumsum(prior > 0) - 1)[dataset.y[rows]]
        signal: Signal
        if self.image_shape is None:
            signal = TableSignal.fit(X, dataset.levels, self.masked)
        else:
            height, width = map(int, self.image_shape)
            signal = ImageSignal((height, width), self.blur, self.shift)
        if not signal.width or not labels.any():
            return Fitted(prior, signal, None, 0.0)
        encoded = signal.encode(X)
        masks = signal.draw_masks(int(self.masks), generator)
        trainer = Trainer(signal, recipe, masks, generator)
        network = trainer.base(encoded)
        plain = np.ones((labels.max() + 1, signal.width + 2 * recipe.hidden), np.float32)
        completer = Completer(network, plain, masks, signal.by_angle)
        if self.routing == "own_class":
            return Fitted(prior, signal, *_route_own_class(trainer, completer, encoded, labels))
        routings, sharpness = trainer.routing(network, plain, encoded, labels)
        return Fitted(prior, signal, completer._replace(routings=routings), sharpness)

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        probabilities = np.tile(fitted.prior, (len(X), 1))
        if fitted.completer is None:
            return Predictions(probabilities)
        block = LANES * max(1, CELLS_AT_ONCE // (LANES * fitted.signal.width))
        for start in range(0, len(X), block):
            distances = fitted.completer.distances(fitted.signal.encode(X[start : start + block]))
            telling = np.flatnonzero(np.ptp(distances, axis=1))  # the others keep the prior
            odds = np.exp(_below_highest(-fitted.sharpness * distances[telling]))
            shares = odds / odds.sum(axis=1, keepdims=True)
            probabilities[np.ix_(start + telling, fitted.prior > 0)] = shares
        return Predictions(probabilities)

    def declines(self, dataset: Dataset) -> str | None:
        shape = self.image_shape
        return None if shape is None else image_mismatch(shape, dataset.attributes)

    def warm_up(self, singly: bool) -> None:
        """The smallest network and image reach the same kernels as any."""
        shape = None if self.image_shape is None else (1, 2)
        Learner.warm_up(replace(self, image_shape=shape, hidden=LANES, masks=1, steps=1), singly)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        recipe, rows = self._recipe(), dataset.test_start or 0.9 * len(dataset.y)
        width = indicator_bounds(np.minimum(dataset.levels, MOST_VALUES))[-1]
        steps = recipe.steps_for(int(rows) + 1)
        passes = LANES * steps * (2 * recipe.passes + 1) + self.masks * (len(dataset.y) - rows)
        return 1.5e-3 + 1.3e-11 * passes * dataset.n_classes * recipe.hidden * (
            width + recipe.hidden
        )

    def _recipe(self) -> Recipe:
        if self.image_shape is None:
            recipe = TABLES
        elif self.routing == "own_class":
            recipe = OWN_CLASS_IMAGES
        else:
            recipe = IMAGES if self.shift else UNSHIFTED_IMAGES
        if self.steps is not None:
            recipe = recipe._replace(steps=int(self.steps), epochs=int(self.steps))
        return recipe._replace(hidden=int(self.hidden or recipe.hidden))


def _below_highest(scores: np.ndarray) -> np.ndarray:
    return scores - scores.max(axis=1, keepdims=True)


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    scores = _below_highest(scores)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def _sample(
    rows: np.ndarray, y: np.ndarray, size: int, generator: np.random.Generator
) -> np.ndarray:
    """About `size` of the rows, shuffled, with at least one of every class among them."""
    rows = generator.permutation(rows)
    kept = np.arange(len(rows)) < size
    kept[np.unique(y[rows], return_index=True)[1]] = True
    return rows[kept]


def _route_own_class(
    trainer: Trainer, completer: Completer, encoded: np.ndarray, labels: np.ndarray
) -> tuple[Completer, float]:
    """Stack sets of routing weights until each row is completed best by its own class."""
    checked = labels[:ROWS_CHECKED]
    for _ in range(STACKED_SETS):
        routings = []
        for label, earlier in enumerate(completer.routings[:, np.newaxis]):
            own = encoded[labels == label]
            alone = np.zeros(len(own), np.int64)
            routings.append(trainer.routing(completer.network, earlier, own, alone)[0])
        completer = completer._replace(routings=np.concatenate(routings))
        distances = completer.distances(encoded[:ROWS_CHECKED])
        if np.array_equal(distances.argmin(axis=1), checked):
            break
    return completer, _likeliest_sharpness(distances, checked)


def _likeliest_sharpness(distances: np.ndarray, labels: np.ndarray) -> float:
    """The paper gives no probabilities. One row's worth of doubt keeps ours short of certainty."""
    truth = np.eye(distances.shape[1])[labels] * len(labels) + 1 / distances.shape[1]
    candidates = np.geomspace(0.1, 1000, 25)
    fits = [(truth * _log_softmax(-each * distances)).sum() for each in candidates]
    return float(candidates[np.argmax(fits)])
