"""Logistic regression, against real Weka and against Newton's method."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from benchmarks.harness import evaluate
from benchmarks.peers import PAIRINGS
from brainbench.data.dataset import Attribute
from brainbench.files import shipped_folder
from brainbench.models import Logistic
from brainbench.models.weka.logistic import curvature, learner
from brainbench.models.weka.logistic.learner import LogisticLearner
from tests.models import naive_logistic
from tests.models.test_baselines import KINDS, bundled, shaped
from tests.models.test_units import scaled
from tests.synthetic import make_dataset

# docs/logistic.md has the command that writes it.
GOLDEN = pd.read_csv(Path(__file__).with_name("weka_logistic.csv.gz"))


def probabilities(dataset, weights=None, **params):
    model, rows = LogisticLearner(**params), np.flatnonzero(dataset.y >= 0)
    return model.predict(model.fit(dataset, rows, 0, weights), dataset.X).probabilities


def without_the_absent_class(dataset):
    return dataclasses.replace(dataset, target=Attribute("class", dataset.classes[:-1]))


@pytest.mark.parametrize("most_dense", [0, 10**4], ids=["updates", "matrix"])
@pytest.mark.parametrize("name", GOLDEN["dataset"].unique())
def test_every_fold_has_wekas_accuracy_and_errors(name, most_dense, monkeypatch):
    monkeypatch.setattr(curvature, "MOST_DENSE", most_dense)
    dataset = bundled(name)  # labor, sonar, wine, zoo and some folds of others are separable
    for model, folds in GOLDEN[GOLDEN["dataset"] == name].groupby("model"):
        ours = evaluate(PAIRINGS[model].build(), dataset, 1)[:, :4]
        np.testing.assert_allclose(ours, folds.iloc[:, 4:8], 0, 1e-4, err_msg=model)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_it_finds_newtons_optimum(kind, weighted):
    dataset = without_the_absent_class(shaped(kind))
    rows = np.flatnonzero(dataset.y >= 0)
    weights = 1 + weighted * (rows % 5 - 1) / 3
    expected = naive_logistic.logistic(
        dataset.X[rows], dataset.y[rows], dataset.levels, weights, dataset.X, ridge=0.5
    )
    np.testing.assert_allclose(probabilities(dataset, weights, ridge=0.5), expected, atol=1e-4)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_short_memory_reaches_the_same_optimum(standardize, monkeypatch):
    monkeypatch.setattr(curvature, "MOST_DENSE", 0)
    monkeypatch.setattr(curvature, "MOST_REMEMBERED", 0)
    dataset = without_the_absent_class(make_dataset(600, 6, 6, classes=4))
    data = dataset.X, dataset.y, dataset.levels, np.ones(600), dataset.X
    ours = probabilities(dataset, ridge=1, standardize=standardize)
    np.testing.assert_allclose(ours, naive_logistic.logistic(*data, 1, standardize), atol=5e-4)


def test_memory_is_bounded_on_wide_data():
    assert sum(part.size for part in curvature.new_curvature(10**6, 10**6, 200)) < 2**25 + 2e6


def test_an_attribute_that_names_the_rows_is_dropped():
    X = pd.DataFrame({"x": np.arange(40) % 7, "name": [f"row{row}" for row in range(40)]})
    y = np.arange(40) % 3
    expected = Logistic().fit(X[["x"]], y).predict_proba(X[["x"]])
    np.testing.assert_array_equal(Logistic().fit(X, y).predict_proba(X), expected)


@pytest.mark.parametrize("name", ["labor", "diabetes"])
def test_a_change_of_unit_changes_no_probability(name):
    dataset = bundled(name)
    for power in (-900, -30, 30, 900):
        found = probabilities(scaled(dataset, 2.0**power))
        np.testing.assert_array_equal(found, probabilities(dataset))


def test_a_large_offset_costs_no_digits():
    dataset = make_dataset(numeric=2, nominal=0, missing=0)
    dataset.X[:] = np.round(dataset.X * 10)
    shifted = dataclasses.replace(dataset, X=dataset.X + 1.7e9)  # seconds since 1970
    np.testing.assert_allclose(probabilities(shifted), probabilities(dataset), atol=1e-5)


def test_a_fit_that_stops_short_says_so(monkeypatch):
    dataset = bundled("vehicle")
    X, y = dataset.frame(), dataset.labels()
    assert Logistic().fit(X, y).fitted_.details == {}
    with pytest.warns(ConvergenceWarning, match="limit of 3 iterations.*`max_iterations`"):
        Logistic(max_iterations=3).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="no further step.*`standardize: true`"):
        Logistic(standardize=False).fit(X * 1e200, y)
    monkeypatch.setattr(learner, "RESTART", 1)
    with pytest.warns(ConvergenceWarning, match="limit of 100 iterations.*`ridge`"):
        Logistic().fit(X, y)


def test_the_coefficients_and_the_terms_give_the_log_odds():
    dataset = bundled("diabetes")
    X = dataset.frame().assign(old=lambda X: np.where(X["age"] > 40, "yes", "no"))
    model = Logistic().fit(X, dataset.labels())
    (table,), (terms,) = model.explain(), model.explain(X[:1])
    names, coefficients = zip(*table.rows, strict=True)
    assert names[-2:] == ("old=yes", "(intercept)")
    expected = -np.diff(np.log(model.predict_proba(X[:1])))[0, 0]
    assert np.r_[dataset.X[0], 1, 1] @ coefficients == pytest.approx(expected)
    assert terms.rows[-1] == ["(total)", pytest.approx(expected)]


def test_a_study_imports_no_heavy_library(tmp_path):
    arguments = ["run", str(shipped_folder() / "datasets" / "iris.arff"), "--model", "logistic"]
    code = (
        "import sys; from brainbench.cli import main\n"
        f"try: main({[*arguments, '--jobs', '1', '--repeats', '1']})\n"
        "except SystemExit as end: assert not end.code\n"
        "print(sorted({'sklearn', 'scipy.stats'} & set(sys.modules)))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output.splitlines()[-1] == "[]"
