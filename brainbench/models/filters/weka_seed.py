"""The seed that Weka's FilteredClassifier gives the model behind its filter."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Dataset
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.models.weka.row_text import data_generator, next_word, spelling_of, value_names


@dataclass(frozen=True)
class WekaSeed(BuiltInFilter):
    """Change no row, and seed the model from the text of one, as FilteredClassifier does."""

    name = "weka_seed"
    version = 1
    gives_seed = True

    random_state: Annotated[
        Annotated[int, Field(ge=0, lt=2**32)] | None,
        Field(description="Picks the row. If none, the fold or an ensemble gives it (Weka's -S)."),
    ] = 1

    def identity(self, dataset: Dataset) -> Any:
        return [*super().identity(dataset), value_names(dataset)]

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        seed = seed if self.random_state is None else self.random_state
        generator = data_generator(
            training, np.arange(len(training.y)), seed, spelling_of(training)
        )
        return FittedFilter(training, np.asarray, seed=next_word(generator))
