"""Estimators for the models inside others, and what an ensemble says of itself."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models import BUILT_IN, estimator_class
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table


def fitted_estimator(learner: Any, fitted: Any, dataset: Dataset) -> Classifier:
    """A built-in learner with what it has learned. It takes tables like `dataset.frame()`."""
    estimator, labels = _estimator(learner), np.array(dataset.classes)
    estimator._encode_training(dataset.frame(dataset.X[:1]), labels[:1])
    estimator._set_classes(labels, dataset.y)
    estimator.attributes_, estimator.target_ = dataset.attributes, dataset.target
    estimator.fitted_ = fitted
    return estimator


def _estimator(learner: Any) -> Classifier:
    settings = {each.name: getattr(learner, each.name) for each in fields(learner)}
    return estimator_class(learner.name)(**settings)


class EnsembleClassifier(Classifier):
    def _first_member(self) -> list[Block]:
        """As a built-in model describes itself."""
        member = self.learner.member
        if getattr(member, "name", None) not in BUILT_IN:
            return []
        estimator = _estimator(member)
        estimator.__dict__ = {**vars(self), **vars(estimator), "fitted_": self.fitted_.members[0]}
        return ["The first member:", *estimator._describe()]

    def _answers(self, row: np.ndarray, title: str, **columns: Sequence[Any]) -> Table:
        """Each member's class for the row, and its probability, beside `columns`."""
        model, lines = self.learner.member, []
        for number, member in enumerate(self.fitted_.members):
            said = model.predict(member, row[None].copy())
            (label,) = said.decided()
            name = self._class_names[label] if label >= 0 else "?"
            others = (column[number] for column in columns.values())
            lines.append([number + 1, name, float(said.probabilities[0, label]), *others])
        return Table(title, ["member", "class", "probability", *columns], lines)
