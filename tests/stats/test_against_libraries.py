"""Each procedure against scipy or statsmodels, on seeded tables with ties."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from brainbench.stats.anova import anova, tukey
from brainbench.stats.friedman import friedman
from brainbench.stats.holm import holm
from brainbench.stats.means import Means, row_ranks
from brainbench.stats.resampled import corrected_t_tests
from brainbench.stats.studentized import critical_range, range_tail
from brainbench.stats.wilcoxon import wilcoxon_holm


def table(datasets, models):
    rng = np.random.default_rng(datasets)
    values = rng.integers(8, size=(datasets, models)) + np.arange(models)
    return Means(tuple("abcdefgh"[:models]), values.astype(float))


@pytest.mark.parametrize(("groups", "df"), [*product((2, 3, 14, 100), (1, 4, 39, 3406, np.inf))])
def test_studentized_range(groups, df):
    ranges = np.array([0, 0.5, 2, 3.5, 5, 8, 30])
    expected = stats.studentized_range.sf(ranges, groups, df)
    assert range_tail(ranges, groups, df) == approx(expected, rel=1e-6, abs=1e-9)


def test_the_far_tail_for_two_groups_is_students():
    ranges = np.array([6.0, 8, 10])
    assert range_tail(ranges, 2, 500) == approx(
        2 * stats.t.sf(ranges / 2**0.5, 500), rel=1e-6, abs=0
    )


@pytest.mark.parametrize(("groups", "df"), [(3, 1), (14, 169), (100, 3406), (5, np.inf)])
def test_critical_range(groups, df):
    expected = stats.studentized_range.isf(0.05, groups, df)
    assert critical_range(0.05, groups, df) == approx(expected, rel=1e-9)


@pytest.mark.parametrize(("alpha", "df"), [*product((0.99, 0.05, 1e-6), (1, 4, 50_000))])
def test_the_critical_range_for_two_groups_is_students(alpha, df):
    assert critical_range(alpha, 2, df) == approx(2**0.5 * stats.t.isf(alpha / 2, df), rel=1e-8)


def test_holm():
    raw = np.random.default_rng(0).integers(30, size=40) ** 3 / 30**3
    assert holm(raw) == approx(multipletests(raw, method="holm")[1])


def test_ranks():
    values = table(30, 8).values
    assert (row_ranks(values) == stats.rankdata(values, axis=1)).all()


def test_unpaired_anova_with_a_model_that_never_varies():
    means = table(12, 3)
    means.values[:, 0] = 5
    fitted = anova(means, blocked=False)
    assert (fitted.statistic, fitted.p) == approx(tuple(stats.f_oneway(*means.values.T)))


def test_friedman():
    means = table(30, 5)
    test = friedman(means)
    assert (test.statistic, test.p) == approx(tuple(stats.friedmanchisquare(*means.values.T)))
    # Iman and Davenport's F is the blocked ANOVA of the ranks.
    assert test.iman_davenport.statistic == approx(
        anova(Means(means.models, means.ranks)).statistic
    )


@pytest.mark.parametrize(("datasets", "tolerance"), [(4, 1e-12), (9, 0.015)])
def test_friedman_by_permutation(datasets, tolerance):
    means = table(datasets, 3)
    expected = stats.permutation_test(
        means.ranks.T,
        lambda *ranks, axis: sum(each.sum(axis=axis) ** 2 for each in ranks),
        permutation_type="samples",
        alternative="greater",
        rng=0,
    )
    assert friedman(means).permutation_p == approx(expected.pvalue, abs=tolerance)


def test_blocked_anova():
    means = table(12, 4)
    long = (
        pd.DataFrame(means.values).stack().rename_axis(["dataset", "model"]).reset_index(name="y")
    )
    expected = AnovaRM(long, "y", "dataset", ["model"]).fit().anova_table.iloc[0]
    test = anova(means)
    assert (test.statistic, *test.df, test.p) == approx(tuple(expected))


def test_unpaired_anova_and_tukey():
    means = table(12, 3)
    fitted = anova(means, blocked=False)
    assert (fitted.statistic, fitted.p) == approx(tuple(stats.f_oneway(*means.values.T)))
    expected = stats.tukey_hsd(*means.values.T)
    interval = expected.confidence_interval(0.9)
    for pair, at in zip(tukey(means, fitted, 0.1), [(0, 1), (0, 2), (1, 2)], strict=True):
        theirs = (expected.statistic[at], interval.low[at], interval.high[at], expected.pvalue[at])
        assert (pair.difference, pair.low, pair.high, pair.p) == approx(theirs)


@pytest.mark.parametrize("datasets", [8, 40])
def test_wilcoxon(datasets):
    means = table(datasets, 3)
    pairs = wilcoxon_holm(means, 0.05)
    for pair, first, second in zip(pairs, *means.pairs(), strict=True):
        columns = means.values[:, first], means.values[:, second]
        expected = stats.wilcoxon(*columns, zero_method="zsplit")
        assert (pair.statistic, pair.raw_p) == approx(tuple(expected))
        assert (pair.low, pair.high) == approx(stats.ttest_rel(*columns).confidence_interval())
    strongest = min(pairs, key=lambda pair: pair.raw_p)
    assert strongest.p == approx(min(1, 3 * strongest.raw_p))


def test_t_test_leaves_out_folds_that_either_model_leaves_undefined():
    scores = table(20, 2).values.T.copy()
    scores[0, 3] = scores[1, 7] = np.nan
    tests = corrected_t_tests(scores, 0)
    expected = stats.ttest_rel(*scores, nan_policy="omit")
    assert (tests.t[0, 1], tests.p[0, 1]) == approx((expected.statistic, expected.pvalue))
