"""Models whose candidates in a search share their work."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions, concatenate
from brainbench.models.built_in import BuiltIn
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds, each_fold

MOST_VALUES = 2**25  # probabilities that are held at once, of all candidates together


class Sharing(BuiltIn):
    """Candidates that differ only in `shared_parameters` are a family, and run as one."""

    shared_parameters: ClassVar[tuple[str, ...]]
    #: A guess at what each further member adds to a family's time, as a share of its own.
    further_cost: ClassVar[float]

    @abstractmethod
    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        """For each member, the predictions that it would make alone. `self` is one of them."""

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        return self._predict_family([self], dataset, folds)[0]

    def _predict_candidates(
        self, candidates: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> Iterator[tuple[int, Predictions]]:
        most = max(1, MOST_VALUES // max(1, len(folds.test_rows) * dataset.n_classes))
        for members in self._families(candidates):
            for first in range(0, len(members), most):
                some = members[first : first + most]
                family = [candidates[index] for index in some]
                batches = family[0]._predict_family(family, dataset, family[0].seeded(folds))
                yield from zip(some, (each.predictions for each in batches), strict=True)

    def seconds_for_candidates(self, candidates: Sequence[Self], dataset: Dataset) -> float:
        total = 0.0
        for members in self._families(candidates):
            alone = [candidates[index].seconds_per_fold(dataset) for index in members]
            total += max(alone) + self.further_cost * (sum(alone) - max(alone))
        return total

    def _families(self, candidates: Sequence[Self]) -> list[list[int]]:
        fixed = [each.name for each in fields(self) if each.name not in self.shared_parameters]
        families: dict[str, list[int]] = {}
        for index, candidate in enumerate(candidates):
            key = repr([getattr(candidate, name) for name in fixed])
            families.setdefault(key, []).append(index)
        return list(families.values())


class FittedTogether(Sharing):
    """A family is fitted fold by fold: the smaller ensembles, say, are cut from the largest."""

    @abstractmethod
    def _fit_family(
        self, family: Sequence[Self], dataset: Dataset, rows: np.ndarray, seed: int
    ) -> list[Any]:
        """For each member, what it would learn alone."""

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Any:
        return self._fit_family([self], dataset, rows, seed)[0]

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        if len(family) == 1:
            return self._one_by_one(dataset, folds, ())
        parts: list[list[Predictions]] = [[] for _ in family]
        for train, test, seed in each_fold(folds):
            fitted = self._fit_family(family, dataset, train, seed)
            for own, member, model in zip(parts, family, fitted, strict=True):
                own.append(member.predict(model, dataset.X[test]))
        untimed = np.zeros(len(folds.seeds))  # tuning times its search as a whole
        return [Batch(concatenate(own), untimed, untimed) for own in parts]
