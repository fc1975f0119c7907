"""What a filter in front of a model does."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.models.built_in import Declared
from brainbench.models.learner import Step


class FittedFilter(NamedTuple):
    training: Dataset  # as the model is to learn from it
    transform: Callable[[np.ndarray], np.ndarray]  # for other rows, of which it drops none
    warnings: Sequence[str] = ()
    seed: int | None = None  # for what follows, in place of the fold's or its own


class Filter(Step):
    #: Whether the rows that it hands on have weights.
    gives_weights: bool = False
    #: Whether rows that come with weights still have them afterwards.
    keeps_weights: bool = True
    #: Whether it sets `FittedFilter.seed`.
    gives_seed: bool = False

    @abstractmethod
    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        """`training` holds the training rows alone, and each of them has a class."""

    def warm_up(self, singly: bool) -> None:
        for dataset in self._samples():
            self.fit(dataset, 0).transform(dataset.X)
            self.fit(replace(dataset, weights=0.5 + dataset.y), 0)


@dataclass(frozen=True)
class BuiltInFilter(Declared, Filter):
    pass
