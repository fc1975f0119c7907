"""Row weights in `mlp` and `smo`, against Weka 3.9.7.

Weka trained `MultilayerPerceptron -N 20` and `SMO` on rows 1, 3, 5, ... with the weights below. The
file has the probability that it gave to the first class in each of the other rows.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from brainbench.data.api import load_dataset
from brainbench.models import learner_class

DATASETS = Path(__file__).parents[2] / "datasets"
WEKA = json.loads(Path(__file__).with_name("weka_weighted_functions.json").read_text())


@pytest.mark.parametrize("cell", WEKA)
def test_weighted_rows_give_wekas_probabilities(cell):
    model, name = cell.split()
    learner = learner_class(model)(**{"epochs": 20} if model == "mlp" else {})
    dataset = load_dataset(DATASETS / f"{name}.arff")
    rows = np.arange(0, len(dataset.y), 2, dtype=np.int32)
    fitted = learner.fit(dataset, rows, 0, (1 + np.arange(len(rows)) % 7) ** 2 / 16)
    found = learner.predict(fitted, dataset.X[1::2]).probabilities[:, 0]
    np.testing.assert_allclose(found, WEKA[cell], atol=2e-5)
