"""Data that a model cannot take is declined with a reason, and still gets a cost."""

import dataclasses

import pytest

from brainbench.data.dataset import Attribute
from brainbench.models import learner_class
from tests.synthetic import make_dataset


@pytest.mark.parametrize(
    ("name", "params", "values", "reason"),
    [
        *((name, {}, 300_000, "Drop 'id'") for name in ("svm", "smo", "mlp", "modular_network")),
        ("mlp", {"hidden_layers": [10**5, 10**5]}, 2, "fewer hidden units"),
        ("modular_network", {"decision_layers": 10**8}, 2, "fewer hidden units"),
        ("implicit_memory", {"image_shape": (3, 3)}, 2, "9 pixels"),
    ],
)
def test_the_shape_alone_gives_the_reason(name, params, values, reason):
    plain, learner = make_dataset(1000, 1, 1), learner_class(name)(**params)
    attributes = plain.attributes[0], Attribute("id", ("",) * values)
    dataset = dataclasses.replace(plain, attributes=attributes)
    assert reason in learner.declines(dataset)
    assert learner.seconds_per_fold(dataset) > 0
    assert learner.folds_per_batch(dataset) >= 1
    assert learner_class(name)().declines(plain) is None
