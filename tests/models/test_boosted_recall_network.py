import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from brainbench.models import BoostedRecallNetwork
from brainbench.models.brain.boosted_recall_network.bins import find_bins, make_bins
from brainbench.models.brain.boosted_recall_network.learner import _dealt
from brainbench.models.columns import sorted_columns
from tests.models import naive_recall
from tests.synthetic import make_dataset


@pytest.mark.parametrize("classes", [2, 9])
def test_votes_are_the_newton_steps_of_a_naive_booster(classes):
    dataset = make_dataset(150, classes=classes)
    rows = np.arange(150, dtype=np.int32)
    model = BoostedRecallNetwork(max_steps=30, learning_rate=0.4, ridge=2).learner
    fitted, rows = model.fit(dataset, rows, 7), _dealt(rows, dataset.y, 7)
    bins = (dataset.X[rows, :, None] >= fitted.cuts).sum(axis=2)

    def nodes(attribute, scale, offset, _):
        found = 1 + (bins[:, attribute] * scale + offset) // 256
        return np.where(np.isnan(dataset.X[rows, attribute]), 0, found)

    edges = [(nodes(*a) * b[3] + nodes(*b), a[3] * b[3]) for a, b in fitted.steps.layers]
    prior = np.exp(fitted.log_prior)
    votes = list(naive_recall.boosted_votes(edges, dataset.y[rows], prior, 0.4, 2))
    assert len(votes) >= 20
    np.testing.assert_allclose(fitted.steps.votes, np.concatenate(votes), atol=1e-4)
    odds = prior * np.exp(sum(step[taken] for step, (taken, _) in zip(votes, edges, strict=True)))
    expected = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        model.predict(fitted, dataset.X[rows]).probabilities, expected, atol=1e-4
    )


def test_training_and_test_rows_are_binned_alike():
    dataset = make_dataset(600)
    dataset.X[:, :2] *= [1e307, 1e-320]
    rows = np.arange(500, dtype=np.int32)
    cuts, bins = make_bins(sorted_columns(dataset), rows, dataset.levels > 0)
    np.testing.assert_array_equal(bins, find_bins(cuts, dataset.X[rows]))
    assert len(np.unique(bins[0])) > 30


@pytest.mark.parametrize("strength", [0, 2])
def test_probabilities_are_near_the_true_ones(strength):
    rng = np.random.default_rng(strength)
    X = rng.uniform(-1, 1, size=(6000, 5))
    truth = 1 / (1 + np.exp(-strength * np.sign(X[:, 0] * X[:, 4])))
    y = rng.random(len(X)) < truth
    model = BoostedRecallNetwork(random_state=0).fit(X[:2000], y[:2000])
    loss = log_loss(y[2000:], model.predict_proba(X[2000:]))
    assert loss < log_loss(y[2000:], truth[2000:]) + 0.06


def test_more_nominal_values_than_bins():
    codes = np.random.default_rng(0).integers(400, size=(3000, 2))
    X, y = pd.DataFrame(codes).astype("category"), codes[:, 0] // 10 % 2
    assert BoostedRecallNetwork(random_state=0).fit(X, y).score(X, y) > 0.9


def test_the_explanation_adds_up_to_the_log_odds():
    dataset = make_dataset(200, 5, 3)
    X = dataset.frame()
    model = BoostedRecallNetwork(random_state=0).fit(X, dataset.labels())
    for row in range(10):
        (table,) = model.explain(X[row : row + 1])
        *_, rival, winner = np.sort(model.predict_proba(X[row : row + 1])[0])
        assert sum(line[2] for line in table.rows) == pytest.approx(np.log(winner / rival))
    assert model.explain()[1].rows
