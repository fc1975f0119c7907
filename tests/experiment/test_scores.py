"""A researcher's own models and rare classes get the right scores."""

import shutil
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import brainbench
from brainbench.errors import InputError
from brainbench.models.external.encoder import Encoder
from brainbench.report.figures import sweeps
from brainbench.report.sweeps import LEARNING_CURVES
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.studies import DATASETS, IRIS, LABOR, invoke, study_of, write_config

OWN_WORK = Path(__file__).with_name("own_work")
PUMPS = str(OWN_WORK / "pumps_no_first.csv")
LOGISTIC = "sklearn.linear_model.LogisticRegression"


def means(name, tmp_path, metric):
    study = brainbench.run(OWN_WORK / f"{name}.yaml", tmp_path / "out", jobs=1)
    assert study.gaps == ()
    return study.means[metric].tolist()


def test_predict_is_the_answer(tmp_path):
    plain, cut, tuned = means("threshold", tmp_path, "balanced_accuracy")
    assert (plain, cut) == pytest.approx((68.5, 83.7), abs=0.05)
    assert tuned == pytest.approx(83, abs=2)


def test_auc_ranks_by_margins_and_log_loss_is_undefined(tmp_path):
    assert means("margin_auc", tmp_path, "auc")[1:] == pytest.approx([0.925, 0.926], abs=5e-4)
    assert np.isnan(means("margin_auc", tmp_path, "log_loss")).tolist() == [False, True, True]
    assert (
        "significantly"
        not in invoke("stats", tmp_path / "out", "--metric", "auc").stdout.split("Summary")[0]
    )
    by_loss = brainbench.compare(tmp_path / "out", metric="log_loss")
    assert (by_loss.selection.models, by_loss.selection.undefined) == (
        ("logistic",),
        ("ridge", "linear_svc"),
    )


def test_class_numbers_follow_the_names_and_weights_may_use_either(tmp_path):
    first, second = means("positive_class", tmp_path, "balanced_accuracy")
    assert min(first, second) > 78  # with the weight on the wrong class it is 66.7
    assert means("weights_by_name", tmp_path, "balanced_accuracy") == [first]


@pytest.mark.parametrize(
    ("weights", "words"), [({"maybe": 2}, "no class is 'maybe'"), ({1: 6}, "in quotes")]
)
def test_class_weights_that_cannot_be_placed_are_refused(tmp_path, weights, words):
    path = tmp_path / "numbered.csv"
    path.write_text(Path(PUMPS).read_text().replace("yes", "2").replace("no\n", "1\n"))
    model = {"model": LOGISTIC, "params": {"class_weight": weights}}
    with pytest.raises(InputError, match=words):
        brainbench.run(study_of(model, datasets=[str(path)]), tmp_path / "out")


def test_lightgbm_gets_one_thread(tmp_path):
    pytest.importorskip("lightgbm")
    (tmp_path / "mine.py").write_text(
        "import lightgbm, psutil\n"
        "class Counted(lightgbm.LGBMClassifier):\n"
        "    def fit(self, X, y):\n"
        "        before = psutil.Process().num_threads()\n"
        "        super().fit(X, y)\n"
        "        assert psutil.Process().num_threads() == before\n"
    )
    model = {"model": f"{tmp_path}/mine.py:Counted", "params": {"n_jobs": 4, "n_estimators": 2}}
    assert brainbench.run(study_of(model), tmp_path / "out", jobs=1).gaps == ()


def test_boosting_libraries_take_frames_and_leave_no_files(tmp_path, monkeypatch):
    for library in ("xgboost", "lightgbm", "catboost"):
        pytest.importorskip(library)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    accuracy = np.reshape(means("boosters", tmp_path, "accuracy"), (2, 6))
    assert accuracy.min() > 50
    np.testing.assert_array_equal(*accuracy)  # the columns' names make no difference
    assert not list(Path().iterdir())


def rare_classes(path):
    rng = np.random.default_rng(0)
    labels = np.array(["common"] * 97 + ["rare"] * 3)
    table = pd.DataFrame({"x": rng.normal(labels == "rare", 0.4).round(3), "class": labels})
    table.sample(frac=1, random_state=0).to_csv(path, index=False)
    return str(path)


@pytest.mark.parametrize("scheme", [{"folds": 10}, {"folds": "loo"}, {"folds": None, "split": 90}])
def test_counts_are_pooled_where_a_fold_lacks_a_class(tmp_path, scheme):
    own = {"name": "own", "metric": "sklearn.metrics.balanced_accuracy_score", "better": "higher"}
    content = study_of("zero_r", "naive_bayes", datasets=rare_classes(tmp_path / "rare.csv"))
    content |= {"repeats": 6, "metrics": ["mcc", own], **scheme}
    with warnings.catch_warnings(action="ignore"):
        study = brainbench.run(content, tmp_path, jobs=1, save_predictions=True)
    zero_r, bayes = study.means.to_dict("records")
    assert [zero_r[name] for name in ("balanced_accuracy", "kappa", "mcc", "own")] == [
        50,
        0,
        0,
        0.5,
    ]
    rows = pd.read_csv(tmp_path / "predictions" / "rare" / "naive_bayes.csv")
    pools = rows.groupby(rows["repeat"] * ("split" not in scheme))
    expected = [metrics.matthews_corrcoef(pool["actual"], pool["predicted"]) for _, pool in pools]
    assert bayes["mcc"] == pytest.approx(np.mean(expected))
    folds = pd.read_csv(tmp_path / "folds.csv").query("model == 'zero_r'")
    assert folds["balanced_accuracy"].max() == 100  # Weka's values stay

    for source in (tmp_path, tmp_path / "folds.csv"):
        comparison = brainbench.compare(source, metric="balanced_accuracy")
        assert comparison.summary.loc["zero_r", "balanced_accuracy"] == 50
        assert not comparison.headline.folds.tested
    assert comparison.metrics["accuracy"].pooled == ()
    assert "lacks a class" in " ".join(
        invoke("stats", tmp_path, "--metric", "kappa").stdout.split()
    )


THIRD_PARTY = {
    "sklearn.linear_model.LogisticRegression": {},
    "sklearn.linear_model.RidgeClassifier": {},
    "sklearn.linear_model.SGDClassifier": {"random_state": 0},
    "sklearn.svm.SVC": {"decision_function_shape": "ovo"},
    "sklearn.svm.NuSVC": {"nu": 0.1, "probability": True, "random_state": 0},
    "sklearn.calibration.CalibratedClassifierCV": {"cv": 2},
    "sklearn.neighbors.KNeighborsClassifier": {},
    "sklearn.naive_bayes.GaussianNB": {},
    "sklearn.ensemble.ExtraTreesClassifier": {"n_estimators": 5, "random_state": 0},
    "sklearn.neural_network.MLPClassifier": {"max_iter": 20, "random_state": 0},
    "lightgbm.LGBMClassifier": {"n_estimators": 5, "verbose": -1, "random_state": 0, "n_jobs": 1},
    "xgboost.XGBClassifier": {"n_estimators": 5, "random_state": 0, "n_jobs": 1},
}


def scikit_learns(model, X, y, positive):
    said, classes = model.predict(X), np.unique(y)
    about = {"labels": classes if positive is None else [positive], "average": "macro"}
    scores = {
        "accuracy": 100 * metrics.accuracy_score(y, said),
        "kappa": metrics.cohen_kappa_score(y, said),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(y, said),
        "macro_f1": metrics.f1_score(y, said, average="macro"),
        "mcc": metrics.matthews_corrcoef(y, said),
        "precision": metrics.precision_score(y, said, **about),
        "sensitivity": metrics.recall_score(y, said, **about),
        "specificity": np.mean([metrics.recall_score(y != k, said != k) for k in about["labels"]]),
        "f1": metrics.f1_score(y, said, **about),
        "log_loss": np.nan,
        "brier": np.nan,
    }
    if hasattr(model, "predict_proba"):
        ranking = model.predict_proba(X).astype(float)
        # scikit-learn's floor is the type's epsilon, and ours 1e-15.
        scores["log_loss"] = metrics.log_loss(y, ranking.clip(1e-15))
        scores["brier"] = metrics.brier_score_loss(
            y, ranking[:, 1] if len(classes) == 2 else ranking
        )
    else:
        ranking = model.decision_function(X)
        ranking = np.column_stack([-ranking, ranking]) if ranking.ndim == 1 else ranking
    hot = y[:, None] == classes
    scores["auc"] = metrics.roc_auc_score(hot, ranking, average="weighted")
    areas = metrics.average_precision_score(hot, ranking, average=None)
    return scores | {"pr_auc": areas[about["labels"]].mean()}


@pytest.mark.filterwarnings("ignore")
def test_twelve_third_party_classifiers_have_scikit_learns_scores(tmp_path):
    pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
    paths = [PUMPS, IRIS, LABOR, *(str(DATASETS / f"{name}.arff") for name in ("glass", "sonar"))]
    entries = [
        {"model": name, "params": each, "input": "scaled"} for name, each in THIRD_PARTY.items()
    ]
    further = ["mcc", "precision", "sensitivity", "specificity", "f1", "pr_auc", "brier"]
    study = brainbench.run(study_of(*entries, datasets=paths, metrics=further, folds=2), tmp_path)
    assert study.gaps == ()
    rows = iter(study.scores.to_dict("records"))
    for dataset in map(brainbench.load_dataset, paths):
        y = np.unique(np.array(dataset.labels(), str), return_inverse=True)[1]
        positive = np.bincount(y).argmin() if y.max() == 1 else None
        for name, params in THIRD_PARTY.items():
            module, _, kind = name.rpartition(".")
            params = {key: each for key, each in params.items() if each != "ovo"}
            for train, test, _ in each_fold(CrossValidation(1, 2).draw(dataset)):
                encode = Encoder(dataset.X[train], dataset.levels, scale=True)
                model = getattr(import_module(module), kind)(**params)
                model.fit(encode(dataset.X[train]), y[train])
                expected, row = (
                    scikit_learns(model, encode(dataset.X[test]), y[test], positive),
                    next(rows),
                )
                ours = {metric: row[metric] for metric in expected}
                assert ours == pytest.approx(expected, abs=1e-6, nan_ok=True), (dataset.name, name)


def test_an_own_metric_that_needs_every_class_still_has_its_pooled_value(tmp_path):
    (tmp_path / "my.py").write_text(
        "from sklearn.metrics import confusion_matrix\n"
        "def misses(y_true, y_pred):\n"
        "    tn, fp, fn, tp = confusion_matrix(y_true, y_pred).ravel()\n"
        "    return (fp + fn) / len(y_true)\n"
    )
    content = study_of("zero_r", datasets=rare_classes(tmp_path / "rare.csv"), folds=10)
    content["metrics"] = {"metric": f"{tmp_path}/my.py:misses", "better": "lower"}
    with warnings.catch_warnings(action="ignore"):
        study = brainbench.run(content, tmp_path / "out", jobs=1)
    assert study.scores["misses"].isna().sum() == 7
    assert study.means["misses"].item() == pytest.approx(0.03)


def test_a_mean_over_folds_from_elsewhere_does_not_beat_a_pooled_score(tmp_path):
    content = study_of("zero_r", datasets=[rare_classes(tmp_path / "rare.csv"), LABOR], folds=10)
    study = brainbench.run(content, tmp_path / "out", jobs=1)
    theirs = study.scores[["dataset", "model", "repeat", "fold", "kappa"]].assign(model="theirs")
    kappa = brainbench.compare(study, theirs, metric="kappa").headline
    assert kappa.counted.to_dict("index") == {"labor": {"zero_r": 0, "theirs": 0}}


def test_a_mean_learning_curve_leaves_out_datasets_without_the_metric(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "_MOST_PANELS", 1)
    content = study_of("zero_r", datasets=[IRIS, LABOR], train_sizes=50, folds=57)
    compared = brainbench.compare(brainbench.run(content, tmp_path, jobs=1), metric="auc")
    (axes,) = sweeps.sweep_figure(compared, LEARNING_CURVES).figure.axes
    assert (axes.get_title(), *axes.lines[0].get_ydata()) == ("Mean over 1 dataset", 0.5, 0.5)


def test_warnings_are_counted_and_reach_the_report(tmp_path):
    hasty = {"name": "hasty", "model": LOGISTIC, "params": {"max_iter": 1}}
    search = {"estimator": {"model": LOGISTIC}, "param_grid": {"C": [-1, 1]}, "cv": 2}
    failing = {"name": "search", "model": "sklearn.model_selection.GridSearchCV", "params": search}
    config = write_config(tmp_path, study_of(hasty, failing | {"input": "scaled"}, "zero_r"))
    assert "Warnings from hasty on iris" in invoke("run", config, "--out", tmp_path).stderr
    assert "warnings from hasty and search" in " ".join(invoke("stats", tmp_path).stdout.split())
    table = pd.read_csv(tmp_path / "report" / "tables" / "warnings.csv")
    kinds = table["Warning"].str.partition(":")[0]
    found = set(zip(table["Model"], kinds, table["Folds"], strict=True))
    assert {("hasty", "ConvergenceWarning", 3), ("search", "FitFailedWarning", 3)} <= found
    assert not table["Warning"].str.contains("https://").any()  # the advice goes to models.log


def wrapped(wrapper, inner, **params):
    return {"model": f"sklearn.{wrapper}", "params": {"estimator": {"model": inner}, **params}}


@pytest.mark.parametrize("input", [None, "dataframe"])
def test_a_built_in_model_inside_a_wrapper_is_that_same_model(tmp_path, input):
    plain = ["j48", "naive_bayes", "knn", "one_r", "svm"]
    searches = [
        wrapped("model_selection.GridSearchCV", name, param_grid={}, cv=2)
        | {"name": f"searched_{name}", "input": input}
        for name in plain
    ]
    datasets = [LABOR, str(DATASETS / "vote.arff")]
    study = brainbench.run(
        study_of(*plain, *searches, datasets=datasets, folds=10), tmp_path, jobs=1
    )
    scores = study.scores.set_index("model")[["accuracy", "kappa", "rmse", "auc", "log_loss"]]
    assert scores.loc["j48", "accuracy"][:10].mean() == pytest.approx(73.7, abs=0.5)
    for name in plain:
        np.testing.assert_allclose(scores.loc[f"searched_{name}"], scores.loc[name], atol=1e-12)


def test_wrappers_that_take_only_numbers_hold_built_in_models_too(tmp_path):
    def pipeline(first):
        steps = [["first", {"model": f"sklearn.preprocessing.{first}"}], ["tree", {"model": "j48"}]]
        return {"name": first, "model": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}

    bag = wrapped("ensemble.BaggingClassifier", "j48", n_estimators=1, bootstrap=False)
    boosted = wrapped("ensemble.AdaBoostClassifier", "j48", n_estimators=10)
    models = "j48", bag, boosted, pipeline("StandardScaler")
    study = brainbench.run(study_of(*models, datasets=LABOR, folds=10), tmp_path, jobs=1)
    plain, bagged, boosted, scaled = study.means["accuracy"]
    assert bagged == plain < boosted
    assert scaled != plain  # it was asked to learn from the scaled indicators


COST = """

def cost(y_true, y_pred, miss=5):
    return (miss * ((y_true == "yes") & (y_pred == "no")) + (y_true != y_pred)).mean()

def blind(y_true, y_pred):
    return (y_true == 1).mean()

def broken(y_true, y_pred):
    return 1 / 0

def of_no(y_true, y_score):
    return y_score[y_true == "no"].mean()
"""


def to_train(config, out):
    return invoke("run", config, "--out", out, "--dry-run").stdout.splitlines()[1].split(": ")[1]


def test_a_new_metric_trains_only_what_it_must(tmp_path):
    (tmp_path / "my.py").write_text(COST)
    content, out = study_of("naive_bayes", datasets=PUMPS, repeats=3), tmp_path / "out"
    first = brainbench.run(content, out, jobs=1)
    by_mcc = brainbench.compare(out, metric="mcc")
    with pytest.raises(InputError, match="List it under `metrics`"):
        brainbench.compare(out, metric="pr_auc")

    content["metrics"] = ["mcc", "sensitivity", {"metric": "my.py:cost", "better": "lower"}]
    assert to_train(write_config(tmp_path, content), out) == "nothing to compute."
    study = brainbench.run(tmp_path / "study.yaml", out, jobs=1)
    assert study.scores["fit_seconds"].equals(first.scores["fit_seconds"])
    assert study.means["mcc"].item() == by_mcc.summary["mcc"].item()
    rows = study.scores
    share = (pd.read_csv(PUMPS).iloc[:, -1] == "yes").mean()
    expected = 5 * share * (1 - rows["sensitivity"]) + 1 - rows["accuracy"] / 100
    np.testing.assert_allclose(rows["cost"], expected, atol=0.02)
    assert not brainbench.compare(out, metric="cost").headline.metric.higher_is_better

    (tmp_path / "my.py").write_text(COST.replace("miss=5", "miss=0"))
    rows = brainbench.run(tmp_path / "study.yaml", out, jobs=1).scores
    np.testing.assert_allclose(rows["cost"], 1 - rows["accuracy"] / 100)

    area = {"name": "area", "metric": "sklearn.metrics.average_precision_score", "better": "higher"}
    content["metrics"] = ["pr_auc", area]
    assert to_train(write_config(tmp_path, content), out).startswith("6 folds")
    rows = brainbench.run(content, out, jobs=1).scores
    assert rows["fit_seconds"][:3].equals(first.scores["fit_seconds"][:3])
    np.testing.assert_allclose(rows["pr_auc"], rows["area"])
    fresh = brainbench.run(content, tmp_path / "fresh", jobs=1).scores
    assert rows["pr_auc"].equals(fresh["pr_auc"])


def test_an_own_metric_gets_its_columns_in_the_order_of_its_labels(tmp_path):
    path = tmp_path / "doses.csv"  # as text, 10.5 comes before 2.5
    pd.read_csv(PUMPS).replace({"no": "2.5", "yes": "10.5"}).to_csv(path, index=False)
    area = {"name": "area", "metric": "sklearn.metrics.roc_auc_score", "better": "higher"}
    dataset = {"path": path, "nominal": pd.read_csv(path).columns[-1]}
    content = study_of("naive_bayes", datasets=dataset, metrics=area)
    means = brainbench.run(content, tmp_path / "out", jobs=1).means
    assert means["area"].item() == pytest.approx(means["auc"].item(), abs=0.001)


def test_one_file_can_be_scored_for_two_positive_classes(tmp_path):
    datasets = [{"path": PUMPS, "name": name, "positive": name} for name in ("yes", "no")]
    content = study_of("naive_bayes", datasets=datasets, repeats=2, metrics="pr_auc")
    study = brainbench.run(content, tmp_path, jobs=1)
    assert study.gaps == ()
    assert study.means.loc["yes", "pr_auc"].item() < study.means.loc["no", "pr_auc"].item()


def test_the_positive_class_is_the_rarer_unless_named(tmp_path):
    content = study_of("naive_bayes", datasets=PUMPS, metrics=["sensitivity", "specificity"])
    said = invoke("run", write_config(tmp_path, content), "--out", tmp_path / "yes").stderr
    assert "'yes' is positive" in said
    shutil.copytree(tmp_path / "yes", tmp_path / "no")
    content["datasets"] = {"path": PUMPS, "positive": "no"}
    assert to_train(write_config(tmp_path, content), tmp_path / "no") == "nothing to compute."
    no = brainbench.run(content, tmp_path / "no").scores
    assert no["sensitivity"].equals(pd.read_csv(tmp_path / "yes/folds.csv")["specificity"])
    with pytest.raises(InputError, match="another positive class"):
        brainbench.compare(tmp_path / "yes", tmp_path / "no")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("mmc", "Did you mean 'mcc'"),
        ("my.py:cost", "say which way is better"),
        ({"metric": "my.py:blind", "better": "lower"}, "reach it as 'no', 'yes'"),
        ({"metric": "my.py:cost", "better": "higher"}, "ranks wrong answers .* above right"),
        ({"metric": "my.py:of_no", "better": "higher"}, "the scores of 'yes'"),
        ({"metric": "my.py:broken", "better": "lower"}, "ZeroDivisionError.*line 10"),
        ({"metric": "my.py:cost", "better": "lower", "name": "auc"}, "built-in"),
        ({"metric": "my.py:cost", "better": "lower", "name": "fold"}, "cannot name"),
        ({"metric": "mcc", "better": "lower"}, "of your own"),
    ],
)
def test_a_bad_metric_is_refused_before_any_work(tmp_path, entry, words):
    (tmp_path / "my.py").write_text(COST)
    config = write_config(tmp_path, study_of("zero_r", datasets=PUMPS, metrics=[entry]))
    with pytest.raises(InputError, match=words):
        brainbench.run(config, tmp_path / "out", jobs=1)
    assert not (tmp_path / "out").exists()


def test_a_positive_class_that_yaml_reads_as_true_is_found(tmp_path):
    text = Path(PUMPS).read_text().replace("yes", "False").replace("no\n", "True\n")
    (tmp_path / "flags.csv").write_text(text)
    config = write_config(
        tmp_path, study_of("zero_r", datasets={"path": "flags.csv", "positive": True})
    )
    assert "'True' is positive" in invoke("run", config, "--dry-run").stdout
