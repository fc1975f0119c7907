"""MLP's parameters and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.filters.indicators import count_columns
from brainbench.models.neural.basics import Schedule
from brainbench.models.neural.learner import NeuralLearner
from brainbench.models.neural.network import (
    Example,
    Layers,
    LearningRate,
    Momentum,
    Net,
    Trainer,
    layer_sizes,
)
from brainbench.models.parameters import Seed


@dataclass(frozen=True)
class MLPLearner(NeuralLearner):
    """A multilayer perceptron of logistic units, trained by backpropagation with momentum."""

    name = "mlp"
    version = 1
    takes_weights = True  # as in Weka, a row's weight multiplies its learning rate
    further_cost = 0.0
    search_space: ClassVar = [
        {"epochs": [100], "learning_rate": [0.1]},
        {"epochs": [100], "hidden_layers": [0]},
    ]

    hidden_layers: Annotated[
        Layers,
        Field(
            description="Units in each hidden layer, such as 5, [5, 3] or 'a,3'; 0 is none. "
            "'a' is (inputs + classes) / 2, 'i' inputs, 'o' classes, 't' both (Weka's -H)."
        ),
    ] = "a"
    learning_rate: LearningRate = 0.3
    momentum: Momentum = 0.2
    epochs: Annotated[
        int, Field(ge=1, le=10**9, description="Passes over the training rows (Weka's -N).")
    ] = 500
    decay: Annotated[
        bool, Field(description="Divide the learning rate by the epoch's number (Weka's -D).")
    ] = False
    random_state: Seed = 0

    def folds_per_batch(self, dataset: Dataset) -> int:
        return self._trainers(count_columns(dataset), dataset.n_classes)[0].nets_per_batch

    def seconds_per_fold(self, dataset: Dataset) -> float:
        (trainer,) = self._trainers(count_columns(dataset), dataset.n_classes)
        return trainer.seconds_per_net(0.9 * len(dataset.y), len(dataset.levels))

    def _trainers(self, inputs: int, classes: int) -> list[Trainer]:
        schedule = Schedule(
            float(self.learning_rate), float(self.momentum), int(self.epochs), bool(self.decay)
        )
        sizes = layer_sizes(inputs, self.hidden_layers, classes)
        return [Trainer(sizes, np.eye(classes, dtype=bool), schedule)]

    def _train(
        self, examples: Sequence[Example], classes: int, stops: list[int]
    ) -> list[list[Net]]:
        return self._trainers(examples[0].inputs.shape[1], classes)[0].train(stops, examples)

    def _outputs(self, nets: Net, inputs: np.ndarray) -> np.ndarray:
        return nets.respond(inputs)
