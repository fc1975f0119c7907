"""The built-in models. Each is imported on first use: `from brainbench.models import J48`."""

from importlib import import_module
from typing import Any

#: Each model's name in a config, and its class. Its module has the model's name.
BUILT_IN = {
    "recall_network": "brain.RecallNetwork",
    "boosted_recall_network": "brain.BoostedRecallNetwork",
    "mesh": "brain.Mesh",
    "modular_network": "brain.ModularNetwork",
    "implicit_memory": "brain.ImplicitMemory",
    "binary_dynamics": "brain.BinaryDynamics",
    "zero_r": "weka.ZeroR",
    "one_r": "weka.OneR",
    "naive_bayes": "weka.NaiveBayes",
    "knn": "weka.KNN",
    "j48": "weka.J48",
    "mlp": "weka.MLP",
    "svm": "weka.SVM",
    "smo": "weka.SMO",
}
#: Estimators that are no classifiers, and their modules.
_OTHERS = {"MeshRegressor": "brain.mesh_regressor", "PixelSubnets": "brain.pixel_subnets"}


def model_class(name: str) -> Any:
    family, class_name = BUILT_IN[name].split(".")
    return getattr(import_module(f"{__name__}.{family}.{name}"), class_name)


def __getattr__(class_name: str) -> Any:
    if class_name in _OTHERS:
        return getattr(import_module(f"{__name__}.{_OTHERS[class_name]}"), class_name)
    for name, place in BUILT_IN.items():
        if place.endswith(f".{class_name}"):
            return model_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
