"""Repeated stratified cross-validation, with Weka's folds."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.resampling.folds import Folds, Place
from brainbench.resampling.scheme import Resampling, Settings, require


class CrossValidation(Resampling):
    allows_t_test = True

    @classmethod
    def for_dataset(cls, settings: Settings, dataset: Dataset) -> Self | None:
        if not isinstance(folds := settings.folds, int):
            return None
        require(dataset, int((dataset.y >= 0).sum()), max(folds, 3), "rows with a class", folds)
        return cls(settings.repeats, folds, settings.seed)

    def _draw(self, dataset: Dataset, places: Sequence[Place], seeds: np.ndarray) -> Folds:
        from brainbench.resampling.kernels import draw_stratified

        repeats, folds = np.array(places, np.int64).T
        n_rows = len(dataset.y)
        train, test = (
            np.empty(len(places) * size, np.int32)
            for size in (n_rows - n_rows // self.folds, n_rows // self.folds + 1)
        )
        bounds = np.zeros((2, len(places) + 1), np.int64)
        wanted = np.column_stack([repeats + (self.seed - 1), folds - 1])
        scratch = np.empty((2, n_rows), np.int32)
        draw_stratified(dataset.y, self.folds, wanted, scratch, train, test, bounds)
        return Folds(train[: bounds[0, -1]], bounds[0], test[: bounds[1, -1]], bounds[1], seeds)

    def description(self, dataset: Dataset) -> str:
        what = f"stratified {self.folds}-fold cross-validation"
        return self._repeats_text(what, ", folds drawn as in Weka")

    def label(self) -> str:
        return f"{self.repeats}x{self.folds} seed {self.seed}"

    def identity(self, dataset: Dataset) -> list[Any]:
        return [self.folds, self.seed]
