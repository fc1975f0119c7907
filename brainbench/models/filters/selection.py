"""What the filters that select attributes have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.jit import kernel
from brainbench.data.dataset import Attribute, Dataset
from brainbench.models.filters.base import FittedFilter
from brainbench.models.filters.contingency import cross_tabulate, spread_missing
from brainbench.models.filters.cuts import find_cuts, intervals, row_weights

MissingAsValue = Annotated[
    bool, Field(description="Count missing as a value, in place of sharing it out (Weka's -M).")
]


class NominalTable(NamedTuple):
    """The training rows with numeric attributes cut into intervals. The class is the last."""

    codes: np.ndarray  # int32, attributes × rows; -1 if missing
    levels: np.ndarray
    weights: np.ndarray
    missing_as_value: bool


def as_nominal(training: Dataset, missing_as_value: bool) -> NominalTable:
    columns, levels = np.vstack([training.X.T, training.y]), [*training.levels, training.n_classes]
    for attribute, cuts in find_cuts(training, True, False).items():
        columns[attribute], levels[attribute] = intervals(columns[attribute], cuts), len(cuts) + 1
    codes = np.nan_to_num(columns, copy=False, nan=-1).astype(np.int32, order="C")
    weights = row_weights(training)
    return NominalTable(codes, np.array(levels, np.int64), weights, bool(missing_as_value))


@kernel
def contingency(table: NominalTable, a: int, b: int) -> np.ndarray:
    """The weight of each pair of values of two attributes."""
    rows, columns = table.levels[a] + 1, table.levels[b] + 1
    counts = np.zeros((rows, columns))
    cross_tabulate(table.codes[a], table.codes[b], table.weights, counts)
    if not table.missing_as_value:
        spread_missing(counts, np.zeros(rows), np.zeros(columns))
    return counts


def keeping(training: Dataset, chosen: Sequence[int]) -> FittedFilter:
    """The filter that leaves these attributes, in this order."""

    def transform(X: np.ndarray) -> np.ndarray:
        return X.take(chosen, axis=1) if chosen else np.zeros((len(X), 1))

    # Every model needs an attribute, and learns nothing from a constant one.
    attributes = tuple(training.attributes[at] for at in chosen) or (Attribute("nothing", ("-",)),)
    warnings = [] if chosen else ["the filter kept no attribute"]
    changed = replace(training, X=transform(training.X), attributes=attributes)
    return FittedFilter(changed, transform, warnings)
