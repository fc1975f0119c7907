"""From a config's `models` to the learners that run, each with a name."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, ModelEntry
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.learner import Learner
from brainbench.models.parameters import checked_parameters
from brainbench.store.study import ModelRecord

LARGEST_GRID = 1000


@dataclass(frozen=True)
class Model:
    record: ModelRecord
    learner: Learner
    family: str  # the name of its config entry, which a grid's models share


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
        learner, params, version = _build(entry, entry.params | point, base)
        yield Model(ModelRecord(name, entry.model, params, version), learner, family)


def _build(
    entry: ModelEntry, params: dict[str, Any], base: Path
) -> tuple[Learner, dict[str, Any], str]:
    """The learner, its resolved parameters and its version."""
    if "." in entry.model or ":" in entry.model:
        from brainbench.models.external.learner import ExternalLearner

        external = ExternalLearner.load(entry.model, params, entry.input, base)
        return external, external.params, external.code.version
    if entry.model not in BUILT_IN:
        raise InputError(f"there is no such model. {suggest(entry.model, BUILT_IN)}")
    if entry.input:
        raise InputError("'input' is for models of your own. Built-in ones take the data as it is.")
    kind = learner_class(entry.model)
    learner = kind(**checked_parameters(kind, params))
    return learner, learner.params, str(learner.version)
