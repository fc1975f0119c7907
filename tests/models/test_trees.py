"""RandomForest, RandomTree, REPTree and DecisionStump, against real Weka and naive twins."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.harness import WEKA_METRICS, evaluate
from benchmarks.peers import PAIRINGS
from brainbench.data.dataset import Attribute, Dataset
from brainbench.models import DecisionStump, RandomForest, RandomTree, REPTree, learner_class
from brainbench.models.trees.by_gain import sorting, workspace
from brainbench.models.weka.row_text import hash_row, spelling_of
from brainbench.resampling.cross_validation import CrossValidation
from tests.models import naive_trees
from tests.models.naive_row_text import row_hash
from tests.models.test_baselines import KINDS, bundled, shaped
from tests.models.test_units import decisions, scaled
from tests.synthetic import make_dataset

# docs/trees.md has the command that writes it.
GOLDEN = pd.read_csv(Path(__file__).with_name("weka_trees.csv.gz"))
ALL = ["decision_stump", "rep_tree", "random_tree", "random_forest"]
SETTINGS = [
    ("decision_stump", {}),
    ("rep_tree", {}),
    ("rep_tree", {"prune": False, "min_leaf": 1, "folds": 4, "max_depth": 4}),
    ("random_tree", {}),
    ("random_tree", {"attributes": 5, "min_leaf": 1.5, "max_depth": 5, "random_ties": True}),
    ("random_forest", {"trees": 2, "bag_percent": 80}),
]


@pytest.mark.parametrize("name", GOLDEN["dataset"].unique())
def test_every_fold_has_wekas_metrics(name):
    dataset = bundled(name)
    for model, folds in GOLDEN[GOLDEN["dataset"] == name].groupby("model"):
        ours = evaluate(PAIRINGS[model].build(), dataset, 1)
        np.testing.assert_allclose(ours, folds[list(WEKA_METRICS)], 1e-6, 1e-7, err_msg=model)


def assert_matches_twin(name, params, dataset, weights=None, seed=-5):
    rows = np.random.default_rng(0).permutation(np.flatnonzero(dataset.y >= 0))[10:]
    weights = None if weights is None else np.resize(weights, len(rows))
    learner = learner_class(name)(**params)
    ours = learner.predict(learner.fit(dataset, rows, seed, weights), dataset.X[:200])
    given = dict(
        zip(rows.tolist(), np.ones(len(rows)) if weights is None else weights, strict=True)
    )
    twin = getattr(naive_trees, name)(dataset, given, seed, **params)
    np.testing.assert_allclose(ours.probabilities, list(map(twin, dataset.X[:200])), 0, 1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("name", "params"), SETTINGS, ids=str)
def test_matches_its_naive_twin(name, params, kind):
    assert_matches_twin(name, params, shaped(kind))


@pytest.mark.parametrize("weights", [[1, 3, 2], [0.3, 1.7, 1, 2.9], [1, 70_000, 1e-9]], ids=str)
@pytest.mark.parametrize("kind", ["complete", "missing"])
@pytest.mark.parametrize(("name", "params"), SETTINGS, ids=str)
def test_matches_its_naive_twin_on_weighted_rows(name, params, kind, weights):
    assert_matches_twin(name, params, shaped(kind), weights)


@pytest.mark.parametrize(("n_rows", "missing"), [(4200, 0), (500, 0.02)])
def test_large_nodes_match_the_naive_twin(n_rows, missing):
    dataset = make_dataset(n_rows, numeric=3, nominal=1, missing=missing)
    dataset.X[:, 0] += np.random.default_rng(0).random(n_rows)  # too many values for one digit
    assert_matches_twin("random_tree", {"attributes": 3, "max_depth": 3}, dataset)


@pytest.mark.parametrize("n_keys", [1, 5, 300, 5000, 2**23, 2**31 - 1])
def test_the_sort_is_stable_at_every_size(n_keys):
    for n_items in (1, 2, 16, 17, 64, 65, 3000):
        keys = np.random.default_rng(n_items).integers(n_keys, size=n_items)
        room = sorting.new_sorting(n_items)
        room.given[:n_items] = items = keys << 32 | np.arange(n_items)
        sorting.sort_items(room, n_items, n_keys)
        np.testing.assert_array_equal(room.result[1:], np.sort(items))


def test_a_rows_hash_is_that_of_its_text():
    generator = np.random.default_rng(0)
    special = [
        0,
        -0.0,
        5e-7,
        -5e-7,
        4e-7,
        1 / 128,
        0.9999995,
        0.9999996,
        1e15,
        1.5e22,
        1e300,
        np.nan,
    ]
    halves = (generator.integers(10**7, size=200) + 0.5) / 1e6
    spread = generator.normal(size=200) * 10.0 ** generator.integers(-8, 10, 200)
    numbers = np.concatenate([special, halves, spread, np.round(1e11 * generator.random(50), 2)])
    words = ("plain", "two words", "it's", "", "?", "50%", "né\t😀")
    X = np.column_stack([numbers, np.arange(len(numbers)) % len(words)])
    attributes, target = (Attribute("x"), Attribute("word", words)), Attribute("class", words)
    dataset = Dataset("", X, np.arange(len(X), dtype=np.int32) % 5, attributes, target)
    for row in range(len(X)):
        assert hash_row(spelling_of(dataset), X[row], row % 5) == row_hash(dataset, row), X[row]


@pytest.mark.parametrize("name", ALL[1:])
@pytest.mark.parametrize("short", ["nodes", "cases", "forest", "answers"])
def test_running_out_of_room_changes_nothing(name, short, monkeypatch):
    dataset, learner = make_dataset(missing=0.3), learner_class(name)()
    folds = CrossValidation(1, 3).draw(dataset)

    def answers():
        fitted = learner.fit(dataset, np.arange(120), 1)
        both = learner.predict_folds(dataset, folds).predictions, learner.predict(fitted, dataset.X)
        return np.concatenate([each.probabilities for each in both])

    expected, room = answers(), workspace.first_room(dataset)
    monkeypatch.setattr(
        workspace, "first_room", lambda _: room | {short: 120 if short == "cases" else 2}
    )
    np.testing.assert_array_equal(answers(), expected)


def test_one_forest_serves_every_size(monkeypatch):
    dataset, kind, runs = make_dataset(), learner_class("random_forest"), []
    candidates = [kind(trees=trees, min_leaf=leaf) for trees in (90, 1, 7) for leaf in (1, 3)]
    folds = CrossValidation(1, 3).draw(dataset, seed=1)
    alone = [each.predict_folds(dataset, folds).predictions.probabilities for each in candidates]
    new_workspace = workspace.new_workspace
    monkeypatch.setattr(
        workspace, "new_workspace", lambda *given: runs.append(1) or new_workspace(*given)
    )
    shared = dict(kind().predict_candidates(candidates, dataset, folds))
    assert len(runs) == 2
    for index, expected in enumerate(alone):
        np.testing.assert_array_equal(shared[index].probabilities, expected)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("data", ["iris", "labor"])
def test_a_change_of_unit_changes_no_decision(name, data):
    """A random tree's seed holds a row's text. It is the same in all units that round to 0."""
    learner, dataset = learner_class(name)(), bundled(data)
    is_seeded = name.startswith("random")
    expected = decisions(learner, scaled(dataset, 2.0**-30 if is_seeded else 1))
    for power in (-40, -300) if is_seeded else (-20, -300, 30, 1015):
        np.testing.assert_array_equal(decisions(learner, scaled(dataset, 2.0**power)), expected)


def test_a_random_tree_that_draws_every_attribute_is_the_same_in_any_unit():
    learner, dataset = learner_class("random_tree")(attributes=8), bundled("diabetes")
    for power in (-30, 30, 1010):
        assert (
            decisions(learner, scaled(dataset, 2.0**power)) == decisions(learner, dataset)
        ).all()


@pytest.mark.parametrize("name", ALL)
def test_only_a_key_with_a_seed_from_text_holds_the_names_of_values(name):
    dataset, learner = make_dataset(), learner_class(name)()
    renamed = dataclasses.replace(dataset, target=Attribute("class", tuple("abcd")))
    both = [evaluate(learner, each, 1) for each in (dataset, renamed)]
    assert np.array_equal(*both) == (learner.identity(dataset) == learner.identity(renamed))
    assert np.array_equal(*both) != name.startswith("random")


@pytest.mark.parametrize("name", ALL[:3])
def test_without_attributes_it_is_zero_r(name):
    dataset = make_dataset()
    dataset = dataset.without([each.name for each in dataset.attributes])
    ours, theirs = (evaluate(learner_class(each)(), dataset, 1) for each in (name, "zero_r"))
    np.testing.assert_allclose(ours, theirs)


def test_a_share_of_the_attributes_is_that_many():
    dataset, kind = make_dataset(numeric=6), learner_class("random_tree")
    half, four, five = (evaluate(kind(attributes=each), dataset, 1) for each in (0.5, 4, 5))
    assert np.array_equal(half, four)
    assert not np.array_equal(half, five)


@pytest.mark.parametrize("model", [RandomTree(), REPTree(prune=False)], ids=repr)
def test_a_tree_shows_wekas_tests_and_follows_them(model):
    model.fit(pd.DataFrame({"x": [-3, -2, -1, 1, 2, 3]}), list("aaabbb"))
    assert model.explain()[0].lines == [(0, "x < 0: a (3)"), (0, "x >= 0: b (3)")]
    middle = pd.DataFrame({"x": [0]})
    assert model.explain(middle)[0].lines == [(0, "x >= 0: b (3)  [it is 0]")]
    assert model.predict(middle).tolist() == ["b"]


def test_a_stump_shows_its_three_branches():
    stump = DecisionStump().fit(pd.DataFrame({"x": [1, 2, 4, np.nan]}), list("aabc"))
    shown = [row[:2] for row in stump.explain()[0].rows]
    assert shown == [("x <= 3", "a"), ("x > 3", "b"), ("x is missing", "c")]
    assert stump.explain(pd.DataFrame({"x": [3]}))[0].rows == [("x <= 3", "a", 1, 0, 0)]


def test_a_forests_importances_find_what_decides_the_class():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=list("abcd"))
    forest = RandomForest().fit(X.assign(d=1), X["b"] + X["c"] / 2 > 0)
    rows = forest.explain()[0].rows
    assert [row[0] for row in rows] == list("bcad")
    assert rows[-1][1:] == (0, 0)
    assert forest.feature_importances_.sum() == pytest.approx(1)
