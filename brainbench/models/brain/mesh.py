"""A Mesh of Subnets (Ahmad et al.): a subnet for each attribute, a neuron for each value."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError
from brainbench.models.base import Classifier
from brainbench.models.brain.subnets import _mesh, _mesh_votes
from brainbench.models.brain.subnets.mesh_memory import (
    Depth,
    Memory,
    Votes,
    encode_growing,
    prepare_search,
)
from brainbench.models.encoding import encode_classes
from brainbench.models.explanation import Block, Table, value_text

WEIGHT_KEPT = 0.75  # a link's weight starts at 1 and falls by a quarter each time it recurs
MOST_LISTED = 4


class Learned(NamedTuple):
    memory: Memory
    n_classes: int


class Mesh(Classifier):
    """Each attribute in turn anchors a search among the stored values, and the anchors vote."""

    version = 1

    def __init__(self, votes: Votes = "plurality", depth: Depth = 1) -> None:
        self.votes = votes
        self.depth = depth

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Learned:
        return Learned(Memory(dataset, rows, dataset.y[rows]), dataset.n_classes)

    def answer(self, learned: Learned, X: np.ndarray) -> np.ndarray:
        (votes,) = self._votes(learned, X, np.arange(X.shape[1])[np.newaxis])
        silent = ~votes.any(axis=1)
        if silent.any():
            votes[silent] = np.bincount(learned.memory.recall()[1], minlength=learned.n_classes)
        return votes / votes.sum(axis=1, keepdims=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Store more rows. On the first call, `classes` names those that `y` may not have yet."""
        if not hasattr(self, "learned_"):
            if classes is not None:
                declared, _ = encode_classes(classes)
                y = pd.Categorical.from_codes(_class_codes(y, declared), declared)
            return self.fit(X, y)
        codes = _class_codes(y, self.classes_)
        check_consistent_length(X, codes)
        self.learned_.memory.add(encode_growing(self, X)[codes >= 0], codes[codes >= 0])
        return self

    def seconds_per_fold(self, dataset: Dataset) -> float:
        rows, width = dataset.X.shape
        return 1e-4 + rows * width * (2e-8 + 1.5e-9 * width)

    def _votes(self, learned: Learned, X: np.ndarray, panels: np.ndarray) -> np.ndarray:
        """The votes of each row of anchors in `panels`, as panels × rows × classes."""
        subnets, classes = learned.memory.recall()
        queries, linked = prepare_search(subnets, X)
        ballot = _mesh_votes.Ballot(
            depth=int(self.depth),
            shares=self.votes == "shares",
            classes=classes,
            counts=np.zeros((len(linked.sizes), learned.n_classes), np.int32),
            pool_counts=np.empty(learned.n_classes, np.int32),
            tally=np.empty(learned.n_classes),
            winners=np.empty(2 * len(linked.sizes), np.int32),
            results=np.zeros((len(X), learned.n_classes)),
        )
        votes = np.zeros((len(panels), len(X), learned.n_classes))
        for anchors, share in zip(panels, votes, strict=True):
            _mesh_votes.vote(subnets, queries, anchors, linked, ballot, share)
        return votes

    def _describe(self) -> list[Block]:
        subnets, classes = self.learned_.memory.recall()
        rows: list[tuple[str, int, str, int, str]] = []
        for index, attribute in enumerate(self.attributes_):
            values = subnets.values[subnets.bounds[index] : subnets.bounds[index + 1] - 1]
            known = subnets.neurons[index] < len(values)
            pairs = subnets.neurons[index, known] * np.int64(len(self.classes_)) + classes[known]
            links, counts = np.unique(pairs, return_counts=True)
            if not len(links):
                rows.append((attribute.name, 0, "none", 0, ""))
                continue
            neuron, label = divmod(links[counts.argmax()], len(self.classes_))
            strongest = f"{value_text(attribute, values[neuron])} → {self.classes_[label]}"
            weight = f"{WEIGHT_KEPT ** (counts.max() - 1):.3g}"
            rows.append((attribute.name, len(values), strongest, int(counts.max()), weight))
        return [
            f"The mesh links {len(classes):,} rows. Each subnet has a neuron for each distinct "
            f"value, and the class's subnet has {len(np.unique(classes))}. A link's weight starts "
            "at 1 and falls by a quarter each time it recurs.",
            Table("Subnets", ("subnet", "neurons", "strongest link", "rows", "weight"), rows),
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        subnets, _ = self.learned_.memory.recall()
        queries, _ = prepare_search(subnets, row[np.newaxis])
        votes = self._votes(self.learned_, row[np.newaxis], np.arange(len(row))[:, np.newaxis])
        rows = []
        for anchor, attribute in enumerate(self.attributes_):
            pool = _mesh.next_pool(subnets, queries, anchor, 0, int(self.depth))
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
        sums = [(str(self.classes_[label]), float(totals[label])) for label in ranked]
        return [anchors, Table("Votes of the anchors", ("class", "votes"), sums)]

    def _vote_text(self, vote: np.ndarray) -> str:
        ranked = np.argsort(-vote, kind="stable")[: np.count_nonzero(vote)]
        if len(ranked) == 1:
            return str(self.classes_[ranked[0]])
        return _listed([f"{self.classes_[label]} {vote[label]:.2f}" for label in ranked])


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
