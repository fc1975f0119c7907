"""From a config's `models` to the learners that run, each with a name and an identity."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, ModelEntry
from brainbench.experiment.own_models.adapter import OwnModel
from brainbench.experiment.own_models.recipe import prepare
from brainbench.models import BUILT_IN, model_class
from brainbench.models.learner import Learner
from brainbench.models.parameters import checked_parameters
from brainbench.store.study import ModelRecord

LARGEST_GRID = 1000


@dataclass(frozen=True)
class Model:
    record: ModelRecord
    learner: Learner
    family: str  # the name of its config entry, which a grid's models share
    identity: Any  # all that decides its results, as JSON; never its name


def resolve_models(config: Config) -> list[Model]:
    models: dict[str, Model] = {}
    for index, entry in enumerate(config.models):
        try:
            for model in _expand(entry, config.base):
                if models.setdefault(model.record.name, model) is not model:
                    raise InputError(f"two models are named {model.record.name!r}. Set 'name'.")
        except InputError as error:
            raise config.error(("models", index), f"{entry.model}: {error}") from None
    return list(models.values())


def _expand(entry: ModelEntry, base: Path) -> Iterator[Model]:
    if math.prod(map(len, entry.grid.values())) > LARGEST_GRID:
        raise InputError(f"a grid is limited to {LARGEST_GRID:,} models.")
    if twice := entry.grid.keys() & entry.params.keys():
        raise InputError(f"{min(twice)!r} is in both params and grid. Keep one.")
    family = entry.name or entry.model.replace(":", ".").rpartition(".")[2]
    for values in itertools.product(*entry.grid.values()):
        point = dict(zip(entry.grid, values, strict=True))
        settings = ",".join(f"{key}={value}" for key, value in point.items())
        name = f"{family}({settings})" if point else family
        make = _own if "." in entry.model or ":" in entry.model else _built_in
        learner, params, version, identity = make(entry, entry.params | point, base)
        record = ModelRecord(name, entry.model, params, version)
        yield Model(record, learner, family, [identity, params, version])


_Made = tuple[Learner, dict[str, Any], str, Any]


def _built_in(entry: ModelEntry, params: dict[str, Any], base: Path) -> _Made:
    if entry.model not in BUILT_IN:
        raise InputError(f"there is no such model. {suggest(entry.model, BUILT_IN)}")
    if entry.input:
        raise InputError("'input' is for models of your own. Built-in ones take the data as it is.")
    built_in = model_class(entry.model)
    learner = built_in(**checked_parameters(built_in, params))
    resolved = checked_parameters(built_in, learner.get_params(deep=False))
    return learner, json.loads(json.dumps(resolved)), str(built_in.version), entry.model


def _own(entry: ModelEntry, params: dict[str, Any], base: Path) -> _Made:
    recipe, code, resolved = prepare(entry.model, params, base)
    learner = OwnModel(recipe, code, entry.input or "encoded")
    return learner, resolved, code.version, [recipe.module, recipe.name, learner.input]
