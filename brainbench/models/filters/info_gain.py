"""Weka's InfoGainAttributeEval with Ranker."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from brainbench.compiled.jit import kernel
from brainbench.compiled.quicksort import quicksorted
from brainbench.data.dataset import Dataset
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.models.filters.contingency import column_entropy, conditional_entropy
from brainbench.models.filters.selection import (
    MissingAsValue,
    NominalTable,
    as_nominal,
    contingency,
    keeping,
)


@dataclass(frozen=True)
class InfoGain(BuiltInFilter):
    """Keep the attributes that each tell most about the class, the best first."""

    name = "info_gain"
    version = 1

    keep: Annotated[
        Annotated[int, Field(ge=1)] | Literal["all"],
        Field(description="The most attributes to keep, or 'all' (Ranker's -N)."),
    ] = 10
    threshold: Annotated[
        Annotated[float, Field(allow_inf_nan=False)] | None,
        Field(description="Keep only gains above this many bits (Ranker's -T)."),
    ] = None
    missing_as_value: MissingAsValue = False
    always_rank: Annotated[
        bool, Field(description="Put the best first even if every attribute is kept.")
    ] = False

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        gains = information_gains(as_nominal(training, self.missing_as_value))
        ranked = quicksorted(gains)[::-1][: None if self.keep == "all" else self.keep]
        if self.threshold is not None:
            ranked = ranked[gains[ranked] > self.threshold]
        if len(ranked) == len(gains) and not self.always_rank:
            ranked = np.sort(ranked)
        return keeping(training, ranked.tolist())


@kernel
def information_gains(table: NominalTable) -> np.ndarray:
    gains = np.empty(len(table.levels) - 1)
    for attribute in range(len(gains)):
        counts = contingency(table, attribute, len(gains))
        gains[attribute] = column_entropy(counts) - conditional_entropy(counts)
    return gains
