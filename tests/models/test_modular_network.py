import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from brainbench.models import MLP, ModularNetwork
from examples import noisy_pictures
from tests.models import naive_mlp
from tests.synthetic import make_dataset


def numbers(inputs, classes=2):
    rows = np.random.default_rng(0).normal(size=(2 * classes, inputs))
    return rows, np.arange(2 * classes) % classes


@pytest.mark.parametrize(
    ("inputs", "asked", "expected"),
    [(1, None, 1), (2, None, 2), (10, None, 3), (150, None, 12), (7, 5, 5), (3, 9, 3)],
)
def test_each_input_goes_to_exactly_one_module(inputs, asked, expected):
    model = ModularNetwork(modules=asked, epochs=1, random_state=0).fit(*numbers(inputs))
    groups = model.fitted_.nets.modules.groups
    assert len(groups) == expected
    assert sorted(groups[groups >= 0]) == list(range(inputs))
    assert np.ptp((groups >= 0).sum(axis=1)) <= 1


def test_the_deal_follows_the_seed():
    first, again, other = (
        ModularNetwork(epochs=1, random_state=seed).fit(*numbers(30)).fitted_.nets.modules.groups
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("classes", "bits"), [(1, 1), (2, 1), (4, 2), (5, 3), (105, 7)])
def test_modules_answer_in_binary_code(classes, bits):
    codes = ModularNetwork(epochs=1).fit(*numbers(4, classes)).fitted_.nets.codes
    assert [int("".join(map(str, code)), 2) for code in codes.astype(int)] == list(range(classes))
    assert codes.shape[1] == bits


@pytest.mark.parametrize(
    ("coding", "codes"),
    [("binary", np.array([[0, 0], [0, 1], [1, 0], [1, 1]])), ("one_per_class", np.eye(4))],
)
def test_it_is_two_stages_of_plain_backpropagation(coding, codes):
    dataset, rates = make_dataset(60), [0.3] * 15
    model = ModularNetwork(coding=coding, epochs=len(rates), random_state=3)
    model.fit(dataset.frame(), dataset.labels())

    inputs = naive_mlp.inputs_of(dataset, np.arange(60))
    generator = np.random.default_rng(3)
    deck = generator.permutation(inputs.shape[1])  # 7 inputs: groups of 3, 2 and 2
    evidence = []
    for module, seed in enumerate(generator.integers(2**32, size=3).tolist()):
        own = inputs[:, sorted(deck[module::3])]
        own = np.pad(own, [(0, 0), (3 - own.shape[1], 0)])
        layers = naive_mlp.train(own, codes[dataset.y], [4], seed, rates, 0.2)
        evidence.append(naive_mlp.activations(layers, own)[-1] * 2 - 1)
    evidence = np.hstack(evidence)
    hidden = [(evidence.shape[1] + 4) // 2]
    layers = naive_mlp.train(evidence, np.eye(4)[dataset.y], hidden, 3, rates, 0.2)
    outputs = naive_mlp.activations(layers, evidence)[-1]
    expected = outputs / outputs.sum(axis=1, keepdims=True)
    found = model.learner.predict(model.fitted_, dataset.X).probabilities
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_it_cannot_learn_parity_which_one_net_can():
    X = np.array(list(itertools.product([0, 1], repeat=4)) * 8)
    y = X.sum(axis=1) % 2
    assert MLP(hidden_layers=12, epochs=1000).fit(X, y).score(X, y) > 0.9
    scores = [ModularNetwork(random_state=seed).fit(X, y).score(X, y) for seed in range(5)]
    assert max(scores) <= 0.625


def test_it_learns_digits():
    X, y = load_digits(return_X_y=True)
    assert ModularNetwork(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.8


def test_it_recalls_the_examples_pictures_until_noise_is_all_there_is():
    pictures = noisy_pictures.load_pictures()
    assert pictures.shape == (5, 75 * 90)
    recalled = noisy_pictures.recall(ModularNetwork(), pictures, seed=0)
    assert recalled["0%"] == recalled["20%"] == 100
    assert recalled["100%"] < 35


def test_the_explanation_shows_which_module_dissents():
    y = np.array(["no", "yes"] * 20)
    colour = pd.Categorical(np.where(y == "yes", "red", "blue"), ["red", "green", "blue"])
    X = pd.DataFrame({"size": (y == "yes") * 1.0, "colour": colour})
    model = ModularNetwork(modules=4, random_state=0).fit(X, y)
    row = X.iloc[[1]].assign(size=0.0)
    summary, modules, _ = model.explain()
    assert "4, each a 1-4-1 net. A 4-3-2 net" in summary
    votes, tally, _ = model.explain(row)
    inputs = dict(modules.rows)
    by_input = {inputs[module]: vote for module, _, vote in votes.rows}
    assert dict(tally.rows) == Counter(by_input.values())
    del by_input["colour=green"]  # constant, so its vote is anyone's guess
    assert by_input == {"size": "no", "colour=red": "yes", "colour=blue": "yes"}
