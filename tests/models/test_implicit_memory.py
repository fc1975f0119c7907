import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine

from brainbench.errors import InputError
from brainbench.models import ImplicitMemory
from brainbench.models.brain.implicit_memory import completion
from brainbench.models.brain.implicit_memory.completion import Completer, Trainer
from brainbench.models.brain.implicit_memory.learner import TABLES
from brainbench.models.brain.implicit_memory.signals import ImageSignal, TableSignal
from tests.models import naive_completion as naive
from tests.synthetic import make_dataset


@pytest.fixture(params=["table", "image"])
def case(request):
    """A trainer whose one step sees all 32 rows under all its masks."""
    generator = np.random.default_rng(0)
    dataset = make_dataset(rows=32, numeric=6, nominal=3 if request.param == "table" else 0)
    signal = ImageSignal((2, 3), blur=0, shift=0)
    if request.param == "table":
        signal = TableSignal.fit(dataset.X, dataset.levels, 0.3)
    recipe = TABLES._replace(steps=1, base_steps=1, passes=2, fidelity=0.2)
    masks = signal.draw_masks(2, generator)
    trainer, rows = Trainer(signal, recipe, masks, generator), signal.encode(dataset.X)
    routings = generator.uniform(0.5, 1.5, (3, signal.width + 128)).astype(np.float32)
    completer = Completer(trainer.base(rows), routings, masks, signal.by_angle)
    return trainer, completer, rows, dataset.y.astype(np.int64)


@pytest.fixture
def optimisers(monkeypatch):
    """Each Adam made from here on, kept from moving so that its mean gives its first gradient."""
    made, make = [], completion._adam

    def standing_still(rate, size):
        made.append(make(0.0, size))
        return made[-1]

    monkeypatch.setattr(completion, "_adam", standing_still)
    return made


def slope(loss, point, direction):
    return (loss(point + 1e-6 * direction) - loss(point - 1e-6 * direction)) / 2e-6


def test_distances_and_completions_agree_with_plain_matrices(case):
    _, completer, rows, _ = case
    network, routings, masks, by_angle = completer
    rows = np.concatenate([rows, rows[:5]])  # a second batch, partly filled
    expected = naive.mean_distances(network, routings, masks, rows, by_angle)
    np.testing.assert_allclose(completer.distances(rows), expected, atol=1e-4)
    filled = [[naive.complete(network, each, mask, rows[0]) for each in routings] for mask in masks]
    np.testing.assert_allclose(completer.completions(rows[0]), filled, atol=1e-5)


def test_the_routing_gradient_is_the_slope_of_the_loss(case, optimisers):
    trainer, (network, earlier, masks, by_angle), rows, labels = case
    trainer.routing(network, earlier, rows, labels)
    gradient = optimisers[-1].mean[: earlier.size + 1] * 10

    def loss(values):
        routings = earlier * values[:-1].reshape(earlier.shape)
        distances = naive.mean_distances(network, routings, masks, rows, by_angle)
        sharpness = TABLES.sharpness * np.exp(values[-1])
        return naive.contrastive_loss(distances, labels, sharpness, 0.2 * TABLES.sharpness)

    start = np.append(np.ones(earlier.size), 0)
    for direction in np.random.default_rng(1).normal(size=(3, len(start))):
        assert gradient @ direction == pytest.approx(slope(loss, start, direction), rel=2e-3)


def test_the_base_gradient_is_the_slope_of_the_distance(case, optimisers):
    trainer, (_, routings, masks, by_angle), rows, _ = case
    Trainer(trainer.signal, trainer.recipe, masks[:1], trainer.generator).base(rows)
    adam, plain = optimisers[-1], np.ones_like(routings[:1])

    def loss(values):
        network = completion._network(values, rows.shape[1], TABLES.hidden)
        return naive.mean_distances(network, plain, masks[:1], rows, by_angle).mean()

    for direction in np.random.default_rng(1).normal(size=(3, len(adam.values))):
        expected = slope(loss, adam.values, direction)
        assert 10 * adam.mean @ direction == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("routing", ["contrastive", "own_class"])
def test_it_learns_wine(routing):
    X, y = load_wine(return_X_y=True)
    assert ImplicitMemory(routing, random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("routing", ["contrastive", "own_class"])
def test_it_learns_digits_and_draws_its_completions(routing):
    X, y = load_digits(n_class=4, return_X_y=True)
    model = ImplicitMemory(routing, (8, 8), hidden=64, steps=200, shift=0, random_state=0)
    assert model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    distances, pictures = model.explain(X[1:2])
    assert distances.rows[0][0] == pictures.column_labels[2] == str(model.predict(X[1:2])[0])
    image, masked, completed = pictures.images[0, :3]
    hidden = np.isnan(masked)
    assert hidden.any()
    np.testing.assert_array_equal(completed[~hidden], image[~hidden])
    assert (completed[hidden] != image[hidden]).any()


def test_a_row_gets_the_same_answer_alone_and_in_any_company():
    dataset = make_dataset()
    X = dataset.frame()
    model = ImplicitMemory(steps=20).fit(X, dataset.labels())
    together = model.predict_proba(X)
    np.testing.assert_array_equal(model.predict_proba(X[::-1]), together[::-1])
    np.testing.assert_array_equal(model.predict_proba(X[77:78]), together[77:78])


def test_no_training_row_is_kept():
    def stored_bytes(rows):
        dataset = make_dataset(rows)
        return len(pickle.dumps(ImplicitMemory(steps=99).fit(dataset.X, dataset.y)))

    assert stored_bytes(100) == stored_bytes(3000)


def test_image_masks_are_the_papers_rectangles():
    signal = ImageSignal((28, 28), blur=0, shift=0)
    masks = signal.draw_masks(300, np.random.default_rng(0)).reshape(-1, 28, 28)
    heights, widths = masks.any(axis=2).sum(axis=1), masks.any(axis=1).sum(axis=1)
    assert set(heights) == set(widths) == set(range(7, 15))
    np.testing.assert_array_equal(masks.sum(axis=(1, 2)), heights * widths)


def test_table_masks_hide_whole_attributes():
    dataset = make_dataset(numeric=8, nominal=2)  # the last attribute has three indicators
    signal = TableSignal.fit(dataset.X, dataset.levels, 0.3)
    masks = signal.draw_masks(30, np.random.default_rng(0))
    assert set(masks[:, -3:].sum(axis=1)) == {0, 3}
    assert set(masks[:, :10].sum(axis=1)) == {3}


def test_rare_values_of_a_nominal_attribute_share_a_column():
    X = pd.DataFrame({"word": ["a", "b"] * 100 + [f"rare{number}" for number in range(500)]})
    model = ImplicitMemory(random_state=0).fit(X.assign(other=[0, 1] * 350), [0, 1] * 350)
    assert model.fitted_.signal.width == 33


@pytest.mark.parametrize("shape", [None, (2, 2)])
def test_a_row_with_nothing_known_gets_the_prior(shape):
    X = np.random.default_rng(0).normal(size=(40, 4))
    X[0], X[1], X[2, 0] = 0, X[1] * 1e300, np.nan
    model = ImplicitMemory(image_shape=shape, steps=5).fit(X, [0] * 30 + [1] * 10)
    assert model.predict_proba([[np.nan] * 4]).tolist() == [[0.75, 0.25]]
    assert np.isfinite(model.fitted_.completer.routings).all()


def test_a_shape_that_does_not_fit_the_data_is_refused():
    dataset = make_dataset()
    with pytest.raises(InputError, match="6 pixels, but the data has 5"):
        ImplicitMemory(image_shape=(2, 3)).fit(dataset.frame(), dataset.labels())
    with pytest.raises(InputError, match="'word0' is nominal"):
        ImplicitMemory(image_shape=(1, 5)).fit(dataset.frame(), dataset.labels())
