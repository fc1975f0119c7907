"""ZeroR, OneR, naive Bayes, kNN and J48, against real Weka and against naive twins."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from benchmarks.harness import WEKA_METRICS, evaluate
from benchmarks.peers import PAIRINGS
from brainbench.data.api import load_dataset
from brainbench.data.dataset import Attribute
from brainbench.files import shipped_folder
from brainbench.models import J48, KNN, NaiveBayes, OneR, learner_class
from brainbench.models.meta.estimator import fitted_estimator
from brainbench.models.weka.j48 import workspace
from brainbench.models.weka.naive_bayes.normal import normal_cdf
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.models import naive_baselines, naive_j48
from tests.synthetic import make_dataset

# Written by `benchmarks.versus_weka --golden`; docs/baselines.md has the command.
GOLDEN = pd.read_csv(Path(__file__).with_name("weka_baselines.csv.gz"))
TWINS = {
    "one_r": naive_baselines.one_r,
    "naive_bayes": naive_baselines.naive_bayes,
    "knn": naive_baselines.knn,
    "j48": naive_j48.j48,
}


def bundled(name):
    return load_dataset(shipped_folder() / "datasets" / f"{name}.arff")


@pytest.mark.parametrize("name", GOLDEN["dataset"].unique())
def test_every_fold_has_wekas_metrics(name):
    dataset = bundled(name)
    for model, folds in GOLDEN[GOLDEN["dataset"] == name].groupby("model"):
        ours = evaluate(PAIRINGS[model].build(), dataset, folds["repeat"].max())
        np.testing.assert_allclose(ours, folds[list(WEKA_METRICS)], 1e-6, 1e-7, err_msg=model)


def shaped(kind):
    """A small dataset that leads the kernels down one of their paths."""
    missing = 0 if kind in ("complete", "sparse", "duplicates") else 0.15
    dataset = make_dataset(80, numeric=3, nominal=4, missing=missing, seed=len(kind))
    X, y, rng = dataset.X, dataset.y, np.random.default_rng(0)
    y[::4] = rng.integers(3, size=20)  # noise, so that there is something to prune
    match kind:
        case "sparse":
            X[:, :3] = np.maximum(X[:, :3] - 1, 0)
        case "duplicates":
            X[:70] = X[0]
        case "outliers":
            X[[3, 40], [0, 1]] = 1e9, -300
        case "nearly empty or constant":
            X[1:, 0], X[2:, 1], X[:, 3] = np.nan, 5, np.nan
        case "close values":
            X[:, :2] = X[:, :2] * 1e-4 + rng.random((80, 2)) * 1e-5
        case "small units":
            X[:, :3] *= [1e-4, 9e-5, 1e-8]
        case "unlabelled rows":
            y[::7] = -1
        case "many values":
            X[:, 4] = np.where(np.isnan(X[:, 4]), np.nan, y * 7 + rng.integers(7, size=80))
            attributes = list(dataset.attributes)
            attributes[4] = Attribute("code", tuple(map(str, range(30))))
            return dataclasses.replace(dataset, attributes=tuple(attributes))
    return dataset


def assert_matches_twin(name, params, dataset, resampling, step=1):
    folds = resampling.draw(dataset)
    ours = learner_class(name)(**params).predict_folds(dataset, folds).predictions.probabilities
    pairs = zip(each_fold(folds), np.split(ours, folds.test_bounds[1:-1]), strict=True)
    for (train, test, _), probabilities in list(pairs)[::step]:
        data = dataset.X[train], dataset.y[train], dataset.levels, dataset.n_classes
        expected = TWINS[name](*data, dataset.X[test], **params)
        np.testing.assert_allclose(probabilities, expected, rtol=0, atol=1e-7)


KINDS = [
    *("complete", "missing", "sparse", "duplicates", "outliers", "nearly empty or constant"),
    *("close values", "small units", "unlabelled rows", "many values"),
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("one_r", {}),
        ("one_r", {"min_bucket": 1}),
        ("naive_bayes", {}),
        ("j48", {}),
        ("j48", {"absolute_tolerance": True}),
        ("j48", {"prune": False, "laplace": True, "min_leaf": 4}),
        ("j48", {"confidence": 0.05, "raise_subtrees": False}),
    ],
)
def test_kernels_match_their_naive_twins(name, params, kind):
    assert_matches_twin(name, params, shaped(kind), CrossValidation(1, 4), step=2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"widen_ranges": True},
        {"k": 4, "weighting": "inverse"},
        {"k": 40, "weighting": "similarity", "widen_ranges": True},
        {"k": 1000},
    ],
)
def test_knn_matches_its_naive_twin_with_and_without_shortlists(params, kind):
    dataset, model = shaped(kind), KNN(**params).learner
    assert_matches_twin("knn", params, dataset, CrossValidation(1, 4), step=2)
    together = model.predict_folds(
        dataset, CrossValidation(3, 4).draw(dataset)
    ).predictions.probabilities
    alone = [
        model.predict_folds(dataset, CrossValidation(1, 4, s).draw(dataset)) for s in (1, 2, 3)
    ]
    np.testing.assert_array_equal(
        together, np.vstack([each.predictions.probabilities for each in alone])
    )


@pytest.mark.parametrize("seed", range(20))
def test_shortlists_hold_when_held_out_rows_set_the_range_and_values_are_missing(seed):
    dataset = make_dataset(150, numeric=3, nominal=0, missing=0.3, seed=seed)
    dataset.X[:] += np.random.default_rng(seed).standard_t(2, dataset.X.shape)
    folds = CrossValidation(2, 3).draw(dataset)
    knn = KNN().learner
    searched = [
        knn.predict(knn.fit(dataset, a, 0), dataset.X[b]).probabilities
        for a, b, _ in each_fold(folds)
    ]
    listed = knn.predict_folds(dataset, folds).predictions.probabilities
    np.testing.assert_array_equal(listed, np.vstack(searched))


def test_knn_tells_apart_distances_that_float32_cannot():
    X = np.array([[0], [1], [0.5 - 2e-12], [0.5 + 1e-12]])
    assert KNN().fit(X, ["a", "a", "a", "b"]).predict([[0.5]]) == ["b"]


@pytest.mark.parametrize(("rows", "numeric"), [(2500, 2), (40, 600)])
def test_naive_bayes_on_many_rows_and_on_products_that_underflow(rows, numeric):
    dataset = make_dataset(rows, numeric, nominal=1)
    dataset.X[:, :numeric] *= 1000
    assert_matches_twin("naive_bayes", {}, dataset, CrossValidation(1, 2), step=2)


@pytest.mark.parametrize(
    ("model", "power"),
    [(NaiveBayes(), -600), (NaiveBayes(), 100), (KNN(), -900), (KNN(), 1021), (OneR(), 1021)],
)
def test_extreme_units_neither_overflow_nor_underflow(model, power):
    X, y = np.linspace(-4, 4, 40)[:, None] * [1, 0.5] * 2.0**power, np.arange(40) // 20
    assert model.fit(X, y).predict(X[::3]).tolist() == y[::3].tolist()


def test_normal_cdf_matches_scipy():
    scores = np.linspace(-20, 9, 300)
    np.testing.assert_allclose([normal_cdf(score) for score in scores], ndtr(scores), rtol=2e-13)


def test_j48_finds_more_room_when_it_runs_out(monkeypatch):
    dataset = make_dataset(200, missing=0.3)
    folds = CrossValidation(1, 3).draw(dataset)
    expected = J48().learner.predict_folds(dataset, folds).predictions.probabilities
    least = {"nodes": 1, "cases": 134, "lists": 420}  # what the root alone takes
    monkeypatch.setattr(workspace, "first_room", lambda _: least)
    np.testing.assert_array_equal(
        J48().learner.predict_folds(dataset, folds).predictions.probabilities, expected
    )


def fitted(model, name):
    dataset = bundled(name)
    return model.fit(dataset.frame(), dataset.labels()), dataset.frame()


def test_j48_shows_the_tree_that_weka_prints():
    model, X = fitted(J48(), "labor")
    tree, size = model.explain()
    assert tree.lines == [
        (0, "wage-increase-first-year <= 2.5: bad (15.27/2.27)"),
        (0, "wage-increase-first-year > 2.5"),
        (1, "statutory-holidays <= 10: bad (10.77/4.77)"),
        (1, "statutory-holidays > 10: good (30.96/1)"),
    ]
    assert size == "Leaves: 3. Nodes in all: 5."
    row = X[:1].assign(**{"wage-increase-first-year": 5.0, "statutory-holidays": np.nan})
    assert [text.split("  ")[1] for _, text in model.explain(row)[0].lines] == [
        "[it is 5]",
        "[missing, so 26% goes this way]",
        "[missing, so 74% goes this way]",
    ]


def test_j48_shows_a_tree_of_one_leaf():
    assert J48().fit([[1], [1], [1]], list("aab")).explain()[0].lines == [(0, "a (3/1)")]


def test_one_r_shows_the_rule_that_weka_prints():
    model, X = fitted(OneR(), "iris")
    rule, score = model.explain()
    assert rule.columns[0] == "petalwidth"
    assert rule.rows[:3] == [
        ("< 0.8", "Iris-setosa"),
        ("< 1.75", "Iris-versicolor"),
        (">= 1.75", "Iris-virginica"),
    ]
    assert "144" in score
    assert model.explain(X[50:51]) == [
        "petalwidth is 1.4 (< 1.75), for which the rule says Iris-versicolor."
    ]


def test_naive_bayes_shows_the_curves_that_weka_prints():
    _, means, deviations, *_ = fitted(NaiveBayes(), "iris")[0].explain()[0].rows
    assert means[2:] == pytest.approx([4.9913, 5.9379, 6.5795], abs=5e-5)
    assert deviations[2:] == pytest.approx([0.355, 0.5042, 0.6353], abs=5e-5)


def test_naive_bayes_shows_factors_that_multiply_to_its_probabilities():
    model, X = fitted(NaiveBayes(), "labor")
    products = np.prod([line[2:] for line in model.explain(X[:1])[0].rows], axis=0)
    np.testing.assert_allclose(products / products.sum(), model.predict_proba(X[:1])[0])


def test_knn_shows_its_neighbours_with_their_ties():
    model = KNN(k=2).fit([[0], [3], [5], [2], [8]], list("abcde"))
    assert model.explain([[3.5]])[0].rows[0] == [2, "b", 0.0625, 1]
    assert {line[1] for line in model.explain([[3.5]])[0].rows} == {"b", "c", "d"}


def test_knn_names_neighbours_by_their_rows_in_the_file():
    dataset = dataclasses.replace(make_dataset(missing=0), file_rows=np.arange(120) * 2 + 500)
    learner = KNN().learner
    model = fitted_estimator(learner, learner.fit(dataset, np.array([90, 7, 33, 7]), 0), dataset)
    assert [line[0] for line in model.explain(dataset.frame()[33:34])[0].rows] == [566]
