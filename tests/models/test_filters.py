import numpy as np
from numpy import nan

from brainbench.models.filters.imputing import means_and_modes
from brainbench.models.filters.indicators import commonest_first, expand, indicator_bounds
from brainbench.models.filters.scaling import find_ranges, to_signed_range, to_unit_range

LEVELS = np.array([0, 3, 2, 0], np.int32)
TABLE = np.array([[1, 2, 1, nan], [nan, 1, 0, nan], [5, 2, nan, nan], [9, nan, 1, 4]])
TRAIN = np.arange(3, dtype=np.int32)


def test_only_attributes_of_three_or_more_values_are_expanded():
    levels = np.array([0, 3, 2], np.int32)
    X = np.array([[7.5, 2, 1], [nan, nan, 0], [0, 0, nan]])
    expected = [[7.5, 0, 0, 1, 1], [nan, nan, nan, nan, 0], [0, 1, 0, 0, nan]]
    np.testing.assert_array_equal(expand(X, levels), expected)
    assert indicator_bounds(levels).tolist() == [0, 1, 4, 5]


def test_missing_values_get_the_training_mean_or_the_first_mode():
    expanded = expand(TABLE, LEVELS)
    assert means_and_modes(expanded, TRAIN, LEVELS, np.ones(4)).tolist() == [3, 0, 0, 1, 0, 0]
    weights = np.array([0.75, 1.5, 0.25, 9])
    assert means_and_modes(expanded, TRAIN, LEVELS, weights).tolist() == [2, 0, 1, 0, 0, 0]


def test_columns_are_scaled_by_their_training_range():
    X = np.array([[1, 7, nan], [nan, 7, nan], [5, 7, nan], [9, 8, 4]])
    ranges = find_ranges(X, TRAIN)
    unit = to_unit_range(X, np.array([2.0, 7, 0]), ranges)
    assert unit.tolist() == [[0, 0, 0], [0.25, 0, 0], [1, 0, 0], [2, 0, 0]]
    signed = to_signed_range(X, np.arange(4, dtype=np.int32), ranges)
    assert signed.tolist() == [[-1, 0, 0], [0, 0, 0], [1, 0, 0], [3, 1, 0]]


def test_values_that_occur_are_ranked_by_count():
    assert commonest_first(np.array([3, 1, nan, 3, 0]), 5).tolist() == [3, 0, 1]
    assert commonest_first(np.array([nan]), 5).tolist() == [0]
