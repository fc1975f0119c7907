"""DecisionStump for scikit-learn."""

import numpy as np
from sklearn.utils import Tags

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.weka.decision_stump.learner import DecisionStumpLearner


class DecisionStump(Classifier, learner=DecisionStumpLearner):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it can name only two classes
        return tags

    def _conditions(self) -> list[str]:
        stump = self.fitted_
        if stump.attribute < 0:
            return ["always"] * 3
        attribute = self.attributes_[stump.attribute]
        signs = ("=", "!=") if stump.is_nominal else ("<=", ">")
        point = value_text(attribute, stump.point) if stump.is_nominal else f"{stump.point:.10g}"
        return [
            *(f"{attribute.name} {sign} {point}" for sign in signs),
            f"{attribute.name} is missing",
        ]

    def _table(self, title: str, branches: list[int]) -> Table:
        conditions, answers, names = self._conditions(), self.fitted_.answers(), self._class_names
        rows = [
            (conditions[at], names[answers[at].argmax()], *answers[at].tolist()) for at in branches
        ]
        return Table(title, ("if", "then", *(f"p({name})" for name in names)), rows)

    def _describe(self) -> list[Block]:
        return [self._table("The stump", [2] if self.fitted_.attribute < 0 else [0, 1, 2])]

    def _justify(self, row: np.ndarray) -> list[Block]:
        return [self._table("The row's branch", self.fitted_.branches(row[None]).tolist())]
