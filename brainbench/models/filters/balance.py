"""Weka's ClassBalancer."""

from dataclasses import dataclass, replace

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.models.filters.cuts import row_weights


@dataclass(frozen=True)
class Balance(BuiltInFilter):
    """Weigh the training rows so that every class has the same total."""

    name = "balance"
    version = 1
    gives_weights = True

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        weights = row_weights(training)
        totals = np.bincount(training.y, weights)
        share = totals.sum() / training.n_classes
        balanced = replace(training, weights=share * weights / totals[training.y])
        return FittedFilter(balanced, np.asarray)
