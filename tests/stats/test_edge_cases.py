"""Tables on which the textbook formulas divide by zero or mislead."""

import json
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from brainbench.stats.across import Procedure, compare_models
from brainbench.stats.cliques import cliques
from brainbench.stats.means import Means
from brainbench.stats.resampled import corrected_t_tests
from brainbench.stats.wilcoxon import datasets_needed, wilcoxon_holm


def compared(values, higher_is_better=True, **procedure):
    values = np.array(values, float)
    means = Means(tuple("abcdef"[: values.shape[1]]), values, higher_is_better)
    return compare_models(means, Procedure(**procedure))


def test_a_missing_value_is_refused():
    with pytest.raises(ValueError, match="finite"):
        compared([[1, 2], [np.nan, 3]])


def test_rounding_noise_is_a_tie():
    assert 0.1 + 0.2 + 0.3 != 0.3 + 0.2 + 0.1
    assert compared([[0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1, 0.6]] * 12).all_tied


def test_tiny_scores_are_no_tie():
    assert compared([[1e-14, 2e-14], [3e-14, 5e-14]]).mean_ranks == {"a": 2, "b": 1}


def test_a_clean_sweep_has_an_exact_p_and_no_f():
    tests = compared([[1.1, 2.1, 3.1], [4.3, 5.3, 6.3], [7.7, 8.7, 9.7]])
    assert tests.friedman.deciding_p == pytest.approx(1 / 36)
    assert (tests.friedman.iman_davenport, tests.anova, tests.tukey) == (None, None, ())


def test_the_winner_follows_the_metrics_direction():
    values = np.random.default_rng(0).normal(size=(20, 3)) + np.array([0, 5, 10])
    for higher_is_better, best in ((True, "c"), (False, "a")):
        tests = compared(values, higher_is_better, nemenyi=True)
        assert tests.mean_ranks[best] == 1
        families = (tests.tukey, tests.wilcoxon_holm, tests.nemenyi.pairs)
        assert [pairs[1].better for pairs in families] == [best] * 3


def test_a_control_is_a_smaller_family():
    tests = compared(np.arange(7)[:, None] + np.arange(4), control="d")
    assert [pair.better for pair in tests.deciding_pairs] == ["d"] * 3
    assert not any(pair.better for pair in tests.wilcoxon_holm)


@pytest.mark.parametrize(("models", "needed"), [(2, 6), (3, 7), (10, 11)])
def test_datasets_needed(models, needed):
    assert datasets_needed(models * (models - 1) // 2, 0.05) == needed
    for datasets in (needed - 1, needed):
        sweep = Means(tuple(map(str, range(models))), np.tile(np.arange(models), (datasets, 1)))
        assert bool(wilcoxon_holm(sweep, 0.05)[0].better) == (datasets == needed)


def test_a_pair_that_no_bar_can_cover():
    """The pattern of García and Herrera (2008): b is like d, but unlike c between them."""
    alike = {("a", "b"), ("c", "d"), ("b", "d")}
    found = cliques(
        dict(zip("abcde", range(5), strict=True)), set(combinations("abcde", 2)) - alike
    )
    assert found.bars == (("a", "b"), ("c", "d"))
    assert found.uncovered == (("b", "d"),)


def test_overlapping_bars():
    found = cliques({"a": 1, "b": 2, "c": 3, "d": 4}, [("a", "d")])
    assert found.bars == (("a", "b", "c"), ("b", "c", "d"))


def test_folds_without_variance():
    tests = corrected_t_tests(np.array([[0.3, 0.7, 0.9], [0.3, 0.7, 0.9], [0.4, 0.8, 1.0]]), 0.5)
    assert (tests.p[0, 1], tests.p[0, 2]) == (1, pytest.approx(0))


def test_one_fold_is_not_tested():
    assert np.isnan(corrected_t_tests(np.array([[1.0], [2.0]]), 0.5).p).all()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 4) | st.just(27), st.integers(1, 3)),
        elements=st.sampled_from([0, 0.1, 0.3]),
    ),
    st.booleans(),
)
def test_no_table_gives_nan(values, unpaired):
    tests = compared(values, unpaired=unpaired, nemenyi=True, control="a")
    json.dumps(asdict(tests), allow_nan=False)
    assert all(0 <= pair.p <= 1 for pair in tests.wilcoxon_holm + tests.tukey)
