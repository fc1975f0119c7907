"""Which rows each fold trains and tests on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

Place = tuple[int, int]  # a repeat and a fold, counted from 1
Split = tuple[np.ndarray, np.ndarray]  # training and test rows


class Folds(NamedTuple):
    """Row numbers of several folds, laid end to end so that a kernel can take them all.

    Fold `i` trains on `train_rows[train_bounds[i]:train_bounds[i + 1]]`, in that order, and is
    tested likewise. Training rows always have a class, and number at least one.
    """

    train_rows: np.ndarray  # int32
    train_bounds: np.ndarray  # int64
    test_rows: np.ndarray  # int32
    test_bounds: np.ndarray  # int64
    seeds: np.ndarray  # int64, one a fold, each below 2**32
    distinct: bool = True  # no fold trains on a row twice


def make_folds(splits: Sequence[Split], seeds: np.ndarray) -> Folds:
    trains, tests = zip(*splits, strict=True)
    return Folds(*_joined(trains), *_joined(tests), seeds, all(map(is_distinct, trains)))


def some_folds(folds: Folds, chosen: Sequence[int] | np.ndarray) -> Folds:
    splits = [(train, test) for train, test, _ in each_fold(folds)]
    return make_folds([splits[index] for index in chosen], folds.seeds[chosen])


def _joined(parts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(parts).astype(np.int32), np.cumsum([0, *map(len, parts)])


def is_distinct(rows: np.ndarray) -> bool:
    return bool(np.bincount(rows).max(initial=0) <= 1)


def each_fold(folds: Folds) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """The training rows, test rows and seed of one fold after another."""
    for index, seed in enumerate(folds.seeds.tolist()):
        train = folds.train_rows[folds.train_bounds[index] : folds.train_bounds[index + 1]]
        test = folds.test_rows[folds.test_bounds[index] : folds.test_bounds[index + 1]]
        yield train, test, seed
