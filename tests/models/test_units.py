"""The unit of a column must not matter."""

import dataclasses

import numpy as np
import pytest

from brainbench.models import J48, learner_class
from brainbench.models.weka.j48.learner import J48Learner
from brainbench.resampling.cross_validation import CrossValidation
from tests.models.test_baselines import bundled
from tests.synthetic import make_dataset

WEKAS_KEY = [
    "j48",
    {"confidence": 0.25, "min_leaf": 2, "prune": True, "raise_subtrees": True, "laplace": False},
    "1",
]


def scaled(dataset, unit):
    return dataclasses.replace(dataset, X=dataset.X * np.where(dataset.levels, 1, unit))


def decisions(learner, dataset):
    return learner.predict_folds(dataset, CrossValidation(1).draw(dataset)).predictions.decided()


@pytest.mark.parametrize("name", ["one_r", "naive_bayes", "knn", "j48"])
@pytest.mark.parametrize("data", ["iris", "labor", "diabetes"])
def test_a_change_of_unit_changes_no_decision(name, data):
    learner, dataset = learner_class(name)(), bundled(data)
    expected = decisions(learner, dataset)
    for power in (-20, -30, -40, 30):  # about 1e-6, 1e-9, 1e-12 and 1e9, but with no rounding
        np.testing.assert_array_equal(decisions(learner, scaled(dataset, 2.0**power)), expected)


@pytest.mark.parametrize(("absolute", "score"), [(False, 1), (True, 0.5)])
def test_j48_loses_a_tiny_column_only_on_request_and_whatever_its_outliers(absolute, score):
    X, y = np.r_[-999, np.arange(38) * 1e-9, 999][:, None], np.arange(40) // 20
    assert J48(absolute_tolerance=absolute).fit(X, y).score(X, y) == score


def test_j48_keeps_wekas_tolerance_in_a_column_that_is_not_lost():
    X, y = np.r_[np.arange(20), 19 + 1e-6 + np.arange(20)][:, None], np.arange(40) // 20
    assert J48().fit(X, y).explain() == J48(absolute_tolerance=True).fit(X, y).explain()
    assert J48().fit(X, y).score(X, y) < 1


def test_j48_judges_a_column_by_its_training_rows_alone():
    dataset = make_dataset(400, numeric=1, nominal=0, missing=0)
    dataset.X[:, 0] = np.r_[dataset.y[:30] * 1e-7, np.arange(1, 371)]
    fitted = J48Learner().fit(dataset, np.arange(30), 0)
    assert J48Learner().predict(fitted, dataset.X[:30]).decided().tolist() == [*dataset.y[:30]]


def test_j48_has_wekas_key_unless_some_fold_could_differ():
    dataset = make_dataset()
    close = dataclasses.replace(dataset, X=dataset.X.copy())
    close.X[:2, 1] = 7, 7 + 9e-6
    assert J48Learner().identity(dataset) == WEKAS_KEY
    assert J48Learner(absolute_tolerance=True).identity(close) == WEKAS_KEY
    assert J48Learner().identity(close)[1] == {**WEKAS_KEY[1], "absolute_tolerance": False}


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("recall_network", {}),
        ("boosted_recall_network", {}),
        ("mesh", {}),
        ("binary_dynamics", {}),
        ("implicit_memory", {"steps": 20}),
        ("implicit_memory", {"steps": 20, "image_shape": (2, 2)}),
        ("modular_network", {"epochs": 20}),
        ("mlp", {"epochs": 20}),
        ("svm", {"scale": True}),  # by definition, it does not scale unless told
        ("smo", {}),
    ],
    ids=str,
)
def test_a_change_of_unit_changes_no_probability(name, params):
    learner, plain = learner_class(name)(**params), make_dataset(150, 4, 0)
    plain.X[:] = np.round(plain.X * 8) / 8  # so that rounding to five decimals moves no node

    def probabilities(unit):
        dataset = scaled(plain, unit)
        fitted = learner.fit(dataset, np.arange(100, dtype=np.int32), 0)
        return learner.predict(fitted, dataset.X[100:]).probabilities

    for power in (-100, -30, -20, 30, 100):  # powers of two lose no digits
        np.testing.assert_array_equal(probabilities(2.0**power), probabilities(1))
