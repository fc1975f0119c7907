"""One rule: dealing rows for it, growing it and pruning it."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.java_random import shuffle
from brainbench.compiled.jit import inner
from brainbench.models.trees.tree import EPSILON, OutOfRoom
from brainbench.models.weka.jrip.row_sets import has
from brainbench.models.weka.jrip.search import Search, find_best, keep_passing, weigh


class Dealer(NamedTuple):
    folds: int
    generator: np.ndarray
    classes: np.ndarray  # rarest first
    starts: np.ndarray  # by class: its place in `grouped`, with one to spare for each
    ends: np.ndarray
    grouped: np.ndarray
    dealt: np.ndarray


@inner
def deal(dealer: Dealer, labels: np.ndarray, order: np.ndarray, wanted: np.ndarray) -> int:
    """Spread the `wanted` rows of `order` evenly by class over `dealt`. Return their number."""
    folds, generator, classes, starts, ends, grouped, dealt = dealer
    for label in range(len(ends)):
        ends[label] = starts[label]
    for index in range(len(order)):
        row = order[index]
        group = np.uint32(labels[row])
        grouped[np.uint64(ends[group])] = row
        ends[group] += has(wanted, row)
    n_rows = 0
    for label in classes:
        own, joined = grouped[starts[label] : ends[label]], grouped[n_rows:]
        shuffle(generator, own)
        for index in range(len(own)):
            joined[index] = own[index]
        n_rows += len(own)
    place = np.uint64(0)
    for fold in range(folds if folds < n_rows else n_rows):
        for index in range(fold, n_rows, folds):
            dealt[place] = grouped[np.uint64(index)]
            place += np.uint64(1)
    return n_rows


@inner
def grow(
    search: Search, rows: np.ndarray, label: int, min_weight: float, tests: np.ndarray, size: int
) -> int:
    """Add to the first `size` of `tests`, and return their new number. It spoils `rows`."""
    for index in range(size):
        rows = rows[: keep_passing(search, tests[index], rows)]
    while True:
        positive, total = weigh(search, rows, label)
        if 1 - (positive + 1) / (total + 1) <= EPSILON:
            return size
        if size == len(tests):
            raise OutOfRoom("tests")
        passing = find_best(search, rows, label, (positive, total), tests[size])
        if passing < 0 or min_weight - passing > EPSILON:
            return size
        kept = keep_passing(search, tests[size], rows)
        if kept == len(rows):  # its gain was only rounding
            return size
        rows, size = rows[:kept], size + 1


@inner
def prune(
    search: Search, rows: np.ndarray, label: int, tests: np.ndarray, by_accuracy: bool
) -> int:
    """How many of `tests` are worth keeping. It spoils `rows`."""
    all_positive, everything = weigh(search, rows, label)
    if everything <= EPSILON:
        return len(tests)
    size, best = 0, (all_positive + 1) / (everything + 2)
    for index in range(len(tests)):
        rows = rows[: keep_passing(search, tests[index], rows)]
        positive, total = weigh(search, rows, label)
        worth = (positive + 1) / (total + 2)
        if by_accuracy:
            worth = (positive + (everything - all_positive) - (total - positive)) / everything
        if worth > best:
            size, best = index + 1, worth
    return size
