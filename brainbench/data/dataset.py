"""A dataset, encoded once in the form that every kernel takes."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None = None  # the declared values in order; None if numeric


class Role(NamedTuple):
    """A column that is no attribute, and decides how folds are drawn."""

    column: str
    values: np.ndarray  # float64, one a row, none missing: a group's number, or a time


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: np.ndarray  # float64, C order; a nominal value is its position, a missing one NaN
    y: np.ndarray  # int32; the position of the class, or -1 where it is missing
    attributes: tuple[Attribute, ...]  # the columns of X
    target: Attribute
    source: str = ""  # where it came from: a file, an OpenML id or a pinned address
    notes: tuple[str, ...] = ()  # sentences that the user should see
    test_start: int | None = None  # a fixed split: rows from here on are the test rows
    same_as: str | None = None  # the catalog's dataset of which this one is a duplicate
    file_rows: np.ndarray | None = None  # each row's number in its file, unless that is 1, 2, ...
    weights: np.ndarray | None = None  # float64, one a row, each above 0; None if all are 1
    group: Role | None = None  # rows of one group stay on one side of a fold
    time: Role | None = None  # training rows come before test rows
    positive: str | None = None  # the class of interest, if the user named one
    kept: tuple[str, ...] = ()  # attributes that give the class away, and were kept all the same

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> "Dataset":
        """These rows, in this order and as often as they are given, with no fixed split."""
        if weights is None and self.weights is not None:
            weights = self.weights[rows]
        group, time = (
            role and Role(role.column, role.values[rows]) for role in (self.group, self.time)
        )
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            test_start=None,
            file_rows=self.row_numbers[rows],
            weights=weights,
            group=group,
            time=time,
        )

    def without(self, names: Collection[str]) -> "Dataset":
        """The dataset less these attributes."""
        if not names:
            return self
        left = [at for at, each in enumerate(self.attributes) if each.name not in names]
        attributes = tuple(self.attributes[at] for at in left)
        return replace(self, attributes=attributes, X=self.X.take(left, axis=1))

    @property
    def row_numbers(self) -> np.ndarray:
        """Each row's number among the data rows of its file, from 1."""
        return np.arange(1, len(self.y) + 1) if self.file_rows is None else self.file_rows

    @property
    def classes(self) -> tuple[str, ...]:
        """The declared classes, whether or not a row has them."""
        return self.target.values or ()

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @cached_property
    def levels(self) -> np.ndarray:
        """The number of declared values of each attribute, or 0 for a numeric one."""
        return np.array([len(each.values or ()) for each in self.attributes], np.int32)

    @cached_property
    def missing_values(self) -> int:
        return int(np.count_nonzero(np.isnan(self.X)))

    def duplicate_share(self) -> float:
        """The share of rows that repeat an earlier one, class and all."""
        rows = zip(self.X, self.y.tolist(), strict=True)
        return 1 - len({(hash((row + 0.0).tobytes()), label) for row, label in rows}) / len(self.y)

    def imbalance(self) -> float:
        """The rows of the commonest class over those of the rarest one that occurs."""
        counts = np.bincount(self.y[self.y >= 0])
        return float(counts.max() / counts[counts > 0].min())

    @cached_property
    def digest(self) -> str:
        """A hash of all that a built-in model can see, which leaves every name out."""
        shape = [self.X.shape, self.levels.tolist(), self.n_classes, self.test_start]
        digest = hashlib.sha256(json.dumps(shape).encode())
        digest.update(self.y.astype("<i4").tobytes())
        for start in range(0, len(self.X), 4096):
            block = self.X[start : start + 4096] + 0.0  # -0.0 becomes 0.0
            block[np.isnan(block)] = np.nan  # NaN has many bit patterns
            digest.update(block.astype("<f8", copy=False).tobytes())
        return digest.hexdigest()

    def frame(self, X: np.ndarray | None = None) -> "pd.DataFrame":
        """Encoded rows (by default all of them) as a DataFrame with categories and NaN."""
        import pandas as pd

        columns = (self.X if X is None else X).T
        return pd.DataFrame(
            {
                attribute.name: column
                if attribute.values is None
                else pd.Categorical.from_codes(
                    np.nan_to_num(column, nan=-1).astype(np.int32), attribute.values
                )
                for attribute, column in zip(self.attributes, columns, strict=True)
            }
        )

    def labels(self) -> "pd.Series":
        """The class of each row, as a categorical Series."""
        import pandas as pd

        return pd.Series(pd.Categorical.from_codes(self.y, self.classes), name=self.target.name)


def sorted_classes(classes: Sequence[str]) -> list[int]:
    """The classes' positions, in scikit-learn's order: by name or, if all are numbers, by value."""
    try:
        keys: Sequence[float] | Sequence[str] = [float(name) for name in classes]
    except ValueError:
        keys = classes
    return sorted(range(len(classes)), key=keys.__getitem__)
