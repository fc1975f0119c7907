"""Tuning inside the training folds."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import brainbench
from brainbench.errors import InputError
from brainbench.metrics import METRICS
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.learner import Learner
from brainbench.models.meta.tuned import Candidate, Tuned
from brainbench.models.parameters import parameters_of
from brainbench.resampling import choose_resampling
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from brainbench.resampling.scheme import Settings
from tests.studies import IRIS, LABOR, faulty, invoke, learner_of, numbers, study_of, write_config
from tests.synthetic import make_dataset, with_roles

SELECT = {"filter": "sklearn.feature_selection.SelectKBest", "k": 3}
TUNABLE = [name for name in BUILT_IN if parameters_of(learner_class(name))]


def inner_splits(dataset, train, seed, count):
    training = dataset.take(train)
    folds = CrossValidation(1, count, seed).draw(training)
    return [(train[a], train[b]) for a, b, _ in each_fold(folds)]


def naive_tuning(learners, dataset, folds, count):
    """One fit at a time, with nothing shared."""
    for train, test, seed in each_fold(folds):

        def predict(learner, a, b, seed=seed):
            return learner.predict(learner.fit(dataset, a, learner.seed_or(seed)), dataset.X[b])

        inner = inner_splits(dataset, train, seed, count)
        scores = [
            np.mean(
                [100 * np.mean(predict(each, a, b).decided() == dataset.y[b]) for a, b in inner]
            )
            for each in learners
        ]
        best = int(np.round(scores, 9).argmax())
        yield best, scores[best], predict(learners[best], train, test).probabilities


@pytest.mark.parametrize(
    "entry",
    [
        *({"model": name, "tune": True} for name in TUNABLE),
        {"model": "knn", "tune": {"k": [1, 4], "SelectKBest.k": [2, 5]}, "filters": SELECT},
    ],
    ids=lambda entry: entry["model"],
)
def test_tuned_results_equal_those_of_a_naive_loop(entry):
    dataset, tuned = make_dataset(60), learner_of(entry, folds=2)
    assert len(tuned.learners) > 1
    folds = CrossValidation(1, 3).draw(dataset, [(1, 1), (1, 3)])
    batch = tuned.predict_folds(dataset, folds)
    winners, scores, answers = zip(*naive_tuning(tuned.learners, dataset, folds, 2), strict=True)
    np.testing.assert_array_equal(batch.predictions.probabilities, np.concatenate(answers))
    chosen = [details["tuning"] for details in batch.details]
    assert [each["params"] for each in chosen] == [tuned.candidates[i].settings for i in winners]
    assert [each["score"] for each in chosen] == pytest.approx(scores)
    assert not any(each["failed"] for each in chosen)


def test_a_users_model_is_tuned_as_grid_search_tunes_it():
    space = {"max_depth": [1, 2, 4], "min_samples_leaf": [1, 9]}
    tree = {"model": "sklearn.tree.DecisionTreeClassifier", "params": {"random_state": 0}}
    dataset, tuned = make_dataset(nominal=0, missing=0), learner_of(tree | {"tune": space})
    for train, _, seed in each_fold(CrossValidation(1, 3).draw(dataset)):
        search = GridSearchCV(DecisionTreeClassifier(random_state=0), space, refit=False)
        search.set_params(cv=inner_splits(dataset, train, seed, 5)).fit(dataset.X, -dataset.y)
        chosen = tuned.details(tuned.fit(dataset, train, seed))["tuning"]
        assert chosen["params"] == search.best_params_
        assert chosen["score"] == pytest.approx(100 * search.best_score_)


def test_a_space_of_one_point_is_the_plain_model(tmp_path):
    for model, params in [("j48", {"min_leaf": 5}), ("mlp", {"epochs": 20}), ("svm", {"C": 3})]:
        plain, tuned = (
            numbers(
                brainbench.run(study_of({"model": model, key: params}, datasets=LABOR), tmp_path)
            )
            for key in ("params", "tune")
        )
        assert tuned.equals(plain)


class Spy(Learner):
    seen = ()

    def _fit(self, dataset, rows, seed):
        return set(dataset.X[rows, 0].astype(int))

    def predict(self, fitted, X):
        Spy.seen += ((fitted, set(X[:, 0].astype(int))),)
        return learner_class("zero_r")().predict(np.full(4, 0.25), X)

    def identity(self, dataset):
        return "spy"


@pytest.mark.parametrize("role", [None, "group", "time"])
def test_no_test_row_and_no_group_reaches_an_inner_fit(role):
    dataset = make_dataset()
    dataset.X[:, 0] = np.arange(120)
    owners = np.random.default_rng(0).permutation(120) // (4 if role else 1)
    dataset = with_roles(dataset, **{role: owners} if role else {})
    scheme = choose_resampling(Settings(1, 3), dataset)
    tuned = Tuned([Candidate(Spy(), {}, [])] * 2, 4, METRICS["accuracy"])
    for place in scheme.places():
        Spy.seen, folds = (), scheme.draw(dataset, [place])
        tuned.predict_folds(dataset, folds)
        *inner, last = Spy.seen
        assert (len(inner), last) == (8, (set(folds.train_rows), set(folds.test_rows)))
        for trained, tested in inner:
            assert trained | tested <= set(folds.train_rows)
            before, after = owners[list(trained)], owners[list(tested)]
            assert not set(before) & set(after)
            assert role != "time" or before.max() < after.min()


def test_on_noise_tuning_with_attribute_selection_stays_at_chance():
    entry = {"model": "knn", "filters": SELECT, "tune": {"k": [1, 5], "SelectKBest.k": [5, 20]}}
    tuned, honest, leaked = learner_of(entry, folds=3), [], []
    for seed in range(4):
        dataset = make_dataset(60, 500, 0, classes=2, missing=0, seed=seed)
        np.random.default_rng(seed).shuffle(dataset.y)
        folds = CrossValidation(1, 5).draw(dataset)
        truth = dataset.y[folds.test_rows]
        honest.append(tuned.predict_folds(dataset, folds).predictions.decided() == truth)
        # Selecting on all rows first is the mistake, and shows that this test can fail.
        wrong = tuned.learners[-1]
        selected = wrong.filters[0].fit(dataset, 0).training
        leaked.append(wrong.learner.predict_folds(selected, folds).predictions.decided() == truth)
    assert np.mean(honest) < 0.58 < 0.7 < np.mean(leaked)


def test_past_the_budget_a_seeded_sample_holds_the_defaults():
    space = {"C": {"low": 1, "high": 1000, "log": True}, "degree": {"low": 2, "high": 4}}
    first, second = (learner_of({"model": "svm", "tune": space}, budget=40) for _ in range(2))
    settings = pd.DataFrame(each.settings for each in first.candidates)
    assert first.learners == second.learners
    assert (len(set(first.learners)), first.learners[0]) == (40, learner_class("svm")())
    assert set(settings["degree"]) == {2, 3, 4}
    assert 10 < settings["C"].median() < 100 and (settings["C"] % 1).any()
    assert len(learner_of({"model": "knn", "tune": {"k": {"low": 2, "high": 9}}}).learners) == 8


def test_choices_failures_and_edges_are_stored_and_reported(tmp_path):
    tree = {
        "model": "sklearn.tree.DecisionTreeClassifier",
        "tune": {"min_samples_leaf": [30, 40, -1.5]},
    }
    models = {"model": "knn", "tune": {"k": [30, 60, 90]}}, tree | {"name": "tree"}
    config = write_config(tmp_path, study_of(*models, tuning={"metric": "kappa"}))
    assert invoke("run", config, "--out", tmp_path, "--jobs", 1).exit_code == 0
    table = pd.read_csv(tmp_path / "tuning.csv")
    assert list(table)[:6] == ["dataset", "model", "repeat", "fold", "params", "inner_score"]
    assert [json.loads(text) for text in table["params"][:3]] == [{"k": 30}] * 3
    assert table["failed"].tolist() == [0] * 3 + [1] * 3
    assert table["inner_score"].between(0, 1).all()
    said = " ".join(invoke("stats", tmp_path).stdout.split())
    assert "knn chose the lowest k in 100% of folds" in said
    assert "1 of 3 candidates failed" in said
    methods = " ".join((tmp_path / "report" / "methods.tex").read_text().split())
    assert "knn and tree were tuned inside each training fold, by kappa on 5 inner folds" in methods


def test_a_tuned_cell_has_a_time_limit_like_any_other(tmp_path):
    slow = faulty("none") | {"tune": {"seconds": [0.4, 0.5]}}
    (gap,) = brainbench.run(study_of(slow, time_limit=1), tmp_path, jobs=1).gaps
    assert gap.kind == "timeout"


def test_the_option_tunes_each_model_that_has_a_space(tmp_path):
    invoke("run", IRIS, "--model", "zero_r", "knn", "--tune", "--repeats", 1, "--out", tmp_path)
    assert set(pd.read_csv(tmp_path / "tuning.csv")["model"]) == {"knn"}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"model": "zero_r", "tune": True}, "no search space"),
        ({"model": "knn", "tune": {"kk": [1]}}, "Did you mean 'k'"),
        ({"model": "knn", "tune": {"k": [1, 0]}}, "'k' is 0"),
        ({"model": "knn", "tune": {"k": []}}, "at least 1"),
        ({"model": "knn", "tune": {"k": {"low": 5, "high": 2}}}, "below high"),
        ({"model": "knn", "tune": {"k": {"low": 1, "hihg": 2}}}, "Did you mean 'high'"),
        ({"model": "knn", "tune": {"k": [1]}, "params": {"k": 2}}, "both params and tune"),
        ({"model": "knn", "tune": {"select.k": [1]}}, "no filter 'select'"),
        ({"model": "knn", "filters": "sklearn.svm.SVC"}, "neither a transformer nor a sampler"),
    ],
)
def test_a_bad_space_is_refused(entry, words):
    with pytest.raises(InputError, match=words):
        learner_of(entry)


def test_a_sampler_never_touches_test_rows():
    pytest.importorskip("imblearn")
    dataset = make_dataset(classes=2)
    dataset = replace(dataset, y=(np.arange(120) % 5 == 0).astype(np.int32))
    for name in ("SMOTE", "RandomOverSampler"):
        filtered = learner_of({"model": "zero_r", "filters": f"imblearn.over_sampling.{name}"})
        probabilities = filtered.predict_folds(
            dataset, CrossValidation(1, 3).draw(dataset)
        ).predictions.probabilities
        assert probabilities.shape == (120, 3)
        np.testing.assert_array_equal(probabilities[:, 0], probabilities[:, 1])


def test_a_function_can_be_a_parameter():
    def scoring(value):
        filtered = learner_of({"model": "knn", "filters": SELECT | {"score_func": value}})
        with filtered.filters[0].code.running():
            return filtered.filters[0].recipe.make().score_func.__name__

    name = "sklearn.feature_selection.chi2"
    assert scoring(name) == scoring({"function": name}) == "chi2"
