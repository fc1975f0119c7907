"""What the model benchmarks share: choosing datasets, timing a cell, and comparing folds."""

import argparse
import dataclasses
import math
import statistics
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from brainbench.data.api import load_dataset
from brainbench.data.dataset import Dataset
from brainbench.metrics import SCORES
from brainbench.models.learner import Learner
from brainbench.resampling.cross_validation import CrossValidation
from tests.scoring import fold_scores

TIMING_SUITE = (
    *("iris", "sonar", "crx", "diabetes", "vehicle", "hiv746Data"),
    *("semeion", "segment", "hypothyroid", "spambase", "mushroom", "letter"),
)
WEKA_METRICS = SCORES[:6]
SHORTEST_TIMING = 0.05  # seconds; a quicker cell is run again, and the median taken


def dataset_parser(description: str | None, models: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="a folder of .arff or .arff.gz files")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--datasets", type=lambda text: text.split(","), help="names, with commas")
    which.add_argument(
        "--suite", dest="datasets", action="store_const", const=TIMING_SUITE, help="timing suite"
    )
    parser.add_argument("--model", nargs="+", action="extend", required=True, choices=list(models))
    return parser


def chosen_datasets(arguments: argparse.Namespace) -> Iterator[tuple[Path, Dataset]]:
    files = sorted([*arguments.folder.glob("*.arff"), *arguments.folder.glob("*.arff.gz")])
    paths = {path.name.removesuffix(".gz").removesuffix(".arff"): path for path in files}
    names = arguments.datasets or list(paths)
    if absent := [name for name in names if name not in paths] or not names:
        wanted = f" for {', '.join(absent)}" if names else ""
        raise SystemExit(f"{arguments.folder} has no ARFF file{wanted}.")
    for name in names:
        yield paths[name], load_dataset(paths[name], leaks="keep")


def evaluate(model: Learner, dataset: Dataset, repeats: int) -> np.ndarray:
    """Weka's six metrics of each fold."""
    folds = CrossValidation(repeats=repeats).draw(dataset, seed=model.given_seed())
    predictions = model.predict_folds(dataset, folds).predictions
    return fold_scores(predictions, dataset, folds)[:, : len(WEKA_METRICS)]


def timed(model: Learner, dataset: Dataset, repeats: int) -> tuple[np.ndarray, float]:
    """`evaluate`, and its CPU time. Each run has a new `Dataset`, so it sorts for itself."""
    some = np.linspace(0, len(dataset.y) - 1, min(30, len(dataset.y))).astype(int)
    sample = dataclasses.replace(dataset, X=dataset.X[some], y=dataset.y[some])
    evaluate(model, sample, min(repeats, 2))  # loads the kernels
    timings: list[float] = []
    while sum(timings) < SHORTEST_TIMING:
        fresh = dataclasses.replace(dataset)
        started = time.process_time()
        scores = evaluate(model, fresh, repeats)
        timings.append(time.process_time() - started)
    return scores, statistics.median(timings)


def same_folds(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each fold, whether all its metrics agree, to six decimals."""
    return np.isclose(ours, theirs, rtol=1e-7, atol=1e-6, equal_nan=True).all(axis=1)


def summarise_ratios(ratios: dict[str, float], peer: str) -> str:
    """`ratios` holds the peer's time over ours for each dataset, or NaN where there is none."""
    known = {name: ratio for name, ratio in ratios.items() if not math.isnan(ratio)}
    if not known:
        return f"no timing of {peer}"
    worst = min(known, key=known.__getitem__)
    return (
        f"{statistics.geometric_mean(known.values()):.1f} times as fast as {peer} "
        f"(geometric mean of {len(known)}; least {known[worst]:.1f}, on {worst})"
    )
