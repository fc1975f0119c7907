"""Kernels that deal rows into folds."""

import numpy as np

from brainbench.compiled.java_random import new_generator, shuffle
from brainbench.compiled.jit import inner, kernel


@inner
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


@inner
def _append_fold(dealt: np.ndarray, n_folds: int, fold: int, rows: np.ndarray, filled: int) -> int:
    for position in range(fold, len(dealt), n_folds):
        rows[filled] = dealt[position]
        filled += 1
    return filled


@kernel
def draw_stratified(
    y: np.ndarray,
    n_folds: int,
    wanted: np.ndarray,
    scratch: np.ndarray,
    train_rows: np.ndarray,
    test_rows: np.ndarray,
    bounds: np.ndarray,
) -> None:
    """Fill the rows and bounds of Weka's folds. A row of `wanted` is a run's seed and a fold."""
    dealt, others = scratch[0], scratch[1]
    done = trained = tested = np.int64(0)
    while done < len(wanted):
        seed = wanted[done, 0]
        generator = new_generator(seed)
        for row in range(len(y)):
            dealt[row] = row
        shuffle(generator, dealt)
        _group_by_class(dealt, y)
        fold = np.int64(0)
        while done < len(wanted) and wanted[done, 0] == seed:
            size = np.int64(0)
            for other in range(n_folds):
                if other != fold:
                    size = _append_fold(dealt, n_folds, other, others, size)
            # One generator serves the whole run, so an unwanted fold is shuffled too.
            shuffle(generator, others[:size])
            if wanted[done, 1] == fold:
                for position in range(size):
                    train_rows[trained] = others[position]
                    trained += y[others[position]] >= 0
                tested = _append_fold(dealt, n_folds, fold, test_rows, tested)
                done += 1
                bounds[0, done], bounds[1, done] = trained, tested
            fold += 1


@kernel
def deal_groups(shares: np.ndarray, held: np.ndarray, fold_of: np.ndarray) -> None:
    """Give each group in turn to the fold that has least of its classes, or else fewest rows.

    `shares` is groups × classes, of each class's rows; `held`, folds × classes, starts as zeros.
    """
    for group in range(len(shares)):
        least = smallest = np.inf
        for fold in range(len(held)):
            overlap = size = 0.0
            for label in range(held.shape[1]):
                overlap += held[fold, label] * shares[group, label]
                size += held[fold, label]
            if overlap < least or (overlap == least and size < smallest):
                fold_of[group], least, smallest = fold, overlap, size
        for label in range(held.shape[1]):
            held[fold_of[group], label] += shares[group, label]
