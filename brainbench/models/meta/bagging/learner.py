"""Bagging's parameters and training."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.java_random import new_generator
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.columns import subset
from brainbench.models.meta.bagging.kernels import number_copies
from brainbench.models.meta.ensemble import (
    Answer,
    Base,
    Ensemble,
    Size,
    joined_warnings,
    normalised,
)
from brainbench.models.meta.resampling import draw_rows, new_urn
from brainbench.models.meta.seeds import member_seed
from brainbench.models.parameters import Seed
from brainbench.models.weka.row_text import next_word
from brainbench.resampling.folds import Folds, each_fold

_MOST_VALUES = 2**18  # of a dataset whose members run as one batch
_MOST_DRAWS = 2**23  # in one batch: members × rows × classes


class Bags(NamedTuple):
    members: list[Any]


@dataclass(frozen=True)
class BaggingLearner(Ensemble):
    """The mean answer of copies of one model, each trained on rows drawn with replacement."""

    name = "bagging"
    version = 1
    search_space: ClassVar = [{"members": [10, 30, 100], "bag_percent": [50.0, 100.0]}]

    base: Base = "rep_tree"
    members: Size = 10
    bag_percent: Annotated[
        float,
        Field(gt=0, le=100, description="Rows in a bag, per hundred training rows (Weka's -P)."),
    ] = 100.0
    copies_as_weights: Annotated[
        bool,
        Field(
            description="Hand a row on once, weighted by how often it was drawn "
            "(Weka's -represent-copies-using-weights)."
        ),
    ] = False
    random_state: Seed = 1

    def declines(self, dataset: Dataset) -> str | None:
        if self.copies_as_weights and not self.member.takes_weights:
            return "its base takes no row weights. Leave copies_as_weights out."
        return super().declines(dataset)

    def _bags(
        self, dataset: Dataset, rows: np.ndarray, seed: int
    ) -> Iterator[tuple[np.ndarray, int]]:
        """Each member's rows, as they were drawn, and its seed."""
        urn = new_urn(np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows])
        size, words = max(1, int(len(rows) * (self.bag_percent / 100))), new_generator(seed)
        for index in range(self.members):
            drawn = draw_rows(new_generator(seed + index), *urn, size)
            yield drawn, member_seed(self.member, next_word(words))

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Bags:
        members = []
        for drawn, own_seed in self._bags(dataset, rows, seed):
            counts = None
            if self.copies_as_weights:
                drawn, counts = np.unique(drawn, return_counts=True)
            bag = subset(dataset, rows[drawn], counts)
            members.append(self.member.fit(bag, np.arange(len(drawn)), own_seed))
        return Bags(members)

    def _votes(self, fitted: Bags, X: np.ndarray, sizes: Sequence[int]) -> Iterator[Predictions]:
        return _means(
            (self.member.predict(each, X).probabilities for each in fitted.members), sizes
        )

    def _each_fold(self, dataset: Dataset, folds: Folds, sizes: Sequence[int]) -> Iterator[Answer]:
        """On a small dataset a fit costs less than its set-up, so the members run as one batch."""
        step = _MOST_DRAWS // (self.members * len(dataset.y) * dataset.n_classes)
        if self.is_opaque or self.copies_as_weights or dataset.X.size > _MOST_VALUES or not step:
            yield from super()._each_fold(dataset, folds, sizes)
            return
        outer = list(each_fold(folds))
        for first in range(0, len(outer), step):
            yield from self._as_one_batch(dataset, outer[first : first + step], sizes)

    def _as_one_batch(
        self,
        dataset: Dataset,
        outer: list[tuple[np.ndarray, np.ndarray, int]],
        sizes: Sequence[int],
    ) -> Iterator[Answer]:
        """Each row is repeated as often as any bag has it, so that a bag's rows are distinct."""
        trains, tests, seeds = zip(
            *(
                (train[drawn], test, own_seed)
                for train, test, seed in outer
                for drawn, own_seed in self._bags(dataset, train, seed)
            ),
            strict=True,
        )
        rows, bounds = np.concatenate(trains), np.cumsum([0, *map(len, trains)])
        copies = np.ones(len(dataset.y), np.int32)
        numbers = number_copies(rows, bounds, copies)
        starts = np.cumsum(copies, dtype=np.int32) - copies
        asked = starts[np.concatenate(tests)], np.cumsum([0, *map(len, tests)])
        bags = Folds(starts[rows] + numbers, bounds, *asked, np.array(seeds))
        table = subset(dataset, np.repeat(np.arange(len(copies)), copies))
        batch = self.member.predict_folds(table, bags)
        for first in range(0, len(seeds), self.members):
            own = slice(first, first + self.members)
            said = batch.predictions.probabilities[slice(*bags.test_bounds[[first, own.stop]])]
            yield Answer(
                list(_means(said.reshape(self.members, -1, dataset.n_classes), sizes)),
                batch.predict_seconds[own].sum(),
                joined_warnings(batch.details[own] if batch.details else ()),
            )


def _means(answers: Iterable[np.ndarray], sizes: Sequence[int]) -> Iterator[Predictions]:
    for count, sums in enumerate(accumulate(answers), 1):
        if count in sizes:
            yield Predictions(normalised(sums))
