"""Changing the columns of a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.data.readers import Table


def table_of(dataset: Dataset) -> Table:
    attributes = (*dataset.attributes, dataset.target)
    values = np.column_stack([dataset.X, np.where(dataset.y < 0, np.nan, dataset.y)])
    names = tuple(attribute.name for attribute in attributes)
    return Table(attributes, values, where=dataset.name, file_columns=names)


def number_in(label: str) -> float:
    """The number that a category spells, or NaN."""
    try:
        return float(label)
    except ValueError:
        return float("nan")


def spelled_out(table: Table, position: int) -> Table:
    """Replace a column of equally long words by one nominal column for each letter."""
    column = table.attributes[position]
    words = column.values or ()
    attributes, parts = [], []
    for place, letters in enumerate(zip(*words, strict=True), start=1):
        attributes.append(Attribute(f"letter{place}", tuple(dict.fromkeys(letters))))
        parts.append(recoded(table.values[:, position], letters, attributes[-1]))
    before, after = slice(position), slice(position + 1, None)
    return replace(
        table,
        attributes=(*table.attributes[before], *attributes, *table.attributes[after]),
        values=np.column_stack([table.values[:, before], *parts, table.values[:, after]]),
    )


def recoded(codes: np.ndarray, labels: Sequence[str], attribute: Attribute) -> np.ndarray:
    """Positions in `labels` as positions in the attribute's values; NaN where it lacks one."""
    positions = {value: position for position, value in enumerate(attribute.values or ())}
    lookup = np.array([*(positions.get(label, np.nan) for label in labels), np.nan])
    return lookup[np.nan_to_num(codes, nan=-1).astype(np.intp)]
