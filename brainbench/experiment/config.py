"""The config of a study: its keys, their types and their defaults."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PrivateAttr,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from brainbench.data.request import DatasetRequest, SourceOptions
from brainbench.errors import InputError, suggest
from brainbench.experiment.conditions import Condition
from brainbench.experiment.conditions.noise import NoiseSweep
from brainbench.experiment.conditions.train_size import TrainSize
from brainbench.experiment.yaml_file import Key, YamlFile
from brainbench.files import shipped_folder
from brainbench.models.meta.search_space import Range
from brainbench.store.study import TRAIN_SIZE, MissingPolicy

MOST_FOLDS_IN_A_CELL = 100_000
MOST_CANDIDATES = 1000  # of a grid, or in tuning
Input = Literal["encoded", "scaled", "dataframe"]
_LAZY = ConfigDict(defer_build=True)


def _listed(value: Any) -> Any:
    """One entry may stand in place of a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _refuse_yes_and_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _dataset_entry(value: Any) -> Any:
    if isinstance(value, str | Path):
        return {"path": str(value)}
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and value.keys() <= {"openml", "openml-suite", "uci263"}:
        ((scheme, name),) = value.items()  # `openml: 61`, whose space makes a mapping of it
        return {"path": f"{scheme}:{name}"}
    entry = {key: each for key, each in value.items() if each is not None}
    for key, each in entry.items():
        if key in ("drop", "keep") or (key == "nominal" and each != "all"):
            entry[key] = _listed(each)
        elif key == "positive" and isinstance(each, bool):
            entry[key] = str(each).lower()
        elif isinstance(each, Path):
            entry[key] = str(each)
        elif key == "name" and isinstance(each, str):
            entry[key] = each.strip()
    return entry


def _named(key: str) -> BeforeValidator:
    """A bare name may stand for an entry that has only `key`."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


def _folds(value: Any) -> Any:
    """A number, or the name of a scheme."""
    if isinstance(value, str) and not value.strip().isdigit():
        return value.strip()
    return _FOLD_COUNT.validate_python(value)


Listed = BeforeValidator(_listed)
Whole = Annotated[int, BeforeValidator(_refuse_yes_and_no)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Percent = Annotated[float, BeforeValidator(_refuse_yes_and_no), Field(gt=0, le=100)]
_FOLD_COUNT: TypeAdapter[int] = TypeAdapter(Annotated[Whole, Field(ge=2)])


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it is as good as absent."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class FilterEntry(_Section):
    filter: Name
    params: dict[str, Any] = {}
    input: Input | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_inline_params(cls, given: Any) -> Any:
        """Its parameters may stand beside its name."""
        if not isinstance(given, dict) or not isinstance(given.get("params") or {}, dict):
            return given
        inline = {key: value for key, value in given.items() if key not in cls.model_fields}
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        return own | {"params": inline | (given.get("params") or {})}


def _search_values(value: Any) -> Any:
    """A mapping is a range."""
    read = Range.model_validate if isinstance(value, dict) else _VALUES.validate_python
    return read(value)


def _search_space(value: Any) -> Any:
    return value if isinstance(value, bool) else _GRIDS.validate_python(_listed(value))


_VALUES: TypeAdapter[Any] = TypeAdapter(
    Annotated[list[Any], Field(min_length=1), Listed], config=_LAZY
)
_Grid = Annotated[dict[str, Annotated[Any, BeforeValidator(_search_values)]], Field(min_length=1)]
_GRIDS: TypeAdapter[Any] = TypeAdapter(Annotated[list[_Grid], Field(min_length=1)], config=_LAZY)


class ModelEntry(_Section):
    model: Name
    name: Name | None = None
    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    tune: Annotated[Any, BeforeValidator(_search_space)] = False  # true, or a list of grids
    filters: Annotated[list[Annotated[FilterEntry, _named("filter")]], Listed] = []
    input: Input | None = None  # for a user's own model


class TuningSection(_Section):
    folds: Annotated[Whole, Field(ge=2, le=100)] = 5
    metric: Name = "accuracy"
    budget: Annotated[Whole, Field(ge=1, le=MOST_CANDIDATES)] = 50


class MetricEntry(_Section):
    metric: Name
    # The rest is for a user's own function.
    name: Name | None = None
    better: Literal["higher", "lower"] | None = None
    needs: Literal["decisions", "ranking", "probabilities"] | None = None
    params: dict[str, Any] = {}


class SkipEntry(_Section):
    model: Name
    datasets: Annotated[list[Name], Listed]
    reason: Name = "left out by the config"


class StatsSection(_Section):
    control: Name | None = None
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    missing: MissingPolicy | None = None


class Config(_Section):
    datasets: Annotated[
        list[Annotated[DatasetRequest, BeforeValidator(_dataset_entry)]],
        Field(min_length=1),
        Listed,
    ]
    models: Annotated[list[Annotated[ModelEntry, _named("model")]], Field(min_length=1), Listed]
    repeats: Annotated[Whole, Field(ge=1)] = 10
    folds: Annotated[int | str, BeforeValidator(_folds)] = 10
    split: Annotated[Percent, Field(ge=1, lt=100)] | None = None
    seed: Annotated[Whole, Field(ge=0, lt=2**31)] = 1
    source: Literal["openml", "pinned"] = "openml"
    leaks: Literal["refuse", "keep"] = "refuse"
    metrics: Annotated[list[Annotated[MetricEntry, _named("metric")]], Listed] = []
    train_sizes: Annotated[list[Annotated[Percent, Field(ge=0.01)]], Listed] = []
    time_limit: Annotated[PositiveFloat, BeforeValidator(_refuse_yes_and_no)] | None = None
    noise: Annotated[list[NoiseSweep], Listed] = []
    skip: Annotated[list[SkipEntry], Listed] = []
    tuning: TuningSection = TuningSection()
    stats: StatsSection = StatsSection()

    _file: YamlFile | None = PrivateAttr(None)

    @property
    def name(self) -> str:
        return self._file.path.stem if self._file else "adhoc"

    @property
    def base(self) -> Path:
        """The folder from which the config's relative paths start."""
        return self._file.path.parent if self._file else Path()

    @property
    def conditions(self) -> list[Condition]:
        sizes = (TrainSize(TRAIN_SIZE, size) for size in sorted({*self.train_sizes} - {100}))
        return [*(each for sweep in self.noise for each in sweep.conditions()), *sizes]

    def source_options(self, data_dir: Path | None, source: Any = None) -> SourceOptions:
        return SourceOptions(self.base, data_dir, source or self.source, self.leaks)

    def with_settings(self, settings: dict[str, Any]) -> "Config":
        """This config with other values for some keys. None leaves a key as it is."""
        changes = {key: value for key, value in settings.items() if value is not None}
        given = {key: getattr(self, key) for key in self.model_fields_set}
        for key, rival in (("folds", "split"), ("split", "folds")):
            if key in changes:
                given.pop(rival, None)
        changed = make_config(given | changes)
        changed._file = self._file
        return changed

    def error(self, key: Key, problem: str) -> InputError:
        return _error(self._file, key, problem)


def load_config(path_or_name: str | Path) -> Config:
    """Read a config file, or the shipped config of that name."""
    path = Path(path_or_name)
    shipped = {each.stem: each for each in sorted((shipped_folder() / "configs").glob("*.yaml"))}
    if not path.is_file() and str(path) in shipped:
        path = shipped[str(path)]
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such config file. The shipped configs are {', '.join(shipped)}."
        )
    file = YamlFile(path)
    return make_config(file.content, file)


def make_config(content: Any, file: YamlFile | None = None) -> Config:
    if not isinstance(content, dict):
        raise _error(file, (), "a config needs the keys 'datasets' and 'models'.")
    try:
        config = Config.model_validate(content)
    except ValidationError as error:
        raise _error(file, *_first_problem(error)) from None
    config._file = file
    if {"folds", "split"} <= config.model_fields_set:
        raise config.error(("split",), "this stands in place of folds. Give one of them.")
    folds = config.folds if isinstance(config.folds, int) else 1
    if config.repeats * folds > MOST_FOLDS_IN_A_CELL:
        raise config.error(("repeats",), f"repeats × folds is limited to {MOST_FOLDS_IN_A_CELL:,}.")
    kinds = [sweep.kind for sweep in config.noise]
    if len(set(kinds)) < len(kinds):
        raise config.error(("noise",), "a kind is given twice. Put all its levels in one entry.")
    return config


def _error(file: YamlFile | None, key: Key, problem: str) -> InputError:
    place = [file.place(key)] if file else []
    if names := [part for part in key if isinstance(part, str)]:
        place.append(".".join(names))
    return InputError(": ".join([*place, problem]))


_KEYS_OF_SECTION = {
    None: list(Config.model_fields),
    "datasets": [field.name for field in dataclasses.fields(DatasetRequest)],
    "models": list(ModelEntry.model_fields),
    "metrics": list(MetricEntry.model_fields),
    "noise": list(NoiseSweep.model_fields),
    "skip": list(SkipEntry.model_fields),
    "tuning": list(TuningSection.model_fields),
    "stats": list(StatsSection.model_fields),
}
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def _first_problem(error: ValidationError) -> tuple[Key, str]:
    # A misspelt key also makes the right one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] not in _UNKNOWN_KEY)
    key = problem["loc"]
    if problem["type"] in _UNKNOWN_KEY:
        valid = _KEYS_OF_SECTION[str(key[0]) if len(key) > 1 else None]
        valid = list(Range.model_fields) if "tune" in key[:-1] else valid
        return key, f"there is no such key. {suggest(str(key[-1]), valid)}"
    if problem["type"] == "missing":
        return key, "this is missing. Add it."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"] in ("model_type", "dataclass_type", "dict_type"):
        rule = "it should hold keys and values"
    given = problem["input"]
    return key, f"{rule}." if isinstance(given, dict | list) else f"{given!r} will not do: {rule}."
