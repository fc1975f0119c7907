"""AdaBoost's parameters and training."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.java_random import new_generator
from brainbench.compiled.quicksort import quicksorted
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.columns import subset
from brainbench.models.meta.adaboost import kernels
from brainbench.models.meta.adaboost.kernels import EPSILON
from brainbench.models.meta.ensemble import Answer, Base, Ensemble, Size, normalised
from brainbench.models.meta.resampling import draw_rows, new_urn
from brainbench.models.meta.seeds import member_seed
from brainbench.models.parameters import Seed
from brainbench.models.weka.row_text import next_word
from brainbench.resampling.folds import Folds, each_fold, make_folds

_MOST_DRAWS = 10  # in one round, while the member makes no error
_MOST_VALUES = 2**16  # of the numeric attributes of folds side by side, all of which a fit scans


class Rounds(NamedTuple):
    members: list[Any]
    errors: list[float]  # each member's, on the rows as they were then weighted

    def admit(self, member: Any, error: float) -> bool:
        """Whether boosting goes on. A member that ends it is kept only if it is the first."""
        goes_on = error >= EPSILON and 0.5 - error >= EPSILON
        if goes_on or not self.members:
            self.members.append(member)
            self.errors.append(error)
        return goes_on


class _Run(NamedTuple):
    """One fold among several. Its test rows follow its training rows, from `split` on."""

    start: int
    split: int
    stop: int
    generator: np.ndarray
    rounds: Rounds  # in which a member is the classes that it names for the test rows
    first: list[Predictions]  # the first member's answers for them, once it has any


def vote(error: float) -> float:
    return math.log((1 - error) / error)


@dataclass(frozen=True)
class AdaBoostLearner(Ensemble):
    """The weighted vote of copies of one model, each trained most on what the last one missed."""

    name = "adaboost"
    version = 1
    search_space: ClassVar = [{"members": [10, 30, 100, 300]}]

    base: Base = "decision_stump"
    members: Size = 10
    weight_percent: Annotated[
        float,
        Field(
            gt=0,
            le=100,
            description="Train on the heaviest rows with this share of the weight (Weka's -P).",
        ),
    ] = 100.0
    resample: Annotated[
        bool,
        Field(description="Draw rows by weight, as for a base that takes no weights (Weka's -Q)."),
    ] = False
    random_state: Seed = 1

    @property
    def _resamples(self) -> bool:
        return self.resample or not self.member.takes_weights

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Rounds:
        weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        weights = weights / weights.cumsum()[-1] if self._resamples else weights
        training, generator, rounds = subset(dataset, rows), new_generator(seed), Rounds([], [])
        for _ in range(self.members):
            for _ in range(_MOST_DRAWS if self._resamples else 1):
                member = self._train_member(training, weights, generator)
                said = self.member.predict(member, training.X)
                decided = said.decided()
                error = kernels.weighted_error(weights, decided, training.y)
                if error >= EPSILON:
                    break
            if not rounds.admit(member, error):
                break
            kernels.reweigh(weights, self._named(said, decided), training.y, error)
        return rounds

    def _train_member(self, training: Dataset, weights: np.ndarray, generator: np.ndarray) -> Any:
        rows = None if self.weight_percent == 100 else _heaviest(weights, self.weight_percent)
        weights = weights if rows is None else weights[rows]
        if self._resamples:
            drawn = draw_rows(generator, *new_urn(weights), len(weights))
            given = subset(training, drawn if rows is None else rows[drawn])
            seed = self.member.seed_or(int(generator[0] >> 17))  # which draws nothing more
        else:
            given = subset(training, rows, None if (weights == 1).all() else weights)
            seed = member_seed(self.member, next_word(generator))
        return self.member.fit(given, np.arange(len(weights)), seed)

    def _named(self, said: Predictions, decided: np.ndarray) -> np.ndarray:
        """The classes that a member votes for. Weka's J48 has a rule of its own for near ties."""
        if getattr(self.member, "name", None) == "j48":
            return kernels.clear_winners(said.probabilities)
        return decided

    def _votes(self, fitted: Rounds, X: np.ndarray, sizes: Sequence[int]) -> Iterator[Predictions]:
        answers = (self.member.predict(member, X) for member in fitted.members)
        first = next(answers)
        named = [self._named(said, said.decided()) for said in chain([first], answers)]
        return _tally(first, named, fitted.errors, sizes)

    def _each_fold(self, dataset: Dataset, folds: Folds, sizes: Sequence[int]) -> Iterator[Answer]:
        """On a small dataset a fit costs less than its set-up, so folds share their rounds."""
        step = _MOST_VALUES // (len(dataset.y) * (1 + np.count_nonzero(dataset.levels == 0)))
        if (
            not self.member.batches_weights
            or self.resample
            or self.weight_percent < 100
            or step < 2
        ):
            yield from super()._each_fold(dataset, folds, sizes)
            return
        outer = list(each_fold(folds))
        for first in range(0, len(outer), step):
            yield from self._side_by_side(dataset, outer[first : first + step], sizes)

    def _side_by_side(
        self,
        dataset: Dataset,
        outer: list[tuple[np.ndarray, np.ndarray, int]],
        sizes: Sequence[int],
    ) -> Iterator[Answer]:
        """Each fold has its own copy of its rows in one table, and so its own weights."""
        parts = [rows for train, test, _ in outer for rows in (train, test)]
        table = subset(dataset, np.concatenate(parts))
        edges, everyone = np.cumsum([0, *map(len, parts)]).tolist(), np.arange(len(table.y))
        runs = [
            _Run(start, start + len(train), stop, new_generator(seed), Rounds([], []), [])
            for (start, stop), (train, _, seed) in zip(pairwise(edges[::2]), outer, strict=True)
        ]
        weights, going, folds = np.ones(len(table.y)), runs, None
        predict_folds = self.member.with_changing_weights(table)
        for index in range(self.members):
            seeds = np.array([member_seed(self.member, next_word(run.generator)) for run in going])
            if folds is None or len(folds.seeds) > len(going):
                splits = [
                    (everyone[run.start : run.split], everyone[run.start : run.stop])
                    for run in going
                ]
                folds = make_folds(splits, seeds)
            batch = predict_folds(folds._replace(seeds=seeds), weights if index else None)
            said, left = batch.predictions, []
            decided = said.decided()
            named = self._named(said, decided)
            for run, at in zip(going, folds.test_bounds.tolist(), strict=False):
                own, y = weights[run.start : run.split], table.y[run.start : run.split]
                train, test = slice(at, at + len(y)), slice(at + len(y), at + run.stop - run.start)
                if index == 0:
                    run.first.append(said.rows(test))
                error = kernels.weighted_error(own, decided[train], y)
                if run.rounds.admit(named[test], error):
                    kernels.reweigh(own, named[train], y, error)
                    left.append(run)
            if not (going := left):
                break
        for run in runs:
            started = time.process_time()
            votes = list(_tally(run.first[0], *run.rounds, sizes))
            yield Answer(votes, time.process_time() - started, {})

    def warm_up(self, singly: bool) -> None:
        """A base that it cannot boost stops in the first round, short of these."""
        super().warm_up(singly)
        weights = np.ones(2)
        labels = kernels.clear_winners(np.eye(2))
        kernels.reweigh(weights, labels, labels, 0.2)
        kernels.add_votes(np.eye(2), labels, 1.0)
        draw_rows(new_generator(1), *new_urn(weights), 2)
        next_word(new_generator(1))


def _tally(
    first: Predictions, named: list[np.ndarray], errors: list[float], sizes: Sequence[int]
) -> Iterator[Predictions]:
    """The vote of the first so many members. One alone answers for itself."""
    votes, counted = np.zeros(first.probabilities.shape), 0
    for size in (min(size, len(named)) for size in sizes):
        if size == 1:
            yield first._replace(margins=None)
            continue
        for index in range(counted, size):
            kernels.add_votes(votes, named[index], vote(errors[index]))
        counted = size
        yield Predictions(normalised(np.exp(votes - votes.max(axis=1, keepdims=True))))


def _heaviest(weights: np.ndarray, percent: float) -> np.ndarray:
    """By falling weight, until they pass `percent` of it and the next is lighter."""
    order = quicksorted(weights)[::-1]
    ranked = weights[order]
    enough = ranked.cumsum() > weights.cumsum()[-1] * (percent / 100)
    return order[: 1 + np.append(enough[:-1] & (ranked[1:] < ranked[:-1]), True).argmax()]
