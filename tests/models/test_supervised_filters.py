"""`discretize`, `info_gain`, `cfs` and `balance`, against naive twins and as a user meets them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from brainbench.models.filters import FILTERS, filter_class
from brainbench.models.filters.cfs import uncertainties
from brainbench.models.filters.cuts import find_cuts
from brainbench.models.filters.info_gain import information_gains
from brainbench.models.filters.selection import as_nominal
from brainbench.resampling.cross_validation import CrossValidation
from tests.models import naive_filters
from tests.models.test_contract import awkward
from tests.studies import LABOR, learner_of, study_of
from tests.synthetic import make_dataset


def weighted(dataset):
    return replace(dataset, weights=np.random.default_rng(0).integers(1, 9, len(dataset.y)) / 4)


@pytest.mark.parametrize("rule", [(False, False), (True, False), (False, True)])
@pytest.mark.parametrize("seed", range(3))
def test_cuts_are_the_naive_ones(rule, seed):
    dataset = weighted(make_dataset(150, classes=4, seed=seed))
    found = find_cuts(dataset, *rule)
    for attribute, cuts in found.items():
        rows = zip(dataset.X[:, attribute], dataset.y, dataset.weights, strict=True)
        expected = naive_filters.cuts([row for row in rows if not np.isnan(row[0])], *rule)
        assert cuts.tolist() == pytest.approx(expected)
    assert list(found) == [0, 1, 2] and max(map(len, found.values())) > 1


@pytest.mark.parametrize("missing_as_value", [False, True])
def test_gains_and_uncertainties_are_the_naive_ones(missing_as_value):
    nominal = as_nominal(weighted(make_dataset(missing=0.2)), missing_as_value)

    def tables(subject):
        codes, weights = nominal.codes, nominal.weights
        return [
            naive_filters.table(a, codes[subject], weights, missing_as_value) for a in codes[:5]
        ]

    gains = list(map(naive_filters.information, tables(5)))
    assert information_gains(nominal) == pytest.approx(gains)
    for subject in (4, 5):
        expected = list(map(naive_filters.symmetric_uncertainty, tables(subject)))
        assert uncertainties(nominal, subject)[:subject] == pytest.approx(expected[:subject])


def test_a_value_on_a_cut_is_in_the_lower_interval_and_missing_stays_missing():
    dataset = make_dataset(20, 1, 0, classes=2, missing=0)
    dataset.X[:, 0] = dataset.y * 3
    fitted = filter_class("discretize")().fit(dataset, 0)
    assert fitted.training.attributes[0].values == ("'(-inf-1.5]'", "'(1.5-inf)'")
    changed = fitted.transform(np.array([[1.5], [1.6], [np.nan]]))
    np.testing.assert_array_equal(changed[:, 0], [0, 1, np.nan])


def test_intervals_in_tiny_units_keep_distinct_names():
    dataset = make_dataset(90, 1, 0, classes=4, missing=0)
    dataset.X[:, 0] = dataset.y * 1e-9
    (attribute,) = filter_class("discretize")().fit(dataset, 0).training.attributes
    assert len(set(attribute.values)) == 4


def test_balance_gives_each_class_the_same_weight():
    training = filter_class("balance")().fit(weighted(make_dataset()), 0).training
    totals = np.bincount(training.y, training.weights)
    assert totals == pytest.approx([weighted(training).weights.sum() / 4] * 3)


def test_with_no_attribute_left_a_model_answers_by_the_classes_alone():
    dataset, rows = make_dataset(), np.arange(120)
    learner = learner_of({"model": "j48", "filters": {"filter": "info_gain", "threshold": 9}})
    fitted = learner.fit(dataset, rows, 1)
    shares = np.bincount(dataset.y, minlength=4) / 120
    np.testing.assert_allclose(learner.predict(fitted, dataset.X[:2]).probabilities, [shares] * 2)
    assert learner.details(fitted)["warnings"] == ["the filter kept no attribute"]


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(
    "kind",
    ["one number", "one word", "all missing", "constant", "huge and tiny", "two labelled rows"],
)
def test_awkward_data_gets_probabilities(name, kind):
    dataset, learner = awkward(kind), learner_of({"model": "naive_bayes", "filters": name})
    batch = learner.predict_folds(dataset, CrossValidation(1, 4).draw(dataset))
    np.testing.assert_allclose(batch.predictions.probabilities.sum(axis=1), 1)


def test_the_number_of_attributes_can_be_tuned(tmp_path):
    entry = {"model": "j48", "filters": "info_gain", "tune": {"info_gain.keep": [1, 4, "all"]}}
    assert not brainbench.run(study_of(entry, datasets=LABOR), tmp_path, jobs=1).gaps
    table = pd.read_csv(tmp_path / "tuning.csv")
    assert {json.loads(text)["info_gain.keep"] for text in table["params"]} <= {1, 4, "all"}
    assert table["failed"].tolist() == [0, 0, 0]


def test_weights_are_never_dropped():
    with pytest.raises(InputError, match="takes no row weights"):
        learner_of({"model": "one_r", "filters": "balance"})
