"""What a mesh stores, and how later rows join it. Its classifier and regressor share this."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from brainbench.data.dataset import Attribute, Dataset
from brainbench.models.base import TableEstimator
from brainbench.models.brain.subnets import _mesh
from brainbench.models.columns import sorted_columns

Votes = Annotated[
    Literal["plurality", "shares"],
    Field(description="What each level passes up: its winner, as in the paper, or its shares."),
]
Depth = Annotated[
    int, Field(ge=1, lt=2**31, description="How many nearest values each search takes.")
]


class Memory:
    """Stored rows. Those added later are linked at the next question, so a stream stays cheap."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, targets: np.ndarray) -> None:
        self._state: tuple[_mesh.Subnets, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]
        self._state = _link_rows(dataset, rows), targets, []

    def add(self, X: np.ndarray, targets: np.ndarray) -> None:
        self._state[2].append((X.copy(), targets.copy()))

    def recall(self) -> tuple[_mesh.Subnets, np.ndarray]:
        """The subnets, and the target of each stored row."""
        subnets, targets, waiting = self._state
        if waiting:
            stored = subnets.values[subnets.neurons.T + subnets.bounds[:-1]]
            X, targets = map(np.concatenate, zip((stored, targets), *waiting, strict=True))
            merged = without_classes(X)
            subnets = _link_rows(merged, np.arange(len(X)))._replace(nominal=subnets.nominal)
            self._state = subnets, targets, []
        return subnets, targets


def without_classes(X: np.ndarray, attributes: tuple[Attribute, ...] = ()) -> Dataset:
    """Encoded rows as a dataset without classes."""
    attributes = attributes or (Attribute(""),) * X.shape[1]
    return Dataset("", X, np.zeros(len(X), np.int32), attributes, Attribute(""))


def _link_rows(dataset: Dataset, rows: np.ndarray) -> _mesh.Subnets:
    position = np.full(len(dataset.X), -1, np.int32)
    position[rows] = np.arange(len(rows))
    return _mesh.build(sorted_columns(dataset), position, len(rows), dataset.levels > 0)


def prepare_search(subnets: _mesh.Subnets, X: np.ndarray) -> tuple[_mesh.Queries, _mesh.Linked]:
    values = X.T.copy()
    queries = _mesh.Queries(values, values.argsort(axis=1), np.empty(values.shape, np.int32))
    _mesh.match(subnets, queries)
    size = (subnets.bounds[1:] - subnets.bounds[:-1]).max(initial=0) + 1
    sizes, neurons, places = np.zeros((3, size), np.int32)
    return queries, _mesh.Linked(sizes, neurons, np.empty(size), places)


def encode_growing(estimator: TableEstimator, X: Any) -> np.ndarray:
    """More training rows for a fitted estimator. A new nominal value becomes a new neuron."""
    encoded = estimator._encode(X)
    if estimator.categories_ is None:
        return encoded
    attributes = list(estimator.attributes_)
    for index, (_, column) in enumerate(pd.DataFrame(X).items()):
        known = estimator.categories_[index]
        new = np.isnan(encoded[:, index]) & column.notna().to_numpy()
        if known is not None and new.any():
            codes, values = pd.factorize(column[new].astype(object))
            encoded[new, index] = len(known) + codes
            grown = estimator.categories_[index] = known.append(values)
            attributes[index] = Attribute(attributes[index].name, tuple(map(str, grown)))
    estimator.attributes_ = tuple(attributes)
    return encoded
