"""Users' own models get what scikit-learn's own tools would give them."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import brainbench
from brainbench.experiment.config import make_config
from brainbench.experiment.models import resolve_models
from brainbench.models.external import code, encoder
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.studies import LABOR, study_of
from tests.synthetic import make_dataset


def model_of(entry):
    (model,) = resolve_models(make_config(study_of(entry)))
    return model


def identity(entry):
    return model_of(entry).learner.identity(make_dataset())


def preparation(dataset, scale):
    numbers = make_pipeline(SimpleImputer(), *[StandardScaler()] * scale)
    words = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    nominal = dataset.levels > 0
    return make_column_transformer((numbers, ~nominal), (words, nominal), sparse_threshold=0)


@pytest.mark.parametrize("scale", [False, True])
def test_the_encoder_is_scikit_learns(scale):
    dataset = make_dataset(nominal=4)
    train, test = dataset.X[:12], dataset.X[12:]  # so few that some values go unseen
    expected = preparation(dataset, scale).fit(train).transform(test)
    encoded = encoder.Encoder(train, dataset.levels, scale)(test)
    np.testing.assert_allclose(encoded, expected, atol=1e-12)


def test_the_encoder_takes_empty_and_many_valued_columns(monkeypatch):
    monkeypatch.setattr(encoder, "MOST_INDICATORS", 2)
    X = np.array([[np.nan, np.nan, value] for value in (0, 1, 1, 2, 2)])
    encoded = encoder.Encoder(X, np.array([0, 2, 3]), scale=True)(X)
    assert encoded.tolist() == [[0, 1, 0, 0], *[[0, 1, 1, 0]] * 2, *[[0, 1, 0, 1]] * 2]


def test_a_study_has_the_scores_of_cross_val_score(tmp_path):
    steps = [
        ["scale", {"model": "sklearn.preprocessing.MinMaxScaler"}],
        ["svc", {"model": "sklearn.svm.SVC"}],
    ]
    pipeline = {"model": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    search = {
        "name": "search",
        "model": "sklearn.model_selection.GridSearchCV",
        "params": {"estimator": pipeline, "param_grid": {"svc__C": [0.1, 9]}, "cv": 2, "n_jobs": 2},
    }
    svc = {"model": "sklearn.svm.SVC", "input": "scaled", "grid": {"C": [0.1, 9]}}
    raw = {"name": "raw", "model": "brainbench.models.NaiveBayes", "input": "dataframe"}
    study = brainbench.run(study_of(svc, search, raw, datasets=[LABOR]), tmp_path, jobs=1)
    assert study.gaps == ()

    dataset = brainbench.load_dataset(LABOR)
    splits = [(train, test) for train, test, _ in each_fold(CrossValidation(1, 3).draw(dataset))]
    accuracy = study.scores.groupby("model")["accuracy"].agg(list)
    for C in (0.1, 9):
        twin = make_pipeline(preparation(dataset, scale=True), SVC(C=C))
        expected = 100 * cross_val_score(twin, dataset.X, dataset.y, cv=splits)
        np.testing.assert_allclose(accuracy[f"SVC(C={C})"], expected)
    twin = brainbench.models.NaiveBayes()
    expected = 100 * cross_val_score(twin, dataset.frame(), dataset.labels(), cv=splits)
    np.testing.assert_allclose(accuracy["raw"], expected)
    assert np.mean(accuracy["search"]) > 70


@pytest.mark.parametrize(("given", "used"), [({}, 41), ({"random_state": 5}, 5)])
def test_random_state_is_the_folds_unless_given(given, used):
    forest = {"model": "sklearn.ensemble.RandomForestClassifier"}
    learner = model_of(forest | {"params": {"n_estimators": 3, **given}}).learner
    dataset = make_dataset(nominal=0, missing=0)
    rows = np.flatnonzero(dataset.y != 1)  # a class that training lacks gets no probability
    answers = learner.predict(learner.fit(dataset, rows, 41), dataset.X).probabilities
    twin = RandomForestClassifier(3, random_state=used).fit(dataset.X[rows], -dataset.y[rows])
    np.testing.assert_array_equal(answers[:, [2, 0]], twin.predict_proba(dataset.X))
    assert not answers[:, [1, 3]].any()


SHARED = """
import numpy as np
from scipy.stats import loguniform
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

TREES = ExtraTreesClassifier(2)

def pipeline():
    return make_pipeline(TREES)

def search():
    return RandomizedSearchCV(SVC(), {"C": loguniform(0.1, 10)})
"""


def test_a_global_part_carries_no_seed_from_one_fold_into_the_next(tmp_path):
    (tmp_path / "mine.py").write_text(SHARED)
    learner, dataset = model_of(f"{tmp_path}/mine.py:pipeline").learner, make_dataset()
    rows = np.flatnonzero(dataset.y >= 0)
    fitted = [learner.fit(dataset, rows, seed).estimator for seed in (1, 2)]
    assert [each[0].random_state for each in fitted] == [1, 2]


def test_a_model_that_holds_the_global_generator_keeps_its_key(tmp_path):
    (tmp_path / "mine.py").write_text(SHARED)
    np.random.seed(5)
    first, drawn = identity(f"{tmp_path}/mine.py:search"), np.random.random()
    assert identity(f"{tmp_path}/mine.py:search") == first
    assert drawn == np.random.RandomState(5).random()  # the caller's generator is as it was


MINE = """
from sklearn.tree import DecisionTreeClassifier
from parts.sizes import DEPTH

def make():
    return DecisionTreeClassifier(max_depth=DEPTH)
"""


def test_identity_follows_the_file_what_it_imports_and_package_versions(tmp_path, monkeypatch):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "sizes.py").write_text("DEPTH = 1")
    (tmp_path / "mine.py").write_text(MINE)
    entry = f"{tmp_path / 'mine.py'}:make"
    first, unchanged = model_of(entry), identity(entry)

    (tmp_path / "unrelated.py").write_text("x = 1")
    assert identity({"name": "renamed", "model": entry}) == unchanged
    assert identity({"model": entry, "params": {"max_depth": 1}}) == unchanged

    (tmp_path / "mine.py").write_text(f"{MINE}\n# edited")
    edited = model_of(entry)
    (tmp_path / "parts" / "sizes.py").write_text("DEPTH = 2")
    deeper = model_of(entry)
    assert (first.record.params["max_depth"], deeper.record.params["max_depth"]) == (1, 2)
    with first.learner.code.running():  # a run keeps the code that it began with
        assert first.learner.recipe.make().max_depth == 1

    monkeypatch.setattr(code.importlib.metadata, "version", lambda name: "99.0")
    upgraded = model_of(entry)
    assert len({model.record.version for model in (first, edited, deeper, upgraded)}) == 4
    with pytest.raises(ImportError, match=r"this worker has sklearn 99\.0"):
        first.learner.warm_up(singly=True)


def test_a_module_reached_through_sys_path_counts_in_the_version(tmp_path):
    source = tmp_path / "src"
    source.mkdir()
    (source / "far_base.py").write_text("from far_parts import Base")
    (source / "far_parts.py").write_text("from sklearn.svm import SVC as Base")
    (tmp_path / "far.py").write_text(
        f"import sys\nsys.path.append({str(source)!r})\nfrom far_base import Base"
    )
    entry = f"{tmp_path / 'far.py'}:Base"
    first = identity(entry)
    assert identity(entry) == first
    (source / "far_parts.py").write_text("from sklearn.svm import SVC as Base  # edited")
    assert identity(entry) != first
