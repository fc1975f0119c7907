"""Tuning beside `GridSearchCV` over scikit-learn's nearest model: ten outer folds of five inner.

scikit-learn gets its data imputed and one-hot encoded beforehand, off the clock, and works out
accuracy alone. brainbench's time covers drawing both kinds of folds, and all its metrics.
"""

import dataclasses
import json
import statistics
import time
import warnings
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import harness
from benchmarks.versus_sklearn import PEERS, all_numbers
from brainbench.data.dataset import Dataset
from brainbench.metrics import METRICS
from brainbench.models import learner_class
from brainbench.models.learner import Learner
from brainbench.models.meta.tuned import Candidate, Tuned
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold, some_folds
from tests.scoring import fold_scores

OUTER, INNER = 10, 5
LINE = "{:<24} {:<6} {:>10} {:>9} {:>7} {:>8}  {}"
Grid = dict[str, list[Any]]


class Contest(NamedTuple):
    params: dict[str, Any]
    grid: Grid
    peer: BaseEstimator
    peer_grid: Grid


_COSTS, _GAMMAS = [0.1, 1.0, 10.0, 100.0, 1000.0], [0.001, 0.01, 0.1, 1.0]
_KS, _LEAVES = [1, 3, 5, 7, 9, 11, 15, 21], [1, 2, 5, 10]
CONTESTS = {
    "svm": Contest(
        {"scale": True},
        {"C": _COSTS, "gamma": _GAMMAS},
        make_pipeline(MinMaxScaler(), SVC()),
        {"svc__C": _COSTS, "svc__gamma": _GAMMAS},
    ),
    "knn": Contest({}, {"k": _KS}, PEERS["knn"], {"kneighborsclassifier__n_neighbors": _KS}),
    "j48": Contest(
        {},
        {"confidence": [0.01, 0.05, 0.1, 0.25, 0.5], "min_leaf": _LEAVES},
        PEERS["j48"],
        {"ccp_alpha": [0.03, 0.01, 0.003, 0.001, 0.0], "min_samples_leaf": _LEAVES},
    ),
}


def peer_seconds(contest: Contest, dataset: Dataset, cap: float) -> tuple[float, str]:
    """The CPU time of the whole nested search, and what it was scaled up from, if anything."""
    X, y, grid = all_numbers(dataset), dataset.y, contest.peer_grid
    outer = [fold[:2] for fold in each_fold(CrossValidation(repeats=1).draw(dataset))]
    inner = StratifiedKFold(INNER, shuffle=True, random_state=0)
    train = outer[0][0]
    first = [next(inner.split(train, y[train]))]
    size = len(list(product(*grid.values())))

    def on_one_inner_fold(grids: list[Grid]) -> float:
        started = time.process_time()
        GridSearchCV(contest.peer, grids, cv=first, refit=False, error_score="raise").fit(
            X[train], y[train]
        )
        return time.process_time() - started

    # A diagonal of the grid, which has every value of every parameter.
    diagonal = [
        {name: [values[index % len(values)]] for name, values in grid.items()}
        for index in range(max(map(len, grid.values())))
    ]
    one_fold = on_one_inner_fold(diagonal) * size / len(diagonal)
    if one_fold > 4 * cap:
        return one_fold * INNER * OUTER, f"{len(diagonal)} fits"
    if one_fold * INNER > cap:
        return on_one_inner_fold([grid]) * INNER * OUTER, f"{size} fits"
    count, started = int(min(cap / (one_fold * INNER), OUTER)), time.process_time()
    search = GridSearchCV(contest.peer, grid, cv=inner, error_score="raise")
    cross_validate(search, X, y, cv=outer[:count], error_score="raise")
    seconds = (time.process_time() - started) * OUTER / count
    return seconds, f"{count} of {OUTER} outer folds" if count < OUTER else ""


def own_seconds(learner: Learner, dataset: Dataset, count: int) -> float:
    """Scaled up from `count` outer folds. Each run has a new `Dataset`, so it sorts for itself."""
    timings: list[float] = []
    while sum(timings) < harness.SHORTEST_TIMING:
        fresh, started = dataclasses.replace(dataset), time.process_time()
        folds = some_folds(CrossValidation(repeats=1).draw(fresh), np.arange(count))
        fold_scores(learner.predict_folds(fresh, folds).predictions, fresh, folds)
        timings.append(time.process_time() - started)
    return statistics.median(timings) * OUTER / count


def learners(name: str) -> tuple[Learner, Learner]:
    """The plain model and the tuned one, with their kernels loaded."""
    params, grid, *_ = CONTESTS[name]
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    candidates = [Candidate(learner_class(name)(**params, **point), point, []) for point in points]
    tuned = Tuned(candidates, INNER, METRICS["accuracy"])
    tuned.warm_up(singly=False)
    own_seconds(tuned, next(tuned._samples()), OUTER)
    return learner_class(name)(**params), tuned


def main() -> None:
    parser = harness.dataset_parser(__doc__, CONTESTS)
    for option, side in (("--cap", "scikit-learn"), ("--own-cap", "brainbench")):
        text = f"give {side} about this long on a cell, and scale up from the fits that it allows"
        parser.add_argument(option, type=float, default=np.inf, metavar="SECONDS", help=text)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="reuse scikit-learn's timings")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # of classes with fewer rows than folds
    keep = arguments.keep
    kept = json.loads(keep.read_text()) if keep and keep.exists() else {}
    models = {name: learners(name) for name in arguments.model}
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    costs = defaultdict(list)
    print(LINE.format("dataset", "model", "sklearn s", "tuned s", "ratio", "× plain", "scaled up"))
    for _, dataset in harness.chosen_datasets(arguments):
        for name, (plain, tuned) in models.items():
            key = f"{dataset.name} {name} {arguments.cap}"
            if key not in kept:
                kept[key] = peer_seconds(CONTESTS[name], dataset, arguments.cap)
            if keep:
                keep.write_text(json.dumps(kept, indent=1))
            theirs, sample = kept[key]
            untuned = own_seconds(plain, dataset, OUTER)
            guess = untuned * tuned.seconds_per_fold(dataset) / plain.seconds_per_fold(dataset)
            count = int(np.clip(OUTER * arguments.own_cap / guess, 1, OUTER))
            ours = own_seconds(tuned, dataset, count)
            ratios[name][dataset.name] = theirs / ours
            costs[name].append(ours / untuned)
            notes = [f"scikit-learn from {sample}"] if sample else []
            notes += [f"brainbench from {count} of {OUTER} outer folds"] if count < OUTER else []
            figures = (
                f"{theirs:.2f}",
                f"{ours:.4f}",
                f"{theirs / ours:.1f}",
                f"{ours / untuned:.1f}",
            )
            print(LINE.format(dataset.name, name, *figures, "; ".join(notes)).rstrip(), flush=True)
    print()
    for name in models:
        print(f"{name}: {harness.summarise_ratios(ratios[name], 'GridSearchCV')}")
        print(f"{name}: tuning costs {statistics.geometric_mean(costs[name]):.1f} plain models")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
