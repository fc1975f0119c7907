"""Logistic for scikit-learn, and what it says of itself."""

import numpy as np

from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.filters.indicators import expand, indicator_bounds, indicator_names
from brainbench.models.weka.logistic.learner import LogisticLearner


class Logistic(Classifier, learner=LogisticLearner):
    def _names(self) -> list[str]:
        """Of the columns in use. That of a two-valued attribute is 1 for its second value."""
        names = indicator_names(self.attributes_)
        for at, each in zip(indicator_bounds(self.fitted_.levels), self.attributes_, strict=False):
            if each.values and len(each.values) == 2:
                names[at] = f"{each.name}={each.values[1]}"
        return [names[column] for column in self.fitted_.columns.used]

    def _table(self, title: str, names: list[str], numbers: np.ndarray) -> Table:
        rows = [[name, *row[:-1].tolist()] for name, row in zip(names, numbers, strict=True)]
        title = f"{title}, as log odds against {self._class_names[-1]}"
        return Table(title, ["column", *self._class_names[:-1]], rows)

    def _describe(self) -> list[Block]:
        columns, coefficients = self.fitted_.columns, self.fitted_.coefficients
        slopes = coefficients[1:] / 2 / columns.half_deviations[:, None]
        numbers = np.vstack([slopes, coefficients[0] - columns.half_means @ (2 * slopes)])
        names = [*self._names(), "(intercept)"]
        return [self._table("Coefficients in the columns' own units", names, numbers)]

    def _justify(self, row: np.ndarray) -> list[Block]:
        levels, columns, coefficients, _ = self.fitted_
        values = expand(row[None], levels)[0, columns.used]
        verbs = np.where(np.isnan(values), "is missing, so", "is")
        values = np.where(np.isnan(values), columns.fill, values)
        terms = np.r_[1, (values / 2 - columns.half_means) / columns.half_deviations]
        numbers = terms[:, None] * coefficients
        names = ["(the mean row)" if self.learner.standardize else "(intercept)"]
        names += map("{} {} {:g}".format, self._names(), verbs, values)
        numbers = np.vstack([numbers, numbers.sum(axis=0)])
        return [self._table("What each value adds", [*names, "(total)"], numbers)]
