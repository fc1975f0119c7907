"""A new metric, resampling scheme, filter or model takes its own code and one registry line."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestCentroid

import brainbench
from brainbench import resampling
from brainbench.metrics import METRICS
from brainbench.models import BUILT_IN
from brainbench.models.filters import FILTERS
from tests.extending import toys
from tests.studies import IRIS, invoke, study_of


def test_toys_of_each_kind_run_together_and_are_reported(tmp_path, monkeypatch):
    monkeypatch.setitem(METRICS, "worst_recall", toys.WORST_RECALL)
    monkeypatch.setitem(METRICS, "confidence", toys.CONFIDENCE)
    monkeypatch.setattr(resampling, "SCHEMES", [*resampling.SCHEMES, toys.Bootstrap])
    monkeypatch.setitem(FILTERS, "first_columns", "tests.extending.toys:FirstColumns")
    monkeypatch.setitem(BUILT_IN, "centroid", "tests.extending:Centroid")

    narrow = {
        "name": "narrow",
        "model": "centroid",
        "filters": {"filter": "first_columns", "keep": 2},
    }
    content = study_of("centroid", narrow, "j48", "zero_r", folds="bootstrap", repeats=2)
    study = brainbench.run(content | {"metrics": ["worst_recall", "confidence"]}, tmp_path, jobs=1)

    iris, scores = brainbench.load_dataset(IRIS), study.scores.set_index(["model", "repeat"])
    ((train, test),) = toys.Bootstrap()._splits(iris, 2, [0])
    for model, X in (("centroid", iris.X), ("narrow", iris.X[:, :2])):
        right = NearestCentroid().fit(X[train], iris.y[train]).predict(X[test]) == iris.y[test]
        worst = pd.Series(right).groupby(iris.y[test]).mean().min()
        found = scores.loc[(model, 2), ["accuracy", "worst_recall", "confidence"]].tolist()
        assert found == pytest.approx([100 * right.mean(), worst, 1])
    assert scores.loc[("zero_r", 2), "confidence"] == pytest.approx(
        (np.bincount(iris.y[train]).max() + 1) / 153
    )
    assert invoke("stats", tmp_path, "--metric", "confidence").exit_code == 0
    assert "out-of-bag bootstrap" in " ".join(
        (tmp_path / "report" / "methods.tex").read_text().split()
    )
