"""Naive Bayes (John and Langley 1995), as Weka's `bayes.NaiveBayes`."""

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.learner import Folds, Predictions
from brainbench.models.weka import _naive_bayes
from brainbench.models.weka._naive_bayes import Tables
from brainbench.models.weka.tally import tally


class NaiveBayes(Classifier):
    """Naive Bayes, with a normal curve for each numeric attribute."""

    version = 1

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Tables:
        return _naive_bayes.learn(tally(dataset), rows, dataset.levels, dataset.n_classes)

    def answer(self, learned: Tables, X: np.ndarray) -> np.ndarray:
        probabilities = np.empty((len(X), len(learned.prior)))
        _naive_bayes.answer(learned, X, np.arange(len(X), dtype=np.int32), probabilities)
        return probabilities

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        with timed_predictions(dataset, folds) as results:
            _naive_bayes.predict_folds(tally(dataset), dataset.X, dataset.levels, folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 1e-5 + (2e-9 + 2e-10 * dataset.n_classes) * dataset.X.size

    def _table(self, title: str, rows: list[list[str | float]]) -> Table:
        prior = ["prior", "", *self.learned_.prior.tolist()]
        return Table(title, ["attribute", "value", *map(str, self.classes_)], [prior, *rows])

    def _describe(self) -> list[Block]:
        tables, rows = self.learned_, []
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
        batch, rows = _naive_bayes.new_batch(self.learned_, 1), []
        for index, attribute in enumerate(self.attributes_):
            _naive_bayes.find_factors(self.learned_, index, row[None], np.zeros(1, np.int32), batch)
            factors = batch.factors[:, batch.columns[0]].tolist()
            rows.append([attribute.name, value_text(attribute, row[index]), *factors])
        return [self._table("Each class's factors; the largest product wins", rows)]
