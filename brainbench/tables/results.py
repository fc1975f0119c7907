"""Results in one shape, whether they come from a result folder or from a table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from brainbench.metrics import Metric
from brainbench.store.study import (
    CELL,
    CellWarning,
    Choice,
    DatasetRecord,
    Gap,
    ModelRecord,
    StatsOptions,
    Study,
)
from brainbench.store.study import PLACE as PLACE
from brainbench.store.study import SIZES as SIZES


@dataclass(frozen=True)
class Origin:
    """One source of results."""

    name: str
    models: tuple[str, ...]
    study: Study | None = None  # None for a table from elsewhere


@dataclass(frozen=True)
class Results:
    origins: tuple[Origin, ...]
    datasets: tuple[str, ...]
    models: tuple[str, ...]
    metrics: dict[str, Metric]
    #: A row a fold, of finished cells only: CELL, PLACE, SIZES (NaN if unknown), each metric, and
    #: `pairing`. Cells of a dataset with the same pairing had the same data and folds; it is empty
    #: where a row is a cell's mean. Such a row may give a deviation, as in `accuracy_sd`.
    #: Our own results may add POOLED columns and T_TEST.
    scores: pd.DataFrame
    gaps: tuple[Gap, ...]  # all the other cells
    #: CELL, SWEEP, PLACE and each metric.
    sweeps: pd.DataFrame = field(default_factory=pd.DataFrame)
    digests: dict[str, str] = field(default_factory=dict)  # of each dataset's data, or their start
    dataset_records: dict[str, DatasetRecord] = field(default_factory=dict)
    model_records: dict[str, ModelRecord] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    warnings: tuple[CellWarning, ...] = ()
    options: StatsOptions = field(default_factory=StatsOptions)
    notes: tuple[str, ...] = ()  # what a reader should know about how the sources were read

    @property
    def name(self) -> str:
        return " + ".join(origin.name for origin in self.origins)


def rows_of(frame: pd.DataFrame, cells: list[tuple[str, str]]) -> np.ndarray:
    """Which rows of `frame` belong to any of `cells`."""
    if frame.empty or not cells:
        return np.zeros(len(frame), bool)
    return pd.MultiIndex.from_frame(frame[CELL]).isin(cells)


def absent_cells(
    scores: pd.DataFrame, datasets: tuple[str, ...], models: tuple[str, ...]
) -> list[tuple[str, str]]:
    present = set(scores[CELL].drop_duplicates().itertuples(index=False, name=None))
    return [(name, model) for name in datasets for model in models if (name, model) not in present]


def study_results(study: Study) -> Results:
    records = {record.name: record for record in study.datasets}
    models = tuple(record.name for record in study.models)
    unfinished = [(gap.dataset, gap.model) for gap in study.gaps]
    scores = study.scores[~rows_of(study.scores, unfinished)].replace([np.inf, -np.inf], np.nan)
    pairings = {name: record.digest + record.protocol.label for name, record in records.items()}
    return Results(
        origins=(Origin(study.name, models, study),),
        datasets=tuple(dict.fromkeys([*records, *(gap.dataset for gap in study.gaps)])),
        models=models,
        metrics={metric.name: metric for metric in study.metrics},
        scores=scores.assign(pairing=scores["dataset"].map(pairings)),
        gaps=study.gaps,
        sweeps=study.sweeps[~rows_of(study.sweeps, unfinished)],
        choices=study.choices,
        warnings=study.warnings,
        digests={name: record.digest for name, record in records.items()},
        dataset_records=records,
        model_records={record.name: record for record in study.models},
        options=study.stats,
    )
