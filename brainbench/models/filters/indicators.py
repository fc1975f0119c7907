"""Nominal attributes as numbers, as in Weka: one column, or one each for 3 or more values."""

from collections.abc import Iterable

import numpy as np

from brainbench.data.dataset import Attribute, Dataset

MAX_EXPANDED_VALUES = 2**28  # rows × columns, once nominal attributes are indicators


def indicator_bounds(levels: np.ndarray) -> np.ndarray:
    """Attribute `a` becomes the columns from `bounds[a]` up to `bounds[a + 1]`."""
    return np.concatenate([[0], np.cumsum(np.where(levels > 2, levels, 1))])


def count_columns(dataset: Dataset) -> int:
    """How many columns `expand` makes."""
    return int(indicator_bounds(dataset.levels)[-1])


def too_many_indicators(dataset: Dataset) -> str | None:
    """The reason to decline a dataset whose indicators would fill the memory."""
    rows, columns = len(dataset.y), count_columns(dataset)
    if columns == len(dataset.levels) or rows * columns <= MAX_EXPANDED_VALUES:
        return None
    widest = dataset.attributes[int(dataset.levels.argmax())].name
    return (
        f"this model needs a column for each nominal value, and {rows:,} rows × {columns:,} "
        f"columns is over its limit of {MAX_EXPANDED_VALUES:,} values. "
        f"Drop {widest!r}, which has {dataset.levels.max():,} values."
    )


def expand(X: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Encoded rows with indicator columns. A missing value is NaN in all of its columns.

    Where no attribute has more than two values, this is `X` itself.
    """
    bounds = indicator_bounds(levels)
    if bounds[-1] == len(levels):
        return X
    widths = np.diff(bounds)
    expanded = np.repeat(X, widths, axis=1)
    values = np.arange(bounds[-1]) - np.repeat(bounds[:-1], widths)
    known_indicators = np.repeat(widths > 1, widths) & ~np.isnan(expanded)
    np.copyto(expanded, expanded == values, where=known_indicators)
    return expanded


def commonest_first(column: np.ndarray, levels: int) -> np.ndarray:
    """The values that a nominal column has, by falling count; the first declared if it has none."""
    counts = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=levels)
    return np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]


def indicator_names(attributes: Iterable[Attribute]) -> list[str]:
    """A name for each column that `expand` makes."""
    names = []
    for each in attributes:
        values = each.values or ()
        names += [f"{each.name}={value}" for value in values] if len(values) > 2 else [each.name]
    return names
