"""Changes to a table, each decided by the training rows alone."""

from importlib import import_module
from typing import Any

#: Those that a config can put in front of a model: by name, a module and its `BuiltInFilter`.
FILTERS = {
    "discretize": "brainbench.models.filters.discretize:Discretize",
    "info_gain": "brainbench.models.filters.info_gain:InfoGain",
    "cfs": "brainbench.models.filters.cfs:Cfs",
    "balance": "brainbench.models.filters.balance:Balance",
    "weka_seed": "brainbench.models.filters.weka_seed:WekaSeed",
}


def filter_class(name: str) -> Any:
    module, class_name = FILTERS[name].split(":")
    return getattr(import_module(module), class_name)
