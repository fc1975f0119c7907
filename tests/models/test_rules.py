"""PART and JRip, against real Weka and against naive twins."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.harness import WEKA_METRICS, evaluate
from benchmarks.peers import PAIRINGS
from brainbench.data.dataset import Attribute
from brainbench.models import PART, JRip, learner_class
from brainbench.models.weka import row_text
from brainbench.resampling.cross_validation import CrossValidation
from tests.models import naive_jrip, naive_part
from tests.models.test_baselines import KINDS, bundled, shaped
from tests.models.test_units import decisions, scaled
from tests.synthetic import make_dataset

# docs/rules.md has the command that writes it.
GOLDEN = pd.read_csv(Path(__file__).with_name("weka_rules.csv.gz"))
BOTH = pytest.mark.parametrize("name", ["part", "jrip"])


@pytest.fixture
def no_text(monkeypatch):
    """JRip's seed is then `random_state` alone."""
    monkeypatch.setattr(row_text, "hash_row", lambda spelling, values, label: 0)


@pytest.mark.parametrize("name", GOLDEN["dataset"].unique())
def test_every_fold_has_wekas_metrics(name):
    dataset = bundled(name)
    for model, folds in GOLDEN[GOLDEN["dataset"] == name].groupby("model"):
        ours = evaluate(PAIRINGS[model].build(), dataset, 1)
        np.testing.assert_allclose(ours, folds[list(WEKA_METRICS)], 1e-6, 1e-7, err_msg=model)


def assert_matches_twin(name, twin, params, dataset, weighted, **seed):
    rows, learner = np.flatnonzero(dataset.y[:70] >= 0), learner_class(name)(**params)
    weights = 1 + weighted * (rows % 5 - 1) / 4  # their sums are exact in any order
    fitted = learner.fit(dataset, rows, 3, weights if weighted else None)
    data = dataset.X[rows], dataset.y[rows], dataset.levels, dataset.n_classes, weights
    expected = twin(*data, dataset.X, **seed, **params)
    np.testing.assert_allclose(learner.predict(fitted, dataset.X)[0], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("params", "weighted"),
    [({}, False), ({"confidence": 0.05}, True), ({"prune": False, "min_leaf": 6}, False)],
)
def test_part_matches_its_naive_twin(params, weighted, kind):
    assert_matches_twin("part", naive_part.part, params, shaped(kind), weighted)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("params", "weighted"),
    [
        ({}, False),
        ({"folds": 2, "min_weight": 0.5, "optimizations": 3}, True),
        ({"optimizations": 0, "check_error_rate": False}, False),
        ({"prune": False}, True),
    ],
)
def test_jrip_matches_its_naive_twin(params, weighted, kind, no_text):
    assert_matches_twin("jrip", naive_jrip.jrip, params, shaped(kind), weighted, seed=3)


@BOTH
def test_running_out_of_room_changes_nothing(name, monkeypatch):
    learner, dataset = learner_class(name)(), bundled("credit-g")
    folds = CrossValidation(1, 3).draw(dataset, seed=1)
    expected, room = learner.predict_folds(dataset, folds).predictions, learner._first_room(dataset)
    least = dict.fromkeys(room, 1) | {"cases": 1000, "lists": 8000}  # those hold the root's
    monkeypatch.setattr(type(learner), "_first_room", lambda *_: dict(least))
    found = learner.predict_folds(dataset, folds).predictions
    np.testing.assert_array_equal(found.probabilities, expected.probabilities)


@BOTH
@pytest.mark.parametrize("data", ["iris", "labor", "diabetes"])
def test_a_change_of_unit_changes_no_decision(name, data, no_text):
    learner, dataset = learner_class(name)(), bundled(data)
    for power in (-20, -40, 30):
        found = decisions(learner, scaled(dataset, 2.0**power))
        np.testing.assert_array_equal(found, decisions(learner, dataset))


@pytest.mark.parametrize(("absolute", "score"), [(False, 1), (True, 0.5)])
def test_part_loses_a_tiny_column_only_on_request(absolute, score):
    X, y = np.arange(40)[:, None] * 1e-9, np.arange(40) // 20
    assert PART(absolute_tolerance=absolute).fit(X, y).score(X, y) == score


def test_the_names_of_values_are_in_jrips_key_since_they_move_its_numbers():
    dataset, (part, jrip) = bundled("credit-g"), (learner_class(n)() for n in ("part", "jrip"))
    first = Attribute(dataset.attributes[0].name, tuple("abcd"))
    for renamed in (
        dataclasses.replace(dataset, attributes=(first, *dataset.attributes[1:])),
        dataclasses.replace(dataset, target=Attribute("class", ("yes", "no"))),
    ):
        assert (decisions(jrip, renamed) != decisions(jrip, dataset)).any()
        assert jrip.identity(renamed) != jrip.identity(dataset)
        assert part.identity(renamed) == part.identity(dataset)


@pytest.mark.parametrize("name", ["part", "jrip", "logistic"])
def test_without_attributes_the_classes_shares_are_the_answer(name):
    dataset, learner = make_dataset(), learner_class(name)()
    bare = dataset.without([each.name for each in dataset.attributes])
    answer = learner.predict(learner.fit(bare, np.arange(120), 1), bare.X[:1]).probabilities
    np.testing.assert_allclose(answer[0], np.bincount(bare.y, minlength=4) / 120, atol=1e-5)


def test_the_rules_are_those_that_weka_prints():
    dataset = bundled("iris")
    X, y = dataset.frame(), dataset.labels()
    part, jrip = (model.fit(X, y).explain()[0].lines for model in (PART(), JRip()))
    assert " ".join(text for _, text in part) == (
        "1. Iris-setosa (50/0) if petalwidth <= 0.6 "
        "2. Iris-versicolor (48/1) if petalwidth <= 1.7 and petallength <= 4.9 "
        "3. Iris-virginica (52/3) otherwise"
    )
    assert " ".join(text for _, text in jrip) == (
        "1. Iris-versicolor (46/0) if petallength >= 3.3 and petalwidth <= 1.6 "
        "and petallength <= 4.9 "
        "2. Iris-setosa (50/0) if petallength <= 1.9 "
        "3. Iris-virginica (54/4) otherwise"
    )


@pytest.mark.parametrize("model", [PART(), JRip()], ids=repr)
def test_the_rules_shown_for_a_row_give_its_probabilities(model):
    dataset = bundled("labor")
    X, most_shown = dataset.frame(), 0
    model.fit(X, dataset.labels())
    proportions = model.fitted_.counts / model.fitted_.counts.sum(axis=1, keepdims=True)
    for row, expected in enumerate(model.predict_proba(X)):
        lines = model.explain(X[row : row + 1])[0].lines
        heads = [
            re.match(r"(\d+)(?:.*decides (\d+)%)?", text) for depth, text in lines if not depth
        ]
        shown = sum(proportions[int(head[1]) - 1] * int(head[2] or 100) / 100 for head in heads)
        np.testing.assert_allclose(shown, expected, atol=0.02)
        most_shown = max(most_shown, len(heads))
    assert (most_shown > 1) == isinstance(model, PART)  # only PART shares out a missing value
