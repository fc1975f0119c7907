"""Each column sorted once a dataset. A fold filters that order in place of sorting again."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from brainbench.compiled.jit import inner, kernel
from brainbench.data.dataset import Dataset
from brainbench.models.shared_work import once_per_dataset

_VALUES_AT_ONCE = 1 << 21  # bounds the memory that sorting takes


class SortedColumns(NamedTuple):
    """These cover test rows too, so a model may use a value only if a training row has it."""

    order: np.ndarray  # int32, attributes × rows: ascending, ties in row order, missing last
    ranks: np.ndarray  # int32, attributes × rows: place among the distinct values; -1 if missing
    distinct: np.ndarray  # float64: each attribute's distinct values, ascending, end to end
    bounds: np.ndarray  # int64: attribute `a` has `distinct[bounds[a]:bounds[a + 1]]`


_origins: WeakKeyDictionary[Dataset, tuple[Dataset, np.ndarray | None]] = WeakKeyDictionary()


def subset(dataset: Dataset, rows: np.ndarray | None, weights: np.ndarray | None = None) -> Dataset:
    """These rows, or all, with `weights` or none. Their order follows from that of `dataset`."""
    taken = dataset if rows is None else dataset.take(rows)
    part = replace(taken, weights=None if weights is None else np.array(weights, np.float64))
    vars(part)["levels"] = dataset.levels  # which it would else work out again
    _origins[part] = dataset, rows
    return part


@once_per_dataset
def sorted_columns(dataset: Dataset) -> SortedColumns:
    """A nominal attribute's distinct values are all its declared ones, so rank equals value."""
    if dataset not in _origins:
        return _sorted_afresh(dataset)
    origin, rows = _origins[dataset]
    if rows is None:
        return sorted_columns(origin)
    return _sorted_like(sorted_columns(origin), dataset.levels, rows.astype(np.int32))


def _sorted_afresh(dataset: Dataset) -> SortedColumns:
    n_rows, n_attributes = dataset.X.shape
    order = np.empty((n_attributes, n_rows), np.int32)
    ranks = np.empty_like(order)
    distinct = np.empty(np.where(dataset.levels, dataset.levels, n_rows).sum())
    bounds = np.zeros(n_attributes + 1, np.int64)
    places = np.empty(dataset.levels.max(initial=n_rows) + 1, np.int32)
    step = _VALUES_AT_ONCE // (n_rows + 1) + 1
    for start in range(0, n_attributes, step):
        some = slice(start, start + step)
        values, levels = dataset.X.T[some].copy(), dataset.levels[some]
        ascending = values[levels == 0]
        ascending.sort(axis=1)  # several times as fast as `argsort`, most of all with many ties
        filled = order[some], ranks[some], distinct, bounds[start:]
        _rank_columns(values, levels, ascending, filled, places)
    distinct.resize(bounds[-1], refcheck=False)
    return SortedColumns(order, ranks, distinct, bounds)


@inner
def _find_ranks(column: np.ndarray, distinct: np.ndarray, ranks: np.ndarray) -> None:
    """A binary search for every row, one step at a time so that none waits for its last load."""
    for row in range(len(column)):
        ranks[row] = 0
    span = len(distinct)
    while span > 1:
        half = span >> 1
        ahead = distinct[half:]
        for row in range(len(column)):
            ranks[row] += half * (ahead[np.uint32(ranks[row])] <= column[row])
        span -= half
    for row in range(len(column)):
        ranks[row] = -1 if np.isnan(column[row]) else ranks[row]


@inner
def _order_by_rank(ranks: np.ndarray, places: np.ndarray, order: np.ndarray) -> None:
    """A counting sort. Rank -1 indexes the end of `places`, so missing goes last."""
    for rank in range(len(places)):
        places[rank] = 0
    for rank in ranks:
        places[rank] += 1
    start = 0
    for rank in range(len(places)):
        places[rank], start = start, start + places[rank]
    for row, rank in enumerate(ranks):
        order[np.uint32(places[rank])] = row
        places[rank] += 1


@inner
def _rank_columns(
    values: np.ndarray,
    levels: np.ndarray,
    ascending: np.ndarray,
    filled: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    places: np.ndarray,
) -> None:
    """Fill the order, ranks, distinct values and bounds of some attributes.

    `values` is attributes × rows, and `ascending` holds its numeric attributes, sorted.
    """
    order, ranks, distinct, bounds = filled
    numeric = 0
    for attribute in range(len(values)):
        found, count = distinct[bounds[attribute] :], np.int64(levels[attribute])
        for level in range(count):
            found[level] = level
        if count == 0:
            previous = np.nan
            for value in ascending[numeric]:
                if np.isnan(value):
                    break
                count += value != previous
                found[np.uint64(count - 1)] = previous = value
            numeric += 1
        bounds[attribute + 1] = bounds[attribute] + count
        _find_ranks(values[attribute], found[:count], ranks[attribute])
        _order_by_rank(ranks[attribute], places[: count + 1], order[attribute])


@kernel
def _sorted_like(whole: SortedColumns, levels: np.ndarray, rows: np.ndarray) -> SortedColumns:
    """What sorting `rows` afresh would give, with no comparison of values."""
    order = np.empty((len(levels), len(rows)), np.int32)
    ranks = np.empty((len(levels), len(rows)), np.int32)
    distinct, bounds = np.empty(len(whole.distinct)), np.zeros(len(levels) + 1, np.int64)
    places = np.empty(len(whole.distinct) + 1, np.int32)
    for attribute in range(len(levels)):
        values = whole.distinct[whole.bounds[attribute] : whole.bounds[attribute + 1]]
        old, new, renamed = whole.ranks[attribute], ranks[attribute], places[: len(values) + 1]
        for rank in range(len(values)):
            renamed[rank] = levels[attribute] > 0
        for index in range(len(rows)):
            new[index] = old[np.uint32(rows[index])]
            renamed[new[index]] = 1
        found, count = distinct[bounds[attribute] :], 0
        for rank in range(len(values)):
            found[np.uint64(count)] = values[rank]
            renamed[rank], count = count, count + renamed[rank]
        renamed[len(values)] = -1
        for index in range(len(rows) if count < len(values) else 0):
            new[index] = renamed[new[index]]
        bounds[attribute + 1] = bounds[attribute] + count
        _order_by_rank(new, places[: count + 1], order[attribute])
    return SortedColumns(order, ranks, distinct[: bounds[-1]], bounds)
