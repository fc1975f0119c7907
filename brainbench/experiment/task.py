"""A task is some folds of one cell. Every back end runs it through `evaluate`."""

import itertools
import time
from dataclasses import dataclass, field

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.experiment.folds import Place, Resampling
from brainbench.experiment.noise import NoiseSweep, add_noise
from brainbench.metrics import METRICS, SCORES
from brainbench.metrics.scoring import score_folds
from brainbench.models.learner import Folds, Learner, Predictions, each_fold
from brainbench.store.database import Failure, FoldResults

SUM_TOLERANCE = 1e-3  # of a row of probabilities; float32 models are far within it


@dataclass(frozen=True)
class Task:
    model_name: str
    learner: Learner
    resampling: Resampling
    places: list[Place]
    noise: list[NoiseSweep] = field(default_factory=list)
    save_predictions: bool = False
    seconds_allowed: float | None = None


@dataclass(frozen=True)
class Outcome:
    result: list[FoldResults] | Failure  # for clean test rows, then for each level of noise
    seconds: float = 0.0  # of wall time, start-up and compiling left out
    printed: str = ""


def evaluate(task: Task, dataset: Dataset) -> list[FoldResults]:
    folds = task.resampling.draw(dataset, task.places, task.learner.given_seed())
    if task.noise:
        answers = _predict_under_noise(task, dataset, folds)
    else:
        answers = [task.learner.predict_folds(dataset, folds)]
    results = []
    for index, predictions in enumerate(answers):
        _check(predictions.probabilities, (len(folds.test_rows), dataset.n_classes))
        keep = task.save_predictions and index == 0
        kept = _prediction_rows(task, folds, predictions) if keep else []
        results.append(FoldResults(_fold_rows(task, dataset, folds, predictions), kept))
    return results


def _predict_under_noise(task: Task, dataset: Dataset, folds: Folds) -> list[Predictions]:
    """Each fold is trained once, and answers its test rows clean and at every level."""
    shape = len(folds.test_rows), dataset.n_classes
    fit_seconds = np.empty(len(task.places))
    conditions = [None, *task.noise]
    answers = [Predictions(np.empty(shape), fit_seconds, fit_seconds.copy()) for _ in conditions]
    # Noise must be alike for all models, so it ignores a seed that one of them was given.
    noise_seeds = task.resampling.seeds(task.places)
    for index, (train, test, seed) in enumerate(each_fold(folds)):
        started = time.process_time()
        learned = task.learner.learn(dataset, train, seed)
        fit_seconds[index] = time.process_time() - started
        rows = slice(*folds.test_bounds[index : index + 2])
        for noise, predictions in zip(conditions, answers, strict=True):
            X = dataset.X[test]
            if noise:
                X = add_noise(noise, X, dataset.levels, noise_seeds[index])
            started = time.process_time()
            predictions.probabilities[rows] = task.learner.answer(learned, X)
            predictions.predict_seconds[index] = time.process_time() - started
    return answers


def _check(probabilities: np.ndarray, shape: tuple[int, int]) -> None:
    if probabilities.shape != shape:
        raise ValueError(f"the probabilities have the shape {probabilities.shape}, not {shape}")
    sums = probabilities @ np.ones(shape[1])
    if not np.isfinite(sums).all():
        raise ValueError("the model returned NaN or infinity as a probability")
    if probabilities.min() < 0 or ((abs(sums - 1) > SUM_TOLERANCE) & (sums != 0)).any():
        raise ValueError("the model's probabilities are negative, or a row's do not sum to 1")


def _fold_rows(
    task: Task, dataset: Dataset, folds: Folds, predictions: Predictions
) -> list[tuple[object, ...]]:
    scored = score_folds(predictions.probabilities, dataset.y, folds)
    columns = dict(zip(SCORES, scored.scores.T, strict=True)) | predictions._asdict()
    counts = scored.confusion.astype("<i4").tobytes()
    ends = (scored.confusion_bounds * scored.confusion.strides[0]).tolist()
    labelled = np.add.reduceat(dataset.y[folds.test_rows] >= 0, folds.test_bounds[:-1])
    return list(
        zip(
            *zip(*task.places, strict=True),
            *(columns[name].tolist() for name in METRICS),
            np.diff(folds.train_bounds).tolist(),
            labelled.tolist(),
            [counts[start:end] for start, end in itertools.pairwise(ends)],
            strict=True,
        )
    )


def _prediction_rows(
    task: Task, folds: Folds, predictions: Predictions
) -> list[tuple[int, int, bytes, bytes]]:
    rows = np.split(folds.test_rows.astype("<i4"), folds.test_bounds[1:-1])
    shares = np.split(predictions.probabilities.astype("<f8"), folds.test_bounds[1:-1])
    return [
        (*place, numbers.tobytes(), probabilities.tobytes())
        for place, numbers, probabilities in zip(task.places, rows, shares, strict=True)
    ]
