"""Wall time of whole everyday commands, side by side with a script, Weka and an earlier release."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.commands import wall_seconds
from benchmarks.weka import fetch_jar
from brainbench.files import shipped_folder

DATA = str(shipped_folder() / "datasets" / "credit-g.arff")
SCRIPT = """
import sys
import pandas as pd
from scipy.io import arff
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
table = pd.DataFrame(arff.loadarff(sys.argv[1])[0])
X, y = pd.get_dummies(table.iloc[:, :-1]), table.iloc[:, -1].astype(str)
print(cross_val_score(DecisionTreeClassifier(), X, y, cv=StratifiedKFold(10, shuffle=True)).mean())
"""
Timer = Callable[[], float]


def brainbench(checkout: Path, work: Path, *arguments: object, fresh: str = "") -> Timer:
    """A command of the brainbench in `checkout`. Each time, `work / fresh` is removed first."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    if "cache" in fresh:
        environment["NUMBA_CACHE_DIR"] = str(work / "cache")
    command = [sys.executable, "-m", "brainbench", *map(str, arguments)]

    def timer() -> float:
        for name in fresh.split():
            shutil.rmtree(work / name, ignore_errors=True)
        return wall_seconds(command, env=environment, cwd=work)

    return timer


def side_by_side(timers: dict[str, Timer], rounds: int) -> None:
    """Medians of rounds in which all take turns, after one that is not counted."""
    times = [[timer() for timer in timers.values()] for _ in range(rounds + 1)][1:]
    medians = list(map(statistics.median, zip(*times, strict=True)))
    for name, seconds in zip(timers, medians, strict=True):
        print(f"{name:<44} {seconds:6.2f} s {seconds / medians[0]:6.2f}", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--work", type=Path, help="a folder that keeps the studies for next time")
    arguments = parser.parse_args()
    checkouts = {"earlier": arguments.earlier, "now": shipped_folder()}
    with tempfile.TemporaryDirectory() as scratch:
        places = {
            name: (checkout.resolve(), (arguments.work or Path(scratch)).resolve() / name)
            for name, checkout in checkouts.items()
            if checkout
        }
        for _, work in places.values():
            work.mkdir(parents=True, exist_ok=True)
        one_tree = "run", DATA, "--model", "j48", "--repeats", 1, "--out", "tree"
        weka = ["java", "-cp", str(fetch_jar()), "weka.classifiers.trees.J48", "-t", DATA, "-o"]
        timers = {
            "scikit-learn's tree in a script": lambda: wall_seconds(
                [sys.executable, "-c", SCRIPT, DATA]
            ),
            "Weka's command line": lambda: wall_seconds(weka),
        }
        for name, place in places.items():
            timers[f"j48, {name}"] = brainbench(*place, *one_tree, fresh="tree")
            timers[f"j48 on its first run, {name}"] = brainbench(
                *place, *one_tree, fresh="tree cache"
            )
        side_by_side(timers, arguments.rounds)
        # The earlier release's `quick`, so that both do the same study.
        quick = (arguments.earlier or shipped_folder()).resolve() / "configs" / "quick.yaml"
        for title, command in {
            "models": ["models"],
            "j48 again, with nothing to do": one_tree,
            "quick again, with nothing to do": ["run", quick, "--out", "quick"],
            "stats on quick": ["stats", "quick"],
        }.items():
            timers = {
                f"{title}, {name}": brainbench(*place, *command) for name, place in places.items()
            }
            side_by_side(timers, arguments.rounds)


if __name__ == "__main__":
    main()
