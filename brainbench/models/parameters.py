"""A model's parameters, read from the annotations of its constructor."""

import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from brainbench.errors import InputError, suggest

Seed = Annotated[
    Annotated[int, Field(ge=0, lt=2**32)] | None,
    Field(description="Seed for every fold. If none, each fold gets its own."),
]


@dataclass(frozen=True)
class Parameter:
    default: Any
    description: str
    annotation: Any

    @functools.cached_property
    def adapter(self) -> TypeAdapter[Any]:
        """Slow to build, and not needed to list a parameter."""
        return TypeAdapter(self.annotation)


@functools.cache
def parameters_of(model_class: type) -> dict[str, Parameter]:
    hints = get_type_hints(model_class.__init__, include_extras=True)  # type: ignore[misc]
    return {
        name: Parameter(
            declared.default,
            FieldInfo.from_annotation(hints[name]).description or "",
            hints[name],
        )
        for name, declared in inspect.signature(model_class).parameters.items()
    }


def checked_parameters(model_class: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` with each value in its declared type, or an error that names the bad one."""
    declared = parameters_of(model_class)
    checked = {}
    for name, value in given.items():
        if name not in declared:
            raise InputError(f"there is no parameter {name!r}. {suggest(name, declared)}")
        try:
            checked[name] = declared[name].adapter.validate_python(value)
        except ValidationError as error:
            rules = dict.fromkeys(
                each["msg"].removeprefix("Value error, ") for each in error.errors()
            )
            rule = ", or ".join(rules).replace("Input should", "it should")
            raise InputError(f"parameter {name!r} is {value!r}, but {rule}.") from None
    return checked
