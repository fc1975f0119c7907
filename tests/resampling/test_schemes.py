"""Grouped folds, time splits, leave-one-out and the percentage split."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

import brainbench
from brainbench.errors import InputError
from brainbench.models import learner_class
from brainbench.resampling import choose_resampling
from brainbench.resampling.folds import each_fold
from brainbench.resampling.kernels import deal_groups
from brainbench.resampling.scheme import Settings
from tests.scoring import fold_scores
from tests.studies import DATASETS, IRIS, invoke, study_of
from tests.synthetic import make_dataset, with_roles

CLINIC = str(Path(__file__).parents[1] / "data" / "own_work" / "clinic.csv")
WEKA_SPLITS = json.loads(Path(__file__).with_name("weka_splits.json").read_text())


def splits(dataset, **settings):
    scheme = choose_resampling(Settings(**settings), dataset)
    return [(train, test) for train, test, _ in each_fold(scheme.draw(dataset))]


def grouped(seed, rows=300, groups=60):
    owners = np.random.default_rng(seed).integers(groups, size=rows)
    dataset = make_dataset(rows, seed=seed)
    dataset.y[:] = owners % 3
    dataset.y[::17] = -1
    return with_roles(dataset, group=owners)


@pytest.mark.parametrize("settings", [{"folds": 5}, {"folds": "loo"}, {"split": 66}])
@pytest.mark.parametrize("seed", range(3))
def test_a_group_is_never_split(seed, settings):
    dataset = grouped(seed)
    owners, drawn = dataset.group.values, splits(dataset, repeats=2, **settings)
    for train, test in drawn:
        assert not set(owners[train]) & set(owners[test])
        assert sorted([*train, *test[dataset.y[test] >= 0]]) == list(np.flatnonzero(dataset.y >= 0))
    assert len({tuple(test) for _, test in drawn}) == len(drawn)  # repeats differ


def test_grouped_folds_are_stratified_and_test_each_row_once():
    dataset = grouped(0)
    tests = [test for _, test in splits(dataset, repeats=1, folds=5)]
    assert sorted(np.concatenate(tests)) == list(np.flatnonzero(dataset.y >= 0))
    counts = np.array([np.bincount(dataset.y[test]) for test in tests])
    largest = np.unique(dataset.group.values, return_counts=True)[1].max()
    assert np.ptp(counts, axis=0).max() <= largest


def test_dealing_groups_equals_its_naive_twin():
    shares = np.random.default_rng(0).integers(3, size=(40, 3)) / 8
    held, expected = np.zeros((4, 3)), []
    for share in shares:
        expected.append(min(range(4), key=lambda fold: (held[fold] @ share, held[fold].sum())))
        held[expected[-1]] += share
    deal_groups(shares, np.zeros((4, 3)), dealt := np.empty(40, np.int64))
    assert dealt.tolist() == expected


def test_time_splits_are_scikit_learns_where_times_differ():
    times = np.random.default_rng(0).permutation(120)
    ours = splits(with_roles(make_dataset(), time=times), folds=5)
    np.testing.assert_equal(
        [(times[a], times[b]) for a, b in ours], [*TimeSeriesSplit(5).split(times)]
    )


@pytest.mark.parametrize("settings", [{"folds": 4}, {"split": 70}])
@pytest.mark.parametrize("sizes", [[24] * 5, [100, 5, 5, 5, 5], [1, 1, 1, 1, 116], [3] * 40])
def test_equal_times_stay_on_one_side(sizes, settings):
    times = np.repeat(np.arange(len(sizes)), sizes)[::-1]
    drawn = splits(with_roles(make_dataset(), time=times), **settings)
    assert len(drawn) == settings.get("folds", 1)
    for train, test in drawn:
        assert set(train) == set(np.flatnonzero(times < times[test].min()))
        assert set(test) == set(np.flatnonzero(np.isin(times, times[test])))


def test_with_times_and_groups_a_tested_group_is_not_trained_on():
    dataset = with_roles(make_dataset(), time=np.arange(120), group=np.arange(120) // 7)
    for train, test in splits(dataset, folds=3):
        assert 0 < train.max() // 7 < test.min() // 7


def test_leave_one_out_tests_each_row_alone():
    drawn = splits(make_dataset(20), folds="loo")
    assert [(len(train), *test) for train, test in drawn] == [(19, row) for row in range(20)]


@pytest.mark.parametrize(
    ("roles", "settings", "words"),
    [
        ({"group": np.arange(120) % 4}, {}, "4 groups in 'group': too few for 10"),
        ({"time": np.arange(120) % 10}, {}, "10 different times in 'time': too few for 10"),
        ({"time": np.arange(120)}, {"folds": "loo"}, "future"),
        ({"time": np.arange(120), "group": np.arange(120) % 2}, {}, "no row to train on"),
        ({"group": np.zeros(120)}, {"split": 50}, "no row to"),
        ({}, {"folds": "leave"}, "a number, or loo"),
    ],
)
def test_too_few_groups_or_times_are_refused_by_name(roles, settings, words):
    with pytest.raises(InputError, match=words):
        splits(with_roles(make_dataset(), **roles), **settings)


@pytest.mark.parametrize("name", WEKA_SPLITS)
def test_the_percentage_split_is_wekas(name):
    """The file holds the Experimenter's results; `python -m benchmarks.splits` makes it."""
    dataset = brainbench.load_dataset(DATASETS / f"{name}.arff")
    folds = choose_resampling(Settings(split=66), dataset).draw(dataset)
    predictions = learner_class("j48")().predict_folds(dataset, folds).predictions
    ours = np.column_stack(
        [np.diff(folds.train_bounds), fold_scores(predictions, dataset, folds)[:, :3]]
    )
    np.testing.assert_allclose(ours, WEKA_SPLITS[name], atol=1e-5)


def test_with_its_patients_grouped_the_clinic_has_the_right_winner(tmp_path):
    weighted = {"class_weight": "balanced"}
    forest = {
        "model": "sklearn.ensemble.RandomForestClassifier",
        "params": weighted | {"n_estimators": 30},
    }
    logistic = {
        "model": "sklearn.linear_model.LogisticRegression",
        "params": weighted,
        "input": "scaled",
    }
    content = study_of(forest, logistic, datasets={"path": CLINIC, "group": "patient_id"}, folds=10)
    by_forest, by_logistic = brainbench.run(content, tmp_path, jobs=1).means["balanced_accuracy"]
    # On StratifiedGroupKFold's folds, six seeds gave the logistic model from 63.8 to 69.0.
    assert 50 < by_forest < 56 < 62 < by_logistic < 71


@pytest.mark.parametrize(
    ("options", "sentence", "is_tested"),
    [
        (["--group", "g"], "all rows of one g in the same fold", True),
        (["--time", "t"], "trains on all earlier rows", False),
        (["--folds", "loo", "--drop", "g"], "leave-one-out", False),
        (["--split", "66", "--drop", "g"], "for training (seeds 1 to 3, drawn as in Weka)", True),
    ],
)
def test_each_scheme_has_its_own_sentence_and_test(tmp_path, options, sentence, is_tested):
    table = brainbench.load_dataset(IRIS).frame().assign(g=np.arange(150) % 30)
    table = table.assign(t=np.random.default_rng(0).normal(size=150), kind=np.repeat([*"abc"], 50))
    table.to_csv(data := tmp_path / "flowers.csv", index=False)
    out = tmp_path / "out"
    run = invoke("run", data, "--model", "zero_r", "j48", *options, "--repeats", 3, "--out", out)
    assert run.exit_code == 0, run.stderr
    said = " ".join(invoke("stats", out).stdout.split())
    assert (
        ("significantly better than zero_r" in said) == is_tested == ("none is valid" not in said)
    )
    assert sentence in " ".join((out / "report" / "methods.tex").read_text().split())


def test_learning_curves_use_nested_stratified_samples(tmp_path):
    from brainbench.experiment.conditions.train_size import TrainSize

    dataset, rows = make_dataset(400), np.arange(100, 400)[::-1]
    small, large = (TrainSize("", size).training_rows(dataset, rows, 7) for size in (10, 50))
    assert set(small) < set(large) < set(rows)
    np.testing.assert_allclose(
        np.bincount(dataset.y[large]), np.bincount(dataset.y[rows]) / 2, atol=1
    )

    plain = brainbench.run(study_of("naive_bayes", "mlp"), tmp_path, jobs=1)
    study = brainbench.run(study_of("naive_bayes", "mlp", train_sizes=[3, 50]), tmp_path, jobs=1)
    assert study.scores.equals(plain.scores)  # times too: they were not trained again
    curves = pd.read_csv(tmp_path / "curves.csv").groupby("train_size")
    assert curves["train_rows"].max().to_dict() == {3: 3, 50: 50}
    assert curves["accuracy"].mean().is_monotonic_increasing
    assert invoke("stats", tmp_path).exit_code == 0
    assert (tmp_path / "report" / "figures" / "learning-curves.svg").exists()
