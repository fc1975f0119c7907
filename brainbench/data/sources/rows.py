"""Choosing rows of a dataset: the ranges of a fixed split, and the catalog's samples."""

from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.data.request import DatasetRequest, RowRange
from brainbench.errors import InputError

_SAMPLE_SEED = 1


def check_ranges(request: DatasetRequest) -> None:
    """What can be said of `train` and `test` before the data is read."""
    train, test = request.train, request.test
    if train and test is None:
        raise InputError(f"{request.path}: `train` needs `test`: a file, or [first, last] rows.")
    for key, rows in ("train", train), ("test", test):
        if isinstance(rows, tuple) and not 1 <= rows[0] <= rows[1]:
            raise InputError(
                f"{request.path}: `{key}` is {list(rows)}, but it should be the first row and "
                "the last, counted from 1."
            )
    if train and isinstance(test, tuple) and train[0] <= test[1] and test[0] <= train[1]:
        raise InputError(
            f"{request.path}: `train` {list(train)} and `test` {list(test)} overlap, so models "
            "would be tested on rows that they were trained on. Keep the ranges apart."
        )


def split(dataset: Dataset, request: DatasetRequest) -> Dataset:
    """Apply `train` and `test` ranges. A test file's rows are in the dataset already."""
    own_rows = len(dataset.y) if dataset.test_start is None else dataset.test_start
    if isinstance(request.test, tuple):
        test = _positions(dataset, "test", request.test, own_rows)
    elif dataset.test_start is not None:
        test = np.arange(own_rows, len(dataset.y))
    else:
        return dataset
    if request.train:
        train = _positions(dataset, "train", request.train, own_rows)
    else:
        train = np.setdiff1d(np.arange(own_rows), test)
    for part, rows in ("training", train), ("test", test):
        if not np.any(dataset.y[rows] >= 0):
            raise InputError(
                f"{dataset.source}: the fixed split has no {part} row with a class. "
                "Check `train` and `test`."
            )
    return replace(dataset.take(np.concatenate([train, test])), test_start=len(train))


def stratified_sample(dataset: Dataset, size: int) -> Dataset:
    """`size` rows in their old order. Java's generator draws the same ones in every version."""
    from brainbench.compiled.java_random import new_generator, shuffle

    classes, counts = np.unique(dataset.y, return_counts=True)
    quotas, remainders = np.divmod(counts * size, len(dataset.y))
    quotas[np.argsort(-remainders, kind="stable")[: size - quotas.sum()]] += 1
    generator = new_generator(_SAMPLE_SEED)
    kept = []
    for label, quota in zip(classes, quotas, strict=True):
        rows = np.flatnonzero(dataset.y == label)
        shuffle(generator, rows)
        kept.append(rows[:quota])
    return dataset.take(np.sort(np.concatenate(kept)))


def _positions(dataset: Dataset, key: str, rows: RowRange, available: int) -> np.ndarray:
    if rows[1] > available:
        raise InputError(
            f"{dataset.source}: `{key}` ends at row {rows[1]:,}, but there are only "
            f"{available:,} rows."
        )
    return np.arange(rows[0] - 1, rows[1])
