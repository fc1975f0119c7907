import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from brainbench.compiled import quicksort
from brainbench.models import RecallNetwork
from brainbench.models.brain.recall_network import nodes
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.models import naive_recall
from tests.synthetic import make_dataset

# Mitchell, Machine Learning (1997), table 3.2.
TENNIS = pd.DataFrame(
    [
        day.split()
        for day in (
            *("Sunny Hot High Weak No", "Sunny Hot High Strong No", "Overcast Hot High Weak Yes"),
            *("Rain Mild High Weak Yes", "Rain Cool Normal Weak Yes", "Rain Cool Normal Strong No"),
            *("Overcast Cool Normal Strong Yes", "Sunny Mild High Weak No"),
            *("Sunny Cool Normal Weak Yes", "Rain Mild Normal Weak Yes"),
            *("Sunny Mild Normal Strong Yes", "Overcast Mild High Strong Yes"),
            *("Overcast Hot Normal Weak Yes", "Rain Mild High Strong No"),
        )
    ],
    columns=["outlook", "temperature", "humidity", "wind", "play"],
).astype("category")


def words(*rows):
    return pd.DataFrame([list(row) for row in rows]).astype("category")


def test_the_last_tennis_day_gets_five_votes_for_yes_and_two_for_no():
    X, y = TENNIS.drop(columns="play"), TENNIS["play"]
    model = RecallNetwork(votes="counts").fit(X[:13], y[:13])
    assert model.predict_proba(X[13:])[0] == pytest.approx([2 / 7, 5 / 7])
    route, total = model.explain(X[13:])
    assert route.rows == [
        ["outlook = Rain", "temperature = Mild", 0, 2],
        ["temperature = Mild", "humidity = High", 1, 2],
        ["humidity = High", "wind = Strong", 1, 1],
    ]
    assert total.endswith("No 2, Yes 5.")
    assert [row[:2] for row in model.explain()[0].rows[:2]] == [("outlook", 3), ("temperature", 3)]


@pytest.mark.parametrize("labels", ["pq", "qp"])
def test_tied_counts_go_to_the_first_edges_class(labels):
    X = words("abx", "ybc", "abc")
    assert RecallNetwork(votes="counts").fit(X[:2], list(labels)).predict(X[2:]) == labels[0]


def test_a_row_without_a_vote_gets_the_prior():
    X = words("ab", "ab", "cd", "ad")
    model = RecallNetwork().fit(X[:3], [1, 1, 0])
    assert model.predict_proba(X[3:])[0] == pytest.approx([1 / 3, 2 / 3])
    assert "prior" in model.explain(X[3:])[-1]


def sorted_rows(keys):
    sorter = quicksort.new_sorter(len(keys))
    sorter.items[:] |= keys << 32
    sorter.starts[: keys.max() + 2] = [0, *np.bincount(keys).cumsum()]
    quicksort.sort(sorter, int(keys.max()) + 1)
    return (sorter.items & quicksort.ROW_BITS).tolist()


@pytest.mark.parametrize("values", [1, 2, 5, 40, 2000])
def test_ties_end_as_the_plain_quicksort_leaves_them(values):
    rng = np.random.default_rng(values)
    for size in (*range(1, 30), 96, 97, 98, 700):
        keys = np.unique(rng.integers(values, size=size), return_inverse=True)[1]
        rows = list(range(size))
        naive_recall.quicksort(rows, keys, 0, size - 1)
        assert sorted_rows(keys) == rows


def test_an_organ_pipe_is_sorted():
    keys = np.r_[np.arange(50_000), np.arange(50_000)[::-1]]
    assert (keys[sorted_rows(keys)] == np.sort(keys)).all()


def test_nodes_are_rounded_on_their_exact_value():
    halves = (np.arange(-2000, 2000) * 37 + 0.5) / 1e5
    for value in (*halves, 0.015625, -0.015625, 1e300, 1e-300):
        assert nodes.round_node(value) == naive_recall.rounded(value)


@pytest.mark.parametrize(
    ("shape", "params"),
    [
        ((300, 4, 2), {}),
        ((300, 4, 0, 9, 0), {"min_bucket": 1}),  # too many nodes for a table of every edge
        ((90, 3, 3), {"votes": "counts", "edges": "all"}),
        ((90, 1, 0), {"min_bucket": 3}),
    ],
)
@pytest.mark.parametrize(("unit", "absolute"), [(1, False), (4e-6, False), (4e-6, True)])
def test_agrees_with_the_naive_network(shape, params, unit, absolute):
    dataset, params = make_dataset(*shape), {**params, "absolute_tolerance": absolute}
    dataset.X[:, : shape[1]] *= unit
    folds = CrossValidation(repeats=1, folds=3).draw(dataset)
    expected = [naive_recall.recall(dataset, *fold[:2], **params) for fold in each_fold(folds)]
    answers = (
        RecallNetwork(**params).learner.predict_folds(dataset, folds).predictions.probabilities
    )
    np.testing.assert_allclose(answers, np.concatenate(expected), atol=1e-11)


@pytest.mark.parametrize("params", [{"order": "learned"}, {"order": "random", "bags": 30}])
def test_other_orders_join_layers_that_the_header_keeps_apart(params):
    bits = np.random.default_rng(0).integers(2, size=(400, 6))
    X, y = pd.DataFrame(bits).astype("category"), bits[:, 0] ^ bits[:, 5]
    assert cross_val_score(RecallNetwork(), X, y, cv=3).mean() < 0.6
    assert cross_val_score(RecallNetwork(**params, random_state=0), X, y, cv=3).mean() > 0.95


def test_a_column_in_a_small_unit_is_lost_only_in_the_authors_way():
    X, y = np.arange(60.0)[:, None] * 1e-9, np.arange(60) // 20
    assert RecallNetwork().fit(X, y).score(X, y) > 0.6
    assert RecallNetwork(absolute_tolerance=True).fit(X, y).score(X, y) == 1 / 3


def test_the_key_is_that_of_the_authors_way_only_where_the_numbers_are():
    ours, authors = RecallNetwork().learner, RecallNetwork(absolute_tolerance=True).learner
    key = {
        "min_bucket": 6,
        "votes": "shares",
        "edges": "adjacent",
        "order": "header",
        "bags": 0,
        "random_state": None,
    }
    dataset = make_dataset()
    assert ours.identity(dataset) == ["recall_network", key, "1"]
    dataset.X[:2, 0] = 0.5, 0.500001  # on these two rows alone, rounding would leave one node
    assert authors.identity(dataset) == ["recall_network", key, "1"]
    assert ours.identity(dataset) == ["recall_network", {**key, "absolute_tolerance": False}, "1"]


@pytest.mark.parametrize("offset", [0, 1.23456e-6, -7e-6, 3e10])
def test_values_at_the_safe_distance_lose_no_node(offset):
    X = offset + np.arange(200.0)[:, None] * nodes.SAFE_DISTANCE * 1.02
    model = RecallNetwork(min_bucket=1, absolute_tolerance=True).fit(X, np.arange(200) % 2)
    assert len(model.fitted_[0].memory.centres) == 201
