"""Model entries: their names, the entries inside them, and copies with other values."""

from typing import TYPE_CHECKING, Any

from brainbench.errors import InputError, suggest
from brainbench.experiment.config import FilterEntry, ModelEntry, make_config
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.external.boosters import BOOSTERS
from brainbench.models.filters import FILTERS
from brainbench.models.meta.search_space import Point

if TYPE_CHECKING:
    from brainbench.models.weka.scheme_strings import Meaning


def short_name(name: str) -> str:
    return name.replace(":", ".").rpartition(".")[2]


def translated(entry: ModelEntry) -> ModelEntry:
    """With a name, and with Weka's scheme strings put in our own words."""
    changes: dict[str, Any] = {"name": entry.name or short_name(entry.model)}
    filters = [each for given in entry.filters for each in _translated_filters(given)]
    if meaning := _meaning(entry.model, "classifiers"):
        filters += map(FilterEntry.model_validate, meaning.filters)
        params = meaning.params | entry.params
        changes = {"name": entry.name or meaning.name, "model": meaning.target, "params": params}
    return entry.model_copy(update=changes | {"filters": filters})


def _translated_filters(entry: FilterEntry) -> list[FilterEntry]:
    if not (meaning := _meaning(entry.filter, "filters")):
        return [entry]
    return [
        entry.model_copy(update=each | {"params": each["params"] | entry.params})
        for each in meaning.filters
    ]


def _meaning(name: str, package: str) -> "Meaning | None":
    if name in BUILT_IN or name in FILTERS:  # most studies need not load Weka's table
        return None
    from brainbench.models.weka.scheme_strings import is_scheme, read_scheme

    return read_scheme(name, package) if is_scheme(name, package) else None


def search_space(model: str) -> list[dict[str, list[Any]]]:
    if model in BUILT_IN:
        return learner_class(model).search_space
    return BOOSTERS[model].search_space if model in BOOSTERS else []


def base_entry(entry: ModelEntry) -> ModelEntry | None:
    """The entry of an ensemble's members."""
    default = getattr(learner_class(entry.model), "base", None) if entry.model in BUILT_IN else None
    if default is None:
        return None
    try:
        content = {"datasets": "any", "models": [entry.params.get("base", default)]}
        base = translated(make_config(content).models[0])
    except InputError as error:
        raise InputError(f"base: {str(error).removeprefix('models').lstrip('.: ')}") from None
    if base.grid:
        key = min(base.grid)
        raise InputError(
            f"a base has no grid. Give the ensemble one, as in grid: {{base.{key}: …}}."
        )
    return base


def with_values(entry: ModelEntry, point: Point) -> ModelEntry:
    """With other values of some parameters. A part's are named `info_gain.keep` or `base.k`."""
    names = [short_name(each.filter) for each in entry.filters]
    own = entry.params | {key: value for key, value in point.items() if "." not in key}
    base = base_entry(entry.model_copy(update={"params": own}))
    changes: dict[str, Point] = {name: {} for name in (*names, *["base"] * bool(base))}
    for key in (key for key in point if "." in key):
        owner, _, parameter = key.partition(".")
        if owner not in changes:
            raise InputError(f"{key}: it has no filter {owner!r}. {suggest(owner, changes)}")
        changes[owner][parameter] = point[key]
    if base and changes["base"]:
        own["base"] = with_values(base, changes["base"])
    filters = [
        each.model_copy(update={"params": each.params | changes[name]})
        for each, name in zip(entry.filters, names, strict=True)
    ]
    return entry.model_copy(update={"params": own, "filters": filters})
