"""RecallNetwork for scikit-learn, and what it says of itself."""

from itertools import combinations, islice, pairwise

import numpy as np
from sklearn.utils import Tags

from brainbench.models.brain.recall_network import edges
from brainbench.models.brain.recall_network.learner import RecallNetworkLearner
from brainbench.models.brain.recall_network.nodes import Memory, find_routes
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text

_MOST_EDGES_SHOWN = 5000
_MOST_NODES_SHOWN = 12


class RecallNetwork(Classifier, learner=RecallNetworkLearner):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # its nodes straddle the class boundaries
        return tags

    def _node_text(self, memory: Memory, layer: int, node: int) -> str:
        centre = memory.centres[memory.bounds[layer] + node - 1] if node else np.nan
        return value_text(self.attributes_[layer], centre)

    def _bagging_note(self) -> list[Block]:
        note = f"The answer is the mean of {self.bags} networks. This is the first of them."
        return [note] if self.bags > 1 else []

    def _describe(self) -> list[Block]:
        memory, order = self.fitted_[0]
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
        memory, order = self.fitted_[0]
        route = find_routes(memory, row[None], np.zeros(1, np.int32))
        ballot, n_classes = edges.new_ballot(memory, 1), len(self._class_names)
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
                edges.count_votes(memory, route, one, other, ballot)
                counts[index] = ballot.counts[ballot.edges[0] * n_classes :][:n_classes]
        rows = [
            [stops[one], stops[other], *votes]
            for (one, other), votes in zip(shown, counts.tolist(), strict=True)
        ]
        title = "The route, and the training rows of each class that took each edge"
        table = Table(title, ["from", "to", *self._class_names], rows)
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
        totals = zip(self._class_names, counts.sum(axis=0), strict=True)
        listed = ", ".join(f"{label} {round(total, 2):.10g}" for label, total in totals if total)
        return f"{rule}: {listed}."
