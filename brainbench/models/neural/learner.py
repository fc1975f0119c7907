"""A model that is made of nets, and trains its folds in batches."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.candidates import Sharing
from brainbench.models.filters.indicators import count_columns, expand, too_many_indicators
from brainbench.models.filters.scaling import find_ranges, to_signed_range
from brainbench.models.learner import Batch, Learner
from brainbench.models.neural.network import Example, Trainer, load_kernels
from brainbench.resampling.folds import Folds, each_fold

_ROWS_AT_ONCE = 2048  # bounds the memory that indicators and hidden units take while answering


class Fitted(NamedTuple):
    levels: np.ndarray  # as in `Dataset`
    ranges: np.ndarray  # the lowest and the highest value of each input
    prior: np.ndarray  # the weight of each class's training rows, plus 1
    nets: Any

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return to_signed_range(
            expand(X, self.levels), np.arange(len(X), dtype=np.int32), self.ranges
        )


class NeuralLearner(Sharing):
    shared_parameters = ("epochs",)
    epochs: int

    @abstractmethod
    def _trainers(self, inputs: int, classes: int) -> Sequence[Trainer]:
        """One for each shape of net in the model."""

    @abstractmethod
    def _train(
        self, examples: Sequence[Example], classes: int, stops: list[int]
    ) -> list[list[Any]]:
        """For each of these ascending numbers of epochs, the trained nets of each fold."""

    @abstractmethod
    def _outputs(self, nets: Any, inputs: np.ndarray) -> np.ndarray:
        """A value from 0 to 1 for each row and class."""

    def declines(self, dataset: Dataset) -> str | None:
        trainers = self._trainers(count_columns(dataset), dataset.n_classes)
        reasons = too_many_indicators(dataset), *(trainer.declines() for trainer in trainers)
        return next(filter(None, reasons), None)

    def warm_up(self, singly: bool) -> None:
        load_kernels()
        Learner.warm_up(replace(self, epochs=1), singly)  # type: ignore[call-arg]

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        expanded = expand(dataset.X, dataset.levels)
        return self._fit_batch(dataset, expanded, [(rows, seed)], [int(self.epochs)])[0][0]

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        outputs = np.empty((len(X), len(fitted.prior)))
        for first in range(0, len(X), _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            outputs[block] = self._outputs(fitted.nets, fitted.inputs(X[block]))
        outputs[~outputs.any(axis=1)] = fitted.prior
        return Predictions(outputs / outputs.sum(axis=1, keepdims=True))

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        stops = sorted({int(each.epochs) for each in family})
        size = self.folds_per_batch(dataset)
        expanded = expand(dataset.X, dataset.levels)
        trains, tests, seeds = zip(*each_fold(folds), strict=True)
        # Nets with equally many rows run best together.
        order = np.argsort(np.diff(folds.train_bounds), kind="stable").tolist()
        probabilities = np.empty((len(stops), len(folds.test_rows), dataset.n_classes))
        seconds = np.empty((2, len(order)))
        for first in range(0, len(order), size):
            batch = order[first : first + size]
            started = time.process_time()
            fitted = self._fit_batch(
                dataset, expanded, [(trains[i], seeds[i]) for i in batch], stops
            )
            trained = time.process_time()
            for filled, stage in zip(probabilities, fitted, strict=True):
                for fold, own in zip(batch, stage, strict=True):
                    start, stop = folds.test_bounds[fold : fold + 2]
                    filled[start:stop] = self.predict(own, dataset.X[tests[fold]]).probabilities
            seconds[0, batch] = (trained - started) / len(batch)
            seconds[1, batch] = (time.process_time() - trained) / len(batch)
        said = (probabilities[stops.index(each.epochs)] for each in family)
        return [Batch(Predictions(each), seconds[0], seconds[1]) for each in said]

    def _fit_batch(
        self,
        dataset: Dataset,
        expanded: np.ndarray,
        folds: Sequence[tuple[np.ndarray, int]],
        stops: list[int],
    ) -> list[list[Fitted]]:
        examples, ranges, priors = [], [], []
        for rows, seed in folds:
            labels = dataset.y[rows]
            weights = None if dataset.weights is None else dataset.weights[rows]
            ranges.append(find_ranges(expanded, rows))
            priors.append(np.bincount(labels, weights, dataset.n_classes) + 1.0)
            inputs = to_signed_range(expanded, rows, ranges[-1])
            examples.append(Example(inputs, labels, seed, weights))
        return [
            [Fitted(dataset.levels, *own) for own in zip(ranges, priors, nets, strict=True)]
            for nets in self._train(examples, dataset.n_classes, stops)
        ]
