"""Row weights, against real Weka and inside scikit-learn's ensembles."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.model_selection import cross_val_score

from benchmarks.peers import PAIRINGS
from benchmarks.weighted_golden import row_weights
from brainbench.errors import InputError
from brainbench.models import J48, KNN, NaiveBayes, ZeroR
from brainbench.resampling.cross_validation import CrossValidation
from tests.models.test_baselines import bundled
from tests.synthetic import make_dataset

# Each model's page under docs/ has the command that writes its file.
GOLDEN = pd.concat(map(pd.read_csv, sorted(Path(__file__).parent.glob("weka_weighted*.csv.gz"))))


@pytest.mark.parametrize("name", GOLDEN["dataset"].unique())
def test_every_fold_has_wekas_errors(name):
    dataset = bundled(name)
    folds = CrossValidation(repeats=1).draw(dataset)
    truth, starts = np.eye(dataset.n_classes)[dataset.y[folds.test_rows]], folds.test_bounds[:-1]

    def by_fold(errors):
        weights = dataset.weights[folds.test_rows]  # Weka weighs the test rows too
        sums = np.add.reduceat(errors.mean(axis=1) * weights, starts)
        return sums / np.add.reduceat(weights, starts)

    for model, theirs in GOLDEN[GOLDEN["dataset"] == name].groupby("model"):
        dataset = dataclasses.replace(dataset, weights=row_weights(len(dataset.y), model))
        learner = PAIRINGS[model].build()
        batch = learner.predict_folds(dataset, learner.seeded(folds))
        errors = np.abs(batch.predictions.probabilities - truth)
        ours = np.column_stack([by_fold(errors), np.sqrt(by_fold(errors**2))])
        np.testing.assert_allclose(ours, theirs[["mae", "rmse"]], 1e-6, 1e-7, err_msg=model)


@pytest.mark.parametrize("model", [ZeroR(), NaiveBayes(), KNN(), J48()], ids=repr)
def test_weights_that_sum_to_one_are_scaled_up_and_zeros_leave_rows_out(model):
    dataset = make_dataset(128)
    X, y, kept = dataset.frame(), dataset.labels(), np.arange(128) < 64
    expected = model.fit(X[kept], y[kept]).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, y, kept / 64).predict_proba(X), expected)


@pytest.mark.parametrize("weights", [[1, -1, 1], [1, 1], [0, 0, 0]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="weight"):
        J48().fit([[0], [1], [2]], [0, 1, 1], sample_weight=weights)


def test_adaboost_really_boosts_j48():
    X = np.random.default_rng(0).normal(size=(600, 10))
    y = (X**2).sum(axis=1) > 9.34  # a ball, which one tree draws badly
    boosted = AdaBoostClassifier(J48(), n_estimators=20, random_state=0)
    alone, together = (cross_val_score(model, X, y, cv=3).mean() for model in (J48(), boosted))
    assert together > alone + 0.04


@pytest.mark.parametrize(
    "ensemble",
    [AdaBoostClassifier(J48(), n_estimators=5), BaggingClassifier(J48(), 1, bootstrap=False)],
    ids=["boosting", "bagging"],
)
def test_an_ensembles_first_tree_sees_the_categories_of_a_frame(ensemble):
    dataset = bundled("credit-g")
    X, y = dataset.frame(), dataset.labels()
    first = ensemble.fit(X, y).estimators_[0]
    as_text = X.astype(dict.fromkeys(X.select_dtypes("category"), str))
    expected = J48().fit(as_text, y.astype(str)).predict_proba(as_text)
    np.testing.assert_allclose(first.predict_proba(X.to_numpy()), expected)
    assert len(ensemble.estimators_) == ensemble.n_estimators
    assert ensemble.score(X, y) > 0.8
