from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from brainbench.data.api import load_dataset
from brainbench.errors import InputError
from brainbench.metrics import SCORES
from brainbench.models import MLP
from brainbench.models.neural.network import layer_sizes
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.models import naive_mlp
from tests.scoring import fold_scores
from tests.synthetic import make_dataset

DATASETS = Path(__file__).parents[2] / "datasets"
#: Run 1 of Weka 3.9.7's MultilayerPerceptron, on cells where rounding errors do not grow.
WEKA = pd.read_csv(Path(__file__).with_name("weka_mlp.csv"), keep_default_na=False)
OPTIONS = {
    "": {},
    "-N 30": {"epochs": 30},
    "-H 0 -N 50 -D": {"hidden_layers": 0, "epochs": 50, "decay": True},
    "-H t,i,o -N 40": {"hidden_layers": "t,i,o", "epochs": 40},
    "-H 5,3 -L 0.1 -M 0.5 -N 100 -S 7": {
        "hidden_layers": [5, 3],
        "learning_rate": 0.1,
        "momentum": 0.5,
        "epochs": 100,
        "random_state": 7,
    },
}
CELLS = dict(iter(WEKA.groupby(["dataset", "options"])))


@pytest.mark.parametrize(("name", "options"), CELLS)
def test_each_fold_is_wekas(name, options):
    dataset, model = load_dataset(DATASETS / f"{name}.arff"), MLP(**OPTIONS[options])
    folds = CrossValidation(repeats=1).draw(dataset, seed=model.learner.given_seed())
    scores = fold_scores(model.learner.predict_folds(dataset, folds).predictions, dataset, folds)
    for metric in ("accuracy", "mae", "rmse"):
        ours = scores[:, SCORES.index(metric)]
        np.testing.assert_allclose(ours, CELLS[name, options][metric], atol=5e-4)


@pytest.mark.parametrize(("numeric", "nominal"), [(3, 2), (20, 4), (0, 50), (150, 0)])
def test_learner_and_estimator_give_the_naive_twins_probabilities(numeric, nominal):
    dataset, model = make_dataset(200, numeric, nominal, missing=0.02), MLP(epochs=3)
    folds = CrossValidation(repeats=1, folds=7).draw(dataset, seed=0)
    answers = np.split(
        model.learner.predict_folds(dataset, folds).predictions.probabilities,
        folds.test_bounds[1:-1],
    )
    train, test, _ = next(each_fold(folds))
    model.fit(dataset.frame().iloc[train], dataset.labels().iloc[train])
    found = model.learner.predict(model.fitted_, dataset.X[test]).probabilities
    np.testing.assert_array_equal(found, answers[0])

    inputs, targets = naive_mlp.inputs_of(dataset, train), np.eye(4)[dataset.y[train]]
    layers = naive_mlp.train(
        inputs[train], targets, [(inputs.shape[1] + 4) // 2], 0, [0.3] * 3, 0.2
    )
    outputs = naive_mlp.activations(layers, inputs[test])[-1]
    np.testing.assert_allclose(answers[0], outputs / outputs.sum(axis=1)[:, None], atol=1e-4)


@pytest.mark.parametrize(
    ("hidden", "expected"),
    [("a", [5]), (" i, o ,t", [8, 3, 11]), (0, []), ("0", []), ([], []), (7, [7]), ("4,a", [4, 5])],
)
def test_wekas_notation_for_layers(hidden, expected):
    assert layer_sizes(8, hidden, 3).tolist() == [8, *expected, 3]


@pytest.mark.parametrize("hidden", ["", "a,", "b", -1, [3, 0], 2.5])
def test_other_layers_are_refused(hidden):
    with pytest.raises(InputError, match="hidden_layers"):
        MLP(hidden_layers=hidden).fit([[0], [1]], [0, 1])


def test_a_net_that_would_fill_the_memory_is_refused():
    with pytest.raises(InputError, match="fewer hidden units"):
        MLP().fit(np.zeros((2, 20_000)), [0, 1])


def test_a_row_that_silences_every_output_gets_the_prior():
    X, y = [[0, 0], [0, 0], [0, 1], [1, 0], [1, 0], [1, 0], [1, 0]], [0, 0, 1, 2, 2, 2, 2]
    model = MLP(hidden_layers=0).fit(X, y)
    model.fitted_.nets.weights[:3] = -100  # the output biases
    np.testing.assert_allclose(model.predict_proba([[0, 0]]), [[0.3, 0.2, 0.5]])


def test_values_far_outside_the_training_range_get_probabilities():
    model = MLP().fit([[0, -1.7e308], [1e-300, 1.7e308]] * 5, [0, 1] * 5)
    assert model.predict([[0, -1.7e308], [1e-300, 1.7e308]]).tolist() == [0, 1]
    np.testing.assert_allclose(model.predict_proba([[1e300, 0], [-1e300, 0]]).sum(axis=1), 1)
