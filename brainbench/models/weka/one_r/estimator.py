"""OneR for scikit-learn, and what it says of itself."""

import numpy as np
from sklearn.utils import Tags

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.weka.one_r.learner import OneRLearner


class OneR(Classifier, learner=OneRLearner):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _conditions(self) -> list[str]:
        rule = self.fitted_[0]
        if values := self.attributes_[rule.attribute].values:
            return list(values)
        cuts = [f"{cut:.10g}" for cut in rule.cuts]
        if not cuts:
            return ["any value"]
        return [f"< {cut}" for cut in cuts] + [f">= {cuts[-1]}"]

    def _describe(self) -> list[Block]:
        rule = self.fitted_[0]
        if rule.correct < 0:
            return ["No attribute has a known value, so the most common class is chosen."]
        name = self.attributes_[rule.attribute].name
        labels = [self._class_names[label] for label in (*rule.labels, rule.missing_label)]
        rows = list(zip([*self._conditions(), "?"], labels, strict=True))
        table = Table(
            f"The rule on {name}; the first line that fits decides", [name, "class"], rows
        )
        return [table, f"It gets {rule.correct} training rows right."]

    def _justify(self, row: np.ndarray) -> list[Block]:
        rule = self.fitted_[0]
        attribute, value = self.attributes_[rule.attribute], row[rule.attribute]
        label = self._class_names[self.learner.predict(self.fitted_, row[None]).decided()[0]]
        fact = f"{attribute.name} is {value_text(attribute, value)}"
        if attribute.values is None and not np.isnan(value):
            fact += f" ({self._conditions()[np.searchsorted(rule.cuts, value, side='right')]})"
        return [f"{fact}, for which the rule says {label}."]
