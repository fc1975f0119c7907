"""`svm` and `smo` against libsvm, which scikit-learn wraps."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from brainbench.errors import InputError
from brainbench.models import SMO, SVM
from brainbench.models.filters.indicators import expand
from brainbench.models.support_vectors import kernels, learner
from brainbench.models.support_vectors.solver import WHOLE, cache_size
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.synthetic import make_dataset


def naive_points(dataset, train, scale):
    """Every row imputed, expanded and perhaps scaled, by the training rows."""
    columns = []
    for column, levels in zip(dataset.X.T, dataset.levels, strict=True):
        known = column[train][~np.isnan(column[train])]
        fill = np.bincount(known.astype(int)).argmax() if levels else known.mean()
        filled = np.where(np.isnan(column), fill, column)
        columns += [filled == value for value in range(levels)] if levels > 2 else [filled]
    points = np.column_stack(columns).astype(float)
    if scale:
        span = np.ptp(points[train], axis=0)
        points = (points - points[train].min(axis=0)) / np.where(span > 0, span, np.inf)
    return points


def libsvm_predictions(dataset, train, test, scale=False, **params):
    points = naive_points(dataset, train, scale)
    labels, classes = pd.factorize(dataset.y[train])  # by first appearance
    params.setdefault("gamma", 1 / (np.flatnonzero(points[train].any(axis=0))[-1] + 1))
    return classes[SVC(**params).fit(points[train], labels).predict(points[test])]


@pytest.mark.parametrize("rows", [200, 3500])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"scale": True, "C": 10},
        {"gamma": 2.0, "C": 0.5},
        {"kernel": "linear", "scale": True},
        {"kernel": "poly", "degree": 2, "coef0": 1.0, "scale": True},
        {"kernel": "sigmoid", "gamma": 0.01},
    ],
    ids=str,
)
def test_predicts_as_libsvm(rows, params):
    dataset = make_dataset(rows, numeric=2, nominal=3, classes=2 if rows > WHOLE else 4)
    folds = CrossValidation(repeats=1, folds=4).draw(dataset, [(1, 1)])
    ours = (
        SVM(**params).learner.predict_folds(dataset, folds).predictions.probabilities.argmax(axis=1)
    )
    theirs = libsvm_predictions(dataset, folds.train_rows, folds.test_rows, **params)
    assert (ours == theirs).mean() >= 0.998


@pytest.mark.parametrize("load", [load_wine, load_digits])
def test_predicts_as_libsvm_where_the_kernel_all_but_vanishes(load):
    X, y = load(return_X_y=True)  # unscaled, and the classes first appear in order
    theirs = SVC(gamma=1 / X.shape[1]).fit(X[::2], y[::2]).predict(X[1::2])
    np.testing.assert_array_equal(SVM().fit(X[::2], y[::2]).predict(X[1::2]), theirs)


@pytest.mark.parametrize("rows", [150, WHOLE + 100])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_solution_is_optimal_to_the_tolerance(rows, kernel):
    dataset = make_dataset(rows, nominal=0, classes=2, missing=0)
    machines = SVM(kernel=kernel, C=2).fit(dataset.X, dataset.y).fitted_.machines
    points = machines.support
    values = pairwise_kernels(dataset.X, points, kernel, filter_params=True, gamma=1 / 3)
    outputs = values[:, machines.terms] @ machines.weights + machines.biases[0]
    margins = np.where(dataset.y == machines.classes[0], outputs, -outputs)
    assert abs(machines.weights.sum()) < 1e-9
    assert np.abs(machines.weights).max() <= 2
    # Weak duality: the two objectives meet only at the optimum.
    norm = machines.weights @ pairwise_kernels(
        points, None, kernel, filter_params=True, gamma=1 / 3
    )
    norm = norm @ machines.weights
    primal = norm / 2 + 2 * np.maximum(0, 1 - margins).sum()
    dual = np.abs(machines.weights).sum() - norm / 2
    assert 0 <= primal - dual < 1e-3 * primal


@pytest.mark.parametrize("kind", kernels.KINDS)
def test_kernel_values_are_scikit_learns(kind):
    points = np.random.default_rng(0).normal(size=(70, 5)) * 2
    function = kernels.KernelFunction(kernels.KINDS.index(kind), 0.3, -0.5, 3)
    table = np.empty((70, 96), np.float32)
    kernels.fill_table(function, points, np.arange(70, dtype=np.int32), table)
    expected = pairwise_kernels(
        points, metric=kind, filter_params=True, gamma=0.3, coef0=-0.5, degree=3
    )
    np.testing.assert_allclose(table[:, :70], expected, rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(kernels.diagonal(function, points), expected.diagonal())


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (SVM(), 90),
        (SVM(gamma=5), 2 * WHOLE),
        (SVM(kernel="poly", scale=True), 2 * WHOLE),
        (SMO(), 1500),
    ],
    ids=str,
)
def test_a_shared_table_changes_no_bit(model, rows):
    dataset = make_dataset(rows, missing=0)
    train = CrossValidation().draw(dataset, [(1, 1)]).train_rows
    expanded = expand(dataset.X, dataset.levels)
    preparation = model.learner._preparation(dataset, expanded, train)
    alone = learner._space(dataset, expanded, preparation)
    shared = learner._with_table(alone, dataset.y, [train], model.learner._room_for_table(dataset))
    assert (len(alone.table), len(shared.table)) == (0, rows)
    costs, cache = np.ones(1), np.zeros(cache_size(rows), np.float32)
    results = (model.learner._train(s, dataset, train, costs, cache)[0] for s in (alone, shared))
    for without, with_table in zip(*results, strict=True):
        np.testing.assert_array_equal(without, with_table)


@pytest.mark.parametrize("model", [SVM(), SVM(scale=True), SMO()], ids=str)
def test_folds_that_are_prepared_differently_share_nothing(model):
    dataset = make_dataset(100, missing=0)
    dataset.X[:, 4] = np.minimum(dataset.X[:, 4], 1)
    dataset.X[0, 4] = 2  # without this row, the last column is all 0 and gamma changes
    dataset.X[1, 0] = 50  # and without this one, the range
    folds = CrossValidation(repeats=3).draw(dataset)
    alone = [
        model.learner.predict(
            model.learner.fit(dataset, train, seed), dataset.X[test]
        ).probabilities
        for train, test, seed in each_fold(folds)
    ]
    together = model.learner.predict_folds(dataset, folds).predictions.probabilities
    np.testing.assert_array_equal(together, np.concatenate(alone))


def test_gamma_ignores_trailing_columns_of_zeros():
    X = np.array([[0.0, 1, 0, 0], [0, 2, 0, 0]])
    assert SVM().fit(X, [0, 1]).fitted_.preparation.function.gamma == 1 / 2


def test_a_large_offset_changes_nothing():
    dataset = make_dataset(nominal=0, missing=0)
    X, y = np.round(dataset.X * 2), dataset.y
    shifted = SVM().fit(X + 1.7e12, y).predict(X + 1.7e12)
    np.testing.assert_array_equal(shifted, SVM().fit(X, y).predict(X))


def test_smo_gives_shares_of_the_votes_of_all_declared_pairs():
    dataset = make_dataset(300)  # three classes with rows, and a fourth without
    folds = CrossValidation(repeats=1, folds=3).draw(dataset, [(1, 1)])
    train, test = folds.train_rows, folds.test_rows
    points = naive_points(dataset, train, scale=True)
    peer = SVC(kernel="linear", decision_function_shape="ovo").fit(points[train], dataset.y[train])
    votes = np.tile([1.0, 1, 1, 0], (len(test), 1))
    outputs = peer.decision_function(points[test]).T
    for output, (first, second) in zip(outputs, [(0, 1), (0, 2), (1, 2)], strict=True):
        votes[np.arange(len(test)), np.where(output > 0, first, second)] += 1
    np.testing.assert_allclose(
        SMO().learner.predict_folds(dataset, folds).predictions.probabilities, votes / 6
    )


def test_an_overflowing_kernel_is_refused_and_scaling_cures_it():
    X, y = np.array([[-1e308], [-9e307], [9e307], [1e308], [np.nan]]), [0, 0, 1, 1, 1]
    with pytest.raises(InputError, match="scale"):
        SVM(kernel="linear").fit(X, y)
    assert SVM(kernel="linear", scale=True, C=100).fit(X, y).score(X, y) == 1


def test_stopping_short_is_in_the_details_and_warns_only_from_the_estimator(monkeypatch, recwarn):
    monkeypatch.setattr(learner, "MAX_STEPS", 0)
    dataset = make_dataset(60, nominal=0, missing=0)
    dataset = dataclasses.replace(dataset, X=dataset.X * 1000, y=np.arange(60, dtype=np.int32) % 2)
    folds = CrossValidation(repeats=1, folds=2).draw(dataset)
    for details in SVM(kernel="linear").learner.predict_folds(dataset, folds).details:
        (warning,) = details["warnings"]
        assert "3,000 steps" in warning
    assert SVM().learner.predict_folds(dataset, folds).details == [{}, {}]
    assert not recwarn
    with pytest.warns(ConvergenceWarning, match="6,000 steps"):
        SVM(kernel="linear").fit(dataset.X, dataset.y)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("model", "peer"),
    [(SVM(gamma=0.2, tolerance=1e-6), SVC(gamma=0.2)), (SMO(tolerance=1e-6), SVC(kernel="linear"))],
    ids=["svm", "smo"],
)
def test_margins_are_libsvms(model, peer, classes):
    dataset = make_dataset(200, classes=classes)  # the last declared class has no row
    folds = CrossValidation(repeats=1, folds=4).draw(dataset, [(1, 1)])
    train, test = folds.train_rows, folds.test_rows
    points = naive_points(dataset, train, model.learner.scale)
    peer.set_params(tol=1e-6).fit(points[train], dataset.y[train])
    expected = peer.decision_function(points[test])
    margins = model.learner.predict_folds(dataset, folds).predictions.margins
    both = np.column_stack([-expected, expected]) if classes == 2 else expected
    np.testing.assert_allclose(margins[:, :-1], both, atol=1e-4)
    assert -np.inf < margins[:, -1].min() == margins[:, -1].max() < margins[:, :-1].min()

    X, y = dataset.frame(), dataset.labels()  # whose declared order is the reverse of the sorted
    found = model.fit(X.iloc[train], y.iloc[train]).decision_function(X.iloc[test])
    expected = peer.fit(points[train], y.iloc[train]).decision_function(points[test])
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_scikit_learn_ranks_by_the_margins():
    dataset = make_dataset(200, 1, 0, classes=2, missing=0, seed=3)
    ours, theirs = (
        cross_val_score(model, dataset.X, dataset.labels(), scoring="roc_auc")
        for model in (SVM(kernel="linear"), SVC(kernel="linear"))
    )
    np.testing.assert_allclose(ours, theirs)
    of_labels = cross_val_score(
        SVM(kernel="linear"), dataset.X, dataset.y, scoring="balanced_accuracy"
    )
    assert ours.mean() > of_labels.mean() + 0.02


def test_a_test_row_that_overflows_the_kernel_has_finite_margins():
    dataset = make_dataset(60, nominal=0, missing=0)
    model = SVM(kernel="poly").fit(dataset.X, dataset.y)
    assert np.isfinite(model.decision_function([[1e300, -1e300, 1e300]])).all()


@pytest.mark.parametrize(("rows", "kernel"), [(200, "rbf"), (200, "linear"), (1200, "linear")])
def test_a_weight_multiplies_a_rows_cost_as_in_libsvm(rows, kernel):
    dataset = make_dataset(rows, nominal=0, missing=0)
    X, y, weights = dataset.X, dataset.y, np.random.default_rng(0).lognormal(size=rows)
    ours = SVM(kernel=kernel, gamma=0.3, tolerance=1e-6).fit(X, y, sample_weight=weights)
    theirs = SVC(kernel=kernel, gamma=0.3, tol=1e-6).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


def test_explains_each_machine():
    X, y = load_wine(return_X_y=True)
    _, table = SVM(scale=True).fit(X, y).explain()
    peer = SVC(gamma=1 / 13).fit((X - X.min(axis=0)) / np.ptp(X, axis=0), y)
    assert [row[:2] for row in table.rows] == [["0", "1"], ["0", "2"], ["1", "2"]]
    np.testing.assert_allclose([row[3] for row in table.rows], peer.intercept_, atol=2e-3)
