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
    ValidationError,
    model_validator,
)

from brainbench.data.request import DatasetRequest, SourceOptions
from brainbench.errors import InputError, suggest
from brainbench.experiment.noise import NoiseSweep
from brainbench.experiment.yaml_file import Key, YamlFile
from brainbench.files import shipped_folder
from brainbench.store.study import MissingPolicy

MOST_FOLDS_IN_A_CELL = 100_000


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
        if key == "drop" or (key == "nominal" and each != "all"):
            entry[key] = _listed(each)
        elif isinstance(each, Path):
            entry[key] = str(each)
        elif key == "name" and isinstance(each, str):
            entry[key] = each.strip()
    return entry


def _model_entry(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


Listed = BeforeValidator(_listed)
Whole = Annotated[int, BeforeValidator(_refuse_yes_and_no)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it is as good as absent."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class ModelEntry(_Section):
    model: Name
    name: Name | None = None
    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    input: Literal["encoded", "scaled", "dataframe"] | None = None  # for a user's own model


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
    models: Annotated[
        list[Annotated[ModelEntry, BeforeValidator(_model_entry)]], Field(min_length=1), Listed
    ]
    repeats: Annotated[Whole, Field(ge=1)] = 10
    folds: Annotated[Whole, Field(ge=2)] = 10
    seed: Annotated[Whole, Field(ge=0, lt=2**31)] = 1
    source: Literal["openml", "pinned"] = "openml"
    time_limit: Annotated[PositiveFloat, BeforeValidator(_refuse_yes_and_no)] | None = None
    noise: Annotated[list[NoiseSweep], Listed] = []
    skip: Annotated[list[SkipEntry], Listed] = []
    stats: StatsSection = StatsSection()

    _file: YamlFile | None = PrivateAttr(None)

    @property
    def name(self) -> str:
        return self._file.path.stem if self._file else "adhoc"

    @property
    def base(self) -> Path:
        """The folder from which the config's relative paths start."""
        return self._file.path.parent if self._file else Path()

    def source_options(self, data_dir: Path | None, source: Any = None) -> SourceOptions:
        return SourceOptions(self.base, data_dir, source or self.source)

    def with_settings(self, settings: dict[str, Any]) -> "Config":
        """This config with other values for some keys. None leaves a key as it is."""
        changes = {key: value for key, value in settings.items() if value is not None}
        changed = make_config(dict(self) | changes)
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
    if config.repeats * config.folds > MOST_FOLDS_IN_A_CELL:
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
    "noise": list(NoiseSweep.model_fields),
    "skip": list(SkipEntry.model_fields),
    "stats": list(StatsSection.model_fields),
}
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def _first_problem(error: ValidationError) -> tuple[Key, str]:
    # A misspelt key also makes the right one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] not in _UNKNOWN_KEY)
    key = problem["loc"]
    if problem["type"] in _UNKNOWN_KEY:
        valid = _KEYS_OF_SECTION[str(key[0]) if len(key) > 1 else None]
        return key, f"there is no such key. {suggest(str(key[-1]), valid)}"
    if problem["type"] == "missing":
        return key, "this is missing. Add it."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"] in ("model_type", "dataclass_type", "dict_type"):
        rule = "it should hold keys and values"
    given = problem["input"]
    return key, f"{rule}." if isinstance(given, dict | list) else f"{given!r} will not do: {rule}."
