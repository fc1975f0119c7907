"""The scoring kernel against scikit-learn and the plain formulas."""

import numpy as np
import pytest
from sklearn import metrics

from brainbench.metrics import METRICS, SCORES, tested
from brainbench.metrics.counts import default_positive
from brainbench.metrics.predictions import Predictions
from brainbench.resampling.folds import make_folds
from tests import scoring


def score(probabilities, truth, names=SCORES, positive=None, **more):
    trained = 0, 0, 1
    y = np.array([*trained, *truth], np.int32)
    folds = make_folds([np.split(np.arange(len(y)), [len(trained)])], np.zeros(1))
    predictions = Predictions(np.array(probabilities, np.float64), **more)
    evidence = tested.Tested(predictions, folds, y, "abcdefg"[: len(probabilities[0])], positive)
    scores = {name: scoring.score(evidence, METRICS[name])[0] for name in names}
    return scores, evidence.counts.entries.tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(12))
def test_scores_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    classes, rows = rng.integers(3, 7), rng.integers(20, 200)
    truth = rng.integers(classes - 1, size=rows)
    weights = rng.integers(1, 4 if seed % 2 else 10**6, size=(rows, classes))  # with ties, or not
    p = weights / weights.sum(axis=1, keepdims=True)
    predicted, hot = p.argmax(axis=1), np.eye(classes)[truth]
    prior = (np.bincount([0, 0, 1], minlength=classes) + 1) / (3 + classes)
    present = np.unique(truth)
    expected = {
        "accuracy": 100 * metrics.accuracy_score(truth, predicted),
        "kappa": metrics.cohen_kappa_score(truth, predicted),
        "mae": abs(p - hot).mean(),
        "rmse": np.sqrt(((p - hot) ** 2).mean()),
        "rae": 100 * abs(p - hot).sum() / abs(prior - hot).sum(),
        "rrse": 100 * np.linalg.norm(p - hot) / np.linalg.norm(prior - hot),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(truth, predicted),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
        "auc": metrics.roc_auc_score(hot[:, present], p[:, present], average="weighted"),
        "log_loss": metrics.log_loss(truth, p, labels=range(classes)),
    }
    scores, confusion = score(p, truth)
    assert scores == pytest.approx(expected, abs=1e-12)
    matrix = metrics.confusion_matrix(truth, predicted, labels=range(classes))
    assert confusion == [[*place, matrix[tuple(place)]] for place in np.argwhere(matrix).tolist()]


def test_unclassified_rows_count_against_accuracy_but_not_in_the_errors():
    scores, confusion = score([[0.75, 0.25], [0, 1], [0, 0], [0, 0]], [0, 1, 1, 0])
    assert (scores["accuracy"], scores["kappa"], scores["mae"]) == (50, 1, 0.125)
    assert scores["rae"] == pytest.approx(100 * 0.125 / ((0.4 + 0.6) / 4))
    assert confusion == [[0, 0, 1], [0, -1, 1], [1, 1, 1], [1, -1, 1]]


def test_rows_without_a_class_are_not_scored():
    p = [[0.9, 0.1], [0.3, 0.7], [0.6, 0.4]]
    assert score([*p, [1, 0]], [0, 1, 1, -1]) == score(p, [0, 1, 1])
    assert np.isnan(list(score([[1, 0]], [-1])[0].values())).all()


def test_one_class_leaves_only_auc_undefined():
    scores, _ = score([[1, 0], [1, 0]], [0, 0])
    assert [name for name, value in scores.items() if np.isnan(value)] == ["auc"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, 2), (4, None)])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_further_metrics_are_scikit_learns(classes, positive, levels):
    rng = np.random.default_rng(classes)
    truth, weights = rng.integers(classes, size=90), rng.integers(1, levels, size=(90, classes))
    p = weights / weights.sum(axis=1, keepdims=True)
    said, labels = p.argmax(axis=1), range(classes) if positive is None else [positive]
    of_positive = {"labels": labels, "average": "macro"}
    expected = {
        "mcc": metrics.matthews_corrcoef(truth, said),
        "precision": metrics.precision_score(truth, said, **of_positive),
        "sensitivity": metrics.recall_score(truth, said, **of_positive),
        "specificity": np.mean([metrics.recall_score(truth != k, said != k) for k in labels]),
        "f1": metrics.f1_score(truth, said, **of_positive),
        "pr_auc": np.mean([metrics.average_precision_score(truth == k, p[:, k]) for k in labels]),
        "brier": metrics.brier_score_loss(truth, p[:, 1] if classes == 2 else p),
    }
    assert score(p, truth, expected, positive)[0] == pytest.approx(expected, abs=1e-12)


def test_decisions_and_margins_count_in_place_of_probabilities():
    margins = np.array([[3.0], [1], [2], [-1]]) * [-1, 1]
    decisions, names = np.array([1, 0, 0, 0], np.int32), [*SCORES, "brier"]
    scores, _ = score(np.eye(2)[decisions], [1, 0, 1, 0], names, margins=margins)
    assert (scores["accuracy"], scores["auc"], scores["mae"]) == (75, 1, 0.25)
    assert [name for name, value in scores.items() if np.isnan(value)] == ["log_loss", "brier"]
    scores, _ = score([[0.6, 0.4]] * 4, [1, 0, 0, 0], decisions=decisions)
    assert (scores["accuracy"], scores["mae"]) == (100, pytest.approx(0.45))


def test_the_positive_class_is_the_rarer_of_two():
    assert default_positive(["yes", "no"], [9, 3]) == 1
    assert default_positive(["yes", "unused", "no"], [3, 0, 9]) == 0
    assert default_positive(["yes", "no"], [5, 5]) == 0  # as scikit-learn's class 1
    assert default_positive(["a", "b", "c"], [1, 2, 3]) is None
