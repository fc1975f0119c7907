"""The rough entropies that spare J48 most of its exact ones on weighted rows."""

import numpy as np
import pytest

from brainbench.models import learner_class
from brainbench.models.columns import subset
from brainbench.models.weka.j48 import screen
from brainbench.resampling.cross_validation import CrossValidation
from tests.synthetic import make_dataset


def entropy(labels, weights):
    counts = np.bincount(labels, weights)
    counts = counts[counts > 0]
    return -(counts * np.log(counts / counts.sum())).sum()


@pytest.mark.parametrize("scale", [1e-3, 1, 1e15])
@pytest.mark.parametrize("spread", [0.1, 8])
def test_rough_entropies_are_within_their_bound(scale, spread):
    generator, n_rows = np.random.default_rng(0), 200
    labels = generator.integers(4, size=n_rows).astype(np.int32)
    weights = scale * generator.lognormal(0, spread, n_rows)
    ranks = np.sort(generator.integers(90, size=n_rows))[::-1]
    entries = (ranks << 32 | np.arange(n_rows))[ranks > 0]
    known, rough = weights.sum(), np.empty(4 * n_rows + 4, np.float32)
    limits, sides = (known, known / 1000), (np.bincount(labels, weights), np.empty(4))
    n_cuts, least = screen.screen_cuts(
        entries, (labels, weights), (np.arange(90.0), 0), limits, sides, rough
    )
    exact = {
        at - 1: entropy(labels[:at], weights[:at]) + entropy(labels[at:], weights[at:])
        for at in range(1, n_rows)
        if ranks[at] < ranks[at - 1] and min(weights[:at].sum(), weights[at:].sum()) > limits[1]
    }
    bound = screen.largest_error.py_func(known, 4)
    assert n_cuts == len(exact) > 0
    assert least == rough[list(exact)].min()
    np.testing.assert_allclose(rough[list(exact)], list(exact.values()), 0, bound)


def test_a_reused_workspace_answers_as_a_fresh_one():
    dataset, j48 = make_dataset(200, numeric=3, nominal=2, missing=0.1), learner_class("j48")()
    folds, generator = CrossValidation(repeats=1).draw(dataset, seed=1), np.random.default_rng(0)
    reused = j48.with_changing_weights(dataset)
    for weights in (None, generator.lognormal(0, 2, 200), generator.lognormal(0, 1, 200), None):
        fresh = j48.predict_folds(subset(dataset, None, weights), folds).predictions
        np.testing.assert_array_equal(
            reused(folds, weights).predictions.probabilities, fresh.probabilities
        )
