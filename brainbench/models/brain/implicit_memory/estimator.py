"""ImplicitMemory for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.brain.implicit_memory.learner import ImplicitMemoryLearner
from brainbench.models.brain.implicit_memory.signals import (
    ImageSignal,
)
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Pictures, Table, value_text

MASKS_SHOWN, CLASSES_SHOWN = 6, 10


class ImplicitMemory(Classifier, learner=ImplicitMemoryLearner):
    def _describe(self) -> list[Block]:
        _, signal, completer, _ = self.fitted_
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
        _, signal, completer, _ = self.fitted_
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
        return [self._class_names[label] for label in np.flatnonzero(self.fitted_.prior)]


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
