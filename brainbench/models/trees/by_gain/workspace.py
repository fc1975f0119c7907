"""The arrays in which the kernels work. They are made once, and serve every tree of every fold."""

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.columns import sorted_columns
from brainbench.models.trees.by_gain.forest import new_forest, new_mixing
from brainbench.models.trees.by_gain.grow import FINDING, VISIT, Grower, Rules
from brainbench.models.trees.by_gain.holdout import Holdout
from brainbench.models.trees.by_gain.kernels import NODES_AT_ONCE, Bags, Workspace
from brainbench.models.trees.by_gain.plan import Plan
from brainbench.models.trees.by_gain.sorting import new_sorting, new_ties
from brainbench.models.trees.by_gain.weighted import new_weighing
from brainbench.models.trees.by_gain.whole import LOW_16, MOST_CELLS, Counting
from brainbench.models.trees.tree import BRANCH, NODE, Tree, new_weights
from brainbench.models.weka.row_text import Spelling, spelling_of

Room = dict[str, int]  # the sizes that may prove too small, by the name that `OutOfRoom` gives
_HEAVIEST_PLAIN = 64  # of given weights, since x·ln x is tabled up to their sum


def first_room(dataset: Dataset) -> Room:
    """Enough for most trees. Memory that a tree does not reach is never touched."""
    n_nodes = 2 * len(dataset.y) + 2 * int(dataset.levels.sum()) + 4
    packed = n_nodes + NODES_AT_ONCE
    return {"nodes": n_nodes, "cases": 2 * len(dataset.y), "forest": packed, "answers": packed}


def _most_plain(dataset: Dataset, plan: Plan) -> np.ndarray:
    columns = sorted_columns(dataset)
    most = np.full(len(dataset.y), LOW_16 if plan.bag_share else _HEAVIEST_PLAIN, np.uint16)
    last_ranks = columns.ranks[np.arange(len(columns.order)), columns.order[:, -1]]
    for attribute in np.flatnonzero(last_ranks < 0):
        most[columns.ranks[attribute] < 0] = 0
    if dataset.weights is not None and not plan.bag_share:
        most[(dataset.weights % 1 > 0) | (dataset.weights > _HEAVIEST_PLAIN)] = 0
    return most


def _new_counting(dataset: Dataset, total: int) -> Counting:
    n_classes, most_values = dataset.n_classes, int(dataset.levels.max(initial=2))
    n_ranks = max(most_values, min(len(dataset.y), MOST_CELLS))
    n_cells = max(most_values * n_classes, min(n_ranks * n_classes, MOST_CELLS))
    return Counting(
        x_ln_x=np.empty(total + 1),
        totals=np.empty(n_classes, np.int64),
        present=np.empty(n_classes, np.uint32),
        side=np.empty(n_classes, np.int64),
        histogram=np.zeros(n_cells, np.uint32),
        is_seen=np.zeros(n_ranks, np.uint8),
        seen=np.empty(n_ranks + 1, np.uint32),
        scores=np.empty(len(dataset.y)),
    )


def _new_grower(dataset: Dataset, plan: Plan, room: Room, total: int) -> Grower:
    n_rows, n_attributes = dataset.X.shape
    is_random, max_depth = not plan.n_parts, 2**62 if plan.max_depth is None else plan.max_depth
    return Grower(
        Rules(is_random, plan.n_judged, plan.min_weight, max_depth, plan.random_ties),
        sorted_columns(dataset),
        dataset.levels,
        new_sorting(n_rows),
        new_ties(n_rows),
        _new_counting(dataset, total),
        new_weighing(dataset.y, dataset.levels, dataset.n_classes),
        cases=np.empty(room["cases"], np.int64),
        weights=np.empty(room["cases"]),
        case_of=np.empty(n_rows, np.int64),
        order=np.empty(n_rows, np.int64),
        root_places=np.empty((0 if is_random else n_attributes, n_rows), np.int32),
        spans=np.empty((2, dataset.levels.max(initial=2) + 1), np.int64),
        deck=np.empty(n_attributes, np.int64),
        findings=np.empty(n_attributes, FINDING),
        path=np.empty(room["nodes"], np.int64),
        visits=np.empty(room["nodes"], VISIT),
        gains=np.empty(room["nodes"]),
    )


def new_workspace(dataset: Dataset, plan: Plan, sizes: list[int], room: Room) -> Workspace:
    (n_rows, n_attributes), n_classes, n_nodes = dataset.X.shape, dataset.n_classes, room["nodes"]
    weights = np.ones(n_rows) if dataset.weights is None else dataset.weights
    most_plain = _most_plain(dataset, plan)
    total = n_rows if plan.bag_share else int(weights[most_plain > 0].sum())
    unspelt = Spelling(np.empty((0, 2), np.int64), np.empty(0, np.int64))
    return Workspace(
        dataset.X,
        weights,
        most_plain,
        unspelt if plan.n_parts else spelling_of(dataset),
        _new_grower(dataset, plan, room, total),
        Tree(np.zeros(n_nodes, NODE), new_weights(n_nodes, n_classes)),
        Bags(plan.bag_share, dataset.weights is not None, *np.zeros((2, n_rows + 1), np.int32)),
        Holdout(
            plan.n_parts,
            plan.prunes,
            rows=np.empty(n_rows, np.int32),
            counts=np.empty((n_nodes, n_classes)),
            labels=np.empty(n_nodes, np.int32),
            waiting=np.empty(n_nodes, BRANCH),
        ),
        new_forest(sizes[-1], room, n_attributes, n_classes),
        new_mixing(n_nodes, n_classes),
        np.array(sizes),
        generators=np.empty((2, 1), np.int64),
    )
