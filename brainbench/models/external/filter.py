"""A scikit-learn transformer or an imbalanced-learn sampler, as a filter."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError
from brainbench.models.external.answers import Labels
from brainbench.models.external.encoder import Encoder
from brainbench.models.external.step import ExternalStep, fold_settings, seed_global_generators
from brainbench.models.filters.base import Filter, FittedFilter


@dataclass
class ExternalFilter(ExternalStep, Filter):
    @staticmethod
    def _check(made: Any) -> None:
        if not hasattr(made, "fit_resample") and not hasattr(made, "fit_transform"):
            raise InputError("it is neither a transformer nor a sampler.")

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        labels, warnings = Labels.of(training, np.arange(len(training.y)), False), list[str]()
        prepare: Any = training.frame
        if self.input != "dataframe":
            prepare = Encoder(training.X, training.levels, scale=self.input == "scaled")
        with self._calling(warnings):
            seed_global_generators(seed)
            step = self.recipe.make()
            if settings := fold_settings(step, training, labels, seed):
                step.set_params(**settings)
            given = prepare(training.X), labels.encode(training.y)
            samples = hasattr(step, "fit_resample")
            table, y = step.fit_resample(*given) if samples else (step.fit_transform(*given), None)
        if samples and hasattr(step, "sample_indices_") and not getattr(step, "shrinkage", None):
            # It only chose among the rows, so they can stay as they were.
            return FittedFilter(training.take(step.sample_indices_), np.asarray, warnings)
        attributes = _attributes(table)

        def transform(X: np.ndarray) -> np.ndarray:
            with self._calling(warnings):
                return _values(prepare(X) if samples else step.transform(prepare(X)), attributes)

        if samples:  # the rows are new, and belong to no group or time
            training = Dataset("", table, labels.decode(y), attributes, training.target)
        changed = replace(training, X=_values(table, attributes), attributes=attributes)
        return FittedFilter(changed, transform, warnings)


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


def _values(table: Any, attributes: tuple[Attribute, ...]) -> np.ndarray:
    if isinstance(table, pd.DataFrame):
        columns = []
        for attribute, (_, column) in zip(attributes, table.items(), strict=True):
            if attribute.values is not None:
                codes = pd.Index(attribute.values).get_indexer(column.astype(str))
                column = pd.Series(codes).where(codes >= 0)
            columns.append(column.to_numpy(np.float64, na_value=np.nan))
        table = np.column_stack(columns)
    X = np.array(table.toarray() if hasattr(table, "toarray") else table, np.float64, order="C")
    if np.isinf(X).any():
        raise ValueError("the filter gave infinity as a value")
    return X
