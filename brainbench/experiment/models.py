"""From a config's `models` to the learners that run, each with a name."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import MOST_CANDIDATES, Config, ModelEntry
from brainbench.experiment.model_builder import Builder
from brainbench.experiment.model_entries import search_space, translated, with_values
from brainbench.metrics import METRICS, STANDARD, Metric
from brainbench.models.learner import Learner
from brainbench.store.study import ModelRecord


@dataclass(frozen=True)
class Model:
    record: ModelRecord
    learner: Learner
    family: str  # the name of its config entry, which a grid's models share


def resolve_models(config: Config, metrics: Sequence[Metric] = STANDARD) -> list[Model]:
    known = METRICS | {metric.name: metric for metric in metrics}
    known = {name: metric for name, metric in known.items() if metric.needs != "clock"}
    if (name := config.tuning.metric) not in known:
        raise config.error(("tuning", "metric"), f"no metric is {name!r}. {suggest(name, known)}")
    models: dict[str, Model] = {}
    for index, entry in enumerate(config.models):
        with _blaming(config, index):
            for model in _expand(entry, config, known[name]):
                if models.setdefault(model.record.name, model) is not model:
                    raise InputError(f"two models are named {model.record.name!r}. Set 'name'.")
    return list(models.values())


def with_tuning(config: Config) -> Config:
    """With `tune: true` for each model that has a search space, and is not tuned yet."""
    models = []
    for index, entry in enumerate(config.models):
        with _blaming(config, index):
            has_space = bool(search_space(translated(entry).model))
        models.append(entry.model_copy(update={"tune": entry.tune or has_space}))
    if not any(entry.tune for entry in models):
        raise InputError("--tune: no model has a search space of its own. List one in a config.")
    return config.with_settings({"models": models})


@contextmanager
def _blaming(config: Config, index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise config.error(("models", index), f"{config.models[index].model}: {error}") from None


def _expand(entry: ModelEntry, config: Config, metric: Metric) -> Iterator[Model]:
    if math.prod(map(len, entry.grid.values())) > MOST_CANDIDATES:
        raise InputError(f"a grid is limited to {MOST_CANDIDATES:,} models.")
    tuned = set().union(*entry.tune) if isinstance(entry.tune, list) else set()
    given = {"params": set(entry.params), "grid": set(entry.grid), "tune": tuned}
    for first, second in itertools.combinations(given, 2):
        if twice := given[first] & given[second]:
            raise InputError(f"{min(twice)!r} is in both {first} and {second}. Keep one.")
    entry = translated(entry)
    family = str(entry.name)
    for values in itertools.product(*entry.grid.values()):
        point = dict(zip(entry.grid, values, strict=True))
        settings = ",".join(f"{key}={value}" for key, value in point.items())
        name = f"{family}({settings})" if point else family
        learner, record, _ = Builder(config, metric).build(with_values(entry, point))
        yield Model(replace(record, name=name), learner, family)
