"""Naive Bayes for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.weka.naive_bayes import kernels
from brainbench.models.weka.naive_bayes.learner import NaiveBayesLearner


class NaiveBayes(Classifier, learner=NaiveBayesLearner):
    def _table(self, title: str, rows: list[list[str | float]]) -> Table:
        prior = ["prior", "", *self.fitted_.prior.tolist()]
        return Table(title, ["attribute", "value", *self._class_names], [prior, *rows])

    def _describe(self) -> list[Block]:
        tables, rows = self.fitted_, []
        for index, attribute in enumerate(self.attributes_):
            if attribute.values is None:
                step, origin, _ = tables.grids[index]
                means = (tables.means[index] + origin) * step
                lines = {"mean": means, "deviation": tables.deviations[index] * step}.items()
            else:
                chances = tables.chances[:, tables.starts[index] : tables.starts[index + 1]]
                lines = dict(zip(attribute.values, chances.T, strict=True)).items()
            rows += [[attribute.name, value, *numbers.tolist()] for value, numbers in lines]
        return [self._table("Within each class: the chance of a value, or a normal curve", rows)]

    def _justify(self, row: np.ndarray) -> list[Block]:
        found, rows = kernels.new_factors(self.fitted_, 1), []
        for index, attribute in enumerate(self.attributes_):
            kernels.find_factors(self.fitted_, index, row[None], np.zeros(1, np.int32), found)
            factors = found.table[:, found.columns[0]].tolist()
            rows.append([attribute.name, value_text(attribute, row[index]), *factors])
        return [self._table("Each class's factors; the largest product wins", rows)]
