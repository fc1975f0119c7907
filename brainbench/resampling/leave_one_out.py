"""Leave-one-out cross-validation: a fold for each row or, where there are groups, each group."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.resampling.folds import Split
from brainbench.resampling.scheme import Resampling, Settings, require, units


class LeaveOneOut(Resampling):
    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        if settings.folds != "loo":
            return None
        folds = int(units(dataset).max()) + 1
        require(dataset, folds, 2, "groups" if dataset.group else "rows with a class", "loo")
        return cls(1, folds, settings.seed)

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        # Shuffled, since some models learn badly from rows that are sorted by class.
        rows = np.random.default_rng(run_seed).permutation(len(dataset.y))
        owners = units(dataset)[rows]
        for fold in folds:
            yield rows[owners != fold], np.sort(rows[owners == fold])

    def description(self, dataset: Dataset) -> str:
        if dataset.group:
            return f"cross-validation that leaves out one {dataset.group.column} at a time"
        return "leave-one-out cross-validation"

    def label(self) -> str:
        return f"loo seed {self.seed}"
