"""The Recall Network (Tian, Li, Li and Li 2022), as its authors' code behaves."""

from itertools import combinations, islice, pairwise
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from sklearn.utils import Tags

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.brain.recall import _recall_network
from brainbench.models.brain.recall._recall_nodes import Memory, Training, find_routes, memorise
from brainbench.models.columns import sorted_columns
from brainbench.models.explanation import Block, Table, value_text
from brainbench.models.learner import Folds, Predictions
from brainbench.models.parameters import Seed

_MOST_EDGES_SHOWN = 5000
_MOST_NODES_SHOWN = 12


class Network(NamedTuple):
    memory: Memory
    order: np.ndarray  # the attribute of each layer


class RecallNetwork(Classifier):
    """A layer of nodes per attribute; the edges on a row's route vote for its class."""

    version = 1

    def __init__(
        self,
        min_bucket: Annotated[
            int,
            Field(ge=1, lt=2**31, description="Rows of one class between two numeric nodes."),
        ] = 6,
        votes: Annotated[
            Literal["shares", "counts"],
            Field(description="An edge casts class shares (the authors' code) or raw counts."),
        ] = "shares",
        edges: Annotated[
            Literal["adjacent", "all"],
            Field(description="Join neighbouring layers, or every pair of layers."),
        ] = "adjacent",
        order: Annotated[
            Literal["header", "learned", "random"], Field(description="The order of the layers.")
        ] = "header",
        bags: Annotated[
            int,
            Field(
                ge=0,
                le=1000,
                description="Average this many networks, each on a bootstrap sample. 0: just one.",
            ),
        ] = 0,
        random_state: Seed = None,
    ) -> None:
        self.min_bucket = min_bucket
        self.votes = votes
        self.edges = edges
        self.order = order
        self.bags = bags
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # its nodes straddle the class boundaries
        return tags

    def _training(self, dataset: Dataset) -> Training:
        columns = sorted_columns(dataset)
        return Training(columns, dataset.y, dataset.levels, dataset.n_classes, int(self.min_bucket))

    def _voting(self) -> _recall_network.Voting:
        return _recall_network.Voting(self.votes == "counts", self.edges == "all")

    def _network(self, memory: Memory, generator: np.random.Generator) -> Network:
        order = np.arange(len(memory.routes))
        if self.order == "random":
            generator.shuffle(order)
        elif self.order == "learned":
            order = np.argsort(-_recall_network.lone_merits(memory), kind="stable")
            _recall_network.chain_layers(memory, order)
        return Network(memory, order)

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> list[Network]:
        training, generator = self._training(dataset), np.random.default_rng(seed)
        samples = [generator.choice(rows, len(rows)) for _ in range(int(self.bags))] or [rows]
        return [self._network(memorise(training, sample), generator) for sample in samples]

    def answer(self, learned: list[Network], X: np.ndarray) -> np.ndarray:
        rows = np.arange(len(X), dtype=np.int32)
        total = np.zeros((len(X), len(learned[0].memory.prior)))
        for memory, order in learned:
            shares, routes = np.zeros_like(total), find_routes(memory, X, rows)
            _recall_network.recall(memory, order, self._voting(), routes, shares)
            total += shares
        return total / len(learned)

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        if self.bags or self.order != "header":
            return super().predict_folds(dataset, folds)
        with timed_predictions(dataset, folds) as results:
            training = self._training(dataset)
            _recall_network.predict_folds(training, dataset.X, self._voting(), folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        n_rows, n_layers = dataset.X.shape
        pairs = (n_layers / 2 if self.edges == "all" else 1) + 50 * (self.order == "learned")
        nanoseconds = 12 * np.count_nonzero(dataset.levels == 0) + 2 * pairs * n_layers
        return float(max(self.bags, 1) * (1e-5 + 1e-9 * n_rows * nanoseconds))

    def _node_text(self, memory: Memory, layer: int, node: int) -> str:
        centre = memory.centres[memory.bounds[layer] + node - 1] if node else np.nan
        return value_text(self.attributes_[layer], centre)

    def _bagging_note(self) -> list[Block]:
        note = f"The answer is the mean of {self.bags} networks. This is the first of them."
        return [note] if self.bags > 1 else []

    def _describe(self) -> list[Block]:
        memory, order = self.learned_[0]
        rows = []
        for layer in order:
            count = int(memory.bounds[layer + 1] - memory.bounds[layer])
            shown = range(1, min(count, _MOST_NODES_SHOWN) + 1)
            nodes = [self._node_text(memory, layer, node) for node in shown]
            nodes += ["..."] * (count > _MOST_NODES_SHOWN)
            rows.append((self.attributes_[layer].name, count, ", ".join(nodes)))
        title = "The layers, in order; a number goes to its nearest node"
        return [*self._bagging_note(), Table(title, ["layer", "nodes", "at"], rows)]

    def _justify(self, row: np.ndarray) -> list[Block]:
        memory, order = self.learned_[0]
        route = find_routes(memory, row[None], np.zeros(1, np.int32))
        ballot, n_classes = _recall_network.new_ballot(memory, 1), len(self.classes_)
        stops = []
        for layer, attribute in enumerate(self.attributes_):
            relation = "≈" if attribute.values is None and route[layer, 0] else "="
            node = self._node_text(memory, layer, route[layer, 0])
            stops.append(f"{attribute.name} {relation} {node}")
        pairs = combinations(order, 2) if self.edges == "all" else pairwise(order)
        shown = list(islice(pairs, _MOST_EDGES_SHOWN)) or [(0, 0)]
        counts = np.zeros((len(shown), n_classes), int)
        for index, (one, other) in enumerate(shown):
            if route[one, 0] and route[other, 0]:
                _recall_network.count_votes(memory, route, one, other, ballot)
                counts[index] = ballot.counts[ballot.edges[0] * n_classes :][:n_classes]
        rows = [
            [stops[one], stops[other], *votes]
            for (one, other), votes in zip(shown, counts.tolist(), strict=True)
        ]
        title = "The route, and the training rows of each class that took each edge"
        table = Table(title, ["from", "to", *map(str, self.classes_)], rows)
        return [*self._bagging_note(), table, self._total_text(counts)]

    def _total_text(self, counts: np.ndarray) -> str:
        if len(counts) == _MOST_EDGES_SHOWN:
            return f"Only the first {_MOST_EDGES_SHOWN:,} edges are shown."
        if not counts.any():
            return "No training row took any of these edges, so the class prior decides."
        rule = "Each training row on an edge is one vote"
        if self.votes == "shares":
            rule = "Each edge divides one vote among the classes"
            counts = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        totals = zip(self.classes_, counts.sum(axis=0), strict=True)
        listed = ", ".join(f"{label} {round(total, 2):.10g}" for label, total in totals if total)
        return f"{rule}: {listed}."
