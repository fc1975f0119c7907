"""What a model says of itself, as data. `brainbench.report` prints it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brainbench.data.dataset import Attribute


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]


@dataclass(frozen=True)
class Outline:
    """A tree, as (depth, text) in reading order."""

    title: str
    lines: Sequence[tuple[int, str]]


@dataclass(frozen=True)
class Pictures:
    """Grey images in a grid. Values run from 0 to 1, and NaN is a masked pixel."""

    title: str
    images: np.ndarray  # grid rows × grid columns × height × width
    row_labels: Sequence[str]
    column_labels: Sequence[str]


Block = str | Table | Outline | Pictures  # a string is a paragraph


def value_text(attribute: Attribute, value: float) -> str:
    """An encoded value as the user wrote it."""
    if np.isnan(value):
        return "?"
    return f"{value:g}" if attribute.values is None else attribute.values[int(value)]
