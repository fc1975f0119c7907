"""An object of another library, or a user's own: how it is loaded, keyed and called."""

import json
import random
import sys
import textwrap
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

from brainbench.data.dataset import Dataset, sorted_classes
from brainbench.errors import InputError
from brainbench.models.external.answers import Labels
from brainbench.models.external.class_weights import Weights, by_name, changed_weights
from brainbench.models.external.code import Snapshot, package_version
from brainbench.models.external.fingerprint import fingerprint
from brainbench.models.external.inputs import input_digest
from brainbench.models.external.recipe import Recipe, blaming, parameters, read_recipe
from brainbench.models.learner import Step

Input = Literal["encoded", "scaled", "dataframe"]

#: Part of every key. Raise it when what a model is given, or how it is read, gives new numbers.
VERSION = 2
_ABOUT_CODE = DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning
_LONGEST_WARNING = 160


@dataclass
class ExternalStep(Step):
    recipe: Recipe
    code: Snapshot
    input: Input | None  # None is "encoded", from which built-in models recover the originals
    params: dict[str, Any]  # those that JSON can hold, defaults included
    nested_params: dict[str, Any]  # likewise, at any depth: what tuning starts from
    fingerprint: str
    class_weights: list[Weights]
    takes_weights: bool
    _digests: dict[str, str] = field(default_factory=dict)  # every cell asks about the same files

    is_opaque = True

    @staticmethod
    @abstractmethod
    def _check(made: Any) -> None:
        """Refuse an object of the wrong kind."""

    @classmethod
    def load(cls, name: str, params: dict[str, Any], input: Input | None, code: Snapshot) -> Self:
        """Try it out, and take a copy of its code into `code`."""
        from sklearn.utils.validation import has_fit_parameter

        with blaming(code, "it cannot be loaded"):
            recipe = read_recipe(name, params, code)
            with code.running(), _seeded_for_building():
                made = recipe.make()
                built, deep, shallow = fingerprint(made), parameters(made), parameters(made, False)
            code.add_from_search_path()
        cls._check(made)
        if _plain(params).keys() != params.keys():
            raise InputError("its params may hold only numbers, text, lists and mappings.")
        weights: list[Weights] = []

        def note(found: Weights) -> Weights:
            weights.append(found)
            return found

        changed_weights(deep, note)
        weighs = has_fit_parameter(made, "sample_weight")
        resolved = _plain(shallow) | _plain(params)
        return cls(recipe, code, input, resolved, _plain(deep), built, weights, weighs)

    @property
    def version(self) -> str:
        return self.code.version

    def identity(self, dataset: Dataset) -> Any:
        """A dataset's digest leaves its names out, and so their sorted order too."""
        names: list[Any] = [sorted_classes(dataset.classes)]
        if self.input == "dataframe" or self.class_weights:
            names.append(dataset.classes)
        if self.input == "dataframe":
            names.append([(each.name, each.values) for each in dataset.attributes])
        given = self.input or ("originals" if self._holds_built_in else "encoded")
        model = [self.recipe.module, self.recipe.name, self.params, self.fingerprint]
        return [VERSION, model, self.code.version, given, names]

    def inputs(self) -> list[tuple[str, str]]:
        return self.code.inputs()

    def has_inputs(self, inputs: list[tuple[str, str]]) -> bool:
        for name in {name for name, _ in inputs} - self._digests.keys():
            self._digests[name] = input_digest(name, self.code.home)
        return all(self._digests[name] == digest for name, digest in inputs)

    @property
    def _holds_built_in(self) -> bool:
        return "brainbench" in self.code.packages

    def declines(self, dataset: Dataset) -> str | None:
        try:
            for weights in self.class_weights:
                by_name(weights, _class_names(dataset))
        except InputError as error:
            return str(error)
        return None

    def warm_up(self, singly: bool) -> None:
        """Import the model in a worker, which must have the packages that its key names."""
        for name, version in self.code.packages.items():
            if (found := package_version(name)) != version:
                raise ImportError(f"this worker has {name} {found}, but the run needs {version}")
        with self.code.running(), _seeded_for_building():
            self.recipe.make()
        if self._holds_built_in:
            from brainbench.models.estimator import Classifier

            for imported in Classifier.__subclasses__():
                if hasattr(imported, "learner_class"):
                    imported.learner_class().warm_up(singly=True)

    @contextmanager
    def _calling(self, kept: list[str]) -> Iterator[None]:
        """Run its code, and keep the warnings that may bear on a result."""
        with self.code.running(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
        for category, message in {(each.category, str(each.message).strip()): 0 for each in caught}:
            print(text := f"{category.__name__}: {message}", file=sys.stderr)
            # LightGBM names the columns of any array, and scikit-learn then misses those names.
            if not issubclass(category, _ABOUT_CODE) and "valid feature names" not in message:
                kept.append(textwrap.shorten(text.partition("\n\n")[0], _LONGEST_WARNING))


def _class_names(dataset: Dataset) -> list[str]:
    """Of the classes that occur, in the order of their numbers."""
    present = set(np.unique(dataset.y).tolist())
    return [dataset.classes[each] for each in sorted_classes(dataset.classes) if each in present]


def fold_settings(estimator: Any, dataset: Dataset, labels: Labels, seed: int) -> dict[str, Any]:
    """The parameters that depend on the fold, or that would make its answers unreadable."""

    def for_this_fold(weights: Weights) -> Weights:
        named = by_name(weights, _class_names(dataset))
        classes = labels.declared_by_label().items()
        return {label: named.get(dataset.classes[declared], 1) for label, declared in classes}

    params = parameters(estimator)
    weighted = changed_weights(params, for_this_fold)
    changes = {name: value for name, value in weighted.items() if value is not params[name]}
    for name, value in params.items():
        match name.rpartition("__")[2]:
            case "random_state" if value is None:
                changes[name] = seed
            case "decision_function_shape" if value == "ovo":
                changes[name] = "ovr"  # a margin for each class, not for each pair
    return changes


def seed_global_generators(seed: int) -> None:
    """So that a model with no `random_state` is reproducible too."""
    random.seed(seed)
    np.random.seed(seed)


@contextmanager
def _seeded_for_building() -> Iterator[None]:
    """A model may draw from the global generators as it is imported, or hold one, as scipy's
    distributions do. It must be the same model in every process all the same.
    """
    python_state, numpy_state = random.getstate(), np.random.get_state()
    seed_global_generators(0)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _plain(params: dict[str, Any]) -> dict[str, Any]:
    """Those that JSON can hold, as it holds them."""
    plain = {}
    for name, value in params.items():
        with suppress(TypeError, ValueError):
            plain[name] = json.loads(json.dumps(value))
    return plain
