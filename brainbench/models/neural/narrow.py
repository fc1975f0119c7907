"""Training small nets, one in each SIMD lane."""

from collections.abc import Sequence

import numpy as np

from brainbench.compiled.simd import LANES, aligned_zeros
from brainbench.models.neural import _narrow
from brainbench.models.neural._basics import Schedule
from brainbench.models.neural.lesson import Lesson, count_weights, layers_of

#: Sixteen nets of this size, with their steps, fill a first-level cache of 48 kB.
_MOST_WEIGHTS = 384


def suits(sizes: np.ndarray) -> bool:
    return count_weights(sizes) <= _MOST_WEIGHTS and sizes[-1] <= _narrow.PRESENT_BIT


def train(
    lessons: Sequence[Lesson], sizes: np.ndarray, targets: np.ndarray, schedule: Schedule
) -> None:
    """Train up to LANES nets. `targets` has the wanted outputs, 0 or 1, for each class."""
    places = np.arange(count_weights(sizes))
    by_unit = np.concatenate([layer.T.ravel() for layer in layers_of(places, sizes)])
    links = aligned_zeros(len(by_unit) * 2 * LANES)
    weights = links.reshape(-1, 2, LANES)[:, 0]
    longest = max(len(lesson.labels) for lesson in lessons)
    rows = aligned_zeros(longest * (sizes[0] + 1) * LANES).reshape(longest, -1, LANES)
    bits = targets.astype(np.int32) @ (1 << np.arange(sizes[-1])) | 1 << _narrow.PRESENT_BIT
    for lane, (inputs, labels, start) in enumerate(lessons):
        weights[:, lane] = start[by_unit]
        rows[: len(labels), :-1, lane] = inputs
        rows.view(np.int32)[: len(labels), -1, lane] = bits[labels]
    nodes = aligned_zeros(3 * (sizes + 1).sum() * LANES)
    nodes.reshape(3, -1, LANES)[:2] = 1
    _narrow.train(links, nodes, sizes, rows, schedule)
    for lane, lesson in enumerate(lessons):
        lesson.weights[by_unit] = weights[:, lane]
