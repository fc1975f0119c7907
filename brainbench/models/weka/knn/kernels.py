"""The search for each test row's neighbours."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, kernel
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.weka.knn.exact import (
    Examples,
    Nearest,
    admit,
    cover,
    fit_scale,
    set_query,
    squared_distance,
    vote,
)
from brainbench.models.weka.knn.screen import (
    GROUP,
    Screen,
    aim_probes,
    fill_table,
    find_candidates,
    kth_bound,
    measure,
    reach,
)
from brainbench.models.weka.knn.shortlists import (
    Lookup,
    Shortlists,
    applies,
    least_ratio,
    look_up,
)
from brainbench.resampling.folds import Folds


class Search(NamedTuple):
    examples: Examples
    screen: Screen
    lists: Shortlists  # without limits if there are none
    nearest: Nearest  # afterwards, the neighbours of the last row that had a full search
    k: int
    weighting: int
    widen_ranges: bool


@inlined
def _copy_scale(source: np.ndarray, copy: np.ndarray) -> None:
    for part in range(len(source)):
        for attribute in range(source.shape[1]):
            copy[part, attribute] = source[part, attribute]


@inlined
def _search_all(
    search: Search, train: np.ndarray, scales: np.ndarray, waiting: np.ndarray, filled: np.ndarray
) -> None:
    """Predict a group of queries, each with its own scale, at the places `waiting` of `filled`."""
    examples, screen, nearest = search.examples, search.screen, search.nearest
    k, width = min(search.k, len(train)), len(examples.nominal)
    for slot in range(len(waiting)):
        aim_probes(screen, slot, scales[slot], examples.nominal)
    measure(screen, len(train), len(waiting))
    for slot in range(len(waiting)):
        limit = reach(reach(kth_bound(screen, slot, len(train), k, nearest), width), width)
        nearest.size[0] = 0
        for index in range(find_candidates(screen, slot, len(train), limit)):
            row = train[screen.candidates[index]]
            admit(nearest, k, squared_distance(scales[slot], examples, row), row)
        vote(nearest, examples, len(train), search.weighting, filled[waiting[slot]])


@kernel
def predict(
    search: Search, train: np.ndarray, X: np.ndarray, test: np.ndarray, probabilities: np.ndarray
) -> None:
    """Predict the rows `test` of `X`, in order. With shortlists, `X` must be the examples' own."""
    examples, lists, nominal = search.examples, search.lists, search.examples.nominal
    scales = np.empty((GROUP + 1, *search.screen.scale.shape))
    scale, waiting, n_waiting = scales[GROUP], np.empty(GROUP, np.int64), 0
    fit_scale(scale, examples, train)
    _copy_scale(scale, search.screen.scale)
    trains = np.zeros(len(examples.y), np.bool_)
    for row in train:
        trains[row] = True
    listed, tabled = len(lists.limits) > 0, False
    fold = Lookup(trains, scale, least_ratio(lists, scale, nominal) if listed else 0.0, search.k)

    for position, row in enumerate(test):
        if search.widen_ranges:
            cover(scale, X, test[position : position + 1])
        set_query(scale, nominal, X[row])
        usable = listed and applies(scale, nominal, X[row])
        if usable and look_up(lists, examples, fold, row, search.nearest):
            vote(search.nearest, examples, len(train), search.weighting, probabilities[position])
        else:
            _copy_scale(scale, scales[n_waiting])
            waiting[n_waiting] = position
            n_waiting += 1
        if n_waiting == GROUP or (n_waiting and position == len(test) - 1):
            if not tabled:
                fill_table(search.screen, examples, train)
                tabled = True
            _search_all(search, train, scales, waiting[:n_waiting], probabilities)
            n_waiting = 0


@kernel
def predict_folds(search: Search, folds: Folds, results: Batch) -> None:
    started = cpu_seconds()
    for fold in range(len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        predict(search, train, search.examples.X, test, probabilities)
        started = close_fold(results, fold, started, started)
