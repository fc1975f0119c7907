"""BoostedRecallNetwork's parameters and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from brainbench.compiled.java_random import new_generator
from brainbench.compiled.simd import LANES, aligned_zeros
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.brain.boosted_recall_network import boosting
from brainbench.models.brain.boosted_recall_network.bins import (
    BINS,
    Layer,
    find_bins,
    make_bins,
)
from brainbench.models.brain.boosted_recall_network.lanes import MEMBERS, new_rows
from brainbench.models.candidates import FittedTogether
from brainbench.models.columns import sorted_columns
from brainbench.models.parameters import Seed

_PRIOR_COUNT = 0.1
_MOST_VOTES = 1 << 24  # 64 MB
_MOST_CUTS = 28  # so that two numeric layers stay within `MOST_EDGES`
_WORK = 1e8  # vector operations that the default number of steps aims at
_FEWEST_STEPS, _MOST_STEPS = 400, 1500


class Boosted(NamedTuple):
    cuts: np.ndarray  # attributes × the values between their bins
    log_prior: np.ndarray
    steps: boosting.Steps


def _dealt(rows: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """`rows` in a random order in which each member holds out its share of every class."""
    generator = np.random.default_rng(seed)
    rows = generator.permutation(rows)
    rows = rows[np.argsort(y[rows], kind="stable")]
    hands = rows[: len(rows) // MEMBERS * MEMBERS].reshape(-1, MEMBERS)
    hands[:] = hands[generator.permutation(len(hands))]
    return rows


@dataclass(frozen=True)
class BoostedRecallNetworkLearner(FittedTogether):
    """Many small Recall Network edges, each voting to correct the ones before it."""

    name = "boosted_recall_network"
    version = 1
    shared_parameters = ("max_steps",)
    further_cost = 0.05
    search_space: ClassVar = [{"learning_rate": [0.05]}]

    max_steps: Annotated[
        Annotated[int, Field(ge=1, le=10**6)] | None,
        Field(description="It may stop sooner. If none, 1,500, or down to 400 on large data."),
    ] = None
    learning_rate: Annotated[
        float,
        Field(gt=0, le=1, description="Share of a Newton step. It grows past 1,000 rows."),
    ] = 0.15
    ridge: Annotated[
        float, Field(ge=1e-3, le=1e9, description="Shrinks the votes of edges with few rows.")
    ] = 3.0
    candidates: Annotated[
        int, Field(ge=1, le=10**4, description="Random pairs of layers tried at each step.")
    ] = 4
    random_state: Seed = None

    def _plan(self, n_rows: int, n_classes: int) -> tuple[int, int]:
        """The most steps, and the vector operations of one."""
        visits = n_rows + self.candidates * min(n_rows, boosting.SAMPLE)
        work = visits * -(-n_classes * MEMBERS // LANES)
        return int(self.max_steps or min(max(_WORK / work, _FEWEST_STEPS), _MOST_STEPS)), work

    def _settings(self, n_rows: int) -> boosting.Settings:
        rate = min(self.learning_rate * max(n_rows / 1000, 1) ** 0.5, 1.0)
        most_cuts = float(min(max(n_rows**0.5 / 4, 1.5), _MOST_CUTS))
        return boosting.Settings(rate, float(self.ridge), int(self.candidates), most_cuts)

    def _fit_family(
        self, family: Sequence[Self], dataset: Dataset, rows: np.ndarray, seed: int
    ) -> list[Boosted]:
        rows, n_classes = _dealt(rows, dataset.y, seed), dataset.n_classes
        prior = np.bincount(dataset.y[rows], minlength=n_classes) + _PRIOR_COUNT
        prior /= prior.sum()
        levels = dataset.levels.astype(np.int64)
        cuts, bins = make_bins(sorted_columns(dataset), rows, (levels > 0) & (levels <= BINS))
        usable = np.flatnonzero(bins.min(axis=1) < bins.max(axis=1))
        limits = [each._plan(len(rows), n_classes)[0] for each in family]
        n_steps = max(limits) if len(usable) else 0
        n_edges = min(n_steps * boosting.MOST_EDGES, _MOST_VOTES // n_classes) + boosting.MOST_EDGES
        layers = np.empty((n_steps, 2, len(Layer._fields)), np.int64)
        bounds, votes = np.zeros(n_steps + 1, np.int64), np.empty((n_edges, n_classes), np.float32)
        lanes = new_rows(dataset.y[rows], prior)
        sums = aligned_zeros(2 * boosting.MOST_EDGES * lanes.width).reshape(2, -1)
        worth_keeping = np.zeros(n_steps + 1, np.int64)
        done = boosting.boost(
            boosting.Inputs(bins, np.minimum(levels, BINS), usable),
            lanes,
            self._settings(len(rows)),
            new_generator(seed),
            (np.empty(len(rows), np.uint16), sums, worth_keeping),
            boosting.Steps(layers, bounds, votes),
        )
        fitted = []
        for kept in worth_keeping[np.minimum(limits, done)]:
            steps = layers[:kept].copy(), bounds[: kept + 1].copy(), votes[: bounds[kept]].copy()
            fitted.append(Boosted(cuts, np.log(prior), boosting.Steps(*steps)))
        return fitted

    def predict(self, fitted: Boosted, X: np.ndarray) -> Predictions:
        scores = np.tile(fitted.log_prior, (len(X), 1))
        boosting.add_votes(fitted.steps, find_bins(fitted.cuts, X), scores)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Predictions(odds / odds.sum(axis=1, keepdims=True))

    def seconds_per_fold(self, dataset: Dataset) -> float:
        steps, work = self._plan(len(dataset.y), dataset.n_classes)
        return 5e-4 + 2.5e-9 * steps * work + 1e-8 * dataset.X.size
