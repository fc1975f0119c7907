import numpy as np
import pytest

from brainbench.models import columns
from tests.synthetic import make_dataset


@pytest.mark.parametrize("values_at_once", [1, 300, 10**6])
@pytest.mark.parametrize(("numeric", "nominal"), [(4, 3), (3, 0), (0, 3)])
def test_columns_match_numpys_stable_sort(monkeypatch, values_at_once, numeric, nominal):
    monkeypatch.setattr(columns, "_VALUES_AT_ONCE", values_at_once)
    dataset = make_dataset(100, numeric, nominal)
    dataset.X[:, 1] = np.nan
    order, ranks, distinct, bounds = columns.sorted_columns(dataset)
    assert len(distinct) == bounds[-1]
    for index, column in enumerate(dataset.X.T):
        known, levels = ~np.isnan(column), dataset.levels[index]
        values = np.arange(levels) if levels else np.unique(column[known])
        np.testing.assert_array_equal(distinct[bounds[index] : bounds[index + 1]], values)
        np.testing.assert_array_equal(order[index], np.argsort(column, kind="stable"))
        np.testing.assert_array_equal(
            ranks[index], np.where(known, values.searchsorted(column), -1)
        )


@pytest.mark.parametrize("size", [1, 30, 300])
def test_a_subset_is_sorted_as_it_would_be_afresh(size):
    dataset = make_dataset(100, 4, 3)
    dataset.X[:, 1] = np.nan
    rows = np.random.default_rng(size).integers(100, size=size)
    part = columns.subset(columns.subset(dataset, rows), None, np.ones(size))
    afresh = columns.sorted_columns(dataset.take(rows))
    for derived, expected in zip(columns.sorted_columns(part), afresh, strict=True):
        np.testing.assert_array_equal(derived, expected, strict=True)
