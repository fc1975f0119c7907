"""Each column sorted once a dataset. A fold filters that order in place of sorting again."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from brainbench.data.dataset import Dataset


class SortedColumns(NamedTuple):
    """These cover test rows too, so a model may use a value only if a training row has it."""

    order: np.ndarray  # int32, attributes × rows: ascending, ties in row order, missing last
    ranks: np.ndarray  # int32, attributes × rows: place among the distinct values; -1 if missing
    distinct: np.ndarray  # float64: each attribute's distinct values, ascending, end to end
    bounds: np.ndarray  # int64: attribute `a` has `distinct[bounds[a]:bounds[a + 1]]`


_known: WeakKeyDictionary[Dataset, SortedColumns] = WeakKeyDictionary()


def sorted_columns(dataset: Dataset) -> SortedColumns:
    """A nominal attribute's distinct values are all its declared ones, so rank equals value."""
    if dataset not in _known:
        _known[dataset] = _sort(dataset)
    return _known[dataset]


def _sort(dataset: Dataset) -> SortedColumns:
    order = np.empty(dataset.X.T.shape, np.int32)
    ranks = np.full(dataset.X.T.shape, -1, np.int32)
    distinct = [np.empty(0)]
    for attribute, levels in enumerate(dataset.levels):
        column = dataset.X[:, attribute].copy()
        known = ~np.isnan(column)
        values = np.arange(levels, dtype=np.float64) if levels else np.unique(column[known])
        order[attribute] = np.argsort(column, kind="stable")
        ranks[attribute, known] = np.searchsorted(values, column[known])
        distinct.append(values)
    bounds = np.cumsum([len(values) for values in distinct])
    return SortedColumns(order, ranks, np.concatenate(distinct), bounds)
