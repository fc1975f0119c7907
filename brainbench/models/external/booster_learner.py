"""LightGBM, XGBoost or CatBoost by name, given categories and missing values as they are."""

import inspect
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError, suggest
from brainbench.models.external.boosters import BOOSTERS
from brainbench.models.external.code import Snapshot
from brainbench.models.external.learner import ExternalLearner
from brainbench.models.external.step import Input

#: Part of the key. Raise it when what a fold adds to the parameters changes.
VERSION = 1
#: A library refuses two names for one setting, so any of these takes the place of ours.
_RIVALS = {
    "verbose": {"verbosity", "silent", "logging_level"},
    "force_col_wise": {"force_row_wise"},
    "random_seed": {"random_state"},
}


@dataclass
class BoosterLearner(ExternalLearner):
    @classmethod
    def load(cls, name: str, params: dict[str, Any], input: Input | None, code: Snapshot) -> Self:
        known = _parameter_names(name)
        for key in params:
            if key not in known:  # LightGBM and XGBoost would go on without it
                raise InputError(f"there is no parameter {key!r}. {suggest(key, known)}")
            if known[key] != key:
                raise InputError(
                    f"the library may ignore {key!r} in favour of its other name. "
                    f"Write {known[key]!r}."
                )
        classifier, settings, _ = BOOSTERS[name]
        return super().load(classifier, _filled(params, settings), input or "dataframe", code)

    def identity(self, dataset: Dataset) -> Any:
        return ["booster", VERSION, super().identity(dataset)]

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Any:
        """CatBoost alone shows no seed among its parameters, and must be told the categories."""
        learner = self
        if self.recipe.module == "catboost":
            nominal = np.flatnonzero(dataset.levels).tolist() if self.input == "dataframe" else []
            params = _filled(self.recipe.params, {"random_seed": seed, "cat_features": nominal})
            learner = replace(self, recipe=replace(self.recipe, params=params))
        return ExternalLearner._fit(learner, dataset, rows, seed)


def _filled(params: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    ours = {key: each for key, each in settings.items() if not _RIVALS.get(key, set()) & {*params}}
    return ours | params


def _parameter_names(name: str) -> dict[str, str]:
    """Each name that the library knows, and the one under which it is sure to be heeded."""
    try:
        library = import_module(name)
        classifier = getattr(library, BOOSTERS[name].classifier.partition(".")[2])
    except (ImportError, OSError, AttributeError) as error:
        raise InputError(
            f"its library cannot be loaded ({error}). It comes with the extra 'boosting': "
            "pip install 'brainbench[boosting]'"
        ) from None
    declared = [*inspect.signature(classifier).parameters, *classifier().get_params()]
    names = {each: each for each in declared if each != "kwargs"}
    if name == "lightgbm":  # most of its parameters pass through `**kwargs`
        for aliases in library.basic._ConfigAliases._get_all_param_aliases().values():
            # The classifier always passes on those that it declares, so their defaults may win.
            own = next((each for each in aliases if each in declared), None)
            names |= {each: own or each for each in aliases}
    return names
