"""From one model entry to its learner: filters, tuning and the entries that it holds."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, Input, ModelEntry
from brainbench.experiment.model_entries import (
    base_entry,
    search_space,
    short_name,
    with_values,
)
from brainbench.metrics import Metric
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.external.boosters import BOOSTERS
from brainbench.models.filters import FILTERS, filter_class
from brainbench.models.learner import Learner
from brainbench.models.meta.filtered import Filtered
from brainbench.models.meta.search_space import Grid, Point, edges, points
from brainbench.models.meta.tuned import Candidate, Tuned
from brainbench.models.parameters import checked_parameters
from brainbench.store.study import ModelRecord

if TYPE_CHECKING:
    from brainbench.models.external.code import Snapshot


class Built(NamedTuple):
    learner: Learner
    record: ModelRecord  # as yet without a name
    settings: Point  # of all its parts, by the names that `tune` knows them by


@dataclass
class Builder:
    """For one model, all of whose parts share one copy of the user's code."""

    config: Config
    metric: Metric  # of tuning
    _bases: dict[str, Built] = field(default_factory=dict)  # candidates with one base share work

    @cached_property
    def _code(self) -> "Snapshot":
        from brainbench.models.external.code import Snapshot

        return Snapshot(self.config.base.resolve())

    def build(self, entry: ModelEntry) -> Built:
        plain = self._untuned(entry)
        return self._tuned(entry, plain) if entry.tune else plain

    def _untuned(self, entry: ModelEntry) -> Built:
        filters, records, settings = [], [], Point()
        for each in entry.filters:
            try:
                filters.append(self._step("filter", each.filter, each.params, each.input))
            except InputError as error:
                raise InputError(f"{each.filter}: {error}") from None
            records.append({"filter": each.filter, "params": filters[-1].params})
            settings |= _within(short_name(each.filter), _settings(filters[-1]))
        base = self._base(entry)
        params = entry.params | {"base": base.learner} if base else entry.params
        model = self._step("model", entry.model, params, entry.input)
        settings, shown = settings | _settings(model), model.params
        if base:
            settings |= _within("base", base.settings)
            shown["base"] = {key: each for key, each in asdict(base.record).items() if each}
        record = ModelRecord("", entry.model, shown, str(model.version), records)
        return Built(Filtered(filters, model) if filters else model, record, settings)

    def _base(self, holder: ModelEntry) -> Built | None:
        if not (entry := base_entry(holder)):
            return None
        if (key := repr(entry)) not in self._bases:
            try:
                self._bases[key] = self.build(entry)
            except InputError as error:
                raise InputError(f"base {entry.model}: {error}") from None
        return self._bases[key]

    def _step(self, noun: str, name: str, params: Point, input: Input | None) -> Any:
        if noun == "model" and name in BOOSTERS:
            from brainbench.models.external.booster_learner import BoosterLearner

            return BoosterLearner.load(name, params, input, self._code)
        if "." in name or ":" in name:
            from brainbench.models.external.filter import ExternalFilter
            from brainbench.models.external.learner import ExternalLearner

            external = ExternalLearner if noun == "model" else ExternalFilter
            return external.load(name, params, input, self._code)
        names = [*BUILT_IN, *BOOSTERS] if noun == "model" else list(FILTERS)
        if name not in names:
            raise InputError(f"there is no such {noun}. {suggest(name, names)}")
        if input:
            raise InputError(
                f"'input' is for {noun}s of your own. Built-in ones take the data as it is."
            )
        kind = learner_class(name) if noun == "model" else filter_class(name)
        return kind(**checked_parameters(kind, params))

    def _tuned(self, entry: ModelEntry, plain: Built) -> Built:
        grids = entry.tune if entry.tune is not True else _own_space(entry)
        names = list(dict.fromkeys(name for grid in grids for name in grid))
        tuning, candidates = self.config.tuning, []
        for point in points(grids, plain.settings, tuning.budget, self.config.seed):
            settings = {name: point.get(name, plain.settings.get(name)) for name in names}
            ends = [
                f"{'highest' if side > 0 else 'lowest'} {name}"
                for name, side in edges(point, grids).items()
                if self._could_go_on(entry, point, name, side)
            ]
            learner = self._untuned(with_values(entry, point)).learner
            candidates.append(Candidate(learner, settings, ends))
        search = {
            "space": json.loads(json.dumps(list(filter(None, grids)), default=dict)),
            "candidates": len(candidates),
            "folds": tuning.folds,
            "metric": self.metric.name,
        }
        tuned = Tuned(candidates, tuning.folds, self.metric)
        return Built(tuned, replace(plain.record, tuning=search), plain.settings)

    def _could_go_on(self, entry: ModelEntry, point: Point, name: str, side: int) -> bool:
        """Whether a value past this edge is legal. Nothing is below k = 1."""
        value = point[name]
        if side < 0 and value == isinstance(value, int):
            return False
        beyond = value + side if isinstance(value, int) else value + side * abs(value) / 1000
        with suppress(InputError):
            return bool(self._untuned(with_values(entry, point | {name: beyond})))
        return False


def _settings(step: Any) -> Point:
    return getattr(step, "nested_params", {}) | step.params


def _within(owner: str, settings: Point) -> Point:
    return {f"{owner}.{name}": value for name, value in settings.items()}


def _own_space(entry: ModelEntry) -> list[Grid]:
    """The defaults first, and nothing that the config has fixed."""
    declared = search_space(entry.model)
    free: list[Grid] = [
        {name: grid[name] for name in grid if name not in entry.params} for grid in declared
    ]
    if not any(free):
        raise InputError(
            "it has no search space of its own to tune. List values, as in tune: {name: [1, 2]}."
        )
    return [{}, *free]
