"""Binary dynamical systems as classifiers (Oparin et al., doi 10.47350/AICTS.2020.15)."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.utils import column_or_1d
from sklearn.utils.validation import check_is_fitted

from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.brain import _binary_dynamics
from brainbench.models.brain._binary_dynamics import AGGREGATED, ByClass, Learned, Rule
from brainbench.models.brain.binary_system import BinarySystem
from brainbench.models.explanation import Block, Outline, Table, value_text
from brainbench.models.learner import Folds, Predictions

_NAMED_BITS = 6  # of a group, in an explanation


class BinaryDynamics(Classifier):
    """A row's bits step to an equilibrium, and each class has one as its reference."""

    version = 1

    def __init__(
        self,
        classifier: Annotated[
            Literal["aggregated", "simple"],
            Field(description="Whether all the system's matrices answer, or only one."),
        ] = "aggregated",
        matrix: Annotated[
            int,
            Field(
                ge=0, lt=2**63, description="The simple classifier's matrix; numbers wrap round."
            ),
        ] = 0,
        prior: Annotated[
            bool, Field(description="Weight each class's probability by its training rows.")
        ] = True,
        reject: Annotated[
            bool,
            Field(
                description="Leave a row that reaches no reference unclassified, as the paper does."
            ),
        ] = False,
    ) -> None:
        self.classifier = classifier
        self.matrix = matrix
        self.prior = prior
        self.reject = reject

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Learned:
        return _binary_dynamics.learn(_by_class(dataset), dataset.y, rows, dataset.levels)

    def answer(self, learned: Learned, X: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(X), len(learned.counts)))
        rows = np.arange(len(X), dtype=np.int32)
        _binary_dynamics.answer(learned, X, rows, self._rule(), probabilities)
        return probabilities

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        with timed_predictions(dataset, folds) as results:
            data = dataset.X, dataset.y, dataset.levels
            _binary_dynamics.predict_folds(_by_class(dataset), data, self._rule(), folds, results)
        return results

    def _rule(self) -> Rule:
        matrix = int(self.matrix) if self.classifier == "simple" else AGGREGATED
        return Rule(matrix, bool(self.prior), bool(self.reject))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 5e-6 + dataset.X.size * (3e-9 + 8e-12 * dataset.n_classes**2)

    def predict(self, X: Any) -> np.ndarray:
        """With `reject`, an array of objects that has None for each unclassified row."""
        probabilities = self.predict_proba(X)
        labels = self.classes_[probabilities.argmax(axis=1)]
        if self.reject:
            labels = labels.astype(object)
            labels[~probabilities.any(axis=1)] = None
        return labels

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that get their class. An unclassified row does not."""
        if not self.reject:
            return super().score(X, y, sample_weight)
        return float(np.average(self.predict(X) == column_or_1d(y), weights=sample_weight))

    def system(self) -> BinarySystem:
        """The fitted system. It has a reference for each of `classes_` that has training rows."""
        check_is_fitted(self)
        return BinarySystem(self.learned_.references[self.learned_.counts > 0])

    def bit_names(self) -> list[str]:
        check_is_fitted(self)
        names = []
        for index, value, nominal in zip(*self.learned_[:3], strict=True):
            attribute = self.attributes_[index]
            names.append(
                f"{attribute.name} {'=' if nominal else '>'} {value_text(attribute, value)}"
            )
        return names

    def bits(self, X: Any) -> np.ndarray:
        """Rows as states of the system: 0 and 1, and NaN where a value is missing."""
        return self._bits(self._encode(X))

    def _bits(self, encoded: np.ndarray) -> np.ndarray:
        attributes, edges, nominal = self.learned_[:3]
        values = encoded[..., attributes]
        return np.where(
            np.isnan(values), np.nan, np.where(nominal, values == edges, values > edges)
        )

    def _describe(self) -> list[Block]:
        system, names = self.system(), self.bit_names()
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
            (str(self.classes_[label]), int(self.learned_.counts[label]), _digits(reference))
            for label, reference in zip(
                np.flatnonzero(self.learned_.counts),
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
        system, state = self.system(), self._bits(row)
        read = system.groups
        if self.classifier == "simple":
            read = [[source] for source in system.sources(self.matrix)]
        known = np.array([np.count_nonzero(~np.isnan(state[group])) for group in read], int)
        ones = np.array([np.count_nonzero(state[group] == 1) for group in read], int)
        references = system.references[:, system.sources()]
        agreeing = np.where(references, ones, known - ones)
        matches = np.prod(agreeing[:, known > 0] / known[known > 0], axis=1)
        labels = np.flatnonzero(self.learned_.counts)
        answers = self.answer(self.learned_, row[None])[0, labels]
        groups = [[group + 1, int(known[group]), int(ones[group])] for group in range(len(read))]
        classes = [
            (str(self.classes_[label]), _digits(reference), float(match), float(answer))
            for label, reference, match, answer in zip(
                labels, references, matches, answers, strict=True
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


def _by_class(dataset: Dataset) -> ByClass:
    # Ties may fall in any order, so numpy's fastest sort will do.
    order = np.ascontiguousarray(dataset.X.T).argsort(axis=1)
    return _binary_dynamics.by_class(dataset.X, dataset.y, order, dataset.n_classes)


def _count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"about 10^{math.log10(count):.0f}"


def _digits(bits: np.ndarray) -> str:
    return "".join(map(str, bits))
