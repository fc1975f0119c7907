"""Which rows each fold trains and tests on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.experiment import _folds
from brainbench.resampling.folds import Folds

Place = tuple[int, int]  # a repeat and a fold, counted from 1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # in 64 bits: a multiplier that mixes well


@dataclass(frozen=True)
class Resampling:
    """Repeated stratified cross-validation. Repeat r is Weka's run `seed + r - 1`."""

    repeats: int = 10
    folds: int = 10
    seed: int = 1

    def places(self, dataset: Dataset) -> list[Place]:
        if dataset.test_start is not None:
            return [(1, 1)]
        return [(r + 1, f + 1) for r in range(self.repeats) for f in range(self.folds)]

    def draw(
        self, dataset: Dataset, places: Sequence[Place] | None = None, seed: int | None = None
    ) -> Folds:
        """The folds at `places` (ascending; by default all), with `seed` for each if given."""
        where = np.array(places or self.places(dataset), np.int64)
        repeats, folds = where.T
        seeds = self.seeds(where) if seed is None else np.full(len(folds), seed)
        if dataset.test_start is not None:
            train = np.flatnonzero(dataset.y[: dataset.test_start] >= 0).astype(np.int32)
            test = np.arange(dataset.test_start, len(dataset.y), dtype=np.int32)
            return Folds(train, np.array([0, len(train)]), test, np.array([0, len(test)]), seeds)
        wanted = np.zeros((repeats[-1] + 1, self.folds), np.bool_)
        wanted[repeats, folds - 1] = True
        runs = np.flatnonzero(wanted.any(axis=1))
        rows = _folds.draw(dataset.y, self.folds, runs + (self.seed - 1), wanted[runs])
        return Folds(*rows, seeds)

    def seeds(self, places: Sequence[Place] | np.ndarray) -> np.ndarray:
        """For each place, a 31-bit hash of the study's seed, the repeat and the fold."""
        repeats, folds = np.asarray(places, np.uint64).T
        mixed = np.full(len(folds), self.seed, np.uint64)
        for part in (repeats, folds, folds):
            mixed = (mixed ^ (mixed >> 29)) * _GOLDEN_RATIO + part
        return ((mixed * _GOLDEN_RATIO) >> 33).astype(np.int64)
