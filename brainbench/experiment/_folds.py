"""Kernels that draw Weka's stratified folds."""

import numpy as np

from brainbench.compiled.java_random import new_generator, shuffle
from brainbench.compiled.jit import kernel


@kernel
def _group_by_class(rows: np.ndarray, y: np.ndarray) -> None:
    """Weka groups by exchanges. A stable grouping would give other folds."""
    settled = 0
    while settled < len(rows):
        label = y[rows[settled]]
        settled += 1
        for position in range(settled, len(rows)):
            if y[rows[position]] == label:
                rows[settled], rows[position] = rows[position], rows[settled]
                settled += 1


@kernel
def _deal(generator: np.ndarray, y: np.ndarray, n_folds: int) -> tuple[np.ndarray, np.ndarray]:
    """Every fold's test rows, end to end, and their bounds."""
    rows = np.empty(len(y), np.int32)
    for row in range(len(y)):
        rows[row] = row
    shuffle(generator, rows)
    _group_by_class(rows, y)
    dealt = np.empty_like(rows)
    bounds = np.zeros(n_folds + 1, np.int64)
    filled = 0
    for fold in range(n_folds):
        for position in range(fold, len(rows), n_folds):
            dealt[filled] = rows[position]
            filled += 1
        bounds[fold + 1] = filled
    return dealt, bounds


@kernel
def draw(
    y: np.ndarray, n_folds: int, run_seeds: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rows and bounds, for training and for testing, of the folds marked in `wanted`.

    `wanted` has a row for each of `run_seeds` and a column for each fold.
    """
    n_rows = len(y)
    count = 0
    for marked in wanted.flat:
        count += marked
    train_rows = np.empty(count * (n_rows - n_rows // n_folds), np.int32)
    test_rows = np.empty(count * (n_rows // n_folds + 1), np.int32)
    train_bounds = np.zeros(count + 1, np.int64)
    test_bounds = np.zeros(count + 1, np.int64)
    others = np.empty(n_rows, np.int32)
    done = trained = tested = 0
    for run in range(len(run_seeds)):
        generator = new_generator(run_seeds[run])
        dealt, bounds = _deal(generator, y, n_folds)
        for fold in range(n_folds):
            start, size = bounds[fold], bounds[fold + 1] - bounds[fold]
            for position in range(start):
                others[position] = dealt[position]
            for position in range(start, n_rows - size):
                others[position] = dealt[position + size]
            # One generator serves the whole run, so an unwanted fold is shuffled too.
            shuffle(generator, others[: n_rows - size])
            if not wanted[run, fold]:
                continue
            for row in others[: n_rows - size]:
                train_rows[trained] = row
                trained += y[row] >= 0
            for row in dealt[start : start + size]:
                test_rows[tested] = row
                tested += 1
            done += 1
            train_bounds[done], test_bounds[done] = trained, tested
    return train_rows[:trained], train_bounds, test_rows[:tested], test_bounds
