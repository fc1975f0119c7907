"""The random, stratified percentage split of Weka's Experimenter. Groups stay whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.resampling.folds import Split
from brainbench.resampling.scheme import Resampling, Settings, class_counts, units


@dataclass(frozen=True)
class PercentageSplit(Resampling):
    percent: float = 66
    allows_t_test = True

    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        if settings.split is None:
            return None
        return cls(settings.repeats, 1, settings.seed, settings.split)._checked(dataset)

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        if not dataset.group:
            yield self._divide(dataset.y, dataset.n_classes, run_seed)
            return
        groups = units(dataset)
        commonest = class_counts(dataset, groups).argmax(axis=1)
        train, test = self._divide(commonest, dataset.n_classes, run_seed)
        rows = np.random.default_rng(run_seed).permutation(len(groups))
        yield rows[np.isin(groups[rows], train)], np.flatnonzero(np.isin(groups, test))

    def _divide(self, y: np.ndarray, n_classes: int, run_seed: int) -> Split:
        from brainbench.compiled.java_random import new_generator, next_real, shuffle

        generator, rows = new_generator(run_seed), np.arange(len(y), dtype=np.int32)
        shuffle(generator, rows)
        labels, parts = y[rows], []
        for label in (*range(n_classes), -1):
            members = rows[labels == label]
            whole, fraction = divmod(len(members) * self.percent / 100, 1)
            parts.append(np.split(members, [int(whole) + (next_real(generator) < fraction)]))
        train, test = map(np.concatenate, zip(*parts, strict=True))
        shuffle(generator, train)
        shuffle(generator, test)
        return train, test

    def description(self, dataset: Dataset) -> str:
        what = f"a stratified random split with {self.percent:g}% for training"
        if dataset.group:
            return self._repeats_text(what, f", all rows of one {dataset.group.column} on one side")
        return self._repeats_text(what, ", drawn as in Weka")

    def label(self) -> str:
        return f"{self.repeats}x{self.percent:g}% seed {self.seed}"

    def identity(self, dataset: Dataset) -> list[Any]:
        return [*super().identity(dataset), float(self.percent)]
