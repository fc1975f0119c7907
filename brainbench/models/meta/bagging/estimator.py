"""Bagging for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.explanation import Block
from brainbench.models.meta.bagging.learner import BaggingLearner
from brainbench.models.meta.estimator import EnsembleClassifier


class Bagging(EnsembleClassifier, learner=BaggingLearner):
    def _describe(self) -> list[Block]:
        members = len(self.fitted_.members)
        return [f"Members: {members}, each with its own bag of rows.", *self._first_member()]

    def _justify(self, row: np.ndarray) -> list[Block]:
        return [self._answers(row, "The members' answers, whose probabilities are averaged")]
