"""A scikit-learn transformer or an imbalanced-learn sampler, as a filter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError, suggest
from brainbench.models.external.answers import Labels
from brainbench.models.external.encoder import Encoder
from brainbench.models.external.recipe import parameters
from brainbench.models.external.step import ExternalStep, fold_settings, seed_global_generators
from brainbench.models.filters.base import Filter, FittedFilter

#: Part of every key. Raise it when what a filter is given, or how it is read, gives new numbers.
VERSION = 1


@dataclass
class ExternalFilter(ExternalStep, Filter):
    @staticmethod
    def _check(made: Any) -> None:
        if not hasattr(made, "fit_resample") and not hasattr(made, "fit_transform"):
            raise InputError("it is neither a transformer nor a sampler.")
        if any(hasattr(step, "fit_resample") for _, step in getattr(made, "steps", ())):
            # Test rows must skip its sampler, and not the steps around it.
            raise InputError("it is a pipeline with a sampler. List its steps as separate filters.")

    @property
    def keeps_weights(self) -> bool:  # type: ignore[override]
        """A sampler chooses rows as if they all weighed the same."""
        return "sampling_strategy" not in self.params

    def identity(self, dataset: Dataset) -> Any:
        return [VERSION, super().identity(dataset)]

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        seed %= 2**32  # one of Weka's may be negative
        labels, warnings = Labels.of(training, np.arange(len(training.y)), False), list[str]()
        with self._calling(warnings):
            seed_global_generators(seed)
            step = self.recipe.make()
            if settings := fold_settings(step, training, labels, seed):
                step.set_params(**settings)
            if isinstance(counts := getattr(step, "sampling_strategy", None), dict):
                step.set_params(sampling_strategy=_by_label(counts, training, labels))
            prepare = self._preparation(training, step)
            given = prepare(training.X), labels.encode(training.y)
            samples = hasattr(step, "fit_resample")
            table, y = step.fit_resample(*given) if samples else (step.fit_transform(*given), None)
        if samples and hasattr(step, "sample_indices_") and not getattr(step, "shrinkage", None):
            # It only chose among the rows, so they can stay as they were.
            return FittedFilter(training.take(step.sample_indices_), np.asarray, warnings)
        if samples and training.weights is not None:
            raise InputError("a sampler that makes new rows cannot take rows with weights.")
        attributes = _attributes(table := _typed(table))

        def transform(X: np.ndarray) -> np.ndarray:
            with self._calling(warnings):
                table = prepare(X) if samples else step.transform(prepare(X))
            return _values(_typed(table), attributes, len(X))

        if samples:  # the rows are new, and belong to no group or time
            training = Dataset("", table, labels.decode(y), attributes, training.target)
        X = _values(table, attributes, len(training.y))
        return FittedFilter(replace(training, X=X, attributes=attributes), transform, warnings)

    def _preparation(self, training: Dataset, step: Any) -> Callable[[np.ndarray], Any]:
        if self.input == "dataframe":
            return training.frame
        encoder = Encoder(training.X, training.levels, scale=self.input == "scaled")
        if not _imputes(step):
            return encoder
        numeric = np.flatnonzero(training.levels == 0)

        def with_gaps(X: np.ndarray) -> np.ndarray:
            """An imputer would otherwise find nothing left to do."""
            encoded = encoder(X)
            encoded[:, : len(numeric)][np.isnan(X[:, numeric])] = np.nan
            return encoded

        return with_gaps


def _imputes(step: Any) -> bool:
    kinds = (kind for part in (step, *parameters(step).values()) for kind in type(part).__mro__)
    return any(kind.__module__.startswith("sklearn.impute") for kind in kinds)


def _by_label(counts: dict[Any, Any], training: Dataset, labels: Labels) -> dict[Any, Any]:
    """A sampler's rows for each class, from a mapping whose keys are the classes' names."""
    known = {training.classes[at]: label for label, at in labels.declared_by_label().items()}
    for name in map(str, counts):
        if name not in known:
            raise InputError(f"sampling_strategy: no class is {name!r}. {suggest(name, known)}")
    return {known[str(name)]: count for name, count in counts.items()}


def _typed(table: Any) -> Any:
    """A ColumnTransformer that passes text through makes an array of objects."""
    is_mixed = isinstance(table, np.ndarray) and table.dtype.kind in "OU"
    return pd.DataFrame(table).infer_objects() if is_mixed else table


def _attributes(table: Any) -> tuple[Attribute, ...]:
    if not table.shape[1]:
        raise ValueError("the filter left no attribute")
    if not isinstance(table, pd.DataFrame):
        return tuple(Attribute(f"x{index}") for index in range(table.shape[1]))
    return tuple(
        Attribute(str(name))
        if column.dtype.kind in "fiub"
        else Attribute(str(name), tuple(map(str, column.astype("category").cat.categories)))
        for name, column in table.items()
    )


def _values(table: Any, attributes: tuple[Attribute, ...], n_rows: int) -> np.ndarray:
    if table.shape != (n_rows, len(attributes)):
        raise ValueError(f"the filter gave the shape {table.shape}, not {n_rows, len(attributes)}")
    if isinstance(table, pd.DataFrame):
        columns = []
        for attribute, (_, column) in zip(attributes, table.items(), strict=True):
            if attribute.values is not None:
                codes = pd.Index(attribute.values).get_indexer(column.astype(str))
                column = pd.Series(codes).where((codes >= 0) & column.notna().to_numpy())
            columns.append(column.to_numpy(np.float64, na_value=np.nan))
        table = np.column_stack(columns)
    X = np.array(table.toarray() if hasattr(table, "toarray") else table, np.float64, order="C")
    if np.isinf(X).any():
        raise ValueError("the filter gave infinity as a value")
    return X
