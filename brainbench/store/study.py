"""A study as reports and checks see it: what was asked for, and what came of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas as pd

MissingPolicy = Literal["drop-datasets", "drop-models"]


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
    notes: tuple[str, ...] = ()
    same_as: str | None = None
    fixed_split: bool = False  # if so, its cells have one fold: repeat 1, fold 1


@dataclass(frozen=True)
class ModelRecord:
    name: str
    model: str  # a built-in name, an import path or `file.py:Class`
    params: dict[str, Any]  # resolved, defaults included
    version: str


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
class StatsOptions:
    control: str | None = None
    alpha: float = 0.05
    missing: MissingPolicy | None = None


@dataclass(frozen=True)
class Study:
    """The last config that ran in a result folder, with its results."""

    name: str
    repeats: int
    folds: int
    seed: int
    datasets: tuple[DatasetRecord, ...]  # those that could be had; `gaps` names the others
    models: tuple[ModelRecord, ...]
    #: A row a fold: dataset, model, repeat, fold, each of `METRICS` (NaN where the fold leaves
    #: it undefined), train_rows, test_rows. Cells in `gaps` may have some rows here.
    scores: "pd.DataFrame"
    #: The same columns for noisy test rows, with `noise` (its kind) and `level` after `model`.
    noisy_scores: "pd.DataFrame"
    gaps: tuple[Gap, ...] = ()
    stats: StatsOptions = StatsOptions()
    versions: dict[str, str] = field(default_factory=dict)  # of brainbench and its libraries
