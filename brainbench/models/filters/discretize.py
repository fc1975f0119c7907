"""Weka's supervised Discretize."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Attribute, Dataset
from brainbench.models.filters.base import BuiltInFilter, FittedFilter
from brainbench.models.filters.cuts import find_cuts, intervals

_MILLIONTH, _ROUNDING = Decimal("1e-6"), Context(400, ROUND_HALF_UP)


@dataclass(frozen=True)
class Discretize(BuiltInFilter):
    """Cut numeric attributes into the intervals that tell most about the class."""

    name = "discretize"
    version = 1

    better_encoding: Annotated[
        bool, Field(description="Price a cut by the possible cuts, not by the rows (Weka's -E).")
    ] = False
    kononenko: Annotated[
        bool, Field(description="Kononenko's criterion, not Fayyad and Irani's (Weka's -K).")
    ] = False
    binary: Annotated[
        bool, Field(description="Make an attribute of two values for each cut (Weka's -D).")
    ] = False

    def fit(self, training: Dataset, seed: int) -> FittedFilter:
        found = find_cuts(training, self.better_encoding, self.kononenko)
        sources, attributes, cuts_of = list[int](), list[Attribute](), {}
        for source, attribute in enumerate(training.attributes):
            cuts = found.get(source)
            parts = cuts[:, None] if self.binary and cuts is not None and len(cuts) else [cuts]
            for number, part in enumerate(parts, 1):
                name = f"{attribute.name}_{number}" if len(parts) > 1 else attribute.name
                if part is not None:
                    cuts_of[len(sources)] = part
                attributes.append(attribute if part is None else Attribute(name, _labels(part)))
                sources.append(source)

        def transform(X: np.ndarray) -> np.ndarray:
            X = X.take(sources, axis=1)
            for column, cuts in cuts_of.items():
                X[:, column] = intervals(X[:, column], cuts)
            return X

        changed = replace(training, X=transform(training.X), attributes=tuple(attributes))
        return FittedFilter(changed, transform)


def _labels(cuts: np.ndarray) -> tuple[str, ...]:
    """As Weka writes them, quotes and all: some models are seeded from a row's text."""
    if not len(cuts):
        return ("'All'",)
    ends = list(map(_six_decimals, cuts.tolist()))
    if len(set(ends)) < len(ends):  # Weka stops here, with an error
        ends = list(map(repr, cuts.tolist()))
    return *(f"'({low}-{high}]'" for low, high in pairwise(["-inf", *ends])), f"'({ends[-1]}-inf)'"


def _six_decimals(cut: float) -> str:
    exact = Decimal(repr(cut) if abs(cut) > 2**33 or abs(cut) == 5e-7 else cut)
    return f"{_ROUNDING.quantize(exact, _MILLIONTH):f}".rstrip("0").rstrip(".")
