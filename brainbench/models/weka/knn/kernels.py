"""The search for each test row's neighbours."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner, kernel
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
    has_their_scale,
    least_ratio,
    look_up,
)
from brainbench.resampling.folds import Folds


class Search(NamedTuple):
    examples: Examples
    screen: Screen
    lists: Shortlists  # without limits if there are none
    nearest: Nearest  # afterwards, the neighbours of the last row that had a full search
    voters: np.ndarray  # a `VOTER` for each candidate
    k: int  # the largest of theirs
    widen_ranges: bool


@inlined
def _copy_scale(source: np.ndarray, copy: np.ndarray) -> None:
    for part in range(len(source)):
        for attribute in range(source.shape[1]):
            copy[part, attribute] = source[part, attribute]


@inner
def _vote_all(search: Search, n_train: int, filled: np.ndarray, position: int) -> None:
    for index in range(len(search.voters)):
        voter = search.voters[index]
        vote(search.nearest, search.examples, n_train, voter, filled[index, position])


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
        _vote_all(search, len(train), filled, waiting[slot])


@kernel
def predict(
    search: Search,
    train: np.ndarray,
    X: np.ndarray,
    test: np.ndarray,
    probabilities: np.ndarray,
    first: int,
) -> None:
    """Predict the rows `test` of `X`, in order. With shortlists, `X` must be the examples' own.

    `probabilities` is voters × rows × classes, and is filled from the row `first` on.
    """
    examples, lists, nominal = search.examples, search.lists, search.examples.nominal
    scales = np.empty((GROUP + 1, *search.screen.scale.shape))
    scale, waiting, n_waiting = scales[GROUP], np.empty(GROUP, np.int64), 0
    fit_scale(scale, examples, train)
    _copy_scale(scale, search.screen.scale)
    trains = np.zeros(len(examples.y), np.bool_)
    for row in train:
        trains[row] = True
    listed, tabled = len(lists.limits) > 0, False
    ratio = least_ratio(lists, scale, nominal) if listed else 0.0
    fold = Lookup(trains, scale, ratio, has_their_scale(lists, scale, nominal), search.k)

    for position, row in enumerate(test):
        if search.widen_ranges:
            cover(scale, X, test[position : position + 1])
        set_query(scale, nominal, X[row])
        usable = listed and applies(scale, nominal, X[row])
        if usable and look_up(lists, examples, fold, row, search.nearest):
            _vote_all(search, len(train), probabilities, first + position)
        else:
            _copy_scale(scale, scales[n_waiting])
            waiting[n_waiting] = first + position
            n_waiting += 1
        if n_waiting == GROUP or (n_waiting and position == len(test) - 1):
            if not tabled:
                fill_table(search.screen, examples, train)
                tabled = True
            _search_all(search, train, scales, waiting[:n_waiting], probabilities)
            n_waiting = 0


@kernel
def predict_folds(search: Search, folds: Folds, results: Batch, probabilities: np.ndarray) -> None:
    started = cpu_seconds()
    for fold in range(len(folds.seeds)):
        train, test, _ = open_fold(folds, results, fold)
        predict(search, train, search.examples.X, test, probabilities, folds.test_bounds[fold])
        started = close_fold(results, fold, started, started)
