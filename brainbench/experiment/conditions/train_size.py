"""Learning curves: each fold trains on a part of its training rows."""

import math
from typing import Any

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.experiment.conditions import Condition


class TrainSize(Condition):
    """The level is in per cent. Samples are stratified, and each holds every smaller one."""

    changes_training = True

    def identity(self) -> Any:
        return [self.kind, self.level]

    def training_rows(self, dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
        shuffled = np.random.default_rng(seed).permutation(len(rows))
        labels = dataset.y[rows[shuffled]]
        # How far through its class a row comes. The first of every class comes before any second.
        progress = np.empty(len(rows))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            progress[members] = np.arange(len(members)) / len(members)
        size = math.ceil(round(len(rows) * self.level / 100, 6))
        return rows[np.sort(shuffled[np.argsort(progress, kind="stable")[:size]])]
