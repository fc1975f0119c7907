"""`svm` and `smo` beside scikit-learn's SVC on the same prepared data: agreement, time, memory.

Our time covers drawing the folds, preparing them and the metrics. SVC's covers only `fit` and
`predict`. The peak is the process's highest resident memory so far, so ask for one dataset to
see its own.
"""

import argparse
import resource
import time
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from benchmarks import harness
from brainbench.data.dataset import Dataset
from brainbench.models import learner_class
from brainbench.models.filters.indicators import expand
from brainbench.models.filters.scaling import to_unit_range
from brainbench.models.support_vectors.kernels import KINDS
from brainbench.models.support_vectors.learner import SupportVectorLearner
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import Place, each_fold

LINE = "{:<40} {:<5} {:>13} {:>9} {:>9} {:>7} {:>8}  {}"


class PeerRun(NamedTuple):
    same: int  # predictions
    compared: int
    folds: int
    seconds: float


def run_peer(
    model: SupportVectorLearner, dataset: Dataset, places: list[Place], cap: float
) -> PeerRun:
    """SVC on one fold after another, until `cap` seconds are used."""
    expanded = expand(dataset.X, dataset.levels)
    same = compared = folds = 0
    seconds = 0.0
    for train, test, seed in each_fold(CrossValidation().draw(dataset, places)):
        if seconds >= cap:
            break
        fitted = model.fit(dataset, train, seed)
        fill, ranges, function = fitted.preparation
        points = to_unit_range(expanded, fill, ranges)
        # SVC gives a tie to the lowest label, so the labels follow the model's order for ties.
        classes = fitted.machines.classes
        classes = classes if model.ranks_by_appearance else classes[::-1]
        labels = (dataset.y[train, None] == classes).argmax(axis=1)
        peer = SVC(kernel=KINDS[function.kind], gamma=function.gamma)
        started = time.process_time()
        theirs = peer.fit(points[train], labels).predict(points[test]) if len(classes) > 1 else 0
        seconds += time.process_time() - started
        ours = model.predict(fitted, dataset.X[test]).decided()
        same += int((classes[theirs] == ours).sum())
        compared += len(test)
        folds += 1
    return PeerRun(same, compared, folds, seconds)


def parse_arguments() -> argparse.Namespace:
    parser = harness.dataset_parser(__doc__, ["svm", "smo"])
    parser.add_argument("--repeats", type=int, default=10, help="of 10 folds each (default 10)")
    parser.add_argument(
        "--cap",
        type=float,
        default=5,
        metavar="SECONDS",
        help="start no more of SVC's folds after this long, and scale up (default 5; 0 for no SVC)",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    print(LINE.format("dataset", "model", "same", "SVC s", "our s", "ratio", "peak MB", ""))
    for name in arguments.model:
        model = learner_class(name)()
        ratios, runs, total = {}, [], 0.0
        for _, dataset in harness.chosen_datasets(arguments):
            _, seconds = harness.timed(model, dataset, arguments.repeats)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            places = CrossValidation(arguments.repeats).places()
            run = run_peer(model, dataset, places, arguments.cap)
            peer_seconds = run.seconds * len(places) / run.folds if run.folds else np.nan
            ratios[dataset.name] = ratio = peer_seconds / seconds
            runs.append(run)
            total += seconds
            note = f"SVC scaled up from {run.folds} folds" if 0 < run.folds < len(places) else ""
            figures = f"{run.same}/{run.compared}", f"{peer_seconds:.3f}", f"{seconds:.3f}"
            print(LINE.format(dataset.name, name, *figures, f"{ratio:.1f}", peak, note), flush=True)
        same, compared = sum(run.same for run in runs), sum(run.compared for run in runs)
        print(
            f"{name}: {total:.1f} s; {harness.summarise_ratios(ratios, 'SVC')}; "
            f"{same:,} of {compared:,} predictions are the same"
        )


if __name__ == "__main__":
    main()
