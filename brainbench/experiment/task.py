"""A task is some folds of one cell. Every back end runs it through `evaluate`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from brainbench.data.dataset import Dataset
from brainbench.experiment.conditions import UNCHANGED, Condition
from brainbench.metrics import Metric
from brainbench.metrics.tested import Tested
from brainbench.models.learner import Batch, Learner, View
from brainbench.resampling.folds import Folds, Place, each_fold, make_folds
from brainbench.resampling.scheme import Resampling
from brainbench.store.database import Failure, Inputs
from brainbench.store.records import FoldResults, fold_rows, prediction_rows


@dataclass(frozen=True)
class Task:
    model_name: str
    learner: Learner
    resampling: Resampling
    places: list[Place]
    conditions: dict[str, Condition]  # by the keys of their results
    metrics: dict[str, Metric]  # likewise; those of the clock and of predictions
    positive: int | None = None
    kept_repeats: int = 0  # whose predictions are kept
    seconds_allowed: float | None = None

    @property
    def fits_singly(self) -> bool:
        """Whether fitted models must outlive their folds, to see changed test rows."""
        return any(
            each != UNCHANGED and not each.changes_training for each in self.conditions.values()
        )


class Job(NamedTuple):
    task: Task
    dataset: Dataset | None  # None only warms the model up


@dataclass(frozen=True)
class Outcome:
    result: dict[str, FoldResults] | Failure
    seconds: float = 0.0  # of wall time, start-up and compiling left out
    inputs: Inputs = field(default_factory=list)
    printed: str = ""


def evaluate(task: Task, dataset: Dataset) -> dict[str, FoldResults]:
    results = {}
    for key, folds, batch in _batches(task, dataset):
        tested = Tested(batch.predictions, folds, dataset.y, dataset.classes, task.positive)
        scores = {
            name: metric.function(tested) if metric.function else getattr(batch, metric.name)
            for name, metric in task.metrics.items()
        }
        repeats = task.kept_repeats if task.conditions[key] == UNCHANGED else 0
        kept = prediction_rows([place for place in task.places if place[0] <= repeats], tested)
        results[key] = FoldResults(fold_rows(task.places, tested, batch.details), scores, [*kept])
    return results


def _batches(task: Task, dataset: Dataset) -> Iterator[tuple[str, Folds, Batch]]:
    learner = task.learner
    folds = task.resampling.draw(dataset, task.places, learner.given_seed())
    # A condition must be alike for all models, so it ignores a seed that one of them was given.
    seeds = task.resampling.seeds(task.places).tolist()

    def view(condition: Condition) -> View:
        return lambda rows, fold: condition.test_values(dataset, rows, seeds[fold])

    views = {}
    for key, condition in task.conditions.items():
        if condition.changes_training:
            splits = [
                (condition.training_rows(dataset, train, seed), test)
                for (train, test, _), seed in zip(each_fold(folds), seeds, strict=True)
            ]
            changed = make_folds(splits, folds.seeds)
            yield key, changed, learner.predict_folds(dataset, changed)
        elif task.fits_singly:
            views[key] = view(condition)
        else:
            yield key, folds, learner.predict_folds(dataset, folds)
    if views:
        batches = learner.predict_views(dataset, folds, list(views.values()))
        yield from ((key, folds, batch) for key, batch in zip(views, batches, strict=True))
