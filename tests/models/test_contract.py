"""What every built-in model promises."""

import dataclasses
import pickle
import subprocess
import sys
import time

import numpy as np
import pytest
from numba import typeof
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

from brainbench.compiled.jit import Kernel
from brainbench.errors import InputError
from brainbench.models import BUILT_IN, columns, estimator_class
from brainbench.models.parameters import parameters_of
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold, make_folds
from tests.synthetic import make_dataset

#: Where Weka's definition of a weight differs from a row given twice, and how.
COUNTS_ROWS = {
    "bagging": "a bag has as many draws as there are rows, whatever they weigh",
    "knn": "k and the prior count rows",
    "j48": "a numeric test needs twice min_leaf rows, whatever they weigh",
    "part": "as in j48",
    "jrip": "a row grows a rule or prunes it, where two rows could do one each",
    "logistic": "its starting point counts rows, and on separable data the path matters",
    "rep_tree": "it holds out rows, whatever they weigh",
    "random_tree": "one row, drawn from all alike, gives the seed",
    "random_forest": "a bag has as many draws as there are rows",
    "mlp": "a weight scales a step, where a second row takes another",
}
STOPS_AT_A_TOLERANCE = dict.fromkeys(["svm", "smo"], "margins agree only to it, as SVC's do")
ROUNDS_OTHERWISE = {"adaboost": "among stumps that tie exactly, the last bit of a sum decides"}


@pytest.fixture(params=BUILT_IN)
def model(request):
    return estimator_class(request.param)()


def predict(model, dataset, places=None):
    folds = CrossValidation(repeats=2, folds=4).draw(dataset, places, model.learner.given_seed())
    probabilities = model.learner.predict_folds(dataset, folds).predictions.probabilities
    return folds, np.split(probabilities, folds.test_bounds[1:-1])


def test_is_a_scikit_learn_classifier(model):
    reason = (COUNTS_ROWS | STOPS_AT_A_TOLERANCE | ROUNDS_OTHERWISE).get(model.learner.name)
    excused = {"check_sample_weight_equivalence_on_dense_data": reason} if reason else {}
    results = check_estimator(model, expected_failed_checks=excused, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("missing", [0, 0.1])
def test_the_learner_and_the_estimator_give_the_same_probabilities(model, missing):
    dataset = make_dataset(missing=missing)  # its classes are unsorted, and one is absent
    X, y = dataset.frame(), dataset.labels()
    folds, answers = predict(model, dataset, [(1, 2), (2, 3)])
    for (train, test, seed), expected in zip(each_fold(folds), answers, strict=True):
        fitted = clone(model)
        if "random_state" in fitted.get_params():
            fitted.set_params(random_state=seed)
        fitted = pickle.loads(pickle.dumps(fitted.fit(X.iloc[train], y.iloc[train])))
        assert fitted.classes_.tolist() == sorted(set(y))
        present = expected[:, [dataset.classes.index(name) for name in fitted.classes_]]
        shares = present / present.sum(axis=1, keepdims=True)
        np.testing.assert_array_equal(fitted.predict_proba(X.iloc[test]), shares)


@pytest.mark.parametrize("missing", [0, 0.1])
def test_a_fold_does_not_depend_on_its_batch(model, missing):
    _, together = predict(model, make_dataset(missing=missing))
    _, (alone,) = predict(model, make_dataset(missing=missing), [(2, 2)])
    np.testing.assert_array_equal(alone, together[5])


def test_nothing_is_learned_from_test_rows(model):
    dataset = make_dataset()
    folds, (expected,) = predict(model, dataset, [(1, 1)])
    X, y, others = dataset.X.copy(), dataset.y.copy(), folds.test_rows[5:]
    X[others, :3] = X[others, :3] * 7 + 0.03
    X[others, 3:] = 0
    y[folds.test_rows] = 3
    tampered = dataclasses.replace(dataset, X=X, y=y)
    answers = model.learner.predict_folds(tampered, folds).predictions.probabilities
    np.testing.assert_array_equal(answers[:5], expected[:5])


def test_scikit_learns_auc_is_the_learners(model):
    dataset = make_dataset(classes=2)
    learner = seeded(model).learner
    folds = CrossValidation(repeats=1, folds=2).draw(dataset, seed=learner.given_seed())
    splits = [(train, test) for train, test, _ in each_fold(folds)]
    probabilities, _, margins = learner.predict_folds(dataset, folds).predictions
    positive = dataset.classes.index("class2")  # last when sorted, but declared first
    ranks = np.split((probabilities if margins is None else margins)[:, positive], 2)
    truth = [dataset.y[test] == positive for _, test in splits]
    scores = cross_val_score(model, dataset.frame(), dataset.labels(), cv=splits, scoring="roc_auc")
    # Leaving out the absent class rounds the probabilities, which can part or join ties.
    assert scores == pytest.approx(list(map(roc_auc_score, truth, ranks)), abs=0.01)


def seeded(model):
    return model.set_params(random_state=1) if "random_state" in model.get_params() else model


def fit_and_predict(learner, dataset, rows, weights=None):
    return learner.predict(learner.fit(dataset, rows, 1, weights), make_dataset().X).probabilities


def test_repeated_rows_are_copies(model):
    dataset, learner = make_dataset(), model.learner
    bag, everyone = np.random.default_rng(0).integers(120, size=150), np.arange(120)
    copies = dataclasses.replace(dataset, X=dataset.X[bag], y=dataset.y[bag])
    expected = fit_and_predict(learner, copies, np.arange(150))
    np.testing.assert_array_equal(fit_and_predict(learner, dataset, bag), expected)
    batch = learner.predict_folds(dataset, make_folds([(bag, everyone)], np.ones(1, np.int64)))
    np.testing.assert_array_equal(batch.predictions.probabilities, expected)


def test_weight_2_is_a_row_given_twice_or_is_refused(model):
    dataset, rows = make_dataset(), np.arange(100)
    weights = 1 + (rows % 3 == 0)
    if not model.learner.takes_weights:
        assert not has_fit_parameter(model, "sample_weight")
        with pytest.raises(InputError, match="no row weights"):
            model.learner.fit(dataset, rows, 1, weights)
        with pytest.raises(InputError, match="no row weights"):
            predict(model, dataclasses.replace(dataset, weights=np.full(120, 2.0)))
        return
    learner = model.set_params(min_leaf=1).learner if model.learner.name == "j48" else model.learner
    weighted = fit_and_predict(learner, dataset, rows, weights)
    assert not np.allclose(weighted, fit_and_predict(learner, dataset, rows))
    if learner.name not in COUNTS_ROWS.keys() - {"j48"}:  # at min_leaf 1, J48 has rows enough
        twice = fit_and_predict(learner, dataset, np.repeat(rows, weights))
        np.testing.assert_allclose(weighted, twice, atol=1e-9)


@pytest.mark.parametrize("singly", [False, True])
def test_warming_up_reaches_every_kernel(model, singly, monkeypatch):
    calls, call, learner = set(), Kernel.__call__, model.learner

    def record(kernel, *arguments):
        calls.add((kernel.__module__, kernel.__name__, tuple(map(typeof, arguments))))
        return call(kernel, *arguments)

    monkeypatch.setattr(Kernel, "__call__", record)
    learner.warm_up(singly)
    warmed = set(calls)
    for dataset in (
        make_dataset(),
        make_dataset(300, numeric=40, nominal=0, classes=2, missing=0),
        make_dataset(60, numeric=0, nominal=6, classes=9),
    ):
        rows = np.arange(len(dataset.y))
        splits = [(rows[rows % 10 != fold], rows[fold::10]) for fold in range(10)]
        train, test = splits[0]
        if singly:
            for weights in [None, 1 + train % 3][: 1 + learner.takes_weights]:
                learner.predict(learner.fit(dataset, train, 1, weights), dataset.X[test])
        else:
            for count in (1, min(learner.folds_per_batch(dataset) + 1, 20)):
                learner.predict_folds(dataset, make_folds((splits * 2)[:count], np.arange(count)))
    assert {each[:2] for each in calls - warmed} == set()


def test_the_first_model_and_the_next_pay_alike_for_sorting(model, monkeypatch):
    clock, rank_columns, sorts = time.process_time, columns._rank_columns, []
    monkeypatch.setattr(time, "process_time", lambda: clock() + 1000 * len(sorts))
    monkeypatch.setattr(columns, "_rank_columns", lambda *given: sorts.append(rank_columns(*given)))
    dataset = make_dataset(40)
    folds = CrossValidation(repeats=1, folds=2).draw(dataset)
    first, second = (model.learner.predict_folds(dataset, folds) for _ in range(2))
    paid = [(batch.fit_seconds + batch.predict_seconds).sum() // 1000 for batch in (first, second)]
    assert paid[0] == paid[1]
    assert sum(paid) >= len(sorts)


def awkward(kind):
    shapes = {"one number": (1, 0), "one word": (0, 1)}
    dataset = make_dataset(24, *shapes.get(kind, (3, 2)))
    X, y = dataset.X, dataset.y
    match kind:
        case "empty columns":
            X[:, [0, 3]] = np.nan
        case "all missing":
            X[:] = np.nan
        case "constant":
            X[:] = 1
        case "huge and tiny":
            X[:, :2] *= [1e100, 1e-100]
        case "one class":
            y[:] = 1
        case "two labelled rows":
            y[2:] = -1
    return dataset


@pytest.mark.parametrize(
    "kind",
    [
        "one number",
        "one word",
        "empty columns",
        "all missing",
        "constant",
        "huge and tiny",
        "one class",
        "two labelled rows",
    ],
)
def test_awkward_data_gets_probabilities(model, kind):
    probabilities = np.concatenate(predict(model, awkward(kind))[1])
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_parameters_are_described_and_checked(model):
    dataset = make_dataset(20)
    for name, parameter in parameters_of(model.learner_class).items():
        assert parameter.description
        with pytest.raises(InputError, match=name):
            clone(model).set_params(**{name: "nonsense"}).fit(dataset.frame(), dataset.labels())
    assert model.learner.seconds_per_fold(dataset) > 0


def test_learners_import_no_heavy_library():
    code = (
        "import sys; from brainbench.models import BUILT_IN, learner_class;"
        "[learner_class(name) for name in BUILT_IN];"
        "print(sorted({'sklearn', 'scipy.stats', 'scipy.special', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", ["random_tree", "random_forest"])
def test_a_share_of_attributes_that_could_be_a_count_is_refused(name):
    dataset = make_dataset(20)
    estimator_class(name)(attributes=1).fit(dataset.frame(), dataset.labels())
    with pytest.raises(InputError, match="one attribute, or their number for all"):
        estimator_class(name)(attributes=1.0).fit(dataset.frame(), dataset.labels())
