"""A study as reports and checks see it: what was asked for, and what came of it."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from brainbench.errors import InputError
from brainbench.metrics import STANDARD, Metric

if TYPE_CHECKING:
    import pandas as pd

MissingPolicy = Literal["drop-datasets", "drop-models"]
Columns = dict[str, Any]  # arrays of one length, by name
CELL = ["dataset", "model"]
SWEEP = ["condition", "level"]
PLACE = ["repeat", "fold"]
SIZES = ["train_rows", "test_rows"]
POOLED = "_pooled"  # after a metric's name: the column of its values from pooled counts
T_TEST = "t_test"  # a column that is 0 on folds for which the t-test is not valid, and else 1
TRAIN_SIZE = "train_size"  # the condition of learning curves; the others are kinds of noise


@dataclass(frozen=True)
class Protocol:
    """How a dataset was resampled."""

    label: str  # with the dataset's digest, it says which cells had the same folds
    description: str
    repeats: int
    folds: int
    allows_t_test: bool


@dataclass(frozen=True)
class DatasetRecord:
    name: str
    digest: str  # of the parsed data, its fixed split included
    rows: int
    numeric: int  # attributes, the class not counted
    nominal: int
    classes: tuple[str, ...]
    missing_values: int
    target: str
    source: str
    protocol: Protocol
    notes: tuple[str, ...] = ()
    same_as: str | None = None
    positive: int | None = None  # among `classes`
    kept: tuple[str, ...] = ()  # attributes that give the class away

    def key_of(self, metric: Metric) -> str:
        """What the metric's values on this dataset are stored under."""
        if metric.own:  # it sees the classes' names, which a cell's key leaves out
            return f"{metric.version} {self.positive} {zlib.crc32(ascii(self.classes).encode())}"
        return f"{metric.name} {metric.version}" + f" {self.positive}" * metric.has_positive


@dataclass(frozen=True)
class ModelRecord:
    name: str
    model: str  # a built-in name, an import path or `file.py:Class`
    params: dict[str, Any]  # resolved, defaults included
    version: str
    filters: list[dict[str, Any]] = field(default_factory=list)  # each with its resolved parameters
    #: For a tuned model: its `space`, its number of `candidates`, inner `folds` and `metric`.
    tuning: dict[str, Any] | None = None

    @property
    def base(self) -> "ModelRecord | None":
        """Of an ensemble's members."""
        if self.model not in ("bagging", "adaboost"):
            return None
        return ModelRecord(**{"name": f"{self.name}'s base", "params": {}} | self.params["base"])


def family_name(model: str) -> str:
    """The name that a grid's models share: `knn` for `knn(k=3)`."""
    return model.partition("(")[0]


@dataclass(frozen=True)
class Gap:
    """A cell without all its folds."""

    dataset: str
    model: str
    kind: Literal["skipped", "failed", "timeout", "unavailable", "unfinished"]
    reason: str
    details: str = ""  # a failure's traceback


@dataclass(frozen=True)
class CellWarning:
    """Something that a model said while it ran, and that bears on its result."""

    dataset: str
    model: str
    message: str
    folds: int  # in which it was said


class Choice(NamedTuple):
    """What tuning chose on one training fold."""

    dataset: str
    model: str
    repeat: int
    fold: int
    params: dict[str, Any]
    score: float | None  # on the inner folds
    failed: int  # candidates
    edges: list[str]  # in words: where `params` lie on an edge of the search space


@dataclass(frozen=True)
class StatsOptions:
    control: str | None = None
    alpha: float = 0.05
    missing: MissingPolicy | None = None


@dataclass(frozen=True, repr=False)
class Study:
    """The last config that ran in a result folder, with its results."""

    name: str
    datasets: tuple[DatasetRecord, ...]  # those that could be had; `gaps` names the others
    models: tuple[ModelRecord, ...]
    #: A row a fold: CELL, PLACE, each metric (NaN where the fold leaves it undefined), SIZES and,
    #: only where some cell needs them, POOLED columns and T_TEST.
    #: Cells in `gaps` may have some rows here.
    fold_columns: Columns
    #: The same under each condition, such as a level of noise, with SWEEP after CELL.
    sweep_columns: Columns
    metrics: tuple[Metric, ...] = STANDARD
    choices: tuple[Choice, ...] = ()
    gaps: tuple[Gap, ...] = ()
    warnings: tuple[CellWarning, ...] = ()
    stats: StatsOptions = StatsOptions()
    versions: dict[str, str] = field(default_factory=dict)  # of brainbench and its libraries

    def __repr__(self) -> str:
        sizes = f"{len(self.datasets)} datasets, {len(self.models)} models, {len(self.gaps)} gaps"
        return f"<Study {self.name}: {sizes}>"

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """A row a fold. It is made on first use, since a run has no other need of pandas."""
        return _frame(self.fold_columns)

    @cached_property
    def sweeps(self) -> "pd.DataFrame":
        return _frame(self.sweep_columns)

    @property
    def means(self) -> "pd.DataFrame":
        """A row for each finished cell, with its score by each metric, pooled where it must be."""
        scores = with_pooled(self.scores).groupby(CELL, sort=False)
        means = scores[[metric.name for metric in self.metrics]].mean()
        return means[~means.index.isin([(gap.dataset, gap.model) for gap in self.gaps])]


def _frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)


def with_pooled(scores: "pd.DataFrame") -> "pd.DataFrame":
    """With pooled values in place of the folds' own. A cell's score is the mean of its rows."""
    names = [name for name in scores if name + POOLED in scores]
    return scores.assign(**{name: scores[name + POOLED].fillna(scores[name]) for name in names})


# A metric of the same name would replace one of these columns of the results, or tables.
_COLUMNS = *CELL, *SWEEP, *PLACE, *SIZES, TRAIN_SIZE, T_TEST, "pairing"
_SUMMARY_COLUMNS = "mean_rank", "total_seconds"
_OVERVIEW_TABLES = "summary", "versus", "tests", "missing"
_FURTHER_TABLES = "warnings", "noise", "curves", "tuning", "datasets", "models", "cells"
_RESERVED = {*_COLUMNS, *_SUMMARY_COLUMNS, *_OVERVIEW_TABLES, *_FURTHER_TABLES}


def check_metric_name(name: str) -> None:
    """It names columns and files."""
    is_word = name.isascii() and name.isidentifier() and not name.endswith((POOLED, "_sd"))
    if not is_word or name in _RESERVED:
        raise InputError(f"{name!r} cannot name a metric. Use a word such as error_rate.")
