"""Mesh for scikit-learn, and what it says of itself."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from brainbench.data.dataset import Attribute
from brainbench.errors import InputError
from brainbench.models.brain.mesh import search
from brainbench.models.brain.mesh.learner import MeshLearner
from brainbench.models.brain.mesh.memory import (
    prepare_search,
)
from brainbench.models.encoding import encode_classes
from brainbench.models.estimator import Classifier, TableEstimator
from brainbench.models.explanation import Block, Table, value_text

WEIGHT_KEPT = 0.75  # a link's weight starts at 1 and falls by a quarter each time it recurs
MOST_LISTED = 4


class Mesh(Classifier, learner=MeshLearner):
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Store more rows. On the first call, `classes` names those that `y` may not have yet."""
        if not hasattr(self, "fitted_"):
            if classes is None:
                return self.fit(X, y)
            declared, _ = encode_classes(classes)
            self.fit(X, pd.Categorical.from_codes(_class_codes(y, declared), declared))
            self._set_classes(self._labels, np.arange(len(declared)))
            return self
        codes = _class_codes(y, self._labels)
        check_consistent_length(X, codes)
        self.fitted_.memory.add(encode_growing(self, X)[codes >= 0], codes[codes >= 0])
        self._set_classes(self._labels, np.append(self._columns, codes))
        return self

    def _describe(self) -> list[Block]:
        subnets, classes = self.fitted_.memory.recall()
        rows: list[tuple[str, int, str, int, str]] = []
        for index, attribute in enumerate(self.attributes_):
            values = subnets.values[subnets.bounds[index] : subnets.bounds[index + 1] - 1]
            known = subnets.neurons[index] < len(values)
            pairs = (
                subnets.neurons[index, known] * np.int64(len(self._class_names)) + classes[known]
            )
            links, counts = np.unique(pairs, return_counts=True)
            if not len(links):
                rows.append((attribute.name, 0, "none", 0, ""))
                continue
            neuron, label = divmod(links[counts.argmax()], len(self._class_names))
            strongest = f"{value_text(attribute, values[neuron])} → {self._class_names[label]}"
            weight = f"{WEIGHT_KEPT ** (counts.max() - 1):.3g}"
            rows.append((attribute.name, len(values), strongest, int(counts.max()), weight))
        return [
            f"The mesh links {len(classes):,} rows. Each subnet has a neuron for each distinct "
            f"value, and the class's subnet has {len(np.unique(classes))}. A link's weight starts "
            "at 1 and falls by a quarter each time it recurs.",
            Table("Subnets", ("subnet", "neurons", "strongest link", "rows", "weight"), rows),
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        subnets, _ = self.fitted_.memory.recall()
        queries, _ = prepare_search(subnets, row[np.newaxis])
        votes = self.learner.count_votes(
            self.fitted_, row[np.newaxis], np.arange(len(row))[:, np.newaxis]
        )
        rows = []
        for anchor, attribute in enumerate(self.attributes_):
            pool = search.next_pool(subnets, queries, anchor, 0, int(self.depth))
            first, stop = subnets.bounds[anchor] + (pool.first, pool.stop)
            rows.append(
                (
                    attribute.name,
                    value_text(attribute, row[anchor]),
                    _values_text(attribute, subnets.values[first:stop]),
                    int(subnets.starts[stop] - subnets.starts[first]),
                    self._vote_text(votes[anchor, 0]),
                )
            )
        totals = votes.sum(axis=(0, 1))
        anchors = Table("Anchors", ("anchor", "value", "nearest", "rows", "vote"), rows)
        if not totals.any():
            return [anchors, "No anchor has a vote, so the row gets the class prior."]
        ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        sums = [(self._class_names[label], float(totals[label])) for label in ranked]
        return [anchors, Table("Votes of the anchors", ("class", "votes"), sums)]

    def _vote_text(self, vote: np.ndarray) -> str:
        ranked = np.argsort(-vote, kind="stable")[: np.count_nonzero(vote)]
        if len(ranked) == 1:
            return self._class_names[ranked[0]]
        return _listed([f"{self._class_names[label]} {vote[label]:.2f}" for label in ranked])


def encode_growing(estimator: TableEstimator, X: Any) -> np.ndarray:
    """More training rows for a fitted estimator. A new nominal value becomes a new neuron."""
    encoded = estimator._encode(X)
    if estimator.categories_ is None:
        return encoded
    attributes = list(estimator.attributes_)
    for index, (_, column) in enumerate(pd.DataFrame(X).items()):
        known = estimator.categories_[index]
        new = np.isnan(encoded[:, index]) & column.notna().to_numpy()
        if known is not None and new.any():
            codes, values = pd.factorize(column[new].astype(object))
            encoded[new, index] = len(known) + codes
            grown = estimator.categories_[index] = known.append(values)
            attributes[index] = Attribute(attributes[index].name, tuple(map(str, grown)))
    estimator.attributes_ = tuple(attributes)
    return encoded


def _values_text(attribute: Attribute, values: np.ndarray) -> str:
    return _listed([value_text(attribute, value) for value in values])


def _listed(texts: list[str]) -> str:
    return ", ".join(texts[:MOST_LISTED] + ["…"] * (len(texts) > MOST_LISTED)) or "none"


def _class_codes(y: Any, classes: np.ndarray) -> np.ndarray:
    """Each row's position among `classes`, or -1 where it has no class."""
    labels, codes = encode_classes(y)
    places = np.append(pd.Index(classes).get_indexer(labels), -1)[codes]
    if (unknown := (places < 0) & (codes >= 0)).any():
        raise InputError(
            f"y has the class {labels.tolist()[codes[unknown][0]]!r}, which this mesh does not "
            "know. Name every class in `classes` at the first call of partial_fit."
        )
    return places.astype(np.int32)
