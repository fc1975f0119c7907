"""Each column sorted once a dataset. A fold filters that order in place of sorting again."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models import _columns

_VALUES_AT_ONCE = 1 << 21  # bounds the memory that sorting takes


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
    n_rows, n_attributes = dataset.X.shape
    order = np.empty((n_attributes, n_rows), np.int32)
    ranks = np.empty_like(order)
    distinct = np.empty(np.where(dataset.levels, dataset.levels, n_rows).sum())
    bounds = np.zeros(n_attributes + 1, np.int64)
    step = _VALUES_AT_ONCE // (n_rows + 1) + 1
    for start in range(0, n_attributes, step):
        some = slice(start, start + step)
        values, levels = dataset.X.T[some].copy(), dataset.levels[some]
        ascending = values[levels == 0]
        ascending.sort(axis=1)  # several times as fast as `argsort`, most of all with many ties
        filled = order[some], ranks[some], distinct, bounds[start:]
        _columns.rank_columns(values, levels, ascending, filled)
    distinct.resize(bounds[-1], refcheck=False)
    return SortedColumns(order, ranks, distinct, bounds)
