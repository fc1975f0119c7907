"""What the runner costs and survives. Each check runs the real command."""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import run_command, wall_seconds
from brainbench.data.dataset import Attribute, Dataset
from brainbench.experiment.conditions import UNCHANGED
from brainbench.experiment.task import Task, evaluate
from brainbench.files import shipped_folder
from brainbench.metrics import SCORES, STANDARD
from brainbench.models import learner_class
from brainbench.resampling.cross_validation import CrossValidation

SHIPPED = str(shipped_folder() / "datasets" / "*.arff")
KILLS = 20
TREE = "sklearn.tree.DecisionTreeClassifier"
CROSS_VALIDATE = """
import glob, sys, brainbench
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeClassifier
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
for path in glob.glob(sys.argv[1]):
    data = brainbench.load_dataset(path)
    splits = [(train, test) for train, test, _ in each_fold(CrossValidation().draw(data))]
    cross_validate(DecisionTreeClassifier(), data.X, data.y, cv=splits, n_jobs=2)
"""
READ_ALL = "import glob, sys, brainbench; [*map(brainbench.load_dataset, glob.glob(sys.argv[1]))]"


def _metrics(out: Path) -> pd.DataFrame:
    return pd.read_csv(out / "folds.csv")[["dataset", "model", "repeat", "fold", *SCORES]]


def kills(folder: Path, data: str) -> None:
    """SIGKILL at seeded moments, resumed each time, against clean runs on one and two workers."""
    forest = {"model": "sklearn.ensemble.RandomForestClassifier", "params": {"n_estimators": 20}}
    config = {"datasets": data, "models": ["j48", "knn", "mesh", "recall_network", forest]}
    two = wall_seconds(run_command(folder, config, "two"))
    one = wall_seconds(run_command(folder, config, "one", jobs=1))
    command = run_command(folder, config, "killed")
    idle = wall_seconds(run_command(folder, config, "two"))
    moments, landed = random.Random(1), 0
    for _ in range(KILLS):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            with suppress(subprocess.TimeoutExpired):
                run.wait(moments.uniform(0.8 * idle, 3 * idle))
            landed += run.poll() is None
            run.kill()
    last = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    clean = _metrics(folder / "two")
    print(f"{len(clean)} folds, in {one:.1f} s on one worker and {two:.1f} s on two")
    print(f"Same metrics on one worker: {clean.equals(_metrics(folder / 'one'))}")
    print(f"Same metrics after {landed} kills: {clean.equals(_metrics(folder / 'killed'))}")
    print("The last run:", *(line for line in last.splitlines() if "to compute" in line))


def workers(folder: Path, data: str) -> None:
    """Two workers against one."""
    config = {"datasets": data, "models": ["j48", "knn", "naive_bayes", "mlp", "svm"]}
    config["models"] += ["boosted_recall_network", "modular_network", "implicit_memory"]
    wall_seconds(run_command(folder, config | {"repeats": 1, "folds": 2}, "compile"))
    one, two = (wall_seconds(run_command(folder, config, f"{n}", jobs=n)) for n in (1, 2))
    print(f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast")


def cheap(folder: Path, data: str) -> None:
    """A cheap scikit-learn model against `cross_validate(n_jobs=2)` on the same folds."""
    ours = wall_seconds(run_command(folder, {"datasets": data, "models": TREE}, "tree"))
    theirs = wall_seconds([sys.executable, "-c", CROSS_VALIDATE, data])
    print(f"brainbench {ours:.1f} s, cross_validate {theirs:.1f} s: {theirs / ours:.2f} as fast")


def rerun(folder: Path, data: str) -> None:
    """Running a finished study again, against only reading its data."""
    config = {"datasets": data, "models": ["zero_r", "one_r", "naive_bayes", "binary_dynamics"]}
    command = run_command(folder, config, "study")
    first, again = wall_seconds(command), wall_seconds(command)
    reading = wall_seconds([sys.executable, "-c", READ_ALL, data])
    print(f"First run {first:.1f} s; again {again:.1f} s; reading the data {reading:.1f} s")


def _large_task(model: str, rows: int) -> tuple[float, float]:
    """CPU seconds and peak gigabytes of a task of two folds, in a process of its own."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, 40))
    signal = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 35] + 0.5 * rng.standard_normal(rows)
    X[:, 30:] = np.digitize(X[:, 30:], [-1, 0, 1])
    attributes = tuple(Attribute(f"x{n}", tuple("abcd") if n >= 30 else None) for n in range(40))
    y, target = np.digitize(signal, [-1, 1]).astype(np.int32), Attribute("class", tuple("abc"))
    metrics = {metric.name: metric for metric in STANDARD if metric.is_stored}
    task = Task(
        model, learner_class(model)(), CrossValidation(), [(1, 1), (1, 2)], {"": UNCHANGED}, metrics
    )
    evaluate(task, Dataset("", X[:100], y[:100], attributes, target))
    started = time.process_time()
    evaluate(task, Dataset("", X, y, attributes, target))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # kB on Linux
    return time.process_time() - started, peak


def large(folder: Path, data: str) -> None:
    """Time and memory at 70,000 and 700,000 made-up rows of 40 attributes."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for model in ("naive_bayes", "j48", "recall_network"):
            (small, _), (big, peak) = fresh.map(_large_task, [model] * 2, [70_000, 700_000])
            print(f"{model}: {small:.2f} s, then {big:.2f} s ({big / small:.1f} ×), {peak:.2f} GB")


def main() -> None:
    checks = {check.__name__: check for check in (kills, workers, cheap, rerun, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="+", choices=checks)
    parser.add_argument("--data", default=SHIPPED, help="a glob (default: the shipped datasets)")
    arguments = parser.parse_args()
    for name in arguments.checks:
        print(checks[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            checks[name](Path(folder), str(Path(arguments.data).absolute()))


if __name__ == "__main__":
    main()
