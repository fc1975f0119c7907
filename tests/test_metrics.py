"""The scoring kernel against scikit-learn and the plain formulas."""

import numpy as np
import pytest
from sklearn import metrics

from brainbench.metrics import SCORES
from brainbench.metrics.scoring import score_folds


def score(probabilities, truth, trained=(0, 0, 1)):
    y = np.array([*trained, *truth], np.int32)
    rows = np.arange(len(y), dtype=np.int32)
    train, test = rows[: len(trained)], rows[len(trained) :]
    folds = train, np.array([0, len(train)]), test, np.array([0, len(test)])
    scored = score_folds(np.array(probabilities, np.float64), y, folds)
    return dict(zip(SCORES, scored.scores[0], strict=True)), scored.confusion.tolist()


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
