"""scikit-learn's transformers and imbalanced-learn's samplers in front of a model."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from brainbench.errors import InputError
from tests.studies import learner_of
from tests.synthetic import make_dataset

SCALER = {"model": "sklearn.preprocessing.StandardScaler"}
SMOTE = "imblearn.over_sampling.SMOTE"


def fitted(dataset, name, **entry):
    (only,) = learner_of({"model": "j48", "filters": {"filter": name, **entry}}).filters
    return only.fit(dataset, 1)


def imbalanced():
    pytest.importorskip("imblearn")
    return replace(make_dataset(missing=0), y=(np.arange(120) % 5 == 0).astype(np.int32))


def test_a_pipeline_gives_what_it_gives_in_scikit_learn():
    dataset = make_dataset(nominal=0, missing=0)
    steps = [
        ["scale", SCALER],
        ["pca", {"model": "sklearn.decomposition.PCA", "params": {"n_components": 2}}],
    ]
    ours = fitted(dataset.take(np.arange(80)), "sklearn.pipeline.Pipeline", steps=steps)
    theirs = make_pipeline(StandardScaler(), PCA(2)).fit(dataset.X[:80])
    np.testing.assert_allclose(ours.transform(dataset.X), theirs.transform(dataset.X))


def test_an_imputer_is_given_the_missing_values():
    dataset = make_dataset(nominal=0)
    ours = fitted(dataset, "sklearn.impute.KNNImputer").training.X
    np.testing.assert_allclose(ours, KNNImputer().fit_transform(dataset.X))


def test_columns_that_are_passed_through_stay_nominal_or_missing():
    dataset = make_dataset()
    options = {"transformers": [["scale", SCALER, ["number0"]]], "remainder": "passthrough"}
    ours = fitted(dataset, "sklearn.compose.ColumnTransformer", input="dataframe", **options)
    assert ours.training.levels.tolist() == dataset.levels.tolist()
    np.testing.assert_array_equal(np.isnan(ours.training.X), np.isnan(dataset.X))
    for row in range(20):  # alone, a row cannot show what kind a column is
        np.testing.assert_array_equal(ours.transform(dataset.X[[row]]), ours.training.X[[row]])


def test_sparse_output_becomes_attributes():
    dataset = make_dataset(numeric=0, missing=0)
    ours = fitted(dataset, "sklearn.preprocessing.OneHotEncoder", input="dataframe")
    assert ours.training.X.shape == (120, 5) and (ours.transform(dataset.X).sum(axis=1) == 2).all()


def test_smotenc_keeps_nominal_attributes_and_leaves_test_rows_alone():
    dataset = imbalanced()
    ours = fitted(dataset, f"{SMOTE}NC", input="dataframe", categorical_features="auto")
    assert ours.training.attributes == dataset.attributes
    assert np.bincount(ours.training.y).tolist() == [96, 96]
    np.testing.assert_array_equal(ours.transform(dataset.X), dataset.X)


def test_a_sampler_takes_its_counts_by_the_names_of_classes():
    ours = fitted(imbalanced(), SMOTE, sampling_strategy={"class2": 50})
    assert np.bincount(ours.training.y).tolist() == [96, 50]
    with pytest.raises(InputError, match="no class is '1'"):
        fitted(imbalanced(), SMOTE, sampling_strategy={1: 50})


def test_what_would_silently_go_wrong_is_refused():
    steps = [["scale", SCALER], ["smote", {"model": SMOTE}]]
    with pytest.raises(InputError, match="separate filters"):
        fitted(imbalanced(), "imblearn.pipeline.Pipeline", steps=steps)
    with pytest.raises(InputError, match="takes no row weights"):
        learner_of({"model": "j48", "filters": ["balance", SMOTE]})
    assert not learner_of({"model": "j48", "filters": [SMOTE, "balance"]}).takes_weights
