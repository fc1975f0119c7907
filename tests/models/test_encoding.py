"""What users hand to `fit` and `predict_proba`."""

import numpy as np
import pandas as pd
import pytest

from brainbench.errors import InputError
from brainbench.models import BUILT_IN, NaiveBayes, estimator_class, indicators
from tests.synthetic import make_dataset


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_form_of_a_table_changes_no_answer(name):
    X = np.random.default_rng(0).integers(9, size=(40, 3)).astype(float)
    y = (X[:, 0] > 4).astype(int)
    X[::7, 1] = np.nan
    frozen = X.copy()
    frozen.flags.writeable = False
    nullable = pd.DataFrame(X).astype("Int64")
    model = estimator_class(name)()
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    expected = model.fit(X, y).predict_proba(X)
    for form in X.astype("f4"), np.asfortranarray(X), frozen, nullable, nullable.astype(object):
        np.testing.assert_array_equal(model.fit(form, y).predict_proba(form), expected)


def test_a_nominal_value_is_found_by_name_and_an_unseen_one_is_missing():
    model = NaiveBayes().fit(pd.DataFrame({"word": pd.Categorical(list("aabbb"))}), [0, 0, 1, 1, 1])
    expected = model.predict_proba(pd.DataFrame({"word": ["a", "b", None]}))
    asked = pd.DataFrame({"word": pd.Categorical(list("abc"), list("cba"))})
    np.testing.assert_array_equal(model.predict_proba(asked), expected)
    assert expected.argmax(axis=1).tolist() == [0, 1, 1]


def test_reordered_columns_are_refused():
    dataset = make_dataset()
    model = NaiveBayes().fit(dataset.frame(), dataset.labels())
    with pytest.raises(ValueError, match="same order"):
        model.predict(dataset.frame().iloc[:, ::-1])


def test_dates_are_refused_since_each_would_be_a_category():
    with pytest.raises(InputError, match="'day' holds dates"):
        NaiveBayes().fit(pd.DataFrame({"day": pd.date_range("2020-01-01", periods=2)}), [0, 1])


@pytest.mark.parametrize("name", ["svm", "smo", "mlp", "modular_network"])
def test_too_many_indicators_are_refused(name, monkeypatch):
    monkeypatch.setattr(indicators, "MAX_EXPANDED_VALUES", 500)
    dataset = make_dataset()
    with pytest.raises(InputError, match="Drop 'word1'"):
        estimator_class(name)().fit(dataset.frame(), dataset.labels())
