"""Weka's CfsSubsetEval with BestFirst (Hall 1999)."""

import functools
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from brainbench.compiled.jit import kernel
from brainbench.data.dataset import Dataset
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.models.filters.contingency import column_entropy, conditional_entropy
from brainbench.models.filters.selection import (
    MissingAsValue,
    NominalTable,
    as_nominal,
    contingency,
    keeping,
)

_NOTHING = 1e-6
_LEAST_IMPROVEMENT = 1e-5


class _Correlations:
    """Symmetric uncertainties. A search meets few attributes, so theirs are found on demand."""

    def __init__(self, table: NominalTable) -> None:
        self.with_others = functools.cache(lambda attribute: uncertainties(table, attribute))
        self.with_class = self.with_others(len(table.levels) - 1)

    def merits_one_step_from(self, members: np.ndarray) -> tuple[float, np.ndarray]:
        """The merit of a set, given as flags, and that with each attribute added or removed."""
        shared = sum(map(self.with_others, np.flatnonzero(members)), np.zeros(len(members)))
        signs = np.where(members, -1, 1)
        relevance = self.with_class[members].sum() + np.append(signs * self.with_class, 0)
        redundancy = (1 + shared[members]).sum() + np.append(signs * (1 + 2 * shared), 0)
        merits = relevance / np.sqrt(np.maximum(redundancy, 1))
        return merits[-1], merits[:-1]


@dataclass(frozen=True)
class Cfs(BuiltInFilter):
    """Keep a set of attributes that go with the class, and not with each other."""

    name = "cfs"
    version = 1

    direction: Annotated[
        Literal["forward", "backward", "both"],
        Field(
            description="Add attributes to none, remove them from all, or both (BestFirst's -D)."
        ),
    ] = "forward"
    patience: Annotated[
        int, Field(ge=1, description="Stop after this many steps without gain (BestFirst's -N).")
    ] = 5
    locally_predictive: Annotated[
        bool,
        Field(description="Then add any that is nearest to the class (Weka's -L turns it off)."),
    ] = True
    missing_as_value: MissingAsValue = False

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        correlations = _Correlations(as_nominal(training, self.missing_as_value))
        members = self._best_first(correlations)
        if self.locally_predictive:
            _add_locally_predictive(correlations, members)
        return keeping(training, np.flatnonzero(members).tolist())

    def _best_first(self, correlations: _Correlations) -> np.ndarray:
        backward = self.direction == "backward"
        best = np.full(len(correlations.with_class), backward)
        highest, _ = correlations.merits_one_step_from(best)
        queue, stale = [(highest, best)], 0
        while queue and stale < self.patience:
            _, members = queue.pop(0)
            _, merits = correlations.merits_one_step_from(members)
            additions = np.flatnonzero(~members & (not backward))
            removals = np.flatnonzero(members & (self.direction != "forward"))
            steps, stale = np.concatenate([additions, removals]), stale + 1
            for step in steps[merits[steps] >= highest]:
                gain = merits[step] - highest
                if members[step]:
                    wins = gain > 0 or (gain == 0 and members.sum() <= best.sum())
                else:
                    wins = gain > _LEAST_IMPROVEMENT
                if wins:
                    best, highest, stale = _flipped(members, step), merits[step], 0
            leading = steps[np.argsort(-merits[steps], kind="stable")[: self.patience]]
            queue += [(merits[step], _flipped(members, step)) for step in leading]
            queue = sorted(queue, key=lambda entry: -entry[0])[: self.patience]
        return best


def _flipped(members: np.ndarray, attribute: int) -> np.ndarray:
    return members ^ (np.arange(len(members)) == attribute)


def _add_locally_predictive(correlations: _Correlations, members: np.ndarray) -> None:
    """An attribute joins if no member goes with it more closely than the class does."""
    closest = np.zeros(len(members))
    for member in np.flatnonzero(members):
        closest = np.maximum(closest, correlations.with_others(member))
    for attribute in np.argsort(-correlations.with_class, kind="stable"):
        if not members[attribute] and closest[attribute] <= correlations.with_class[attribute]:
            members[attribute] = True
            closest = np.maximum(closest, correlations.with_others(attribute))


@kernel
def uncertainties(table: NominalTable, subject: int) -> np.ndarray:
    """The symmetric uncertainty of `subject` with each other attribute, and 0 with itself."""
    found = np.zeros(len(table.levels) - 1)
    for other in range(len(found)):
        if other == subject:
            continue
        counts = contingency(table, min(other, subject), max(other, subject))
        first, second = column_entropy(counts.T), column_entropy(counts)
        shared = 2 * (second - conditional_entropy(counts)) / (first + second)
        if min(first, second) >= _NOTHING and shared >= _NOTHING:
            found[other] = np.float32(shared)
        else:  # as in Weka, which so keeps useless attributes out
            found[other] = subject < len(found)
    return found
