"""A learner whose kernel makes a rule list for one fold after another."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.learner import Batch
from brainbench.models.rules.rule_list import RuleList, new_rule_list, predict_rows, trimmed
from brainbench.models.trees.tree import OutOfRoom
from brainbench.resampling.folds import Folds


class Job(NamedTuple):
    folds: Folds
    results: Batch
    done: np.ndarray  # one number, which the kernel counts up, so that it can go on with more room
    rules: RuleList  # of the latest fold


class RuleLearner(BuiltIn):
    takes_weights = batches_weights = True

    def _first_room(self, dataset: Dataset) -> dict[str, int]:
        """The sizes that may prove too small, by the name that `OutOfRoom` gives."""
        return {"rules": len(dataset.y) // 4 + 16, "conditions": 2 * len(dataset.y) + 16}

    @abstractmethod
    def _run_kernel(self, dataset: Dataset, room: dict[str, int], job: Job) -> None:
        """Run the folds that are not done."""

    def _run(self, dataset: Dataset, folds: Folds) -> tuple[Batch, RuleList]:
        room, done = self._first_room(dataset), np.zeros(1, np.int64)
        with timed_predictions(dataset, folds) as results:
            while True:
                rules = new_rule_list(room["rules"], room["conditions"], dataset.n_classes)
                try:
                    self._run_kernel(dataset, room, Job(folds, results, done, rules))
                    return results, rules
                except OutOfRoom as shortage:
                    room[shortage.args[0]] *= 4

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        return self._run(dataset, folds)[0]

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> RuleList:
        bounds, none = np.array([0, len(rows)]), np.zeros(2, np.int64)
        fold = Folds(rows, bounds, rows[:0], none, np.array([seed], np.int64))
        return trimmed(self._run(dataset, fold)[1])

    def predict(self, fitted: RuleList, X: np.ndarray) -> Predictions:
        probabilities = np.zeros((len(X), fitted.counts.shape[1]))
        predict_rows(fitted, X, np.arange(len(X), dtype=np.int32), probabilities)
        return Predictions(probabilities)
