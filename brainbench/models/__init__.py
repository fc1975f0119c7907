"""The built-in models. Each is imported on first use: `from brainbench.models import J48`."""

from importlib import import_module
from typing import Any

#: By a model's name in a config: its package, and the class `Name` in that package's `estimator`
#: module. The package's `learner` module has the class `NameLearner`.
BUILT_IN = {
    "recall_network": "brainbench.models.brain.recall_network:RecallNetwork",
    "boosted_recall_network": "brainbench.models.brain.boosted_recall_network:BoostedRecallNetwork",
    "mesh": "brainbench.models.brain.mesh:Mesh",
    "modular_network": "brainbench.models.brain.modular_network:ModularNetwork",
    "implicit_memory": "brainbench.models.brain.implicit_memory:ImplicitMemory",
    "binary_dynamics": "brainbench.models.brain.binary_dynamics:BinaryDynamics",
    "zero_r": "brainbench.models.weka.zero_r:ZeroR",
    "one_r": "brainbench.models.weka.one_r:OneR",
    "naive_bayes": "brainbench.models.weka.naive_bayes:NaiveBayes",
    "knn": "brainbench.models.weka.knn:KNN",
    "j48": "brainbench.models.weka.j48:J48",
    "decision_stump": "brainbench.models.weka.decision_stump:DecisionStump",
    "rep_tree": "brainbench.models.weka.rep_tree:REPTree",
    "random_tree": "brainbench.models.weka.random_tree:RandomTree",
    "random_forest": "brainbench.models.weka.random_forest:RandomForest",
    "part": "brainbench.models.weka.part:PART",
    "jrip": "brainbench.models.weka.jrip:JRip",
    "logistic": "brainbench.models.weka.logistic:Logistic",
    "mlp": "brainbench.models.weka.mlp:MLP",
    "svm": "brainbench.models.weka.svm:SVM",
    "smo": "brainbench.models.weka.smo:SMO",
    "bagging": "brainbench.models.meta.bagging:Bagging",
    "adaboost": "brainbench.models.meta.adaboost:AdaBoost",
}
#: Estimators that are no classifiers, and their modules.
_OTHERS = {"MeshRegressor": "brain.mesh.regressor", "PixelSubnets": "brain.mesh.pixel_subnets"}


def learner_class(name: str) -> Any:
    package, class_name = BUILT_IN[name].split(":")
    return getattr(import_module(f"{package}.learner"), f"{class_name}Learner")


def estimator_class(name: str) -> Any:
    package, class_name = BUILT_IN[name].split(":")
    return getattr(import_module(f"{package}.estimator"), class_name)


def __getattr__(class_name: str) -> Any:
    if class_name in _OTHERS:
        return getattr(import_module(f"{__name__}.{_OTHERS[class_name]}"), class_name)
    for name, place in BUILT_IN.items():
        if place.endswith(f":{class_name}"):
            return estimator_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
