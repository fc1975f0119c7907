"""Training small nets, one in each SIMD lane or, if there are few, one after another."""

from collections.abc import Iterator, Sequence

import numpy as np

from brainbench.compiled.simd import LANES, aligned_zeros
from brainbench.models.neural import narrow_alone, narrow_lanes
from brainbench.models.neural.basics import Schedule
from brainbench.models.neural.weights import Run, count_weights, layers_of

#: Sixteen nets of this size, with their steps, fill a first-level cache of 48 kB.
_MOST_WEIGHTS = 384


def suits(sizes: np.ndarray) -> bool:
    return count_weights(sizes) <= _MOST_WEIGHTS and sizes[-1] <= narrow_lanes.PRESENT_BIT


def train(
    runs: Sequence[Run], sizes: np.ndarray, targets: np.ndarray, stages: Sequence[Schedule]
) -> Iterator[object]:
    """Train up to LANES nets, and pause after each stage with their weights up to date.

    `targets` has the wanted outputs, 0 or 1, for each class.
    """
    # Rough nanoseconds a row. Both ways give the same bits.
    few = len(runs) * (40 + 2 * sizes.sum()) < 35 + 1.2 * count_weights(sizes)
    if few or any(run.row_weights is not None for run in runs):  # the lanes share one rate
        return zip(*(train_alone(run, sizes, targets, stages) for run in runs), strict=True)
    return train_in_lanes(runs, sizes, targets, stages)


def train_in_lanes(
    runs: Sequence[Run], sizes: np.ndarray, targets: np.ndarray, stages: Sequence[Schedule]
) -> Iterator[None]:
    links = aligned_zeros(2 * count_weights(sizes) * LANES)
    weights = links.reshape(2, -1, LANES)[0]
    longest = max(len(run.labels) for run in runs)
    rows = aligned_zeros(longest * (sizes[0] + 1) * LANES).reshape(longest, -1, LANES)
    bits = targets.astype(np.int32) @ (1 << np.arange(sizes[-1])) | 1 << narrow_lanes.PRESENT_BIT
    for lane, (inputs, labels, start, _) in enumerate(runs):
        weights[:, lane] = start
        rows[: len(labels), :-1, lane] = inputs
        rows.view(np.int32)[: len(labels), -1, lane] = bits[labels]
    for stage in stages:
        narrow_lanes.train(links, _new_nodes((sizes + 1).sum() * LANES), sizes, rows, stage)
        for lane, run in enumerate(runs):
            run.weights[:] = weights[:, lane]
        yield


def train_alone(
    run: Run, sizes: np.ndarray, targets: np.ndarray, stages: Sequence[Schedule]
) -> Iterator[None]:
    widths = sizes + -sizes % LANES
    matrices = layers_of(run.weights, sizes)
    links, forward = _with_padding(matrices)
    mirror, _ = _with_padding([matrix[1:].T for matrix in matrices[1:]])
    rows = aligned_zeros(len(run.labels) * (widths[0] + widths[-1]))
    rows = rows.reshape(len(run.labels), -1)
    rows[:, : sizes[0]] = run.inputs
    rows[:, widths[0] : widths[0] + sizes[-1]] = targets[run.labels]
    for stage in stages:
        nodes = _new_nodes((widths + LANES).sum())
        narrow_alone.train((links, mirror), nodes, sizes, (rows, run.rate_factors()), stage)
        for matrix, trained in zip(matrices, forward, strict=True):
            matrix[:] = trained
        yield


def _new_nodes(part: int) -> np.ndarray:
    """Without errors, so that a stage's first row leaves the steps of the stage before alone."""
    nodes = aligned_zeros(3 * part)
    nodes[: 2 * part] = 1
    return nodes


def _with_padding(matrices: Sequence[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The matrices with rows of whole vectors and then room for their steps, and a view of each."""
    shapes = [(len(each), each.shape[1] + -each.shape[1] % LANES) for each in matrices]
    memory = aligned_zeros(2 * sum(rows * width for rows, width in shapes))
    views, start = [], 0
    for matrix, (rows, width) in zip(matrices, shapes, strict=True):
        views.append(memory[start:][: rows * width].reshape(rows, -1)[:, : matrix.shape[1]])
        views[-1][:] = matrix
        start += rows * width
    return memory, views
