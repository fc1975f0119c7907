"""RecallNetwork's parameters and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.brain.recall_network.edges import (
    Voting,
    chain_layers,
    lone_merits,
    predict_folds,
    recall,
)
from brainbench.models.brain.recall_network.nodes import (
    SAFE_DISTANCE,
    Memory,
    Training,
    find_routes,
    memorise,
)
from brainbench.models.candidates import FittedTogether
from brainbench.models.columns import sorted_columns
from brainbench.models.learner import Batch
from brainbench.models.parameters import Seed
from brainbench.resampling.folds import Folds


class Network(NamedTuple):
    memory: Memory
    order: np.ndarray  # the attribute of each layer


def _has_close_values(dataset: Dataset) -> bool:
    """Whether rounding could merge two nodes of a network, on any choice of training rows."""
    labelled = dataset.y >= 0
    for attribute in np.flatnonzero(dataset.levels == 0):
        halves = np.diff(np.unique(dataset.X[labelled, attribute]) / 2)  # which cannot overflow
        if (halves < SAFE_DISTANCE / 2).any():
            return True
    return False


@dataclass(frozen=True)
class RecallNetworkLearner(FittedTogether):
    """A layer of nodes per attribute; the edges on a row's route vote for its class."""

    name = "recall_network"
    version = 1
    shared_parameters = ("bags", "votes", "edges")
    further_cost = 0.5
    search_space: ClassVar = [
        {"min_bucket": [3, 6, 12]},
        {"min_bucket": [3, 6, 12], "order": ["random"], "bags": [10]},
    ]

    min_bucket: Annotated[
        int,
        Field(ge=1, lt=2**31, description="Rows of one class between two numeric nodes."),
    ] = 6
    votes: Annotated[
        Literal["shares", "counts"],
        Field(description="An edge casts class shares (the authors' code) or raw counts."),
    ] = "shares"
    edges: Annotated[
        Literal["adjacent", "all"],
        Field(description="Join neighbouring layers, or every pair of layers."),
    ] = "adjacent"
    order: Annotated[
        Literal["header", "learned", "random"], Field(description="The order of the layers.")
    ] = "header"
    bags: Annotated[
        int,
        Field(
            ge=0,
            le=1000,
            description="Average this many networks, each on a bootstrap sample. 0: just one.",
        ),
    ] = 0
    random_state: Seed = None
    absolute_tolerance: Annotated[
        bool,
        Field(
            description="Round every node to five decimals, as the authors do, even where that "
            "loses a column whose unit is small."
        ),
    ] = False

    def _effective_params(self, dataset: Dataset) -> dict[str, Any]:
        params = self.params
        if params["absolute_tolerance"] or not _has_close_values(dataset):
            del params["absolute_tolerance"]  # the numbers are the authors', whatever the rows
        return params

    def _training(self, dataset: Dataset) -> Training:
        settings = int(self.min_bucket), bool(self.absolute_tolerance)
        columns = sorted_columns(dataset)
        return Training(columns, dataset.y, dataset.levels, dataset.n_classes, *settings)

    def _voting(self) -> Voting:
        return Voting(self.votes == "counts", self.edges == "all")

    def _network(self, memory: Memory, generator: np.random.Generator) -> Network:
        order = np.arange(len(memory.routes))
        if self.order == "random":
            generator.shuffle(order)
        elif self.order == "learned":
            order = np.argsort(-lone_merits(memory), kind="stable")
            chain_layers(memory, order)
        return Network(memory, order)

    def _fit_family(
        self, family: Sequence[Self], dataset: Dataset, rows: np.ndarray, seed: int
    ) -> list[list[Network]]:
        sizes = sorted({int(each.bags) for each in family}, reverse=True)
        networks: dict[int, list[Network]] = {}
        for bags in sizes:
            # Random orders are drawn after all the samples, so they depend on their number.
            if 0 < bags < sizes[0] and self.order != "random":
                networks[bags] = networks[sizes[0]][:bags]
            else:
                networks[bags] = self._networks(bags, dataset, rows, seed)
        return [networks[each.bags] for each in family]

    def _networks(self, bags: int, dataset: Dataset, rows: np.ndarray, seed: int) -> list[Network]:
        training, generator = self._training(dataset), np.random.default_rng(seed)
        samples = [generator.choice(rows, len(rows)) for _ in range(bags)] or [rows]
        return [self._network(memorise(training, sample), generator) for sample in samples]

    def predict(self, fitted: list[Network], X: np.ndarray) -> Predictions:
        rows = np.arange(len(X), dtype=np.int32)
        total = np.zeros((len(X), len(fitted[0].memory.prior)))
        for memory, order in fitted:
            shares, routes = np.zeros_like(total), find_routes(memory, X, rows)
            recall(memory, order, self._voting(), routes, shares)
            total += shares
        return Predictions(total / len(fitted))

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        if any(each.bags for each in family) or self.order != "header":
            return super()._predict_family(family, dataset, folds)
        return [each._in_one_kernel(dataset, folds) for each in family]

    def _in_one_kernel(self, dataset: Dataset, folds: Folds) -> Batch:
        with timed_predictions(dataset, folds) as results:
            training = self._training(dataset)
            predict_folds(training, dataset.X, self._voting(), folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        n_rows, n_layers = dataset.X.shape
        pairs = (n_layers / 2 if self.edges == "all" else 1) + 50 * (self.order == "learned")
        nanoseconds = 12 * np.count_nonzero(dataset.levels == 0) + 2 * pairs * n_layers
        return float(max(self.bags, 1) * (1e-5 + 1e-9 * n_rows * nanoseconds))
