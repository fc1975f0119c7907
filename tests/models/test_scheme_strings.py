"""Weka's scheme strings, wherever a model is named."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.harness import WEKA_METRICS, evaluate
from brainbench.errors import InputError
from brainbench.experiment.config import make_config
from brainbench.experiment.models import resolve_models
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.filters import filter_class
from brainbench.models.parameters import parameters_of
from brainbench.models.weka.schemes import SCHEMES, Flag, Sets
from tests.models.test_baselines import bundled
from tests.studies import IRIS, LABOR, invoke, learner_of, study_of
from tests.synthetic import make_dataset

# Written by `benchmarks.schemes_golden`.
GOLDEN = pd.read_csv(Path(__file__).with_name("weka_schemes.csv.gz"))
# As Weka 3.9.7 prints each classifier's defaults.
DEFAULTS = Path(__file__).with_name("weka_defaults.txt").read_text().splitlines()
J48 = {"model": "j48", "params": {"absolute_tolerance": True}}
PLAIN = {
    "ZeroR": "zero_r",
    "OneR": "one_r",
    "JRip": "jrip",
    "PART": J48 | {"model": "part"},
    "NaiveBayes": "naive_bayes",
    "IBk": {"model": "knn", "params": {"widen_ranges": True}},
    "J48": J48,
    "RandomForest": "random_forest",
    "RandomTree": "random_tree",
    "REPTree": "rep_tree",
    "DecisionStump": "decision_stump",
    "Logistic": "logistic",
    "SMO": "smo",
    "MultilayerPerceptron": "mlp",
    "Bagging": "bagging",
    "AdaBoostM1": "adaboost",
    "FilteredClassifier": J48 | {"filters": "discretize"},
    "AttributeSelectedClassifier": J48 | {"filters": "cfs"},
}


def key(entry):
    return learner_of(entry).identity_on_any_data(make_dataset())


@pytest.mark.parametrize("scheme", GOLDEN["scheme"].unique())
def test_every_fold_has_wekas_metrics(scheme):
    tolerance = 1e-4 if "Perceptron" in scheme else 1e-6  # it trains in float32
    for name, folds in GOLDEN[GOLDEN["scheme"] == scheme].groupby("dataset"):
        ours = evaluate(learner_of(scheme), bundled(name), 1)
        np.testing.assert_allclose(ours, folds[list(WEKA_METRICS)], tolerance, 1e-7, err_msg=name)


@pytest.mark.parametrize("text", DEFAULTS, ids=lambda text: text.split()[0])
def test_printed_defaults_and_the_short_name_are_the_plain_model(text):
    short = text.split()[0].rpartition(".")[2]
    assert key(text) == key(short) == key(PLAIN[short])
    (model,) = resolve_models(make_config(study_of(text)))
    assert " -" not in model.record.name


def test_the_table_names_real_parameters_by_the_letters_that_they_describe():
    for scheme in SCHEMES.values():
        for letter, option in scheme.options.items():
            if isinstance(option, Sets | Flag):
                kind = (learner_class if scheme.target in BUILT_IN else filter_class)(scheme.target)
                description = parameters_of(kind)[option.parameter].description
                assert "Weka's -" not in description or letter in description


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("weka.classifiers.trees.J48 -M 5 -C 0.25 -batch-size 7 ", "J48 -M 5"),
        ("meta.AdaBoostM1 -I 50 -W trees.J48 -- -C 0.1", "AdaBoostM1 -I 50 of J48 -C 0.1"),
        ("FilteredClassifier -W IBk -- -K 3", "Discretize + IBk -K 3"),
        (
            'AttributeSelectedClassifier -E InfoGainAttributeEval -S "Ranker -N 3"',
            "InfoGainAttributeEval Ranker -N 3 + J48",
        ),
    ],
)
def test_a_name_shows_what_differs_from_the_defaults(text, name):
    assert resolve_models(make_config(study_of(text)))[0].record.name == name


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        ("trees.J48 '-C 0.1 -M 2' -217733168393644444", "J48 -C 0.1"),
        ("rules.ZeroR '' 48055541465867954", "ZeroR"),
        (
            r"""IBk '-K 3 -A \"LinearNNSearch -A \\\"EuclideanDistance -R first-last\\\"\"' 3""",
            "IBk -K 3",
        ),
        ("Bagging \u2013W J48 \u2013 \u2212M 5", "Bagging -W J48 -- -M 5"),
        ("SMO -K “PolyKernel -E 1.0”", "SMO"),
    ],
)
def test_a_string_may_come_from_the_experimenters_key_or_a_typeset_page(printed, typed):
    assert key(printed) == key(typed)


def test_a_string_mixes_with_the_rest_of_an_entry():
    pruned = {"model": "j48", "params": {"absolute_tolerance": True, "confidence": 0.1}}
    assert key({"model": "J48 -C 0.3", "params": {"confidence": 0.1}}) == key(pruned)
    ours, wekas = ({"model": "bagging", "params": {"base": each}} for each in (pruned, "J48 -C .1"))
    assert key(ours) == key(wekas)
    selected = 'AttributeSelection -E "CfsSubsetEval -L"'
    cfs = {"filter": "cfs", "locally_predictive": False}
    assert key({"model": "j48", "filters": selected}) == key({"model": "j48", "filters": cfs})
    tuned = learner_of({"model": "J48 -C 0.25 -M 7", "tune": True}).learners
    assert {each.min_leaf for each in tuned} == {7} and len({each.confidence for each in tuned}) > 1
    libsvm = "weka.classifiers.functions.LibSVM -S 0 -K 0 -D 3 -G 0.0 -C 2.0 -M 40.0 -seed 1"
    assert key(libsvm) == key({"model": "svm", "params": {"kernel": "linear", "C": 2}})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("J48 -R -N 3", "J48 has no option -R"),
        ("Bagging -W J48 -- -B", "J48 has no option -B"),
        ("NaiveBayes -K", "NaiveBayes has no option -K"),
        ("IBk -W 50", "only as -W 0"),
        ("IBk -I -F", "clashes"),
        ('IBk -A "LinearNNSearch -A \\"EuclideanDistance -D\\""', "has no option -D"),
        ('IBk -A "LinearNNSearch -A weka.core.ManhattanDistance"', "lacks weka.core.Manhattan"),
        ('SMO -K "PolyKernel -E 2.0"', "only as -E 1.0"),
        ("SMO -M", "SMO has no option -M"),
        ("weka.classifiers.trees.LMT", "lacks weka.classifiers.trees.LMT"),
        ("LMT -I 5", "lacks LMT"),
        ("J48 -C 0.1 -C 0.2", "given twice"),
        ("J48 -C", "needs a value"),
        ("J48 -M many", "J48 -M many: parameter 'min_leaf'"),
        ("J48 -- -C 0.1", "holds no classifier"),
        ('FilteredClassifier -F "weka.filters.AllFilter', "never closed"),
        ("FilteredClassifier -F Discretize", "several of Weka's classes"),
        ("FilteredClassifier -F weka.filters.unsupervised.attribute.Discretize", "lacks"),
        ('FilteredClassifier -F "supervised.attribute.Discretize -Y" -W JRip', "Discretize -Y"),
        ("AttributeSelectedClassifier -S Ranker", "CfsSubsetEval with BestFirst"),
        ("AdaBoostM1 -W FilteredClassifier -- -W OneR", "Add -Q"),
        ("AdaBoostM1 -W LibSVM", "Add -Q"),
        ("J48 -Q -U", "J48 -Q needs a value"),
        ("random_forest -I 10", "Write RandomForest for random_forest"),
        ("Bagging -W J48 -C 0.1", "go after '--'"),
    ],
)
def test_what_we_lack_is_refused_by_name(text, words):
    with pytest.raises(InputError, match=words):
        learner_of(text)


def test_strings_work_on_the_command_line(tmp_path):
    (smo,) = (text for text in DEFAULTS if ".SMO " in text)  # longer than a file's name may be
    models = "J48 -M 5", "OneR", smo
    options = "--repeats", 1, "--folds", 2, "--jobs", 1, "--out", tmp_path
    assert invoke("run", IRIS, "--model", *models, "--tune", *options).exit_code == 0
    assert set(pd.read_csv(tmp_path / "tuning.csv")["model"]) == {"J48 -M 5", "OneR", "SMO"}
    said = invoke("explain", "FilteredClassifier -W J48 -- -M 3", LABOR, "--row", 2).output
    assert "What Discretize + J48 -M 3 learned from 56 rows" in said and "-inf)'" in said


def test_the_listing_shows_wekas_letters_the_filters_and_the_libraries():
    said = " ".join(invoke("models").output.split())
    assert "In Weka: weka.classifiers.trees.J48 (-C confidence, -M min_leaf, -U prune=false" in said
    assert "weka.attributeSelection.Ranker (-N keep" in said and "lightgbm.LGBMClassifier" in said
