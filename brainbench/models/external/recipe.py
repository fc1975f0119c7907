"""How to make a user's estimator, in a form that any worker can follow."""

import copy
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from brainbench.errors import InputError, suggest
from brainbench.models import BUILT_IN
from brainbench.models.external.code import Snapshot


@dataclass(frozen=True)
class Recipe:
    """`name` in `module` is a class or a function to call with `params`, or an estimator."""

    module: str
    name: str
    params: dict[str, Any]  # values may hold further recipes
    is_called: bool = True  # if not, it stands for the function itself

    def find(self) -> Any:
        module = import_module(self.module)
        if not hasattr(module, self.name.partition(".")[0]):
            public = [name for name in dir(module) if not name.startswith("_")]
            raise InputError(f"it has nothing named {self.name!r}. {suggest(self.name, public)}")
        return reduce(getattr, self.name.split("."), module)

    def make(self) -> Any:
        maker, params = self.find(), _made(self.params)
        if hasattr(maker, "fit") and not inspect.isclass(maker):
            from sklearn.base import clone

            made = clone(maker, safe=False)
        else:
            made = maker(**_take_arguments(maker, params))
            # A global or a default argument among its parts would carry one fold into the next.
            with suppress(Exception):
                made = copy.deepcopy(made)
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
        return value.make() if value.is_called else value.find()
    if isinstance(value, dict):
        return {key: _made(each) for key, each in value.items()}
    return [_made(each) for each in value] if isinstance(value, list) else value


def read_recipe(model: str, params: dict[str, Any], code: Snapshot) -> Recipe:
    """From a config's words. `code` takes in what they name."""
    if model in BUILT_IN:
        module, name = "brainbench.models", BUILT_IN[model].partition(":")[2]
    else:
        module, _, name = model.rpartition(":" if ":" in model else ".")
    if not module or model.endswith(".py"):
        raise InputError("write it as package.module.Name or file.py:Name.")
    if module.endswith(".py"):
        module = code.add_file(Path(module))
    else:
        code.add_import(module.partition(".")[0], code.base)
    given = {
        key: {"function": each} if key.endswith("_func") and isinstance(each, str) else each
        for key, each in params.items()
    }
    return Recipe(module, name, {key: _nested(each, code) for key, each in given.items()})


def _nested(value: Any, code: Snapshot) -> Any:
    """A parameter's value: `{model, params}` stands for an object, `{function}` for a function."""
    if isinstance(value, dict):
        if value.keys() == {"function"} and isinstance(value["function"], str):
            return replace(read_recipe(value["function"], {}, code), is_called=False)
        if isinstance(value.get("model"), str) and set(value) <= {"model", "params"}:
            return read_recipe(value["model"], value.get("params") or {}, code)
        return {key: _nested(each, code) for key, each in value.items()}
    return [_nested(each, code) for each in value] if isinstance(value, list) else value


@contextmanager
def blaming(code: Snapshot, problem: str) -> Iterator[None]:
    """Whatever goes wrong in a user's code is bad input, named with its line."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f" at {f.filename}, line {f.lineno}" for f in frames if f.filename in code.sources
        ]
        raise InputError(
            f"{problem}: {type(error).__name__}: {error}{''.join(places[-1:])}."
        ) from None
