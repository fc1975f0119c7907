"""The two doors of a model that is made of nets and trains its folds in batches."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.indicators import expand, expand_dataset
from brainbench.models.learner import Folds, Predictions, each_fold
from brainbench.models.neural._basics import find_ranges, scale
from brainbench.models.neural.network import Example, load_kernels

_ROWS_AT_ONCE = 2048  # bounds the memory that indicators and hidden units take while answering


class Learned(NamedTuple):
    levels: np.ndarray  # as in `Dataset`
    ranges: np.ndarray  # the middle and the half range of each input
    prior: np.ndarray  # each class's training rows, plus 1
    nets: Any

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return scale(expand(X, self.levels), np.arange(len(X), dtype=np.int32), self.ranges)


class NeuralClassifier(Classifier):
    @abstractmethod
    def _train(self, examples: Sequence[Example], classes: int) -> list[Any]:
        """The trained nets of each fold."""

    @abstractmethod
    def _outputs(self, nets: Any, inputs: np.ndarray) -> np.ndarray:
        """A value from 0 to 1 for each row and class."""

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Learned:
        self.folds_per_batch(dataset)  # refuses a net that is too large, before any work
        return self._learn_batch(dataset, expand_dataset(dataset), [(rows, seed)])[0]

    def answer(self, learned: Learned, X: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(X), len(learned.prior)))
        for first in range(0, len(X), _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            outputs[block] = self._outputs(learned.nets, learned.inputs(X[block]))
        outputs[~outputs.any(axis=1)] = learned.prior
        return outputs / outputs.sum(axis=1, keepdims=True)

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        load_kernels()
        size = self.folds_per_batch(dataset)
        expanded = expand_dataset(dataset)
        trains, tests, seeds = zip(*each_fold(folds), strict=True)
        # Nets with equally many rows run best together.
        order = np.argsort(np.diff(folds.train_bounds), kind="stable").tolist()
        probabilities = np.empty((len(folds.test_rows), dataset.n_classes))
        seconds = np.empty((2, len(order)))
        for first in range(0, len(order), size):
            batch = order[first : first + size]
            started = time.process_time()
            learned = self._learn_batch(dataset, expanded, [(trains[i], seeds[i]) for i in batch])
            fitted = time.process_time()
            for fold, own in zip(batch, learned, strict=True):
                start, stop = folds.test_bounds[fold : fold + 2]
                probabilities[start:stop] = self.answer(own, dataset.X[tests[fold]])
            seconds[0, batch] = (fitted - started) / len(batch)
            seconds[1, batch] = (time.process_time() - fitted) / len(batch)
        return Predictions(probabilities, seconds[0], seconds[1])

    def _learn_batch(
        self, dataset: Dataset, expanded: np.ndarray, folds: Sequence[tuple[np.ndarray, int]]
    ) -> list[Learned]:
        ranges = [find_ranges(expanded, rows) for rows, _ in folds]
        examples = [
            Example(scale(expanded, rows, own), dataset.y[rows], seed)
            for (rows, seed), own in zip(folds, ranges, strict=True)
        ]
        classes = dataset.n_classes
        return [
            Learned(dataset.levels, own, np.bincount(example.labels, minlength=classes) + 1.0, nets)
            for own, example, nets in zip(
                ranges, examples, self._train(examples, classes), strict=True
            )
        ]
