"""A classifier of another library, or a user's own, as a learner."""

import json
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from brainbench.data.dataset import Dataset, sorted_classes
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions
from brainbench.models.external import libraries
from brainbench.models.external.answers import Labels, predictions_of
from brainbench.models.external.class_weights import Weights, by_name, changed_weights
from brainbench.models.external.code import Snapshot, package_version
from brainbench.models.external.encoder import Encoder
from brainbench.models.external.fingerprint import fingerprint
from brainbench.models.external.inputs import input_digest
from brainbench.models.external.recipe import Recipe, blaming, parameters, read_recipe
from brainbench.models.learner import Details, Learner
from brainbench.models.originals import Originals

Input = Literal["encoded", "scaled", "dataframe"]

#: Part of every key. Raise it when what a model is given, or how it is read, gives new numbers.
VERSION = 2
_ABOUT_CODE = DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning
_LONGEST_WARNING = 300


@dataclass
class _Fitted:
    estimator: Any
    prepare: Callable[[np.ndarray], Any]
    labels: Labels
    seed: int
    originals: Originals | None
    warnings: list[str] = field(default_factory=list)


@dataclass
class ExternalLearner(Learner):
    recipe: Recipe
    code: Snapshot
    input: Input | None  # None is "encoded", from which built-in models recover the originals
    params: dict[str, Any]  # those that JSON can hold, defaults included
    fingerprint: str
    class_weights: list[Weights]
    takes_weights: bool = False  # type: ignore[misc]
    _digests: dict[str, str] = field(default_factory=dict)  # every cell asks about the same files

    is_opaque = True

    @classmethod
    def load(cls, model: str, params: dict[str, Any], input: Input | None, base: Path) -> Self:
        """Try a config's model out, and take a copy of its code."""
        from sklearn.base import is_regressor
        from sklearn.utils.validation import has_fit_parameter

        code = Snapshot(base.resolve())
        with blaming(code, "it cannot be loaded"):
            recipe = read_recipe(model, params, code)
            with code.running():
                estimator = recipe.make()
                built, deep = fingerprint(estimator), parameters(estimator)
                shallow = parameters(estimator, deep=False)
            code.add_from_search_path()
        answers = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
        regresses = hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)
        if not (hasattr(estimator, "fit") and answers) or regresses:
            raise InputError("it is not a classifier with fit and predict.")
        if not _is_plain(params):
            raise InputError("its params may hold only numbers, text, lists and mappings.")
        plain = {name: value for name, value in shallow.items() if _is_plain(value)}
        weights: list[Weights] = []
        changed_weights(deep, lambda found: weights.append(found) or found)  # type: ignore[func-returns-value]
        weighs = has_fit_parameter(estimator, "sample_weight")
        resolved = json.loads(json.dumps(plain | params))
        return cls(recipe, code, input, resolved, built, weights, weighs)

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
        with self.code.running():
            self.recipe.make()
        if self._holds_built_in:
            from brainbench.models.estimator import Classifier

            for imported in Classifier.__subclasses__():
                if hasattr(imported, "learner_class"):
                    imported.learner_class().warm_up(singly=True)

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> _Fitted:
        with self.code.running():
            _seed_global_generators(seed)
            estimator = self.recipe.make()
            params = parameters(estimator)
        parts = [estimator, *params.values()]
        used = set(map(libraries.library_of, parts))
        by_names = self.input == "dataframe" and "xgboost" not in used
        labels = Labels.of(dataset, rows, by_names)
        originals = None
        if self._holds_built_in and self.input in (None, "dataframe"):
            originals = Originals(dataset, labels.declared_by_label())
        prepare = self._preparation(dataset, rows, used, originals)
        fitted = _Fitted(estimator, prepare, labels, seed, originals)
        if len(labels.given) == 1:  # which many estimators refuse
            return fitted
        options = {} if dataset.weights is None else {"sample_weight": dataset.weights[rows]}
        with self._calling(fitted):
            for part in parts:
                libraries.configure(part)
            if changes := _changes(params, dataset, labels, seed):
                estimator.set_params(**changes)
            estimator.fit(prepare(dataset.X[rows]), labels.encode(dataset.y[rows]), **options)
        return fitted

    def _preparation(
        self, dataset: Dataset, rows: np.ndarray, used: set[Any], originals: Originals | None
    ) -> Callable[[np.ndarray], Any]:
        if self.input == "dataframe":
            return lambda X: libraries.adapted_frame(dataset.frame(X), used)
        encoder = Encoder(dataset.X[rows], dataset.levels, scale=self.input == "scaled")

        def encode(X: np.ndarray) -> np.ndarray:
            encoded = encoder(X)
            if originals:
                originals.remember(encoded, X)
            return encoded

        return encode

    def predict(self, fitted: _Fitted, X: np.ndarray) -> Predictions:
        def ask(method: str) -> np.ndarray:
            _seed_global_generators(fitted.seed + 1)
            return np.asarray(getattr(fitted.estimator, method)(fitted.prepare(X)))

        with self._calling(fitted):
            return predictions_of(fitted.estimator, ask, len(X), fitted.labels)

    @contextmanager
    def _calling(self, fitted: _Fitted) -> Iterator[None]:
        offer = fitted.originals.offered() if fitted.originals else nullcontext()
        with self.code.running(), offer, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
        said = {(each.category, " ".join(str(each.message).split())): None for each in caught}
        for category, message in said:
            print(text := f"{category.__name__}: {message}", file=sys.stderr)
            # LightGBM names the columns of any array, and scikit-learn then misses those names.
            if not issubclass(category, _ABOUT_CODE) and "valid feature names" not in message:
                fitted.warnings.append(text[:_LONGEST_WARNING])

    def details(self, fitted: _Fitted) -> Details:
        return {"warnings": list(dict.fromkeys(fitted.warnings))} if fitted.warnings else {}

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-3 + 1e-6 * dataset.X.size


def _class_names(dataset: Dataset) -> list[str]:
    """Of the classes that occur, in the order of their numbers."""
    present = set(np.unique(dataset.y).tolist())
    return [dataset.classes[each] for each in sorted_classes(dataset.classes) if each in present]


def _changes(params: dict[str, Any], dataset: Dataset, labels: Labels, seed: int) -> dict[str, Any]:
    """The parameters that depend on the fold, or that would make its answers unreadable."""

    def for_this_fold(weights: Weights) -> Weights:
        named = by_name(weights, _class_names(dataset))
        classes = labels.declared_by_label().items()
        return {label: named.get(dataset.classes[declared], 1) for label, declared in classes}

    weighted = changed_weights(params, for_this_fold)
    changes = {name: value for name, value in weighted.items() if value is not params[name]}
    for name, value in params.items():
        match name.rpartition("__")[2]:
            case "random_state" if value is None:
                changes[name] = seed
            case "decision_function_shape" if value == "ovo":
                changes[name] = "ovr"  # a margin for each class, not for each pair
    return changes


def _seed_global_generators(seed: int) -> None:
    """So that a model with no `random_state` is reproducible too."""
    random.seed(seed)
    np.random.seed(seed)


def _is_plain(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        json.dumps(value)
        return True
    return False
