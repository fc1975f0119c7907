"""How to make a user's estimator, in a form that any worker can follow."""

import inspect
import json
import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.base import clone, is_regressor

from brainbench.errors import InputError, suggest
from brainbench.experiment.own_models.code import Snapshot
from brainbench.models import BUILT_IN, model_class


@dataclass(frozen=True)
class Recipe:
    """`name` in `module` is a class or a function to call with `params`, or an estimator."""

    module: str
    name: str
    params: dict[str, Any]  # values may hold further recipes

    def make(self) -> Any:
        module = import_module(self.module)
        if not hasattr(module, self.name.partition(".")[0]):
            public = [name for name in dir(module) if not name.startswith("_")]
            raise InputError(f"it has nothing named {self.name!r}. {suggest(self.name, public)}")
        maker = reduce(getattr, self.name.split("."), module)
        params = _made(self.params)
        if hasattr(maker, "fit") and not inspect.isclass(maker):
            made = clone(maker, safe=False)
        else:
            made = maker(**_take_arguments(maker, params))  # type: ignore[operator]
        for name in params:
            if name not in (known := parameters(made)):
                raise InputError(f"there is no parameter {name!r}. {suggest(name, known)}")
        return made.set_params(**params) if params else made


def parameters(estimator: Any, deep: bool = True) -> dict[str, Any]:
    return estimator.get_params(deep=deep) if hasattr(estimator, "get_params") else {}


def _take_arguments(maker: Any, params: dict[str, Any]) -> dict[str, Any]:
    """Remove from `params` those that `maker` takes. The rest are for `set_params`."""
    declared = inspect.signature(maker).parameters if params else {}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
    names = [name for name in params if name in declared or (takes_any and "__" not in name)]
    arguments = {name: params.pop(name) for name in names}
    for name, value in arguments.items():  # YAML has no tuples
        if name in declared and isinstance(declared[name].default, tuple):
            arguments[name] = tuple(value) if isinstance(value, list) else value
    return arguments


def _made(value: Any) -> Any:
    if isinstance(value, Recipe):
        return value.make()
    if isinstance(value, dict):
        return {key: _made(each) for key, each in value.items()}
    return [_made(each) for each in value] if isinstance(value, list) else value


def _recipe(model: str, params: dict[str, Any], code: Snapshot, base: Path) -> Recipe:
    if model in BUILT_IN:
        built_in = model_class(model)
        module, name = built_in.__module__, built_in.__name__
    else:
        module, _, name = model.rpartition(":" if ":" in model else ".")
    if not module or model.endswith(".py"):
        raise InputError("write a model of your own as package.module.Class or file.py:Class.")
    if module.endswith(".py"):
        path = (base / Path(module).expanduser()).resolve()
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        module = code.add_file(path)
    else:
        code.add_import(module.partition(".")[0], base.resolve())
    return Recipe(module, name, {key: _nested(each, code, base) for key, each in params.items()})


def _nested(value: Any, code: Snapshot, base: Path) -> Any:
    """A parameter's value, in which `{model: ..., params: ...}` stands for an object."""
    if isinstance(value, dict):
        if isinstance(value.get("model"), str) and set(value) <= {"model", "params"}:
            return _recipe(value["model"], value.get("params") or {}, code, base)
        return {key: _nested(each, code, base) for key, each in value.items()}
    return [_nested(each, code, base) for each in value] if isinstance(value, list) else value


def prepare(
    model: str, params: dict[str, Any], base: Path
) -> tuple[Recipe, Snapshot, dict[str, Any]]:
    """Try a user's model out. Returns its recipe, its code and its resolved parameters."""
    code, search_path = Snapshot(), list(sys.path)
    try:
        recipe = _recipe(model, params, code, base)
        code.activate()
        with redirect_stdout(sys.stderr):
            estimator = recipe.make()
            defaults = parameters(estimator, deep=False)
        code.add_from_search_path([entry for entry in sys.path if entry not in search_path])
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f" at {f.filename}, line {f.lineno}" for f in frames if f.filename in code.sources
        ]
        raise InputError(
            f"it cannot be loaded: {type(error).__name__}: {error}{''.join(places[-1:])}."
        ) from None
    answers = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
    if not (hasattr(estimator, "fit") and answers) or _is_regressor(estimator):
        raise InputError("it is not a classifier with fit and predict.")
    plain = {name: value for name, value in defaults.items() if _is_plain(value)}
    if not _is_plain(params):
        raise InputError("its params may hold only numbers, text, lists and mappings.")
    return recipe, code, json.loads(json.dumps(plain | params))


def _is_regressor(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(value)
    except (TypeError, ValueError):
        return False
    return True
