"""Nested cross-validation: each training fold chooses among candidates by its own inner folds."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.metrics import Metric
from brainbench.metrics.counts import positive_class, ratio
from brainbench.metrics.predictions import Predictions, concatenate
from brainbench.metrics.tested import Tested
from brainbench.models.candidates import MOST_VALUES
from brainbench.models.learner import Batch, Details, Learner
from brainbench.models.meta.wrapper import Wrapper
from brainbench.resampling import choose_resampling
from brainbench.resampling.folds import Folds, Split, each_fold, is_distinct, make_folds, some_folds
from brainbench.resampling.scheme import Settings, roles_digest

#: Part of the key. Raise it when the inner folds, or the way of choosing, change.
VERSION = 2
_TIE_DECIMALS = 10


class Candidate(NamedTuple):
    learner: Learner
    settings: dict[str, Any]  # of the parameters that are tuned
    edges: list[str]  # in words: where the search space ends here, and could go on


class _Choice(NamedTuple):
    best: int
    score: float  # NaN where there was nothing to choose
    errors: list[str]  # one for each candidate that failed


class _Fitted(NamedTuple):
    choice: _Choice
    model: Any


class Tuned(Wrapper):
    """Of candidates that tie, the first wins."""

    def __init__(self, candidates: Sequence[Candidate], folds: int, metric: Metric) -> None:
        self.learners = [candidate.learner for candidate in candidates]
        super().__init__(self.learners)
        self.candidates, self.folds, self.metric = candidates, folds, metric
        self.takes_weights = all(learner.takes_weights for learner in self.learners)

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> _Fitted:
        (choice,) = self._choose(dataset, [(rows, seed)])
        learner = self.learners[choice.best]
        return _Fitted(choice, learner.fit(dataset, rows, learner.seed_or(seed)))

    def predict(self, fitted: _Fitted, X: np.ndarray) -> Predictions:
        return self.learners[fitted.choice.best].predict(fitted.model, X)

    def details(self, fitted: _Fitted) -> Details:
        return self._details(fitted.choice, self.learners[fitted.choice.best].details(fitted.model))

    def _details(self, choice: _Choice, own: Details) -> Details:
        _, settings, edges = self.candidates[choice.best]
        score = None if np.isnan(choice.score) else choice.score
        tuning = {"params": settings, "score": score, "failed": len(choice.errors), "edges": edges}
        if not choice.errors:
            return own | {"tuning": tuning}
        failed = f"{len(choice.errors)} of {len(self.learners)} candidates failed"
        warnings = [f"{failed}, the first with {choice.errors[0]}", *own.get("warnings", ())]
        return own | {"tuning": tuning, "warnings": warnings}

    def _predict_folds(self, dataset: Dataset, folds: Folds) -> Batch:
        """The inner folds of many outer ones run as one batch, and so do the winners' last fits."""
        started, size = time.process_time(), len(folds.seeds)
        outer = [(train, seed) for train, _, seed in each_fold(folds)]
        step = max(1, MOST_VALUES // (len(self.learners) * len(dataset.y) * dataset.n_classes))
        step = math.ceil(size / math.ceil(size / step))  # evenly: a few folds share little
        choices = [
            choice
            for first in range(0, size, step)
            for choice in self._choose(dataset, outer[first : first + step])
        ]
        predictions: dict[int, Predictions] = {}
        details: list[Details] = [{}] * size
        predict_seconds = np.empty(size)
        for best in {choice.best for choice in choices}:
            members = [fold for fold, choice in enumerate(choices) if choice.best == best]
            some = self.learners[best].seeded(some_folds(folds, members))
            batch = self.learners[best].predict_folds(dataset, some)
            predict_seconds[members] = batch.predict_seconds
            for index, fold in enumerate(members):
                predictions[fold] = batch.predictions.rows(
                    slice(*some.test_bounds[index : index + 2])
                )
                details[fold] = self._details(
                    choices[fold], batch.details[index] if batch.details else {}
                )
        fitting = max(time.process_time() - started - predict_seconds.sum(), 0)
        joined = concatenate([predictions[fold] for fold in range(size)])
        return Batch(joined, np.full(size, fitting / size), predict_seconds, details)

    def _choose(self, dataset: Dataset, outer: Sequence[tuple[np.ndarray, int]]) -> list[_Choice]:
        """For each outer fold's training rows and seed."""
        if len(self.learners) == 1:
            return [_Choice(0, np.nan, [])] * len(outer)
        inner = [self._inner_splits(dataset, rows, seed) for rows, seed in outer]
        owners = np.repeat(np.arange(len(outer)), list(map(len, inner)))
        seeds = np.array([seed for _, seed in outer])[owners]
        folds = make_folds([split for splits in inner for split in splits], seeds)
        scores = np.full((len(self.learners), len(outer)), np.nan)
        errors: list[list[str]] = [[] for _ in outer]
        waiting = set(range(len(self.learners)))
        with suppress(Exception):  # it shows again below, where it can be pinned on its cause
            for index, said in self.learners[0].predict_candidates(self.learners, dataset, folds):
                scores[index] = self._scores(said, dataset, folds, owners)
                waiting.remove(index)
        for index in sorted(waiting):
            learner = self.learners[index]
            for owner in range(len(outer)):
                own = learner.seeded(some_folds(folds, np.flatnonzero(owners == owner)))
                try:
                    said = learner.predict_folds(dataset, own).predictions
                    (scores[index, owner],) = self._scores(said, dataset, own, 0 * own.seeds)
                except Exception as error:
                    errors[owner].append(f"{type(error).__name__}: {error}".partition("\n")[0])
        return list(map(self._best, scores.T, errors))

    def _inner_splits(self, dataset: Dataset, rows: np.ndarray, seed: int) -> list[Split]:
        """By the dataset's own scheme, with fewer folds if the training rows allow no more."""
        numbers = dataset.row_numbers[rows]
        if not is_distinct(numbers):
            # In a bag, copies of a row on both sides would favour settings that memorise.
            originals = rows[np.sort(np.unique(numbers, return_index=True)[1])]
            return [
                (rows[np.isin(numbers, dataset.row_numbers[train])], test)
                for train, test in self._inner_splits(dataset, originals, seed)
            ]
        training = replace(dataset, X=dataset.X[:, :0]).take(rows)
        for count in range(self.folds, 1, -1):
            with suppress(InputError):
                drawn = choose_resampling(Settings(1, count, seed), training).draw(training)
                return [(rows[train], rows[test]) for train, test, _ in each_fold(drawn)]
        raise InputError(
            f"{len(rows)} training rows cannot be divided again for tuning. Use fewer folds or "
            "larger train_sizes, or list the cell under skip."
        )

    def _scores(
        self, predictions: Predictions, dataset: Dataset, folds: Folds, owners: np.ndarray
    ) -> np.ndarray:
        """For each outer fold, a score over its inner ones, formed as a cell's is."""
        metric, size = self.metric, owners[-1] + 1
        assert metric.function
        positive = positive_class(dataset) if metric.has_positive else None
        tested = Tested(predictions, folds, dataset.y, dataset.classes, positive)
        values = metric.function(tested if metric.needs_predictions else tested.counts)
        defined = ~np.isnan(values)
        sums = np.bincount(owners[defined], values[defined], size)
        scores = ratio(sums, np.bincount(owners[defined], minlength=size))
        if metric.pools:
            pooled = tested.counts.merged(owners)
            lacks = ((tested.counts.actual > 0) != (pooled.actual > 0)[owners]).any(axis=1)
            scores = np.where(np.bincount(owners, lacks) > 0, metric.function(pooled), scores)
        return scores

    def _best(self, scores: np.ndarray, errors: list[str]) -> _Choice:
        if len(errors) == len(scores):
            raise InputError(f"every candidate failed, the first with {errors[0]}")
        if np.isnan(scores).all():
            raise InputError(
                f"{self.metric.name} is undefined for every candidate. Set another tuning metric."
            )
        merits = np.round(scores if self.metric.higher_is_better else -scores, _TIE_DECIMALS)
        best = int(np.nanargmax(merits))
        return _Choice(best, float(scores[best]), errors)

    def identity(self, dataset: Dataset) -> Any:
        return self._identity(dataset, (each.identity(dataset) for each in self.learners))

    def identity_on_any_data(self, dataset: Dataset) -> Any:
        return self._identity(
            dataset, (each.identity_on_any_data(dataset) for each in self.learners)
        )

    def _identity(self, dataset: Dataset, learners: Iterator[Any]) -> Any:
        metric = self.metric
        positive = positive_class(dataset) if metric.has_positive else None
        scoring = [
            metric.identity(),
            metric.higher_is_better,
            positive,
            metric.own and dataset.classes,
        ]
        shown = [[repr(settings), edges] for _, settings, edges in self.candidates]
        return ["tuned", VERSION, self.folds, roles_digest(dataset), scoring, [*learners], shown]

    def declines(self, dataset: Dataset) -> str | None:
        return next(filter(None, (each.declines(dataset) for each in self.learners)), None)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        inner = self.learners[0].seconds_for_candidates(self.learners, dataset)
        return 3e-4 + (self.folds - 1) * inner + self.learners[0].seconds_per_fold(dataset)

    def folds_per_batch(self, dataset: Dataset) -> int:
        return max(1, self.learners[0].folds_per_batch(dataset) // self.folds)

    def warm_up(self, singly: bool) -> None:
        for learner in self.learners:
            with suppress(Exception):  # a candidate may fail without its model failing
                learner.warm_up(singly)
        with suppress(Exception):
            self.learners[0].warm_up_candidates(self.learners)
