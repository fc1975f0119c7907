"""The boosted Recall Network beside the paper's baselines, and beside scikit-learn's forests.

`--halves` is a CSV file with the columns `dataset` and `half`. Only the datasets of the `report`
half are used, since the model's defaults were chosen on the others.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from brainbench.data.api import load_dataset
from brainbench.data.dataset import Dataset
from brainbench.models import learner_class
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from brainbench.stats.holm import holm

OURS = "boosted_recall_network"
BASELINES = ("recall_network", "one_r", "naive_bayes", "knn", "j48", "mlp", "svm")
FORESTS = {
    "random_forest": RandomForestClassifier,
    "hist_gradient_boosting": HistGradientBoostingClassifier,
}


def paired(table: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    """Ours against each rival, on the datasets that both have, with Wilcoxon's test and Holm's."""
    lines = {}
    for rival in rivals:
        both = table[[OURS, rival]].dropna()
        lead = (both[OURS] - both[rival]).round(9)
        lines[rival] = {
            "datasets": len(both),
            "ours": both[OURS].mean(),
            "theirs": both[rival].mean(),
            "difference": lead.mean(),
            "higher": (lead > 0).sum(),
            "lower": (lead < 0).sum(),
            "p": wilcoxon(lead, zero_method="zsplit").pvalue,
        }
    result = pd.DataFrame.from_dict(lines, orient="index")
    return result.assign(p=holm(result["p"].to_numpy()))


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n{table.to_string(float_format='{:.4g}'.format)}\n")


def against_baselines(arguments: argparse.Namespace, names: list[str]) -> None:
    folds = pd.read_csv(arguments.folds)
    folds = folds[folds["dataset"].isin(names) & (folds["repeat"] <= arguments.repeats)]
    for metric in ("accuracy", "rmse"):
        table = folds.pivot_table(metric, "dataset", "model")
        show(metric, paired(table, [name for name in BASELINES if name in table]))


def forest_figures(dataset: Dataset, n_folds: int) -> dict[tuple[str, str], float]:
    """Each model's accuracy and CPU seconds a fold. Encoding for the forests is off the clock."""
    folds = CrossValidation(repeats=1).draw(dataset, [(1, fold + 1) for fold in range(n_folds)])
    frame = dataset.frame().dropna(axis=1, how="all")
    # The random forest takes missing values but no categories; boosting takes up to 255 of them.
    wide = [name for name in frame.select_dtypes("category") if frame[name].nunique() > 255]
    tables = pd.get_dummies(frame, dtype=float), pd.get_dummies(frame, columns=wide, dtype=float)
    inputs, ours = dict(zip(FORESTS, tables, strict=True)), learner_class(OURS)()
    figures = {}
    for name in (OURS, *FORESTS):
        accuracies, started = [], time.process_time()
        for train, test, seed in each_fold(folds):
            if name == OURS:
                chosen = ours.predict(ours.fit(dataset, train, seed), dataset.X[test]).decided()
            else:
                X, forest = inputs[name], FORESTS[name](random_state=seed)
                chosen = forest.fit(X.iloc[train], dataset.y[train]).predict(X.iloc[test])
            accuracies.append(100 * np.mean(chosen == dataset.y[test]))
        figures["seconds", name] = (time.process_time() - started) / n_folds
        figures["accuracy", name] = float(np.mean(accuracies))
    return figures


def against_forests(arguments: argparse.Namespace, names: list[str]) -> None:
    warnings.simplefilter("ignore")
    lines: dict[str, dict[tuple[str, str], float]] = {}
    for name in names:
        dataset = load_dataset(arguments.folder / f"{name}.arff.gz")
        if not lines:
            forest_figures(dataset, 1)  # loads the kernels
        try:
            lines[name] = forest_figures(dataset, arguments.folds)
        except ValueError as error:
            print(f"{name} is left out: {error}", flush=True)
            continue
        print(name, *(f"{figure:.4g}" for figure in lines[name].values()), flush=True)
    table = pd.DataFrame.from_dict(lines, orient="index")
    show("\naccuracy", paired(table["accuracy"], list(FORESTS)))
    seconds = table["seconds"]
    ratios = np.exp(np.log(seconds.div(seconds[OURS], axis=0)).mean())
    show("CPU seconds a fold", pd.DataFrame({"all": seconds.sum(), "geometric ratio": ratios}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halves", type=Path, required=True)
    commands = parser.add_subparsers(required=True)
    baselines = commands.add_parser("baselines", help="test the results of a finished study")
    baselines.add_argument("folds", type=Path, help="a result folder's folds.csv")
    baselines.add_argument("--repeats", type=int, default=10, help="use only the first so many")
    baselines.set_defaults(run=against_baselines)
    forests = commands.add_parser("forests", help="run it beside scikit-learn's default forests")
    forests.add_argument("folder", type=Path, help="a folder of .arff.gz files")
    forests.add_argument("--folds", type=int, default=10, help="the first so many of repeat 1")
    forests.set_defaults(run=against_forests)
    arguments = parser.parse_args()
    halves = pd.read_csv(arguments.halves)
    arguments.run(arguments, halves["dataset"][halves["half"] == "report"].tolist())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
