"""What every built-in model promises."""

import dataclasses
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from brainbench.errors import InputError
from brainbench.experiment.folds import Resampling
from brainbench.models import BUILT_IN, estimator_class
from brainbench.models.parameters import parameters_of
from brainbench.resampling.folds import each_fold
from tests.synthetic import make_dataset


@pytest.fixture(params=BUILT_IN)
def model(request):
    return estimator_class(request.param)()


def predict(model, dataset, places=None):
    folds = Resampling(repeats=2, folds=4).draw(dataset, places, model.learner.given_seed())
    probabilities = model.learner.predict_folds(dataset, folds).predictions.probabilities
    return folds, np.split(probabilities, folds.test_bounds[1:-1])


def test_is_a_scikit_learn_classifier(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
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
