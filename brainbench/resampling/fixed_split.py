"""The one division into training and test rows that came with a dataset."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.resampling.folds import Split
from brainbench.resampling.scheme import Resampling, Settings


class FixedSplit(Resampling):
    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        return None if dataset.test_start is None else cls(1, 1, settings.seed)

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        rows = np.arange(len(dataset.y))
        yield rows[: dataset.test_start], rows[dataset.test_start :]

    def description(self, dataset: Dataset) -> str:
        return "one fixed split into training and test rows"

    def label(self) -> str:
        return f"fixed split seed {self.seed}"

    def identity(self, dataset: Dataset) -> list[Any]:
        return [None, self.seed]  # the dataset's digest holds the split
