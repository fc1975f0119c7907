"""What users hand to `fit` and `predict_proba`."""

import numpy as np
import pandas as pd
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError
from brainbench.models import BUILT_IN, J48, NaiveBayes, OneR, estimator_class
from brainbench.models.filters import indicators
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


DAYS = pd.Series(pd.date_range("2020-01-01 06:00", periods=40, freq="5D")).where(np.arange(40) != 3)


@pytest.mark.parametrize(
    "column",
    [
        DAYS,
        DAYS.dt.tz_localize("Etc/GMT-2"),
        DAYS.dt.date,
        DAYS.astype(object),
        DAYS.dt.strftime("%Y-%m-%d"),
        DAYS.dt.strftime("%d/%m/%Y"),
        DAYS.dt.strftime("%m/%d/%Y %H:%M").fillna("NA"),
    ],
)
def test_dates_are_what_the_reader_makes_of_them(column, tmp_path):
    X, y = pd.DataFrame({"day": column}), np.arange(40) % 3
    X.assign(kind=y).to_csv(tmp_path / "days.csv", index=False)
    read = load_dataset(tmp_path / "days.csv").frame()
    model = NaiveBayes().fit(X, y)
    expected = NaiveBayes().fit(read, y).predict_proba(read)
    np.testing.assert_array_equal(model.predict_proba(X), expected)
    # Alone, 06/01/2020 might be in January or in June.
    np.testing.assert_array_equal(model.predict_proba(X[1:2]), expected[1:2])
    array = X.to_numpy()
    np.testing.assert_array_equal(NaiveBayes().fit(array, y).predict_proba(array), expected)


def test_a_model_of_a_file_takes_dates_where_the_reader_gave_numbers(tmp_path):
    X, y = pd.DataFrame({"day": DAYS}), np.arange(40) % 3
    X.assign(kind=y).to_csv(tmp_path / "days.csv", index=False)
    read = load_dataset(tmp_path / "days.csv").frame()
    model = NaiveBayes().fit(read, y)
    np.testing.assert_array_equal(model.predict_proba(X), model.predict_proba(read))


def test_durations_are_milliseconds():
    X = pd.DataFrame({"wait": pd.to_timedelta([1, 1, 3, 3], unit="s")})
    assert J48().fit(X, list("aabb")).explain()[0].lines[0] == (0, "wait <= 1000: a (2)")


def test_dates_in_doubt_are_refused():
    with pytest.raises(InputError, match="'day' holds dates"):
        NaiveBayes().fit(pd.DataFrame({"day": ["01/02/2020", "03/04/2020"]}), [0, 1])
    model = NaiveBayes().fit(pd.DataFrame({"day": ["2020-02-01", "2020-04-03"]}), [0, 1])
    with pytest.raises(InputError, match="'day' holds dates"):
        model.predict(pd.DataFrame({"day": ["soon"]}))


def test_a_class_without_rows_is_never_predicted():
    X = pd.DataFrame({"word": pd.Categorical(list("aabb"), list("abc"))})
    model = OneR().fit(X, pd.Categorical(list("yyxx"), list("zyx")))
    unseen = pd.DataFrame({"word": ["c"]})  # OneR gives it the first declared class
    assert model.classes_.tolist() == ["x", "y"]
    assert model.predict(unseen).tolist() == ["y"]
    assert model.predict_proba(unseen).tolist() == [[0, 1]]


@pytest.mark.parametrize("name", ["svm", "smo", "mlp", "modular_network"])
def test_too_many_indicators_are_refused(name, monkeypatch):
    monkeypatch.setattr(indicators, "MAX_EXPANDED_VALUES", 500)
    dataset = make_dataset()
    with pytest.raises(InputError, match="Drop 'word1'"):
        estimator_class(name)().fit(dataset.frame(), dataset.labels())
