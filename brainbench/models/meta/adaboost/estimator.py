"""AdaBoost for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.explanation import Block, Table
from brainbench.models.meta.adaboost.learner import AdaBoostLearner, vote
from brainbench.models.meta.estimator import EnsembleClassifier


class AdaBoost(EnsembleClassifier, learner=AdaBoostLearner):
    def _member_votes(self) -> list[float]:
        errors = self.fitted_.errors
        return list(map(vote, errors)) if len(errors) > 1 else [1.0]

    def _describe(self) -> list[Block]:
        errors, votes = self.fitted_.errors, self._member_votes()
        rows = [[at + 1, errors[at], votes[at]] for at in range(len(errors))]
        blocks: list[Block] = [Table("Members", ["member", "weighted error", "vote"], rows)]
        if len(errors) < self.learner.members:
            blocks.append("Boosting ended early, at a weighted error of 0 or of at least a half.")
        return blocks + self._first_member()

    def _justify(self, row: np.ndarray) -> list[Block]:
        title = "The members' answers; the class with the most votes wins"
        return [self._answers(row, title, vote=self._member_votes())]
