"""BoostedRecallNetwork for scikit-learn, and what it says of itself."""

from collections import defaultdict

import numpy as np

from brainbench.models.brain.boosted_recall_network.bins import (
    Layer,
    find_bins,
    node_of,
)
from brainbench.models.brain.boosted_recall_network.learner import BoostedRecallNetworkLearner
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table, value_text

_LINES_SHOWN = 15


class BoostedRecallNetwork(Classifier, learner=BoostedRecallNetworkLearner):
    def _describe(self) -> list[Block]:
        layers = self.fitted_.steps.layers
        pairs, counts = np.unique(np.sort(layers[:, :, 0]), axis=0, return_counts=True)
        rows = [
            [*(self.attributes_[layer].name for layer in pairs[index]), int(counts[index])]
            for index in np.argsort(-counts, kind="stable")[:_LINES_SHOWN]
        ]
        return [
            f"{len(layers)} steps each joined two layers, in {len(pairs)} different pairs.",
            Table("The pairs that were chosen most often", ["layer", "layer", "steps"], rows),
        ]

    def _votes_by_pair(self, row: np.ndarray) -> dict[tuple[int, ...], np.ndarray]:
        """The votes of the edges that a row takes, summed for each pair of attributes."""
        cuts, _, steps = self.fitted_
        bins = find_bins(cuts, row[None])[:, 0]
        totals: dict[tuple[int, ...], np.ndarray] = defaultdict(np.zeros(steps.votes.shape[1]).copy)
        for first_edge, pair in zip(steps.bounds, steps.layers.tolist(), strict=False):
            one, other = map(Layer._make, pair)
            start, end = (node_of(layer, bins[layer.attribute]) for layer in (one, other))
            attributes = tuple(sorted((one.attribute, other.attribute)))
            totals[attributes] += steps.votes[first_edge + start * other.n_nodes + end]
        return totals

    def _justify(self, row: np.ndarray) -> list[Block]:
        (probabilities,) = self.learner.predict(self.fitted_, row[None]).probabilities
        likeliest = np.argsort(-probabilities, kind="stable")[:2]
        winner, rival = likeliest[0], likeliest[-1]
        votes = self._votes_by_pair(row)
        leads = {pair: float(each[winner] - each[rival]) for pair, each in votes.items()}
        ranked = sorted(leads, key=lambda pair: -abs(leads[pair]))
        stops = [
            f"{attribute.name} = {value_text(attribute, value)}"
            for attribute, value in zip(self.attributes_, row, strict=True)
        ]
        rows: list[list[str | float]] = [
            [stops[pair[0]], stops[pair[1]], leads[pair]] for pair in ranked[:_LINES_SHOWN]
        ]
        if rest := ranked[_LINES_SHOWN:]:
            rows.append([f"the other pairs ({len(rest)})", "", sum(leads[pair] for pair in rest)])
        log_prior = self.fitted_.log_prior
        rows.append(["the class prior", "", float(log_prior[winner] - log_prior[rival])])
        contest = f"{self._class_names[winner]} over {self._class_names[rival]}"
        title = f"The edges' votes for {contest}; they add up to the log odds"
        return [Table(title, ["from", "to", "vote"], rows)]
