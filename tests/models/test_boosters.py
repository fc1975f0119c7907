"""`lightgbm`, `xgboost` and `catboost` by name."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from brainbench.data.dataset import Attribute
from brainbench.errors import InputError
from brainbench.experiment.config import make_config
from brainbench.experiment.models import with_tuning
from brainbench.models.external.boosters import BOOSTERS
from tests.studies import learner_of, study_of
from tests.synthetic import make_dataset

#: Few trees, and some chance for a seed to act on.
QUICK = {
    "lightgbm": {"n_estimators": 10, "colsample_bytree": 0.7, "min_data_per_group": 5},
    "xgboost": {"n_estimators": 10, "subsample": 0.7},
    "catboost": {"iterations": 10, "learning_rate": 0.5, "depth": 3},
}


@pytest.fixture(params=BOOSTERS)
def name(request):
    pytest.importorskip(request.param)
    return request.param


def fit(name, dataset, seed=1):
    learner = learner_of({"model": name, "params": QUICK[name]})
    fitted = learner.fit(dataset, np.arange(len(dataset.y)), seed)
    return learner.predict(fitted, dataset.X), fitted


def test_it_is_silent_leaves_no_files_and_follows_the_folds_seed(
    name, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    (first, fitted), (again, _), (other, _) = (
        fit(name, make_dataset(), seed) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first.probabilities, again.probabilities)
    assert not np.array_equal(first.probabilities, other.probabilities)
    assert (capfd.readouterr(), list(tmp_path.iterdir()), fitted.warnings) == (("", ""), [], [])
    given = fitted.estimator.get_params()
    assert given.get("n_jobs", given.get("thread_count")) == 1
    assert QUICK[name].items() <= given.items()


@pytest.mark.parametrize("values", [None, ("a", "b [1]", "c")])
def test_being_missing_can_tell_the_class(name, values):
    """Imputing would hide it: the other class has the mean, or the mode."""
    dataset = make_dataset(200, 1, 0, classes=2)
    X = np.where(dataset.y == 1, np.nan, np.resize([0.0, 1, 1, 2], 200))[:, None]
    said, _ = fit(name, replace(dataset, X=X, attributes=(Attribute("x <1>", values),)))
    np.testing.assert_array_equal(said.decided(), dataset.y)


def test_nominal_attributes_arrive_as_categories(name):
    model = fit(name, make_dataset())[1].estimator
    if name == "catboost":
        assert model.get_cat_feature_indices() == [3, 4]
    elif name == "xgboost":
        assert model.get_booster().feature_types[3:] == ["c", "c"]
    else:
        assert model.booster_.pandas_categorical == [["z", "y"], ["z", "y", "x"]]


def test_it_has_a_search_space(name):
    (entry,) = with_tuning(make_config(study_of(name))).models
    assert len({each.fingerprint for each in learner_of(entry).learners}) > 4


def test_a_misspelt_parameter_is_refused(name):
    with pytest.raises(InputError, match="Did you mean 'learning_rate'"):
        learner_of({"model": name, "params": {"learning_rat": 0.1}})


@pytest.mark.parametrize("library", BOOSTERS)
def test_without_the_library_the_message_names_the_extra(library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"brainbench\[boosting\]"):
        learner_of(library)


@pytest.mark.parametrize(
    ("alias", "own"),
    [("eta", "learning_rate"), ("boosting", "boosting_type"), ("max_leaves", "num_leaves")],
)
def test_an_alias_that_lightgbm_would_ignore_is_refused(alias, own):
    pytest.importorskip("lightgbm")
    with pytest.raises(InputError, match=f"Write '{own}'"):
        learner_of({"model": "lightgbm", "params": {alias: 2}})
