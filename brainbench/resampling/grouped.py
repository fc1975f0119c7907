"""Stratified cross-validation that never splits a group."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.resampling.folds import Split
from brainbench.resampling.scheme import Resampling, Settings, class_counts, require, units


class GroupedFolds(Resampling):
    allows_t_test = True

    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        if not dataset.group or not isinstance(folds := settings.folds, int):
            return None
        groups = int(units(dataset).max()) + 1
        require(dataset, groups, folds, f"groups in {dataset.group.column!r}", f"{folds} folds")
        # With a group a fold, further repeats would be copies, and make the t-test too sure.
        return cls(settings.repeats if groups > folds else 1, folds, settings.seed)

    def _splits(self, dataset: Dataset, run_seed: int, folds: list[int]) -> Iterator[Split]:
        from brainbench.resampling.kernels import deal_groups

        generator, groups = np.random.default_rng(run_seed), units(dataset)
        counts = class_counts(dataset, groups)
        # Large groups go first, or nothing could balance them. Sorting by size alone would give
        # every repeat the same folds.
        half_folds = counts.sum(axis=1) * 2 * self.folds // counts.sum()
        order = np.lexsort([generator.random(len(counts)), -half_folds])
        shares = counts[order] / np.maximum(counts.sum(axis=0), 1)
        dealt = np.empty(len(order), np.int64)
        deal_groups(shares, np.zeros((self.folds, dataset.n_classes)), dealt)
        rows = generator.permutation(np.flatnonzero(groups >= 0))
        fold_of = dealt[np.argsort(order)][groups[rows]]
        for fold in folds:
            yield rows[fold_of != fold], np.sort(rows[fold_of == fold])

    def description(self, dataset: Dataset) -> str:
        assert dataset.group
        remark = f", with all rows of one {dataset.group.column} in the same fold"
        return self._repeats_text(f"stratified {self.folds}-fold cross-validation", remark)

    def label(self) -> str:
        return f"{self.repeats}x{self.folds} by group seed {self.seed}"
