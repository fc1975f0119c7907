"""Weka's classes and their options, in our words. `scheme_strings` reads a string by this table.

An option that is not listed is refused.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Sets(NamedTuple):
    """An option whose value is a parameter's."""

    parameter: str
    special: Mapping[float, Any] = {}  # numbers that stand for something else


class Flag(NamedTuple):
    """An option without a value."""

    parameter: str
    value: Any = True


class AddsFilter(NamedTuple):
    filter: str


class Only(NamedTuple):
    """An option that we have at Weka's default alone."""

    value: str


class Inert(NamedTuple):
    """An option that changes no result."""

    takes_value: bool = False
    #: Unless it is this, it renames values, which matters to a model seeded from a row's text.
    keeps_names_at: str | None = None


class Part(NamedTuple):
    """An option that names another class, with its own options."""

    role: Literal["base", "behind", "filter", "selector", "helper"]
    package: str
    default: str


Option = Sets | Flag | AddsFilter | Only | Inert | Part


class Scheme(NamedTuple):
    target: str  # our model or filter, if it has one of its own
    options: Mapping[str, Option] = {}
    implied: Mapping[str, Any] = {}  # where our defaults are not Weka's
    takes_seed: bool = False  # from a meta learner around it


_FLAG, _VALUE = Inert(), Inert(takes_value=True)
EVERYWHERE: dict[str, Option] = {
    "-batch-size": _VALUE,
    "-num-decimal-places": _VALUE,
    "-do-not-check-capabilities": _FLAG,
    "-output-debug-info": _FLAG,
}
_SEED: dict[str, Option] = {"-S": Sets("random_state")}
_C45: dict[str, Option] = {
    "-C": Sets("confidence"),
    "-M": Sets("min_leaf"),
    "-U": Flag("prune", False),
    "-Q": _VALUE,
}
_BAGS: dict[str, Option] = {
    "-P": Sets("bag_percent"),
    "-num-slots": _VALUE,
    "-O": _FLAG,
    "-print": _FLAG,
    "-store-out-of-bag-predictions": _FLAG,
    "-output-out-of-bag-complexity-statistics": _FLAG,
}
_RANDOM_TREES: dict[str, Option] = {
    "-K": Sets("attributes", {0: None, -1: None}),
    "-M": Sets("min_leaf"),
    "-depth": Sets("max_depth", {0: None}),
    "-B": Flag("random_ties"),
    **_SEED,
    "-N": Only("0"),
    "-V": _VALUE,
}
_SELECTORS: dict[str, Option] = {
    "-E": Part("selector", "attributeSelection", "CfsSubsetEval"),
    "-S": Part("selector", "attributeSelection", "BestFirst"),
}
_WEKAS_TOLERANCE = {"absolute_tolerance": True}

#: By a class's name under `weka`.
SCHEMES = {
    "classifiers.rules.ZeroR": Scheme("zero_r"),
    "classifiers.rules.OneR": Scheme("one_r", {"-B": Sets("min_bucket")}),
    "classifiers.bayes.NaiveBayes": Scheme(
        "naive_bayes", {"-D": AddsFilter("discretize"), "-O": _FLAG}
    ),
    "classifiers.lazy.IBk": Scheme(
        "knn",
        {
            "-K": Sets("k"),
            "-I": Flag("weighting", "inverse"),
            "-F": Flag("weighting", "similarity"),
            "-W": Only("0"),
            "-E": _FLAG,
            "-A": Part("helper", "core.neighboursearch", "LinearNNSearch"),
        },
        {"widen_ranges": True},
    ),
    "core.neighboursearch.LinearNNSearch": Scheme(
        "", {"-A": Part("helper", "core.EuclideanDistance", "EuclideanDistance"), "-P": _FLAG}
    ),
    "core.EuclideanDistance": Scheme("", {"-R": Only("first-last")}),
    "classifiers.trees.J48": Scheme(
        "j48",
        _C45 | {"-S": Flag("raise_subtrees", False), "-A": Flag("laplace"), "-L": _FLAG},
        _WEKAS_TOLERANCE,
    ),
    "classifiers.trees.RandomTree": Scheme("random_tree", _RANDOM_TREES, takes_seed=True),
    "classifiers.trees.RandomForest": Scheme(
        "random_forest",
        {"-I": Sets("trees"), **_BAGS, **_RANDOM_TREES, "-attribute-importance": _FLAG},
        takes_seed=True,
    ),
    "classifiers.trees.REPTree": Scheme(
        "rep_tree",
        {
            "-M": Sets("min_leaf"),
            "-N": Sets("folds"),
            "-P": Flag("prune", False),
            "-L": Sets("max_depth", {-1: None}),
            **_SEED,
            "-I": Only("0.0"),
            "-R": _FLAG,
            "-V": _VALUE,
        },
        takes_seed=True,
    ),
    "classifiers.trees.DecisionStump": Scheme("decision_stump"),
    "classifiers.rules.PART": Scheme("part", _C45, _WEKAS_TOLERANCE),
    "classifiers.rules.JRip": Scheme(
        "jrip",
        {
            "-F": Sets("folds"),
            "-N": Sets("min_weight"),
            "-O": Sets("optimizations"),
            "-P": Flag("prune", False),
            "-E": Flag("check_error_rate", False),
            **_SEED,
            "-D": _FLAG,
        },
    ),
    "classifiers.functions.Logistic": Scheme(
        "logistic",
        {
            "-R": Sets("ridge"),
            "-M": Sets("max_iterations", {-1: None}),
            "-S": Flag("standardize", False),
        },
    ),
    "classifiers.functions.MultilayerPerceptron": Scheme(
        "mlp",
        {
            "-L": Sets("learning_rate"),
            "-M": Sets("momentum"),
            "-N": Sets("epochs"),
            "-H": Sets("hidden_layers"),
            "-D": Flag("decay"),
            **_SEED,
            "-V": Only("0"),
            "-E": _VALUE,
            "-C": _FLAG,
            "-R": _FLAG,
        },
        takes_seed=True,
    ),
    "classifiers.functions.SMO": Scheme(
        "smo",
        {
            "-C": Sets("C"),
            "-L": Sets("tolerance"),
            "-P": Only("1.0E-12"),
            "-N": Only("0"),
            "-K": Part("helper", "classifiers.functions.supportVector", "PolyKernel"),
            "-V": _VALUE,
            "-W": _VALUE,
            "-calibrator": _VALUE,
        },
    ),
    "classifiers.functions.supportVector.PolyKernel": Scheme("", {"-E": Only("1.0"), "-C": _VALUE}),
    "classifiers.functions.LibSVM": Scheme(
        "svm",
        {
            "-K": Sets("kernel", {0: "linear", 1: "poly", 2: "rbf", 3: "sigmoid"}),
            "-C": Sets("C"),
            "-G": Sets("gamma", {0: None}),
            "-D": Sets("degree"),
            "-R": Sets("coef0"),
            "-Z": Flag("scale"),
            "-E": Sets("tolerance"),
            "-S": Only("0"),
            **dict.fromkeys(["-N", "-M", "-P", "-model", "-seed"], _VALUE),
        },
    ),
    "classifiers.meta.Bagging": Scheme(
        "bagging",
        {
            "-W": Part("base", "classifiers", "REPTree"),
            "-I": Sets("members"),
            **_BAGS,
            "-represent-copies-using-weights": Flag("copies_as_weights"),
            **_SEED,
        },
        takes_seed=True,
    ),
    "classifiers.meta.AdaBoostM1": Scheme(
        "adaboost",
        {
            "-W": Part("base", "classifiers", "DecisionStump"),
            "-I": Sets("members"),
            "-P": Sets("weight_percent"),
            "-Q": Flag("resample"),
            **_SEED,
        },
        takes_seed=True,
    ),
    "filters.supervised.attribute.Discretize": Scheme(
        "discretize",
        {
            "-E": Flag("better_encoding"),
            "-K": Flag("kononenko"),
            "-D": Flag("binary"),
            "-R": Only("first-last"),
            "-precision": Inert(takes_value=True, keeps_names_at="6"),
            "-Y": Inert(keeps_names_at="absent"),
        },
    ),
    "filters.supervised.instance.ClassBalancer": Scheme("balance", {"-num-intervals": _VALUE}),
    "attributeSelection.InfoGainAttributeEval": Scheme(
        "info_gain", {"-M": Flag("missing_as_value")}
    ),
    "attributeSelection.Ranker": Scheme(
        "info_gain",
        {"-N": Sets("keep", {-1: "all"}), "-T": Sets("threshold", {-1.7976931348623157e308: None})},
        {"keep": "all"},
    ),
    "attributeSelection.CfsSubsetEval": Scheme(
        "cfs",
        {
            "-M": Flag("missing_as_value"),
            "-L": Flag("locally_predictive", False),
            **{"-P": _VALUE, "-E": _VALUE, "-Z": _FLAG, "-D": _FLAG},
        },
    ),
    "attributeSelection.BestFirst": Scheme(
        "cfs",
        {
            "-D": Sets("direction", {0: "backward", 1: "forward", 2: "both"}),
            "-N": Sets("patience"),
            "-S": _VALUE,
        },
    ),
    "filters.supervised.attribute.AttributeSelection": Scheme("", _SELECTORS),
    "filters.MultiFilter": Scheme("", {"-F": Part("filter", "filters", "AllFilter"), "-S": _VALUE}),
    "filters.AllFilter": Scheme(""),
    "classifiers.meta.FilteredClassifier": Scheme(
        "weka_seed",
        {
            "-F": Part("filter", "filters", "supervised.attribute.Discretize"),
            "-W": Part("behind", "classifiers", "J48"),
            **_SEED,
            "-doNotCheckForModifiedClassAttribute": _FLAG,
        },
    ),
    "classifiers.meta.AttributeSelectedClassifier": Scheme(
        "", _SELECTORS | {"-W": Part("behind", "classifiers", "J48")}
    ),
}
#: Classes that we lack, and whose names end as one of ours does.
NAMESAKES = ("filters.unsupervised.attribute.Discretize",)
#: Models whose results turn on the names of values.
READ_NAMES = ("jrip", "random_tree", "random_forest", "weka_seed")
