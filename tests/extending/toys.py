"""Two toy metrics, a toy resampling scheme and a toy filter."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from brainbench.metrics import Metric
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.resampling.scheme import Resampling


def worst_recall(counts):
    return (counts.correct / counts.actual).min(axis=1)


def confidence(tested):
    return np.array([rows.max(axis=1).mean() for _, rows in tested.each_fold(tested.ranking)])


WORST_RECALL = Metric("worst_recall", "Worst recall", True, 3, function=worst_recall, pools=True)
CONFIDENCE = Metric("confidence", "Confidence", True, 3, needs="probabilities", function=confidence)


class Bootstrap(Resampling):
    @classmethod
    def for_dataset(cls, settings, dataset):
        return cls(settings.repeats, 1, settings.seed) if settings.folds == "bootstrap" else None

    def _splits(self, dataset, run_seed, folds):
        drawn = np.random.default_rng(run_seed).integers(len(dataset.y), size=len(dataset.y))
        yield drawn, np.setdiff1d(np.arange(len(dataset.y)), drawn)

    def description(self, dataset):
        return self._repeats_text("the out-of-bag bootstrap")

    def label(self):
        return f"{self.repeats} bootstraps seed {self.seed}"


@dataclass(frozen=True)
class FirstColumns(BuiltInFilter):
    name = "first_columns"
    version = 1

    keep: Annotated[int, Field(ge=1, description="How many.")] = 1

    def fit(self, training, seed):
        def transform(X):
            return X[:, : self.keep].copy()

        attributes = training.attributes[: self.keep]
        return FittedFilter(
            replace(training, X=transform(training.X), attributes=attributes), transform
        )
