"""Candidates that share work predict, to the last bit, what each would alone."""

import dataclasses
from itertools import product

import numpy as np
import pytest

from brainbench.metrics.predictions import concatenate
from brainbench.models import BUILT_IN, candidates, learner_class
from brainbench.models.support_vectors.solver import WHOLE
from brainbench.models.weka.j48 import history, workspace
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.synthetic import make_dataset

BOTH = [True, False]
MIXED = {
    "knn": {
        "k": [3, 1, 20, 2],
        "weighting": ["inverse", "uniform", "similarity"],
        "widen_ranges": BOTH,
    },
    "j48": {
        "confidence": [0.25, 0.001, 0.5],
        "min_leaf": [1, 4],
        "prune": BOTH,
        "raise_subtrees": BOTH,
        "laplace": BOTH,
    },
    "svm": {
        "C": [10.0, 0.1, 1000.0, 100.0],
        "gamma": [None, 2.0, 0.05],
        "kernel": ["rbf", "sigmoid"],
        "scale": BOTH,
    },
    "smo": {"C": [1.0, 0.01, 30.0], "tolerance": [0.001, 0.1]},
    "mlp": {
        "epochs": [5, 1, 2],
        "hidden_layers": ["a", [3, 17], 40],  # in lanes, and too wide for them
        "momentum": [0.2, 0.8],
        "decay": BOTH,
    },
    "modular_network": {
        "epochs": [5, 1, 2],
        "learning_rate": [0.3, 0.1],
        "random_state": [None, 4],
    },
    "recall_network": {
        "bags": [2, 0, 5],
        "order": ["header", "learned", "random"],
        "votes": ["shares", "counts"],
        "edges": ["adjacent", "all"],
    },
    "boosted_recall_network": {"max_steps": [25, None, 3, 60], "random_state": [None, 4]},
}


def tied(dataset):
    return dataclasses.replace(dataset, X=np.round(dataset.X))


DATASETS = {
    "complete": lambda: make_dataset(missing=0),
    "missing": lambda: make_dataset(missing=0.15),
    "tied": lambda: tied(make_dataset(missing=0.03, classes=2)),
}


def expanded(name, *grids):
    return [
        learner_class(name)(**dict(zip(grid, values, strict=True)))
        for grid in grids
        for values in product(*grid.values())
    ]


def assert_nothing_changes(learners, dataset, repeats=2, folds=3):
    drawn = CrossValidation(repeats=repeats, folds=folds).draw(dataset)
    shared = list(learners[0].predict_candidates(learners, dataset, drawn))
    assert sorted(index for index, _ in shared) == list(range(len(learners)))
    for index, said in shared:
        learner = learners[index]
        alone = [
            learner.predict(learner.fit(dataset, train, learner.seed_or(seed)), dataset.X[test])
            for train, test, seed in each_fold(drawn)
        ]
        for ours, expected in zip(said, concatenate(alone), strict=True):
            np.testing.assert_array_equal(ours, expected, err_msg=repr(learner), strict=True)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if learner_class(name).search_space])
def test_a_models_own_search_space(name):
    learners = expanded(name, {}, *learner_class(name).search_space)
    assert_nothing_changes(learners, tied(make_dataset(40, missing=0.05)), repeats=1, folds=2)


@pytest.mark.parametrize("data", DATASETS)
@pytest.mark.parametrize("name", MIXED)
def test_a_space_of_shared_and_unshared_parameters(name, data):
    assert_nothing_changes(expanded(name, MIXED[name]), DATASETS[data]())


@pytest.mark.parametrize("costs", [[4.0, 0.5], [4.0, 0.5, 1.0]], ids=["no table", "table"])
def test_an_svm_that_is_solved_in_parts(costs):
    dataset = make_dataset(2 * WHOLE + 100, classes=2)
    assert_nothing_changes(expanded("svm", {"C": costs}), dataset, repeats=1, folds=2)


def test_a_cost_that_is_never_reached():
    dataset = make_dataset(missing=0)
    dataset.X[:, 0] += 3 * dataset.y
    learners = expanded("svm", {"C": [0.01, 0.3, 1.0, 3.0, 1e3, 1e4], "kernel": ["rbf", "poly"]})
    assert_nothing_changes(learners, dataset)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("room", [2**20, 60])
def test_j48s_leaf_sizes_on_rows_enough_to_share_cuts(missing, room, monkeypatch):
    monkeypatch.setattr(history, "_MOST_OFFERS", room)
    learners = expanded("j48", {"min_leaf": [5, 1, 2, 40, 3, 12], "prune": BOTH})
    assert_nothing_changes(learners, make_dataset(1200, missing=missing), repeats=1)


def test_more_neighbours_than_rows():
    assert_nothing_changes(expanded("knn", {"k": [1, 500, 7]}), DATASETS["tied"]())


def test_a_family_too_large_for_memory(monkeypatch):
    dataset = make_dataset()
    monkeypatch.setattr(candidates, "MOST_VALUES", 5 * 2 * len(dataset.y) * dataset.n_classes)
    assert_nothing_changes(expanded("knn", MIXED["knn"]), dataset)


def test_j48_running_out_of_room_in_pruning(monkeypatch):
    first_room = workspace.first_room
    monkeypatch.setattr(workspace, "first_room", lambda d: first_room(d) | {"cases": len(d.y)})
    assert_nothing_changes(expanded("j48", MIXED["j48"]), DATASETS["complete"]())
