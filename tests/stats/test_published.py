"""Each procedure against numbers in print."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

from brainbench.stats.anova import anova, tukey
from brainbench.stats.friedman import friedman, nemenyi
from brainbench.stats.means import Means
from brainbench.stats.resampled import corrected_t_tests
from brainbench.stats.wilcoxon import wilcoxon_holm
from tests.stats.published import DEMSAR, DEMSAR_AS_PRINTED, GRAFT, PARADOX


def winners(pairs):
    return {(pair.a, pair.b): pair.better for pair in pairs if pair.better}


def test_demsar_friedman():
    assert list(DEMSAR.mean_ranks.values()) == approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    test = friedman(DEMSAR)
    assert test.uncorrected_statistic == approx(9.28, abs=5e-3)
    assert test.uncorrected_iman_davenport.statistic == approx(3.69, abs=5e-3)
    assert test.uncorrected_iman_davenport.df == (3, 39)
    assert test.uncorrected_iman_davenport.p == approx(0.01982, abs=5e-6)
    assert (test.statistic, test.p) == approx((10.2283, 0.01672), rel=3e-4)
    assert friedman(DEMSAR_AS_PRINTED).statistic == approx(10.9524, abs=5e-5)


def test_demsar_nemenyi():
    strict, lenient = nemenyi(DEMSAR, 0.05), nemenyi(DEMSAR, 0.10)
    assert strict.critical_difference == approx(1.25, abs=5e-3)
    assert winners(strict.pairs) == {}
    assert lenient.critical_difference == approx(1.12, abs=5e-3)
    assert winners(lenient.pairs) == {("C4.5", name): name for name in ("C4.5+m", "C4.5+m+cf")}


def test_demsar_against_a_control():
    test = nemenyi(DEMSAR, 0.05, control="C4.5")
    assert test.critical_difference == approx(1.16, abs=0.01)
    beyond = [pair.b for pair in test.pairs if pair.difference > test.critical_difference]
    assert beyond == ["C4.5+m+cf"]
    assert [pair.z for pair in test.pairs] == approx([2.342, 0.512, 2.416], abs=1e-3)
    assert [pair.raw_p for pair in test.pairs] == approx([0.019, 0.607, 0.016], abs=1.5e-3)
    assert [pair.p for pair in test.pairs] == approx([0.0472, 0.6084, 0.0472], abs=5e-5)
    assert [pair.better for pair in test.pairs] == ["C4.5+m", None, "C4.5+m+cf"]


def test_demsar_wilcoxon():
    (pair,) = wilcoxon_holm(Means(DEMSAR.models[:2], DEMSAR.values[:, :2]), 0.05)
    assert (pair.statistic, pair.p, pair.better) == (12, 0.0078125, "C4.5+m")
    assert (pair.wins, pair.ties, pair.losses) == (2, 2, 10)


@pytest.mark.parametrize(
    ("alpha", "control", "table"),
    [
        (0.05, None, [1.960, 2.343, 2.569, 2.728, 2.850, 2.949, 3.031, 3.102, 3.164]),
        (0.10, None, [1.645, 2.052, 2.291, 2.459, 2.589, 2.693, 2.780, 2.855, 2.920]),
        # The paper misprints 2.734 as 2.724.
        (0.05, "0", [1.960, 2.241, 2.394, 2.498, 2.576, 2.638, 2.690, 2.734, 2.773]),
        (0.10, "0", [1.645, 1.960, 2.128, 2.241, 2.326, 2.394, 2.450, 2.498, 2.539]),
    ],
)
def test_demsar_critical_values(alpha, control, table):
    for models, published in enumerate(table, 2):
        means = Means(tuple(map(str, range(models))), np.eye(6, models))
        error = math.sqrt(models * (models + 1) / 36)
        assert nemenyi(means, alpha, control).critical_difference / error == approx(
            published, abs=1e-3
        )


def test_mean_ranks_depend_on_bystanders_and_wilcoxon_does_not():
    assert list(PARADOX.mean_ranks.values()) == [4.0, 2.5, 4.5, 2.5, 1.5]
    assert friedman(PARADOX).statistic == approx(48)
    by_ranks = nemenyi(PARADOX, 0.05).pairs[0]
    assert (by_ranks.z, by_ranks.p) == approx((3.0, 0.0227), abs=5e-5)
    assert wilcoxon_holm(PARADOX, 0.05)[0].raw_p == 1


def test_montgomery_blocks():
    fitted = anova(GRAFT)
    assert (fitted.residual_mean_square, fitted.statistic) == approx((7.33, 8.11), abs=5e-3)
    assert (fitted.df, fitted.p) == ((3, 15), approx(0.0019, abs=5e-5))
    expected = [0.8855, 0.1013, 0.002088, 0.3246, 0.008667, 0.2258]
    assert [pair.p for pair in tukey(GRAFT, fitted, 0.05)] == approx(expected, rel=5e-4)


@pytest.mark.parametrize(
    ("means", "one_way", "blocked"),
    [
        (DEMSAR_AS_PRINTED, (0.0578, 0.9816), (4.4472, 0.008818, 0.7628, 0.01676)),
        (GRAFT, (3.9313, 0.02345), (8.1071, 0.001916, 0.8968, 0.002979)),
    ],
)
def test_one_way_against_blocked(means, one_way, blocked):
    plain, test = anova(means, blocked=False), anova(means)
    assert (plain.statistic, plain.p) == approx(one_way, rel=1e-3)
    assert (test.statistic, test.p, test.epsilon, test.greenhouse_geisser_p) == approx(
        blocked, rel=5e-4
    )


def test_scikit_learns_example_of_the_corrected_t_test():
    """From "Statistical comparison of models using grid search", whose p-values are one-sided."""
    X, y = make_moons(noise=0.352, random_state=1, n_samples=100)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    models = [SVC(kernel=kernel, random_state=0) for kernel in ("rbf", "linear")]
    scores = np.array([cross_val_score(each, X, y, scoring="roc_auc", cv=folds) for each in models])
    corrected, plain = corrected_t_tests(scores, 10 / 90), corrected_t_tests(scores, 0)
    assert (corrected.t[0, 1], corrected.p[0, 1] / 2) == approx((0.750, 0.227), abs=5e-4)
    assert (plain.t[0, 1], plain.p[0, 1] / 2) == approx((2.611, 0.005), abs=5e-4)
    difference = corrected.difference[0, 1]
    posterior = stats.t(99, difference, difference / corrected.t[0, 1])
    assert posterior.cdf(0.01) - posterior.cdf(-0.01) == approx(0.432, abs=5e-4)
