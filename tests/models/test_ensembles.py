"""Bagging and AdaBoost over any model. test_scheme_strings.py holds them to Weka's numbers."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import brainbench
from brainbench.errors import InputError
from brainbench.models import BUILT_IN, J48, AdaBoost, Bagging, learner_class
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.models import naive_ensembles
from tests.studies import LABOR, invoke, learner_of, study_of
from tests.synthetic import make_dataset

TREE = {"model": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 2}}
ROWS = np.arange(120)


def over(ensemble, base, **params):
    return {"model": ensemble, "params": {"base": base, "members": 3} | params}


def trainer(dataset):
    bayes = learner_class("naive_bayes")()

    def train(rows, weights):
        fitted = bayes.fit(dataset, rows, 0, weights)
        return lambda X: bayes.predict(fitted, X).probabilities

    return train


def answers(entry, dataset, weights):
    learner = learner_of(entry)
    return learner.predict(learner.fit(dataset, ROWS, 5, weights), dataset.X).probabilities


@pytest.mark.parametrize("weights", [np.ones(120), 1 + ROWS % 7 / 3])
def test_bagging_is_the_naive_one(weights):
    dataset = make_dataset()
    expected = naive_ensembles.bagging(trainer(dataset), weights, dataset.X, 3, 5)
    np.testing.assert_allclose(answers(over("bagging", "naive_bayes"), dataset, weights), expected)


@pytest.mark.parametrize("resample", [False, True])
def test_adaboost_is_the_naive_one(resample):
    dataset, weights = make_dataset(classes=2, numeric=1), 1 + ROWS % 7 / 3
    X, y = dataset.X, dataset.y
    expected, rounds = naive_ensembles.adaboost(trainer(dataset), weights, X, y, 4, 5, resample)
    entry = over("adaboost", "naive_bayes", members=4, resample=resample)
    assert rounds > 2
    np.testing.assert_allclose(answers(entry, dataset, weights), expected)


@pytest.mark.parametrize("ensemble", ["bagging", "adaboost"])
@pytest.mark.parametrize(
    "base",
    [
        *(name for name in BUILT_IN if "weka" in BUILT_IN[name]),
        "mesh",
        {"model": "knn", "tune": {"k": [1, 5]}, "filters": "cfs"},
        TREE,
    ],
    ids=str,
)
def test_a_batch_gives_what_single_fits_give(ensemble, base):
    dataset, learner = make_dataset(50), learner_of(over(ensemble, base))
    folds = CrossValidation(1, 2).draw(dataset)
    alone = [
        learner.predict(learner.fit(dataset, train, seed), dataset.X[test]).probabilities
        for train, test, seed in each_fold(folds)
    ]
    together = learner.predict_folds(dataset, folds).predictions.probabilities
    np.testing.assert_array_equal(together, np.concatenate(alone))


@pytest.mark.parametrize("ensemble", ["bagging", "adaboost"])
def test_one_ensemble_serves_every_size(ensemble, monkeypatch):
    space = {"members": [1, 2, 6], "base.min_leaf": [8, 15]}
    candidates = learner_of({"model": ensemble, "params": {"base": "j48"}, "tune": space}).learners
    dataset, kind, sizes = make_dataset(), type(candidates[0]), []
    folds = CrossValidation(1, 2).draw(dataset, seed=1)
    alone = [each.predict_folds(dataset, folds).predictions.probabilities for each in candidates]
    each_fold = kind._each_fold
    monkeypatch.setattr(
        kind,
        "_each_fold",
        lambda self, *given: sizes.append(self.members) or each_fold(self, *given),
    )
    for index, said in candidates[0].predict_candidates(candidates, dataset, folds):
        np.testing.assert_array_equal(said.probabilities, alone[index])
    assert sizes == [6, 6] and len({each.tobytes() for each in alone}) == 6


def test_the_key_holds_the_base():
    bases = "j48", "J48 -M 3", {"model": "j48", "filters": "cfs"}, {"model": "j48", "tune": True}
    keys = {repr(learner_of(over("bagging", each)).identity(make_dataset())) for each in bases}
    assert len(keys) == len(bases)


def test_a_study_runs_a_users_model_as_a_base_and_reports_it(tmp_path):
    nested = over("adaboost", over("bagging", TREE)) | {"name": "nested"}
    study = brainbench.run(study_of(nested, "zero_r", datasets=LABOR), tmp_path, jobs=1)
    assert not study.gaps and study.means["accuracy"].tolist()[0] > 75
    assert invoke("stats", tmp_path).exit_code == 0
    assert "DecisionTreeClassifier" in (tmp_path / "report" / "index.html").read_text()


@pytest.mark.parametrize("kind", [Bagging, AdaBoost])
def test_in_python_a_base_is_any_classifier(kind):
    dataset = make_dataset()
    X, y = dataset.frame(), dataset.labels()
    search = GridSearchCV(kind(J48()), {"base__min_leaf": [2, 100]}, cv=2).fit(X, y)
    assert search.best_params_ == {"base__min_leaf": 2}
    fitted = pickle.loads(pickle.dumps(kind(DecisionTreeClassifier(max_depth=2), 3).fit(X, y)))
    inside = learner_of(over(kind.learner_class.name, TREE))
    expected = inside.predict(inside.fit(dataset, ROWS, 1), dataset.X).decided()
    assert fitted.predict(X).tolist() == [dataset.classes[each] for each in expected]


def test_a_perfect_first_member_answers_alone():
    dataset = make_dataset(missing=0)
    dataset = replace(dataset, y=(dataset.X[:, 0] > 0).astype(np.int32))
    model = AdaBoost("j48").fit(dataset.frame(), dataset.labels())
    assert model.fitted_.errors == [0] and "ended early" in model.explain()[1]


@pytest.mark.parametrize("base", [name for name in BUILT_IN if "weka" in BUILT_IN[name]])
def test_an_ensemble_explains_its_first_member(base):
    said = invoke("explain", "bagging", LABOR, "--param", f"base={base}", "--param", "members=2")
    assert said.exit_code == 0 and "The first member" in said.output


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (over("bagging", "j84"), "base j84: there is no such model"),
        (over("bagging", 3), "base: "),
        (over("bagging", {"model": "j48", "parms": {}}), "Did you mean 'params'"),
        (over("bagging", {"model": "knn", "params": {"k": 0}}), "base knn: parameter 'k'"),
        (over("bagging", {"model": "knn", "grid": {"k": [1]}}), "base.k"),
        (over("bagging", "knn") | {"tune": {"base.kk": [1]}}, "Did you mean 'k'"),
    ],
)
def test_a_bad_base_is_refused(entry, words):
    with pytest.raises(InputError, match=words):
        learner_of(entry)


@pytest.mark.parametrize(
    ("base", "words"),
    [(J48, r"but it should be an object. Write J48\(\)"), (StandardScaler(), "be a classifier")],
)
def test_in_python_a_bad_base_is_refused(base, words):
    with pytest.raises(InputError, match=words):
        Bagging(base).fit([[0], [1]], [0, 1])


def test_a_tuned_base_is_not_rewarded_for_memorising_the_copies_in_its_bag():
    generator = np.random.default_rng(1)
    X = generator.normal(size=(400, 1))
    y = ((X[:, 0] > 0) ^ (generator.random(400) < 0.25)).astype(np.int32)
    dataset = replace(make_dataset(400, 1, 0, classes=2), X=X, y=y)
    learner = learner_of(over("bagging", {"model": "knn", "tune": {"k": [1, 31]}}))
    members = learner.fit(dataset, np.arange(400), 1).members
    assert [each.choice.best for each in members] == [1, 1, 1]


def test_the_report_says_what_a_base_tunes_and_filters(tmp_path):
    selected = {"model": "knn", "filters": "info_gain"}
    inside = over("bagging", selected | {"tune": {"k": [3, 5]}}) | {"name": "inside"}
    outside = over("bagging", selected) | {"tune": {"base.info_gain.keep": [2, 3]}}
    brainbench.run(study_of(inside, outside, datasets=LABOR), tmp_path, jobs=1)
    assert invoke("stats", tmp_path).exit_code == 0
    first, second = (tmp_path / "report/tables/models.csv").read_text().splitlines()[1:]
    assert "keep=10" in first and "then knn(weighting=" in first and "2 candidates" in first
    assert "keep=10" not in second and "then knn(k=1" in second
    text = " ".join((tmp_path / "report/report.md").read_text().split())
    assert "inside's base and bagging were tuned" in text and "filters of inside's base" in text
