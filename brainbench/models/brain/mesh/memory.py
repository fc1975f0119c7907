"""What a mesh stores, and how later rows join it. Its classifier and regressor share this."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from brainbench.data.dataset import Attribute, Dataset
from brainbench.models.brain.mesh import search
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
        self._state: tuple[search.Subnets, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]
        self._state = _link_rows(dataset, rows), targets, []

    def add(self, X: np.ndarray, targets: np.ndarray) -> None:
        self._state[2].append((X.copy(), targets.copy()))

    def recall(self) -> tuple[search.Subnets, np.ndarray]:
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


def _link_rows(dataset: Dataset, rows: np.ndarray) -> search.Subnets:
    position = np.full(len(dataset.X), -1, np.int32)
    position[rows] = np.arange(len(rows))
    return search.build(sorted_columns(dataset), position, len(rows), dataset.levels > 0)


def prepare_search(subnets: search.Subnets, X: np.ndarray) -> tuple[search.Queries, search.Linked]:
    values = X.T.copy()
    queries = search.Queries(values, values.argsort(axis=1), np.empty(values.shape, np.int32))
    search.match(subnets, queries)
    size = (subnets.bounds[1:] - subnets.bounds[:-1]).max(initial=0) + 1
    sizes, neurons, places = np.zeros((3, size), np.int32)
    return queries, search.Linked(sizes, neurons, np.empty(size), places)
