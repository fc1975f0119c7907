"""BinaryDynamics for scikit-learn, and what it says of itself."""

import math
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d
from sklearn.utils.validation import check_is_fitted

from brainbench.models.brain.binary_dynamics.learner import BinaryDynamicsLearner
from brainbench.models.brain.binary_system import BinarySystem
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Outline, Table, value_text

_NAMED_BITS = 6  # of a group, in an explanation


class BinaryDynamics(Classifier, learner=BinaryDynamicsLearner):
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`. With `reject`, an unclassified row has all 0."""
        if not self.reject:
            return super().predict_proba(X)
        return self._predictions(X).probabilities[:, self._columns]

    def predict(self, X: Any) -> np.ndarray:
        """With `reject`, an array of objects that has None for each unclassified row."""
        if not self.reject:
            return super().predict(X)
        return np.append(self._labels.astype(object), [None])[self._predictions(X).decided()]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that get their class. An unclassified row does not."""
        if not self.reject:
            return super().score(X, y, sample_weight)
        return float(np.average(self.predict(X) == column_or_1d(y), weights=sample_weight))

    def system(self) -> BinarySystem:
        """The fitted system. It has a reference for each of `classes_` that has training rows."""
        check_is_fitted(self)
        trained = self._columns[self.fitted_.counts[self._columns] > 0]
        return BinarySystem(self.fitted_.references[trained])

    def _system(self) -> BinarySystem:
        """The same, with its references in the classes' declared order."""
        return BinarySystem(self.fitted_.references[self.fitted_.counts > 0])

    def bit_names(self) -> list[str]:
        check_is_fitted(self)
        names = []
        for index, value, nominal in zip(*self.fitted_[:3], strict=True):
            attribute = self.attributes_[index]
            names.append(
                f"{attribute.name} {'=' if nominal else '>'} {value_text(attribute, value)}"
            )
        return names

    def bits(self, X: Any) -> np.ndarray:
        """Rows as states of the system: 0 and 1, and NaN where a value is missing."""
        return self._bits(self._encode(X))

    def _bits(self, encoded: np.ndarray) -> np.ndarray:
        attributes, edges, nominal = self.fitted_[:3]
        values = encoded[..., attributes]
        return np.where(
            np.isnan(values), np.nan, np.where(nominal, values == edges, values > edges)
        )

    def _describe(self) -> list[Block]:
        system, names = self._system(), self.bit_names()
        summary = (
            f"{len(names)} bits fall into {len(system.groups)} groups, so each matrix has "
            f"{system.zero_columns} zero columns. Matrices: {_count_text(system.matrix_count)}. "
            f"Equilibria: {_count_text(2 ** len(system.groups))}. "
            f"Other states in each basin: {_count_text(2**system.zero_columns - 1)}."
        )
        groups = []
        for number, group in enumerate(system.groups, 1):
            groups += [(0, f"group {number}"), *((1, names[bit]) for bit in group[:_NAMED_BITS])]
            if len(group) > _NAMED_BITS:
                groups.append((1, f"and {len(group) - _NAMED_BITS} more"))
        references = [
            (self._class_names[label], int(self.fitted_.counts[label]), _digits(reference))
            for label, reference in zip(
                np.flatnonzero(self.fitted_.counts),
                system.references[:, system.sources()],
                strict=True,
            )
        ]
        return [
            summary,
            Outline("Groups of bits", groups),
            Table("References", ["class", "training rows", "bit in each group"], references),
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        system, state = self._system(), self._bits(row)
        read = system.groups
        if self.classifier == "simple":
            read = [[source] for source in system.sources(self.matrix)]
        known = np.array([np.count_nonzero(~np.isnan(state[group])) for group in read], int)
        ones = np.array([np.count_nonzero(state[group] == 1) for group in read], int)
        references = system.references[:, system.sources()]
        agreeing = np.where(references, ones, known - ones)
        matches = np.prod(agreeing[:, known > 0] / known[known > 0], axis=1)
        labels = np.flatnonzero(self.fitted_.counts)
        probabilities = self.learner.predict(self.fitted_, row[None]).probabilities[0, labels]
        groups = [[group + 1, int(known[group]), int(ones[group])] for group in range(len(read))]
        classes = [
            (self._class_names[label], _digits(reference), float(match), float(share))
            for label, reference, match, share in zip(
                labels, references, matches, probabilities, strict=True
            )
        ]
        # References that differ only where the row has no known bit are one outcome.
        _, distinct = np.unique(references[:, known > 0], axis=0, return_index=True)
        return [
            Table("The row's bits", ["group", "known bits read", "of them 1"], groups),
            Table("Classes", ["class", "reference", "paper's probability", "answer"], classes),
            "By the paper's rule, the probability of no class is "
            f"{max(0, 1 - matches[distinct].sum()):.3f}.",
        ]


def _count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"about 10^{math.log10(count):.0f}"


def _digits(bits: np.ndarray) -> str:
    return "".join(map(str, bits))
