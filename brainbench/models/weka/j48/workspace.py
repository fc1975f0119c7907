"""The arrays in which J48's kernels work. They are made once, and serve every fold."""

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.trees.lists import HEADER, new_lists
from brainbench.models.weka.j48.grow import Grower
from brainbench.models.weka.j48.split import CUT, OFFER, SIDES, Nominal, Numeric
from brainbench.models.weka.j48.tolerance import find_crowding

Room = dict[str, int]  # the sizes that may prove too small, by the name that `OutOfRoom` gives


def first_room(dataset: Dataset) -> Room:
    """Enough for most trees. Memory that a tree does not reach is never touched."""
    n_rows, n_numeric = len(dataset.y), int(np.count_nonzero(dataset.levels == 0))
    return {
        "nodes": n_rows + 2 * int(dataset.levels.sum()) + 2,
        "cases": 8 * n_rows,
        "lists": 2 * (n_numeric + 1) * (n_rows + HEADER + 1),
    }


def new_grower(dataset: Dataset, room: Room, min_leaf: int, absolute_tolerance: bool) -> Grower:
    return Grower(
        dataset.levels,
        _numeric(dataset),
        _nominal(dataset),
        new_lists(dataset, room["lists"]),
        offers=np.empty(len(dataset.levels), OFFER),
        present=np.empty(dataset.n_classes, np.uint32),
        trains=np.empty(len(dataset.y), np.uint8),
        crowding=np.zeros(0, np.int64) if absolute_tolerance else find_crowding(dataset),
        min_leaf=min_leaf,
        unweighted=dataset.weights is None,
    )


def _numeric(dataset: Dataset) -> Numeric:
    n_rows = len(dataset.y)
    whole_numbers = np.arange(n_rows + 2.0)
    x_ln_x = whole_numbers * np.log(np.maximum(whole_numbers, 1))
    return Numeric(
        sorted_columns(dataset),
        find_crowding(dataset).copy(),
        dataset.y,
        weight_of=np.empty(n_rows),
        x_ln_x=x_ln_x,
        steps=x_ln_x[1:] - x_ln_x[:-1],
        sides=np.empty((4, dataset.n_classes)),
        whole_sides=np.empty(dataset.n_classes, SIDES),
        cuts=np.empty(n_rows + 1, CUT),
        rough=np.empty(4 * n_rows + dataset.n_classes, np.float32),
    )


def _nominal(dataset: Dataset) -> Nominal:
    attributes = np.flatnonzero(dataset.levels)
    starts = np.concatenate([[0], np.cumsum(dataset.levels[attributes] + 1)])
    slots = np.empty((len(dataset.y), len(attributes)), np.uint32)
    np.add(sorted_columns(dataset).ranks[attributes].T, starts[:-1] + 1, slots, casting="unsafe")
    histogram = np.zeros((dataset.n_classes, starts[-1]))
    return Nominal(attributes, starts, slots, histogram, sums=np.empty((2, starts[-1])))
