"""Train on all that came before, and test on the next stretch of time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.resampling.folds import Split
from brainbench.resampling.scheme import Resampling, Settings, require


@dataclass(frozen=True)
class TimeSeriesSplit(Resampling):
    """Its training sets are nested and its stretches differ, so no t-test is valid on it."""

    percent: float | None = None  # if given, one fold trains on this share of the rows

    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        if not dataset.time:
            return None
        folds = 1 if settings.split else settings.folds
        if not isinstance(folds, int):
            raise InputError(
                f"{folds} would train on the future of {dataset.name}, which has a time column. "
                "Give a number of folds."
            )
        times = len(np.unique(dataset.time.values[dataset.y >= 0]))
        things = f"different times in {dataset.time.column!r}"
        require(dataset, times, folds + 1, things, f"{folds} folds, which need {folds + 1}")
        return cls(1, folds, settings.seed, settings.split)._checked(dataset)

    def _starts(self, times: np.ndarray) -> list[float]:
        """The first time of each test stretch. Equal times are never parted."""
        distinct, counts = np.unique(times, return_counts=True)
        before = np.cumsum(counts) - counts
        starts = [0]
        for fold in range(self.folds):
            share = self.percent / 100 if self.percent else (fold + 1) / (self.folds + 1)
            nearest = int(abs(before - len(times) * share).argmin())
            latest = len(distinct) - self.folds + fold  # which leaves a time for each later stretch
            starts.append(min(max(nearest, starts[-1] + 1), latest))
        return [*distinct[starts[1:]], np.inf]

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        assert dataset.time
        rows = np.argsort(dataset.time.values, kind="stable")
        times = dataset.time.values[rows]
        bounds = np.searchsorted(times, self._starts(times[dataset.y[rows] >= 0]))
        for fold in folds:
            train, test = rows[: bounds[fold]], rows[bounds[fold] : bounds[fold + 1]]
            if group := dataset.group:
                train = train[~np.isin(group.values[train], group.values[test])]
            yield train, test

    def description(self, dataset: Dataset) -> str:
        assert dataset.time
        order = f"in order of {dataset.time.column}"
        if self.percent:
            text = f"one split {order}, with the first {self.percent:g}% for training"
        else:
            text = f"{self.folds} splits {order}, each of which trains on all earlier rows"
            text += " and tests on the next stretch"
        if dataset.group:
            text += f" (less the training rows of any {dataset.group.column} that is tested)"
        return text

    def label(self) -> str:
        return f"{f'{self.percent:g}%' if self.percent else self.folds} by time seed {self.seed}"

    def identity(self, dataset: Dataset) -> list[Any]:
        return [*super().identity(dataset), self.percent and float(self.percent)]
