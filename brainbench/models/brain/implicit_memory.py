"""Implicit Memory (Ma et al. 2021): a row belongs to the class that fills in its gaps best."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import log_softmax, softmax

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.brain.images import ImageShape, check_image_shape
from brainbench.models.brain.implicit._sheets import LANES
from brainbench.models.brain.implicit.completion import Completer, Recipe, Teacher
from brainbench.models.brain.implicit.signals import MOST_VALUES, ImageSignal, Signal, TableSignal
from brainbench.models.explanation import Block, Pictures, Table, value_text
from brainbench.models.indicators import indicator_bounds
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
MASKS_SHOWN, CLASSES_SHOWN = 6, 10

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


class Learned(NamedTuple):
    prior: np.ndarray  # of each declared class; those above 0 have a routing
    signal: Signal
    completer: Completer | None  # None if no attribute varies or there is only one class
    sharpness: float  # probabilities are a softmax of the distances times minus this


class ImplicitMemory(Classifier):
    """One network, routed for each class, fills in masked parts; the best completion wins."""

    version = 1

    def __init__(
        self,
        routing: Routing = "contrastive",
        image_shape: ImageShape = None,
        masks: MaskCount = 30,
        masked: Masked = 0.3,
        hidden: Hidden = None,
        steps: Steps = None,
        blur: Blur = 0.035,
        shift: Shift = 0.07,
        random_state: Seed = None,
    ) -> None:
        self.routing = routing
        self.image_shape = image_shape
        self.masks = masks
        self.masked = masked
        self.hidden = hidden
        self.steps = steps
        self.blur = blur
        self.shift = shift
        self.random_state = random_state

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Learned:
        generator, recipe = np.random.default_rng(seed), self._recipe()
        prior = np.bincount(dataset.y[rows], minlength=dataset.n_classes) / len(rows)
        rows = _sample(rows, dataset.y, recipe.steps * LANES, generator)  # training meets no more
        X, labels = dataset.X[rows], (np.cumsum(prior > 0) - 1)[dataset.y[rows]]
        signal: Signal
        if self.image_shape is None:
            signal = TableSignal.learn(X, dataset.levels, self.masked)
        else:
            shape = check_image_shape(self.image_shape, dataset.attributes)
            signal = ImageSignal(shape, self.blur, self.shift)
        if not signal.width or not labels.any():
            return Learned(prior, signal, None, 0.0)
        encoded = signal.encode(X)
        masks = signal.draw_masks(int(self.masks), generator)
        teacher = Teacher(signal, recipe, masks, generator)
        network = teacher.base(encoded)
        plain = np.ones((labels.max() + 1, signal.width + 2 * recipe.hidden), np.float32)
        completer = Completer(network, plain, masks, signal.by_angle)
        if self.routing == "own_class":
            return Learned(prior, signal, *_route_own_class(teacher, completer, encoded, labels))
        routings, sharpness = teacher.routing(network, plain, encoded, labels)
        return Learned(prior, signal, completer._replace(routings=routings), sharpness)

    def answer(self, learned: Learned, X: np.ndarray) -> np.ndarray:
        probabilities = np.tile(learned.prior, (len(X), 1))
        if learned.completer is None:
            return probabilities
        block = LANES * max(1, CELLS_AT_ONCE // (LANES * learned.signal.width))
        for start in range(0, len(X), block):
            distances = learned.completer.distances(learned.signal.encode(X[start : start + block]))
            telling = np.flatnonzero(np.ptp(distances, axis=1))  # the others keep the prior
            shares = softmax(-learned.sharpness * distances[telling], axis=1)
            probabilities[np.ix_(start + telling, learned.prior > 0)] = shares
        return probabilities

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

    def _describe(self) -> list[Block]:
        _, signal, completer, _ = self.learned_
        if completer is None:
            return ["There is one class, or no attribute varies, so every row gets the prior."]
        changes = np.abs(completer.routings - 1).astype(np.float64)
        layers = np.split(changes, [signal.width, -len(completer.network.second)], axis=1)
        means = np.column_stack([layer.mean(axis=1) for layer in layers]).tolist()
        return [
            f"One network with {signal.width:,} inputs and two layers of "
            f"{len(completer.network.second)} units fills in masked parts of a row. Each class has "
            f"{completer.routings.shape[1]:,} routing weights, which start at 1 and multiply the "
            "layers' inputs. No training row is kept.",
            Table(
                "How far each class's routing weights have moved from 1, on average",
                ("class", "inputs", "layer 1", "layer 2"),
                [(name, *moved) for name, moved in zip(self._routed(), means, strict=True)],
            ),
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        _, signal, completer, _ = self.learned_
        if completer is None:
            return []
        encoded, names = signal.encode(row[np.newaxis]), self._routed()
        (distances,) = completer.distances(encoded)
        ranked = np.argsort(distances, kind="stable")
        nearness = Table(
            f"Mean distance from the row to its {len(completer.masks)} completions",
            ("class", "angle in radians" if signal.by_angle else "distance in deviations"),
            [(names[label], float(distances[label])) for label in ranked],
        )
        filled = completer.completions(encoded[0])[:, ranked[:CLASSES_SHOWN]]
        labels = [names[label] for label in ranked[:CLASSES_SHOWN]]
        if isinstance(signal, ImageSignal):
            return [nearness, _pictures(encoded[0], filled, completer.masks, signal.shape, labels)]
        errors = signal.errors_by_attribute(filled - encoded[0], completer.masks)
        lines = [
            (self.attributes_[kept].name, value_text(self.attributes_[kept], row[kept]), *each)
            for kept, each in zip(signal.kept, errors.T.tolist(), strict=True)
        ]
        title = "How far the nearest classes miss each attribute when it is masked"
        return [nearness, Table(title, ("attribute", "value", *labels), lines)]

    def _routed(self) -> list[str]:
        return [str(label) for label in self.classes_[self.learned_.prior > 0]]


def _pictures(
    image: np.ndarray,
    filled: np.ndarray,
    masks: np.ndarray,
    shape: tuple[int, int],
    labels: list[str],
) -> Pictures:
    """The completions under the masks that hide most of the image's contrast."""
    known = np.nan_to_num(image)
    shown = np.argsort(-(masks @ known**2), kind="stable")[:MASKS_SHOWN]
    masked = np.where(masks[shown], np.nan, image)[:, np.newaxis]
    grid = np.concatenate([np.broadcast_to(image, masked.shape), masked, filled[shown]], axis=1)
    grid = ((grid - known.min()) / (np.ptp(known) or 1)).clip(0, 1)
    return Pictures(
        "The image as each class completes it, nearest class first",
        grid.reshape(len(shown), -1, *shape),
        [f"mask {index + 1}" for index in shown],
        ["image", "masked", *labels],
    )


def _sample(
    rows: np.ndarray, y: np.ndarray, size: int, generator: np.random.Generator
) -> np.ndarray:
    """About `size` of the rows, shuffled, with at least one of every class among them."""
    rows = generator.permutation(rows)
    kept = np.arange(len(rows)) < size
    kept[np.unique(y[rows], return_index=True)[1]] = True
    return rows[kept]


def _route_own_class(
    teacher: Teacher, completer: Completer, encoded: np.ndarray, labels: np.ndarray
) -> tuple[Completer, float]:
    """Stack sets of routing weights until each row is completed best by its own class."""
    checked = labels[:ROWS_CHECKED]
    for _ in range(STACKED_SETS):
        routings = []
        for label, earlier in enumerate(completer.routings[:, np.newaxis]):
            own = encoded[labels == label]
            alone = np.zeros(len(own), np.int64)
            routings.append(teacher.routing(completer.network, earlier, own, alone)[0])
        completer = completer._replace(routings=np.concatenate(routings))
        distances = completer.distances(encoded[:ROWS_CHECKED])
        if np.array_equal(distances.argmin(axis=1), checked):
            break
    return completer, _likeliest_sharpness(distances, checked)


def _likeliest_sharpness(distances: np.ndarray, labels: np.ndarray) -> float:
    """The paper gives no probabilities. One row's worth of doubt keeps ours short of certainty."""
    truth = np.eye(distances.shape[1])[labels] * len(labels) + 1 / distances.shape[1]
    candidates = np.geomspace(0.1, 1000, 25)
    fits = [(truth * log_softmax(-each * distances, axis=1)).sum() for each in candidates]
    return float(candidates[np.argmax(fits)])
