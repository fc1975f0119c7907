"""Changing the columns of a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.data.readers import Table
from brainbench.errors import InputError, suggest


def table_of(dataset: Dataset) -> Table:
    values = np.column_stack([dataset.X, np.where(dataset.y < 0, np.nan, dataset.y)])
    return Table((*dataset.attributes, dataset.target), values, dataset.notes)


def without(table: Table, dropped: Sequence[str], where: str) -> Table:
    if not dropped:
        return table
    names = [attribute.name for attribute in table.attributes]
    for name in dropped:
        if name not in names:
            raise InputError(f"{where}: there is no column {name!r}. {suggest(name, names)}")
    kept = [position for position, name in enumerate(names) if name not in dropped]
    attributes = tuple(table.attributes[position] for position in kept)
    return replace(table, attributes=attributes, values=table.values[:, kept])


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
