"""What built-in models and filters have in common: declared parameters and a version."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from brainbench.data.dataset import Dataset
from brainbench.models.learner import Learner, Step
from brainbench.models.parameters import checked_parameters


class Declared(Step):
    """A frozen dataclass, whose fields are its parameters, `Annotated` with limits and meaning."""

    name: ClassVar[str]  # in a config
    #: Part of every stored result's key. Raise it whenever the model's numbers move.
    version: ClassVar[int]

    @property
    def params(self) -> dict[str, Any]:
        """As JSON, defaults included."""
        return json.loads(json.dumps(checked_parameters(type(self), vars(self))))

    def identity(self, dataset: Dataset) -> Any:
        return [self.name, self._effective_params(dataset), str(self.version)]

    def identity_on_any_data(self, dataset: Dataset) -> Any:
        return [self.identity(dataset), self.params]

    def _effective_params(self, dataset: Dataset) -> dict[str, Any]:
        """A model may leave out a parameter that changes nothing on `dataset`."""
        return self.params


@dataclass(frozen=True)
class BuiltIn(Declared, Learner):
    #: What `tune: true` tries besides the defaults: every combination within each of these grids.
    search_space: ClassVar[list[dict[str, list[Any]]]] = []
