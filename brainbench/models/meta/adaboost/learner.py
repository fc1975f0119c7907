"""AdaBoost's parameters and training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.java_random import new_generator
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.columns import subset
from brainbench.models.meta.adaboost import kernels
from brainbench.models.meta.adaboost.kernels import EPSILON
from brainbench.models.meta.ensemble import Base, Ensemble, Size, normalised
from brainbench.models.meta.resampling import draw_rows, new_urn
from brainbench.models.meta.seeds import member_seed
from brainbench.models.parameters import Seed
from brainbench.models.weka.data_generator import next_word
from brainbench.models.weka.quicksorted import quicksorted

_MOST_DRAWS = 10  # in one round, while the member makes no error


class Rounds(NamedTuple):
    members: list[Any]
    errors: list[float]  # each member's, on the rows as they were then weighted


def vote(error: float) -> float:
    return math.log((1 - error) / error)


@dataclass(frozen=True)
class AdaBoostLearner(Ensemble):
    """The weighted vote of copies of one model, each trained most on what the last one missed."""

    name = "adaboost"
    version = 1
    search_space: ClassVar = [{"members": [10, 30, 100, 300]}]

    base: Base = "j48"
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
        generator, rounds = new_generator(seed), Rounds([], [])
        weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        weights = weights / weights.cumsum()[-1] if self._resamples else weights
        training = subset(dataset, rows)
        for _ in range(self.members):
            for _ in range(_MOST_DRAWS if self._resamples else 1):
                member = self._train_member(training, weights, generator)
                said = self.member.predict(member, training.X)
                error = kernels.weighted_error(weights, said.decided(), training.y)
                if error >= EPSILON:
                    break
            ends = error < EPSILON or 0.5 - error < EPSILON
            if not ends or not rounds.members:
                rounds.members.append(member)
                rounds.errors.append(error)
            if ends:
                break
            odds = (1 - error) / error
            weights = kernels.reweighted(weights, self.named(said), training.y, odds)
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

    def named(self, said: Predictions) -> np.ndarray:
        """The classes that a member votes for. Weka's J48 has a rule of its own for near ties."""
        if getattr(self.member, "name", None) == "j48":
            return kernels.clear_winners(said.probabilities)
        return said.decided()

    def _votes(self, fitted: Rounds, X: np.ndarray, sizes: Sequence[int]) -> Iterator[Predictions]:
        first = self.member.predict(fitted.members[0], X)
        votes, counted = np.zeros(first.probabilities.shape), 0
        for size in (min(size, len(fitted.members)) for size in sizes):
            if size == 1:
                yield first._replace(margins=None)
                continue
            for index in range(counted, size):
                named = self.named(
                    self.member.predict(fitted.members[index], X) if index else first
                )
                votes[np.arange(len(X)), named] += vote(fitted.errors[index]) * (named >= 0)
            counted = size
            yield Predictions(normalised(np.exp(votes - votes.max(axis=1, keepdims=True))))

    def warm_up(self, singly: bool) -> None:
        """A base that it cannot boost stops in the first round, short of these."""
        super().warm_up(singly)
        weights = np.ones(2)
        labels = kernels.clear_winners(np.eye(2))
        kernels.reweighted(weights, labels, labels, 2.0)
        draw_rows(new_generator(1), *new_urn(weights), 2)
        next_word(new_generator(1))


def _heaviest(weights: np.ndarray, percent: float) -> np.ndarray:
    """By falling weight, until they pass `percent` of it and the next is lighter."""
    order = quicksorted(weights)[::-1]
    ranked = weights[order]
    enough = ranked.cumsum() > weights.cumsum()[-1] * (percent / 100)
    return order[: 1 + np.append(enough[:-1] & (ranked[1:] < ranked[:-1]), True).argmax()]
