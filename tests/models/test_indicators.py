import numpy as np
from numpy import nan

from brainbench.models.indicators import expand, indicator_bounds


def test_only_attributes_of_three_or_more_values_are_expanded():
    levels = np.array([0, 3, 2], np.int32)
    X = np.array([[7.5, 2, 1], [nan, nan, 0], [0, 0, nan]])
    expected = [[7.5, 0, 0, 1, 1], [nan, nan, nan, nan, 0], [0, 1, 0, 0, nan]]
    np.testing.assert_array_equal(expand(X, levels), expected)
    assert indicator_bounds(levels).tolist() == [0, 1, 4, 5]
