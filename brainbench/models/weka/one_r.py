"""OneR (Holte 1993), as Weka's `rules.OneR`."""

from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.utils import Tags

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.learner import Folds, Predictions
from brainbench.models.weka import _one_r
from brainbench.models.weka.tally import tally


class OneR(Classifier):
    """The best rule on a single attribute."""

    version = 1

    def __init__(
        self,
        min_bucket: Annotated[
            int,
            Field(
                ge=1,
                lt=2**31,
                description="Rows of one class that a numeric interval needs (Weka's -B).",
            ),
        ] = 6,
    ) -> None:
        self.min_bucket = min_bucket

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _settings(self, dataset: Dataset) -> _one_r.Settings:
        return _one_r.Settings(dataset.levels, dataset.n_classes, int(self.min_bucket))

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> tuple[_one_r.Rule, int]:
        return _one_r.learn(tally(dataset), rows, self._settings(dataset)), dataset.n_classes

    def answer(self, learned: tuple[_one_r.Rule, int], X: np.ndarray) -> np.ndarray:
        rule, n_classes = learned
        probabilities = np.zeros((len(X), n_classes))
        _one_r.answer(rule, X, np.arange(len(X), dtype=np.int32), probabilities)
        return probabilities

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        with timed_predictions(dataset, folds) as results:
            _one_r.predict_folds(tally(dataset), dataset.X, self._settings(dataset), folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + 3e-9 * dataset.X.size

    def _conditions(self) -> list[str]:
        rule = self.learned_[0]
        if values := self.attributes_[rule.attribute].values:
            return list(values)
        cuts = [f"{cut:.10g}" for cut in rule.cuts]
        if not cuts:
            return ["any value"]
        return [f"< {cut}" for cut in cuts] + [f">= {cuts[-1]}"]

    def _describe(self) -> list[Block]:
        rule = self.learned_[0]
        if rule.correct < 0:
            return ["No attribute has a known value, so the most common class is chosen."]
        name = self.attributes_[rule.attribute].name
        labels = [str(self.classes_[label]) for label in (*rule.labels, rule.missing_label)]
        rows = list(zip([*self._conditions(), "?"], labels, strict=True))
        table = Table(
            f"The rule on {name}; the first line that fits decides", [name, "class"], rows
        )
        return [table, f"It gets {rule.correct} training rows right."]

    def _justify(self, row: np.ndarray) -> list[Block]:
        rule = self.learned_[0]
        attribute, value = self.attributes_[rule.attribute], row[rule.attribute]
        label = self.classes_[self.answer(self.learned_, row[None]).argmax()]
        fact = f"{attribute.name} is {value_text(attribute, value)}"
        if attribute.values is None and not np.isnan(value):
            fact += f" ({self._conditions()[np.searchsorted(rule.cuts, value, side='right')]})"
        return [f"{fact}, for which the rule says {label}."]
