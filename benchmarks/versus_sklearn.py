"""brainbench beside scikit-learn's nearest model under `cross_validate`, on the same folds.

scikit-learn gets its data imputed and one-hot encoded beforehand, off the clock, and works out
accuracy alone. brainbench's time covers drawing the folds and all its metrics.
"""

import time
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks import harness
from brainbench.data.dataset import Dataset
from brainbench.models import estimator_class
from brainbench.models.learner import each_fold
from brainbench.resampling.cross_validation import CrossValidation

PEERS = {
    "j48": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "knn": make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
    "naive_bayes": GaussianNB(),
    "svm": SVC(gamma="auto"),
}
LINE = "{:<28} {:<12} {:>10} {:>10} {:>7} {:>10} {:>7}  {}"


def all_numbers(dataset: Dataset) -> np.ndarray:
    frame = pd.get_dummies(dataset.frame(), dtype=float)
    return np.ascontiguousarray(frame.fillna(frame.mean()).fillna(0))


def cross_validated(
    estimator: BaseEstimator, X: object, dataset: Dataset, repeats: int, cap: float
) -> tuple[float, bool]:
    """The CPU time of all the folds, and whether it was scaled up from fewer."""
    splits = [fold[:2] for fold in each_fold(CrossValidation(repeats=repeats).draw(dataset))]

    def seconds(count: int) -> float:
        started = time.process_time()
        cross_validate(estimator, X, dataset.y, cv=splits[:count], error_score="raise")
        return time.process_time() - started

    warm_up = seconds(1)
    count = int(np.clip(cap / warm_up, 1, len(splits)))
    return seconds(count) * len(splits) / count, count < len(splits)


def main() -> None:
    parser = harness.dataset_parser(__doc__, PEERS)
    parser.add_argument("--repeats", type=int, default=10, help="of 10 folds each (default 10)")
    parser.add_argument(
        "--cap",
        type=float,
        default=np.inf,
        metavar="SECONDS",
        help="give cross_validate about this long on a cell, and scale up from the folds that fit",
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    limits = arguments.repeats, arguments.cap
    by_runner, by_fit = defaultdict(dict), defaultdict(dict)
    print(LINE.format("dataset", "model", "sklearn s", "runner s", "ratio", "fit s", "ratio", ""))
    for _, dataset in harness.chosen_datasets(arguments):
        numbers = all_numbers(dataset)
        for name in arguments.model:
            model = estimator_class(name)()
            theirs, scaled = cross_validated(PEERS[name], numbers, dataset, *limits)
            runner = harness.timed(model.learner, dataset, arguments.repeats)[1]
            X = dataset.frame() if dataset.levels.any() else dataset.X
            fit, also_scaled = cross_validated(model, X, dataset, *limits)
            by_runner[name][dataset.name] = theirs / runner
            by_fit[name][dataset.name] = theirs / fit
            figures = [f"{theirs:.4f}"]
            for seconds in (runner, fit):
                figures += [f"{seconds:.4f}", f"{theirs / seconds:.1f}"]
            note = "scaled up from fewer folds" if scaled or also_scaled else ""
            print(LINE.format(dataset.name, name, *figures, note).rstrip(), flush=True)
    print()
    for name in arguments.model:
        for door, ratios in (("in a study", by_runner), ("under cross_validate", by_fit)):
            print(f"{name} {door}: {harness.summarise_ratios(ratios[name], 'scikit-learn')}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
