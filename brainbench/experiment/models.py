"""From a config's `models` to the learners that run, each with a name."""

import itertools
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import MOST_CANDIDATES, Config, Input, ModelEntry
from brainbench.metrics import METRICS, STANDARD, Metric
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.filters import FILTERS, filter_class
from brainbench.models.learner import Learner
from brainbench.models.meta.filtered import Filtered
from brainbench.models.meta.search_space import Grid, Point, edges, points
from brainbench.models.meta.tuned import Candidate, Tuned
from brainbench.models.parameters import checked_parameters
from brainbench.store.study import ModelRecord

if TYPE_CHECKING:
    from brainbench.models.external.code import Snapshot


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
        try:
            for model in _expand(entry, config, known[name]):
                if models.setdefault(model.record.name, model) is not model:
                    raise InputError(f"two models are named {model.record.name!r}. Set 'name'.")
        except InputError as error:
            raise config.error(("models", index), f"{entry.model}: {error}") from None
    return list(models.values())


def _expand(entry: ModelEntry, config: Config, metric: Metric) -> Iterator[Model]:
    if math.prod(map(len, entry.grid.values())) > MOST_CANDIDATES:
        raise InputError(f"a grid is limited to {MOST_CANDIDATES:,} models.")
    tuned = set().union(*entry.tune) if isinstance(entry.tune, list) else set()
    given = {"params": set(entry.params), "grid": set(entry.grid), "tune": tuned}
    for first, second in itertools.combinations(given, 2):
        if twice := given[first] & given[second]:
            raise InputError(f"{min(twice)!r} is in both {first} and {second}. Keep one.")
    family = entry.name or _short_name(entry.model)
    for values in itertools.product(*entry.grid.values()):
        point = dict(zip(entry.grid, values, strict=True))
        settings = ",".join(f"{key}={value}" for key, value in point.items())
        name = f"{family}({settings})" if point else family
        learner, record = _Builder(config, metric).build(_with(entry, point))
        yield Model(replace(record, name=name), learner, family)


def _short_name(name: str) -> str:
    return name.replace(":", ".").rpartition(".")[2]


def _with(entry: ModelEntry, point: Point) -> ModelEntry:
    """With other values of some parameters. A filter's are named as in `info_gain.keep`."""
    names = [_short_name(each.filter) for each in entry.filters]
    changes: dict[str, Point] = {name: {} for name in ("", *names)}
    for key, value in point.items():
        owner, _, parameter = key.rpartition(".")
        if owner not in changes:
            raise InputError(f"{key}: it has no filter {owner!r}. {suggest(owner, names)}")
        changes[owner][parameter] = value
    filters = [
        each.model_copy(update={"params": each.params | changes[name]})
        for each, name in zip(entry.filters, names, strict=True)
    ]
    return entry.model_copy(update={"params": entry.params | changes[""], "filters": filters})


class _Parts(NamedTuple):
    filters: list[Any]
    model: Any

    @property
    def learner(self) -> Learner:
        return Filtered(self.filters, self.model) if self.filters else self.model


@dataclass
class _Builder:
    """For one model, all of whose parts share one copy of the user's code."""

    config: Config
    metric: Metric  # of tuning

    @cached_property
    def _code(self) -> "Snapshot":
        from brainbench.models.external.code import Snapshot

        return Snapshot(self.config.base.resolve())

    def build(self, entry: ModelEntry) -> tuple[Learner, ModelRecord]:
        parts = self._parts(entry)
        learner, tuning = self._tuned(entry, parts) if entry.tune else (parts.learner, None)
        filters = [
            {"filter": given.filter, "params": built.params}
            for given, built in zip(entry.filters, parts.filters, strict=True)
        ]
        version = str(parts.model.version)
        return learner, ModelRecord("", entry.model, parts.model.params, version, filters, tuning)

    def _parts(self, entry: ModelEntry) -> _Parts:
        filters = []
        for each in entry.filters:
            try:
                filters.append(self._step("filter", each.filter, each.params, each.input))
            except InputError as error:
                raise InputError(f"{each.filter}: {error}") from None
        return _Parts(filters, self._step("model", entry.model, entry.params, entry.input))

    def _step(self, noun: str, name: str, params: Point, input: Input | None) -> Any:
        if "." in name or ":" in name:
            from brainbench.models.external.filter import ExternalFilter
            from brainbench.models.external.learner import ExternalLearner

            external = ExternalLearner if noun == "model" else ExternalFilter
            return external.load(name, params, input, self._code)
        registry, find = (BUILT_IN, learner_class) if noun == "model" else (FILTERS, filter_class)
        if name not in registry:
            raise InputError(f"there is no such {noun}. {suggest(name, registry)}")
        if input:
            raise InputError(
                f"'input' is for {noun}s of your own. Built-in ones take the data as it is."
            )
        return find(name)(**checked_parameters(find(name), params))

    def _tuned(self, entry: ModelEntry, plain: _Parts) -> tuple[Learner, dict[str, Any]]:
        owners = [f"{_short_name(each.filter)}." for each in entry.filters]
        defaults = {
            owner + name: value
            for owner, part in zip([*owners, ""], [*plain.filters, plain.model], strict=True)
            for name, value in (getattr(part, "nested_params", {}) | part.params).items()
        }
        grids = entry.tune if entry.tune is not True else _own_space(entry, plain.model)
        names = list(dict.fromkeys(name for grid in grids for name in grid))
        tuning, candidates = self.config.tuning, []
        for point in points(grids, defaults, tuning.budget, self.config.seed):
            settings = {name: point.get(name, defaults.get(name)) for name in names}
            ends = [
                f"{'highest' if side > 0 else 'lowest'} {name}"
                for name, side in edges(point, grids).items()
                if self._could_go_on(entry, point, name, side)
            ]
            candidates.append(Candidate(self._parts(_with(entry, point)).learner, settings, ends))
        record = {
            "space": json.loads(json.dumps(list(filter(None, grids)), default=dict)),
            "candidates": len(candidates),
            "folds": tuning.folds,
            "metric": self.metric.name,
        }
        return Tuned(candidates, tuning.folds, self.metric), record

    def _could_go_on(self, entry: ModelEntry, point: Point, name: str, side: int) -> bool:
        """Whether a value past this edge is legal. Nothing is below k = 1."""
        value = point[name]
        if side < 0 and value == isinstance(value, int):
            return False
        beyond = value + side if isinstance(value, int) else value + side * abs(value) / 1000
        with suppress(InputError):
            return bool(self._parts(_with(entry, point | {name: beyond})))
        return False


def _own_space(entry: ModelEntry, model: Any) -> list[Grid]:
    """The defaults first, and nothing that the config has fixed."""
    declared = getattr(model, "search_space", [])
    free = [{name: grid[name] for name in grid if name not in entry.params} for grid in declared]
    if not any(free):
        raise InputError(
            "it has no search space of its own to tune. List values, as in tune: {name: [1, 2]}."
        )
    return [{}, *free]
