"""What a model loads or imports after its warm-up would count as its time.

This takes a new process, and goes beyond the contract in its parameters and shapes.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core import event

from brainbench.models import learner_class
from brainbench.resampling.folds import each_fold, make_folds
from tests.synthetic import make_dataset

CASES = [
    ("recall_network", {}),
    ("recall_network", {"order": "learned", "bags": 2}),
    ("boosted_recall_network", {"max_steps": 20}),
    ("mesh", {}),
    ("binary_dynamics", {}),
    ("implicit_memory", {"steps": 2}),
    ("implicit_memory", {"steps": 2, "routing": "own_class", "image_shape": (2, 3)}),
    ("modular_network", {"epochs": 1}),
    ("svm", {}),
]
SHAPES = [(40, 6, 0, 2, 0), (30, 1, 0), (30, 0, 1), (60, 20, 20, 5), (12, 90, 0), (3, 2, 2)]


def run(learner, dataset, singly):
    rows = np.arange(len(dataset.y), dtype=np.int32)
    folds = make_folds([(rows[1:], rows[:1]), (rows[:-2], rows[-2:])] * 8, np.arange(16))
    if not singly:
        return learner.predict_folds(dataset, folds)
    train, test, seed = next(each_fold(folds))
    return learner.predict(learner.fit(dataset, train, seed), dataset.X[test])


def print_what_comes_late(singly):
    for name, params in CASES:
        learner = learner_class(name)(**params)
        learner.warm_up(singly)
        modules = set(sys.modules)
        with event.install_recorder("numba:compiler_lock") as loads:  # taken for the cache too
            for dataset in (make_dataset(*shape) for shape in SHAPES):
                if not learner.declines(dataset):
                    run(learner, dataset, singly)
        if loads.buffer or set(sys.modules) - modules:
            print(name, params, len(loads.buffer), set(sys.modules) - modules)


@pytest.mark.parametrize("singly", [False, True])
def test_nothing_is_loaded_after_the_warm_up(singly):
    code = f"import {__name__} as tests; tests.print_what_comes_late({singly})"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == ""
