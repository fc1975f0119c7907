"""`random_forest` beside scikit-learn's forest and Intel's, or on ten times the rows.

The peers get nominal values as their codes, which is quickest for them, and as many attributes a
node as we draw. Intel's forest has no entropy, so it uses Gini's index, on its default 256 bins.
Their times cover fitting and `predict_proba`; ours also covers the folds and the metrics.
"""

import argparse
import dataclasses
import math
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import harness
from brainbench.data.dataset import Dataset
from brainbench.models.weka.random_forest.learner import RandomForestLearner
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold

#: It runs in the peer's own Python, and prints the mean CPU time of a fold.
PEER = """
import importlib, sys, time
import numpy as np
package, criterion, file, cap = sys.argv[1:]
Forest = importlib.import_module(f"{package}.ensemble").RandomForestClassifier
data = dict(np.load(file))
X, y, seconds = data["X"], data["y"], []
drawn = X.shape[1].bit_length()
forest = Forest(100, criterion=criterion, max_features=drawn, n_jobs=1, random_state=1)
forest.fit(X[data["train0"][:100]], y[data["train0"][:100]]).predict_proba(X[:9])
while len(seconds) < 10 and sum(seconds) < float(cap):
    train, test = data[f"train{len(seconds)}"], data[f"test{len(seconds)}"]
    started = time.process_time()
    forest.fit(X[train], y[train]).predict_proba(X[test])
    seconds.append(time.process_time() - started)
if package == "sklearnex" and not hasattr(forest, "_onedal_estimator"):
    sys.exit("scikit-learn-intelex fell back on scikit-learn.")
print(np.mean(seconds))
"""


def beside_peers(arguments: argparse.Namespace) -> None:
    peers = {"scikit-learn": [sys.executable, "-c", PEER, "sklearn", "entropy"]}
    if arguments.intel:
        peers["scikit-learn-intelex"] = [arguments.intel, "-c", PEER, "sklearnex", "gini"]
    ratios: dict[str, dict[str, float]] = {name: {} for name in (*peers, "the faster")}
    print(f"{'ms a fold':<20}", *(f"{name:>22}" for name in ("brainbench", *peers)))
    for _, dataset in harness.chosen_datasets(arguments):
        if dataset.missing_values:
            continue
        arrays = {"X": dataset.X, "y": dataset.y}
        for fold, (train, test, _) in enumerate(each_fold(CrossValidation(1).draw(dataset))):
            arrays |= {f"train{fold}": train, f"test{fold}": test}
        ours, theirs = harness.timed(RandomForestLearner(), dataset, 1)[1] / 10, []
        with tempfile.TemporaryDirectory() as folder:
            np.savez(file := Path(folder, "data.npz"), **arrays)
            for command in peers.values():
                theirs.append(float(subprocess.check_output([*command, file, str(arguments.cap)])))
        for name, seconds in zip(ratios, [*theirs, min(theirs)], strict=True):
            ratios[name][dataset.name] = seconds / ours
        print(
            f"{dataset.name:<20}", *(f"{each * 1e3:22.1f}" for each in (ours, *theirs)), flush=True
        )
    for name, own in ratios.items():
        print(harness.summarise_ratios(own, name))


def enlarged(dataset: Dataset, factor: int) -> Dataset:
    """Rows drawn with replacement. Copies would add no node, so one value in ten is another row's.

    Numbers are also blurred by a thousandth of their spread, which makes them all distinct.
    """
    generator, size = np.random.default_rng(0), factor * len(dataset.y)
    larger = dataset.take(generator.integers(len(dataset.y), size=size))
    for column, source, levels in zip(larger.X.T, dataset.X.T, dataset.levels, strict=True):
        changed = np.flatnonzero(generator.random(size) < 0.1)
        column[changed] = generator.choice(source, len(changed))
        if not levels and not np.isnan(source).all():
            column += generator.normal(0, np.nanstd(source) / 1000, size)
    return dataclasses.replace(larger, file_rows=None)


def one_fold(dataset: Dataset, factor: int, trees: int, keeps: bool) -> tuple[float, float, float]:
    """CPU seconds, and the process's peak memory in MB after and before the forest."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10  # as Linux counts

    learner, dataset = RandomForestLearner(trees=trees), enlarged(dataset, factor)
    learner.warm_up(keeps)
    folds = CrossValidation(1).draw(dataset, [(1, 1)], 1)
    before, started = peak(), time.process_time()
    if keeps:
        learner.predict(learner.fit(dataset, folds.train_rows, 1), dataset.X[folds.test_rows])
    else:
        learner.predict_folds(dataset, folds)
    return time.process_time() - started, peak(), before


def growth(arguments: argparse.Namespace) -> None:
    for _, dataset in harness.chosen_datasets(arguments):
        with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
            small, large = (
                pool.apply(one_fold, (dataset, factor, arguments.trees, arguments.keep))
                for factor in (1, 10)
            )
        n_rows = len(dataset.y)
        print(
            f"{dataset.name}, {n_rows} to {10 * n_rows} rows: "
            f"{small[0]:.2f} to {large[0]:.2f} s, {large[0] / small[0]:.1f} times; "
            f"the forest adds {small[1] - small[2]:.0f} to {large[1] - large[2]:.0f} MB; "
            f"peak {large[1]:.0f} MB; "
            f"n log n grows {10 * math.log(10 * n_rows) / math.log(n_rows):.1f} times",
            flush=True,
        )


def main() -> None:
    parser = harness.dataset_parser(__doc__, ["random_forest"])
    parser.add_argument("--intel", help="a Python that has scikit-learn-intelex")
    parser.add_argument("--cap", type=float, default=math.inf, help="a peer's seconds a dataset")
    parser.add_argument(
        "--growth", action="store_true", help="time one fold, and ten times its rows"
    )
    parser.add_argument("--trees", type=int, default=100, help="for --growth")
    parser.add_argument(
        "--keep", action="store_true", help="for --growth: keep the trees, as `fit` does"
    )
    arguments = parser.parse_args()
    (growth if arguments.growth else beside_peers)(arguments)


if __name__ == "__main__":
    main()
