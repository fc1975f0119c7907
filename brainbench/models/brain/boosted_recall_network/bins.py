"""Each attribute's values in up to 255 bins, from which every step cuts nodes of its own."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.search import count_up_to
from brainbench.models.columns import SortedColumns

BINS = 255  # counted from 1; bin 0 is for a missing value
WHOLE = 256  # the `scale` at which each bin is a node
_BY_DISTANCE = 0.25  # the share of the cuts that is spread by value; the rest go by quantile


class Layer(NamedTuple):
    """Bin b belongs to node `1 + ((b - 1) * scale + offset) // WHOLE`, and bin 0 to node 0."""

    attribute: int
    scale: int
    offset: int
    n_nodes: int


@inner
def _spread_cuts(values: np.ndarray, counts: np.ndarray, cuts: np.ndarray) -> None:
    """Cut between neighbouring values, the more often the further apart they are."""
    n_rows, span = 0.0, values[-1] / 2 - values[0] / 2
    for count in counts:
        n_rows += count
    n_rows -= (counts[0] + counts[-1]) / 2
    reached, made = 0.0, 0
    for upper in range(1, len(values)):
        low, high = values[upper - 1], values[upper]
        reached += (1 - _BY_DISTANCE) * (counts[upper - 1] + counts[upper]) / 2 / n_rows
        reached += _BY_DISTANCE * ((high / 2 - low / 2) / span if 0 < span < np.inf else 0)
        middle = low / 2 + high / 2
        while made < len(cuts) and made + 0.5 < reached * len(cuts):
            cuts[made] = middle if middle > low else high
            made += 1


@kernel
def make_bins(columns: SortedColumns, rows: np.ndarray, named: np.ndarray) -> tuple:
    """The cuts of each attribute, and the bins of `rows`. A `named` one has a bin a value."""
    cuts = np.full((len(named), BINS - 1), np.inf)
    bins = np.empty((len(named), len(rows)), np.uint8)
    for attribute in range(len(named)):
        distinct = columns.distinct[columns.bounds[attribute] : columns.bounds[attribute + 1]]
        ranks, own = columns.ranks[attribute], cuts[attribute]
        counts, values = np.zeros(len(distinct) + 1, np.int64), np.empty(len(distinct))
        for row in rows:
            counts[ranks[row] + 1] += 1
        found = 0
        for rank, value in enumerate(distinct):
            values[found], counts[found] = value, counts[rank + 1]
            found += counts[found] > 0
        if named[attribute]:
            for cut in range(len(distinct) - 1):
                own[cut] = cut + 0.5
        elif found > 1:
            _spread_cuts(values[:found], counts[:found], own)
        counts[0] = below = 0
        for rank, value in enumerate(distinct):
            while below < len(own) and own[below] <= value:
                below += 1
            counts[rank + 1] = below + 1
        for place, row in enumerate(rows):
            bins[attribute, place] = counts[ranks[row] + 1]
    return cuts, bins


@kernel
def find_bins(cuts: np.ndarray, X: np.ndarray) -> np.ndarray:
    bins = np.zeros((len(cuts), len(X)), np.uint8)
    for attribute, own in enumerate(cuts):
        for row in range(len(X)):
            if not np.isnan(X[row, attribute]):
                bins[attribute, row] = 1 + count_up_to(own, X[row, attribute])
    return bins


@inlined
def node_of(layer: Layer, in_bin: int) -> np.uint16:
    node = np.uint16(np.uint16(in_bin - 1) * np.uint16(layer.scale) + np.uint16(layer.offset)) >> 8
    return np.uint16(node + 1) if in_bin else np.uint16(0)


@inner
def find_edges(bins: np.ndarray, first: int, one: Layer, other: Layer, edges: np.ndarray) -> None:
    """The edge that each row from `first` on takes between two layers."""
    starts, ends = bins[one.attribute][first:], bins[other.attribute][first:]
    for place in range(len(edges)):
        start, end = node_of(one, starts[place]), node_of(other, ends[place])
        edges[place] = start * np.uint16(other.n_nodes) + end
