"""Seeded tables in any layout, order and wording give the true means, or a refusal."""

import random

import numpy as np
import pandas as pd
import pytest

from brainbench.errors import InputError
from brainbench.metrics import METRICS
from brainbench.tables.sheet import frame_sheet
from brainbench.tables.tables import table_results

DATASETS = ["apples", "bricks", "20news", "balance-scale", "eels", "wine (red)", "monks-1-test"]
DATASETS += ["Größe", "first-order", "gears"]
MODELS = ["a", "N", "C4.5", "1-NN", "ours (large)", "knn(k=3)", "RankNet", "SE-ResNet", "net_v2"]
# Legal names that are also the words for something else.
AWKWARD_MODELS = ["Mean", "best", "size", "time", "run", "model", "score", "rank", "auc", "split"]
AWKWARD_DATASETS = ["year", "time", "max", "size", "total", "007", "fold 1", "accuracy"]
KNOWN = {
    "dataset": ["dataset", "Data set", "task_id", "Problem"],
    "model": ["model", "Classifier", "learner_id", "Method"],
    "fold": ["fold", "Split", "seed", "iteration"],
    "accuracy": ["accuracy", "Acc (%)", "Score", "test_accuracy"],
}
UNKNOWN = {
    "dataset": ["corpus", "blocks", "x"],
    "model": ["system", "groups", "name"],
    "fold": ["go", "k", "part"],
    "accuracy": ["y", "quality", "Güte"],
}


def scores(rng, pick, awkward):
    datasets = pick.sample(DATASETS, pick.randint(5, 10))
    models = pick.sample(MODELS, pick.randint(2, 5))
    if awkward:
        names, others = pick.choice([(models, AWKWARD_MODELS), (datasets, AWKWARD_DATASETS)])
        names[pick.randrange(len(names))] = pick.choice(others)
    level = rng.uniform(0.55, 0.9, (len(datasets), 1))
    table = pd.DataFrame(
        level + rng.normal(0, 0.025, (len(datasets), len(models))), datasets, models
    )
    if pick.random() < 0.3:
        table["ZeroR"] = rng.uniform(0.02, 0.5, len(datasets))
    return (table * pick.choice([1, 100])).round(4)


def with_clutter(table, rng, pick, known):
    """Columns and rows that hold no results, computed from those that do."""
    unit, count = (100 if table.max(axis=None) > 1 else 1), len(table)
    columns = {
        ("Instances", "Umfang"): rng.integers(101, 9000, count),
        ("# features", "d"): rng.integers(2, 45, count),
        ("Year", "Jahr"): rng.integers(1987, 2024, count),
        (f"{table.columns[0]}_std", "spread"): (rng.uniform(0.002, 0.03, count) * unit).round(3),
        ("Average", "Moyenne"): table.mean(axis=1).round(4),
    }
    ranks = table.rank(axis=1, ascending=False)
    rows = {
        ("Overall mean", "Mittel"): table.mean().round(4),
        ("Avg. rank", "Rang"): ranks.mean().round(2),
        ("Wins", "Siege"): (ranks == 1).sum(),
    }
    table = table.copy()
    for names in pick.sample(list(columns), pick.randint(0, 3)):
        name = names[0] if known else pick.choice(names)
        table.insert(
            pick.randint(0, table.shape[1]) if names[0] != "Average" else table.shape[1],
            name,
            columns[names],
        )
    for names in pick.sample(list(rows), pick.randint(0, 2)):
        table.loc[names[0] if known else pick.choice(names)] = rows[names]
    return table


def laid_out(truth, rng, pick, known):
    words = {role: pick.choice(KNOWN[role] + ([] if known else UNKNOWN[role])) for role in KNOWN}
    layout = pick.choice(["wide", "transposed", "long", "long folds", "wide folds"])
    if layout in ("wide", "transposed"):
        table = with_clutter(truth, rng, pick, known or pick.random() < 0.5)
        if layout == "transposed":
            # Nothing can tell a transposed table whose corner and names are all unknown.
            table, words["dataset"] = table.T, pick.choice(KNOWN["model"])
        table.insert(pick.randint(0, table.shape[1]), words["dataset"], table.index, True)
        return table.reset_index(drop=True)
    table = truth.stack().rename_axis(["dataset", "model"]).reset_index(name="accuracy")
    if layout != "long":
        table = pd.concat(
            table.assign(fold=fold, accuracy=table["accuracy"] * (0.99 + fold / 100))
            for fold in range(3)
        )
    if layout == "wide folds":
        table = table.pivot(index=["dataset", "fold"], columns="model", values="accuracy")
        table = table.rename_axis([words["dataset"], words["fold"]]).reset_index(
            allow_duplicates=True
        )
    else:
        table = table.rename(columns=words).assign(nr=range(len(table)), iters=5)
    return table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])].reset_index(
        drop=True
    )


def is_read(seed, *, known):
    rng, pick = np.random.default_rng(seed), random.Random(seed)
    truth = scores(rng, pick, awkward=not known and pick.random() < 0.5)
    table = laid_out(truth, rng, pick, known)
    try:
        results = table_results(frame_sheet(table), METRICS["accuracy"])
    except InputError:
        if known:
            raise
        return False
    means = results.scores.groupby(["dataset", "model"])["accuracy"].mean().unstack()
    assert (set(results.datasets), set(results.models)) == (set(truth.index), set(truth.columns))
    np.testing.assert_allclose(means.loc[truth.index, truth.columns], truth)
    return True


@pytest.mark.parametrize("seed", range(40))
def test_a_table_in_known_words_is_read(seed):
    assert is_read(seed, known=True)


def test_a_table_in_any_words_is_read_rightly_or_refused():
    outcomes = [is_read(seed, known=False) for seed in range(100)]
    assert 15 < sum(outcomes) < 85
