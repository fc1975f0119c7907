"""ModularNetwork's parameters and training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.simd import LANES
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

_VALUES_PER_BATCH = 2**25  # of the folds' scaled inputs, which a batch holds all at once


class Modules(NamedTuple):
    groups: np.ndarray  # modules × inputs of each; -1 pads a group that is one short
    nets: list[Net]

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """Rows × modules × outputs."""
        shares = _shares(inputs, self.groups)
        return np.stack([net.respond(x) for net, x in zip(self.nets, shares, strict=True)], axis=1)

    def evidence(self, inputs: np.ndarray) -> np.ndarray:
        """The decision net's inputs, from -1 to 1."""
        return self.outputs(inputs).reshape(len(inputs), -1) * 2 - 1


class Nets(NamedTuple):
    modules: Modules
    decision: Net
    codes: np.ndarray  # bool, classes × a module's outputs


def _shares(inputs: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Each module's columns. The padding is always 0, so that all modules have one shape."""
    for group in groups:
        share = inputs.take(group, axis=1)
        share[:, group < 0] = 0
        yield share


@dataclass(frozen=True)
class ModularNetworkLearner(NeuralLearner):
    """Small nets that each see a random share of the inputs, and a net that combines them."""

    name = "modular_network"
    version = 1
    further_cost = 0.5
    # Not `coding`: with an output for each of many classes, the decision net is far too slow.
    search_space: ClassVar = [{"epochs": [50]}]

    modules: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Field(description="Groups to deal the inputs into. If none, √inputs and at least 2."),
    ] = None
    module_layers: Annotated[
        Layers, Field(description="A module's hidden layers, written as for `mlp`.")
    ] = 4
    decision_layers: Annotated[
        Layers, Field(description="The decision net's hidden layers, written as for `mlp`.")
    ] = "a"
    coding: Annotated[
        Literal["binary", "one_per_class"],
        Field(description="A module's outputs: the class's number in bits, or one a class."),
    ] = "binary"
    learning_rate: LearningRate = 0.3
    momentum: Momentum = 0.2
    epochs: Annotated[
        int, Field(ge=1, le=10**9, description="Passes over the training rows in each stage.")
    ] = 200
    random_state: Seed = None

    def folds_per_batch(self, dataset: Dataset) -> int:
        return max(1, min(LANES, _VALUES_PER_BATCH // (len(dataset.y) * count_columns(dataset))))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        inputs, rows = count_columns(dataset), 0.9 * len(dataset.y)
        module, decision = (
            trainer.seconds_per_net(rows, trainer.sizes[0])
            for trainer in self._trainers(inputs, dataset.n_classes)
        )
        return module * self._count_modules(inputs) + decision

    def _count_modules(self, inputs: int) -> int:
        return min(inputs, int(self.modules or max(2, round(math.sqrt(inputs)))))

    def _trainers(self, inputs: int, classes: int) -> tuple[Trainer, Trainer]:
        """For the modules, and for the decision net."""
        schedule = Schedule(
            float(self.learning_rate), float(self.momentum), int(self.epochs), False
        )
        codes = own_outputs = np.eye(classes, dtype=bool)
        if self.coding == "binary":
            bits = np.arange(max(1, (classes - 1).bit_length()))[::-1]
            codes = (np.arange(classes)[:, None] >> bits & 1).astype(bool)
        count, outputs = self._count_modules(inputs), codes.shape[1]
        module = layer_sizes(-(-inputs // count), self.module_layers, outputs)
        decision = layer_sizes(count * outputs, self.decision_layers, classes)
        return Trainer(module, codes, schedule), Trainer(decision, own_outputs, schedule)

    def _deal(self, example: Example) -> tuple[np.ndarray, list[int]]:
        """The groups of inputs, and a seed for each module."""
        generator = np.random.default_rng(example.seed)
        inputs = example.inputs.shape[1]
        count = self._count_modules(inputs)
        deck = np.append(generator.permutation(inputs), np.full(-inputs % count, -1))
        return np.sort(deck.reshape(-1, count).T), generator.integers(2**32, size=count).tolist()

    def _train(
        self, examples: Sequence[Example], classes: int, stops: list[int]
    ) -> list[list[Nets]]:
        """Modules pass every stop in one run. Each stop's decision net has inputs of its own."""
        first_stage, second_stage = self._trainers(examples[0].inputs.shape[1], classes)
        deals = [self._deal(example) for example in examples]
        shares = (
            Example(share, example.labels, seed)
            for example, (groups, seeds) in zip(examples, deals, strict=True)
            for share, seed in zip(_shares(example.inputs, groups), seeds, strict=True)
        )
        trained = []
        for stop, nets in zip(stops, map(iter, first_stage.train(stops, shares)), strict=True):
            modules = [Modules(groups, [next(nets) for _ in groups]) for groups, _ in deals]
            evidence = (
                example._replace(inputs=own.evidence(example.inputs))
                for example, own in zip(examples, modules, strict=True)
            )
            (decisions,) = second_stage.train([stop], evidence)
            pairs = zip(modules, decisions, strict=True)
            trained.append([Nets(*pair, first_stage.targets) for pair in pairs])
        return trained

    def _outputs(self, nets: Nets, inputs: np.ndarray) -> np.ndarray:
        return nets.decision.respond(nets.modules.evidence(inputs))
