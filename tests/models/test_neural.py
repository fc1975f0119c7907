"""The kernels that `mlp` and `modular_network` share."""

import numpy as np
import pytest
from scipy.special import expit

from brainbench.compiled import simd
from brainbench.compiled.exponential import logistic
from brainbench.compiled.jit import kernel
from brainbench.models.neural import narrow
from brainbench.models.neural.basics import Schedule
from brainbench.models.neural.first_layer import ByRow, Dense, Sparse, cheapest_form
from brainbench.models.neural.network import Example, Trainer
from brainbench.models.neural.weights import Run, count_weights
from tests.models import naive_mlp

#: The rows, the layers, and the form that the first one gets (None for a net in a lane).
CASES = [
    (40, [4, 3, 3], None),
    (40, [1, 1, 2], None),
    (40, [6, 30], None),
    (40, [5, 4, 3, 2], None),
    (1, [3, 2, 2], None),
    (60, [30, 16, 2], Dense),
    (60, [9, 40, 35], Dense),
    (60, [8, 100, 5], Dense),
    (60, [12, 33], Dense),
    (60, [10, 20, 17, 64, 3], Dense),
    (150, [120, 61, 3], Sparse),
    (25, [70, 36, 2], ByRow),
    (1, [70, 36, 2], ByRow),
    (3, [2, 200, 2], Dense),
]


def make_example(rows, sizes, form, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-1, 1, (rows, sizes[0])).astype(np.float32)
    if form is Sparse:
        inputs = np.where(rng.random(inputs.shape) < 0.9, np.float32(-1), inputs)
    return Example(inputs, rng.integers(sizes[-1], size=rows, dtype=np.int32), seed)


@pytest.mark.parametrize(("rows", "sizes", "form"), CASES)
@pytest.mark.parametrize(
    "schedule",
    [Schedule(0.3, 0.2, 7, False), Schedule(0.5, 0.0, 1, False), Schedule(0.05, 0.9, 3, True)],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_training_equals_plain_backpropagation(rows, sizes, form, schedule, weighted):
    row_weights = np.linspace(0.1, 1.5, rows) if weighted else None
    example = make_example(rows, sizes, form, seed=5)._replace(row_weights=row_weights)
    assert narrow.suits(np.array(sizes)) == (form is None)
    assert form is None or type(cheapest_form(np.insert(example.inputs, 0, 1, axis=1))) is form
    targets = np.eye(sizes[-1], dtype=bool)
    ((net,),) = Trainer(np.array(sizes), targets, schedule).train([schedule.epochs], [example])

    epochs = np.arange(1, schedule.epochs + 1)
    rates = schedule.learning_rate / epochs**schedule.decay
    layers = naive_mlp.train(
        example.inputs,
        targets[example.labels],
        sizes[1:-1],
        5,
        rates,
        schedule.momentum,
        row_weights,
    )
    np.testing.assert_allclose(net.weights, np.concatenate(layers, axis=None), atol=2e-5)
    outputs = naive_mlp.activations(layers, example.inputs)[-1]
    np.testing.assert_allclose(net.respond(example.inputs), outputs, atol=2e-5)


@pytest.mark.parametrize(("rows", "sizes", "form"), CASES)
def test_a_net_is_the_same_to_the_bit_whatever_trains_beside_it(rows, sizes, form):
    examples = [make_example(rows + seed % 7 // 3 * 2, sizes, form, seed) for seed in range(19)]
    trainer = Trainer(np.array(sizes), np.eye(sizes[-1], dtype=bool), Schedule(0.3, 0.2, 9, True))
    stops = [1, 4, 9]
    for stop, nets in zip(stops, trainer.train(stops, examples), strict=True):
        for example, net in zip(examples, nets, strict=True):
            ((alone,),) = trainer.train([stop], [example])
            np.testing.assert_array_equal(net.weights, alone.weights)


@kernel
def apply_logistic(values):
    for start in range(0, len(values), simd.LANES):
        simd.store(values, start, logistic(simd.load(values, start, simd.zeros(16))))


def test_the_vector_logistic_is_as_exact_as_float32_allows():
    values = np.linspace(-45, 45, 2**16, dtype=np.float32)
    values[[0, -1]] = -3e38, 3e38
    expected = expit(values.astype(np.float64).clip(-45, 45))
    apply_logistic(values)
    np.testing.assert_allclose(values, expected, rtol=1e-6)


@pytest.mark.parametrize("sizes", [[4, 3, 3], [1, 1, 1], [17, 19], [2, 35, 3], [5, 4, 17, 18]])
def test_a_small_net_has_the_same_bits_in_a_lane_as_alone(sizes):
    inputs, labels, *_ = make_example(50, sizes, None)
    start = np.random.default_rng(1).normal(0, 0.1, count_weights(np.array(sizes)))
    alone, in_lane = (Run(inputs, labels, start.astype(np.float32)) for _ in range(2))
    task = np.array(sizes), np.eye(sizes[-1], dtype=bool), [Schedule(0.7, 0.6, 300, False)]
    list(narrow.train_alone(alone, *task))
    list(narrow.train_in_lanes([in_lane], *task))
    np.testing.assert_array_equal(alone.weights, in_lane.weights)
    assert abs(alone.weights - start).max() > 1
