"""What a store lacks of a plan: folds that must be trained, and scores that need no training."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brainbench.experiment.conditions import UNCHANGED, Condition
from brainbench.experiment.config import MOST_FOLDS_IN_A_CELL
from brainbench.experiment.plan import Cell, Plan, Problem
from brainbench.metrics import Metric
from brainbench.metrics.predictions import concatenate
from brainbench.metrics.tested import Tested
from brainbench.resampling.folds import Place
from brainbench.store.assembly import pooled_key, pools_of
from brainbench.store.database import Failure, Store


@dataclass(eq=False)
class Work:
    """The folds that a cell still needs."""

    cell: Cell
    conditions: dict[str, Condition]  # by key: those that lack any of them
    places: list[Place]  # not yet handed out
    spent: float  # seconds, earlier runs included
    measured: float | None = None  # seconds a fold

    @property
    def guessed_seconds(self) -> float:
        return self.cell.guess * len(self.places)


def outstanding(plan: Plan, store: Store) -> tuple[list[Work], set[str]]:
    """The work, and the keys of cells that have timed out and would do so again."""
    failures, spent = store.failures(), store.work_seconds()
    work, timed_out = [], set()
    # Twins are computed once, unless they are scored differently, as by another positive class.
    distinct = {(cell.keys[0], *_scores_of(plan, cell.problem)): cell for cell in plan.cells[::-1]}
    for (key, *_), cell in distinct.items():
        conditions, places = {}, set()
        for part, condition in zip(cell.keys, plan.conditions, strict=True):
            if lacking := _to_train(plan, cell.problem, part, condition, store):
                conditions[part] = condition
                places |= lacking
        if not places:
            continue
        if key in failures and _would_time_out(cell, plan.config.time_limit, failures[key]):
            timed_out.add(key)
            continue
        # No charge for repeats that are not asked for, nor for folds that are to be done again.
        repeats = cell.problem.resampling.repeats
        stored = store.folds(key, MOST_FOLDS_IN_A_CELL if spent[key] else repeats)
        used = set(stored.places_where(stored.places[:, 0] <= repeats)) - places
        charged = spent[key] * len(used) / max(len(stored), 1)
        work.append(Work(cell, conditions, sorted(places), charged))
    return work[::-1], timed_out


def timeout(cell: Cell, limit: float) -> Failure:
    """Its message is also the record of how many repeats were too many."""
    repeats = cell.problem.resampling.repeats
    message = f"it passed the time limit of {limit:g} s for {repeats} repeat{'s' * (repeats > 1)}"
    return Failure("timeout", message, "", limit)


def _would_time_out(cell: Cell, limit: float | None, earlier: Failure) -> bool:
    """Whether the cell has neither more time nor fewer repeats than when it last timed out."""
    too_many = re.search(r"for (\d+) repeat", earlier.message)
    has_fewer = too_many and cell.problem.resampling.repeats < int(too_many[1])
    return 0 < (limit or 0) <= (earlier.time_limit or 0) and not has_fewer


def _scores_of(plan: Plan, problem: Problem) -> list[str]:
    """The keys of the metrics that need predictions."""
    return [problem.record.key_of(each) for each in plan.metrics if each.needs_predictions]


def _to_train(
    plan: Plan, problem: Problem, key: str, condition: Condition, store: Store
) -> set[Place]:
    repeats = problem.resampling.repeats
    folds = store.folds(key, repeats)
    scored = folds.has(_scores_of(plan, problem))
    must_keep = plan.save_predictions and condition == UNCHANGED
    if scored.sum() == repeats * problem.resampling.folds and not must_keep:
        return set()
    done = store.predicted_places(key, repeats)
    if not must_keep:
        done.update(folds.places_where(scored))
    return set(problem.resampling.places()) - done


def score_stored(plan: Plan, store: Store) -> None:
    """Store each metric that is lacking, and that follows from stored counts or predictions."""
    for cell in plan.cells:
        for key in cell.keys:
            for metric in plan.metrics:
                if metric.is_stored and metric.function:
                    score = _from_predictions if metric.needs_predictions else _from_counts
                    for name, places, values in list(score(cell.problem, key, metric, store)):
                        store.add_scores(key, places, {name: values})


_Scored = Iterator[tuple[str, list[Place], np.ndarray]]


def _from_counts(problem: Problem, key: str, metric: Metric, store: Store) -> _Scored:
    record, folds = problem.record, store.folds(key, problem.resampling.repeats)
    if len(folds) < record.protocol.repeats * record.protocol.folds:
        return  # a pool that lacks a fold would be stored as if it were whole
    assert metric.function
    counts = folds.counts(record.classes, record.positive)
    pools, places = pools_of(folds, counts, record), folds.places_where(slice(None))
    # First, since the cell counts as finished once the folds' own values are there.
    if pools is not None and not folds.has([name := pooled_key(metric, record)]).all():
        yield name, places, metric.function(counts.merged(pools))[pools]
    if not folds.has([name := record.key_of(metric)]).all():
        yield name, places, metric.function(counts)


def _from_predictions(problem: Problem, key: str, metric: Metric, store: Store) -> _Scored:
    dataset, repeats = problem.dataset, problem.resampling.repeats
    folds, name = store.folds(key, repeats), problem.record.key_of(metric)
    if (known := folds.has([name])).all():
        return
    assert metric.function
    lacking = set(folds.places_where(~known))
    kept = {place: each for place, _, each in store.predictions(key, repeats) if place in lacking}
    if kept:
        drawn = problem.resampling.draw(dataset, list(kept))
        predictions = concatenate(list(kept.values()))
        tested = Tested(predictions, drawn, dataset.y, dataset.classes, problem.record.positive)
        yield name, list(kept), metric.function(tested)
