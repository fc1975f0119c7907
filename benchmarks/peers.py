"""Each built-in model, some variants of them, and the Weka classifier that each is held to."""

from typing import Any, NamedTuple

from benchmarks.weka import MLP
from brainbench.experiment.config import make_config
from brainbench.experiment.models import resolve_models
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.learner import Learner


class Pairing(NamedTuple):
    model: str
    params: dict[str, Any]
    weka: str | None  # under `weka.classifiers`, with options
    same_numbers: bool = True  # otherwise the peer is one for speed only

    def build(self) -> Learner:
        return learner_class(self.model)(**self.params)


class SchemePairing(Pairing):
    """Our side is whatever Weka's string means."""

    def build(self) -> Learner:
        config = make_config({"datasets": "any", "models": f"weka.classifiers.{self.weka}"})
        return resolve_models(config)[0].learner


_BAYES = "-W weka.classifiers.bayes.NaiveBayes"
_SCHEMES = {
    "bagging": "meta.Bagging",
    "adaboost": "meta.AdaBoostM1",
    "bagging-j48": "meta.Bagging -W weka.classifiers.trees.J48",
    "adaboost-j48": "meta.AdaBoostM1 -W weka.classifiers.trees.J48",
    "discretize": f"meta.FilteredClassifier {_BAYES}",
    "info_gain": "meta.AttributeSelectedClassifier -E weka.attributeSelection.InfoGainAttributeEval"
    ' -S "weka.attributeSelection.Ranker -N 5"',
    "cfs": f"meta.AttributeSelectedClassifier {_BAYES}",
    "balance": "meta.FilteredClassifier -F weka.filters.supervised.instance.ClassBalancer "
    + _BAYES,
}
_IBK = {"widen_ranges": True}
_J48 = {"absolute_tolerance": True}

PAIRINGS = {
    # weka.jar has no LibSVM, and nothing like some of the papers' models.
    **{name: Pairing(name, {}, None, False) for name in BUILT_IN},
    **{name: SchemePairing(name, {}, scheme) for name, scheme in _SCHEMES.items()},
    "recall_network": Pairing("recall_network", {}, "rules.OneR", False),
    "binary_dynamics": Pairing("binary_dynamics", {}, "bayes.NaiveBayes", False),
    "mesh": Pairing("mesh", {}, "trees.J48", False),
    "zero_r": Pairing("zero_r", {}, "rules.ZeroR"),
    "one_r": Pairing("one_r", {}, "rules.OneR"),
    "one_r-B3": Pairing("one_r", {"min_bucket": 3}, "rules.OneR -B 3"),
    "naive_bayes": Pairing("naive_bayes", {}, "bayes.NaiveBayes"),
    "knn": Pairing("knn", _IBK, "lazy.IBk"),
    "knn-default": Pairing("knn", {}, "lazy.IBk", False),
    "knn-K3": Pairing("knn", {**_IBK, "k": 3}, "lazy.IBk -K 3"),
    "knn-K5-I": Pairing("knn", {**_IBK, "k": 5, "weighting": "inverse"}, "lazy.IBk -K 5 -I"),
    "knn-K5-F": Pairing("knn", {**_IBK, "k": 5, "weighting": "similarity"}, "lazy.IBk -K 5 -F"),
    "j48": Pairing("j48", _J48, "trees.J48"),
    "j48-default": Pairing("j48", {}, "trees.J48"),
    "j48-U": Pairing("j48", {**_J48, "prune": False}, "trees.J48 -U"),
    "j48-S": Pairing("j48", {**_J48, "raise_subtrees": False}, "trees.J48 -S"),
    "j48-A": Pairing("j48", {**_J48, "laplace": True}, "trees.J48 -A"),
    "j48-C0.1-M5": Pairing(
        "j48", {**_J48, "confidence": 0.1, "min_leaf": 5}, "trees.J48 -C 0.1 -M 5"
    ),
    "decision_stump": Pairing("decision_stump", {}, "trees.DecisionStump"),
    "rep_tree": Pairing("rep_tree", {}, "trees.REPTree"),
    "rep_tree-P": Pairing("rep_tree", {"prune": False}, "trees.REPTree -P"),
    "rep_tree-M1-N5-L3-S7": Pairing(
        "rep_tree",
        {"min_leaf": 1, "folds": 5, "max_depth": 3, "random_state": 7},
        "trees.REPTree -M 1 -N 5 -L 3 -S 7",
    ),
    "random_tree": Pairing("random_tree", {}, "trees.RandomTree"),
    "random_tree-K2-M3-B": Pairing(
        "random_tree",
        {"attributes": 2, "min_leaf": 3, "random_ties": True},
        "trees.RandomTree -K 2 -M 3 -B",
    ),
    "random_forest": Pairing("random_forest", {}, "trees.RandomForest"),
    "random_forest-I10-P60-depth4-S7": Pairing(
        "random_forest",
        {"trees": 10, "bag_percent": 60, "max_depth": 4, "random_state": 7},
        "trees.RandomForest -I 10 -P 60 -depth 4 -S 7",
    ),
    "mlp": Pairing("mlp", {}, MLP),
    "part": Pairing("part", _J48, "rules.PART"),
    "part-default": Pairing("part", {}, "rules.PART"),
    "part-U": Pairing("part", {**_J48, "prune": False}, "rules.PART -U"),
    "part-C0.1-M5": Pairing(
        "part", {**_J48, "confidence": 0.1, "min_leaf": 5}, "rules.PART -C 0.1 -M 5"
    ),
    "jrip": Pairing("jrip", {}, "rules.JRip"),
    "jrip-P": Pairing("jrip", {"prune": False}, "rules.JRip -P"),
    "jrip-O0-E": Pairing(
        "jrip", {"optimizations": 0, "check_error_rate": False}, "rules.JRip -O 0 -E"
    ),
    "jrip-F4-N1-O3-S7": Pairing(
        "jrip",
        {"folds": 4, "min_weight": 1, "optimizations": 3, "random_state": 7},
        "rules.JRip -F 4 -N 1 -O 3 -S 7",
    ),
    "logistic": Pairing("logistic", {}, "functions.Logistic"),
    "logistic-R1": Pairing("logistic", {"ridge": 1}, "functions.Logistic -R 1"),
    "logistic-M5": Pairing("logistic", {"max_iterations": 5}, "functions.Logistic -M 5"),
    "logistic-S-M5": Pairing(
        "logistic", {"standardize": False, "max_iterations": 5}, "functions.Logistic -S -M 5"
    ),
    "smo": Pairing("smo", {}, "functions.SMO"),
}
