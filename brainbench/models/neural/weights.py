"""A net's weights, and one run of training that changes them."""

from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    inputs: np.ndarray  # float32, rows × inputs, in the order of training
    labels: np.ndarray  # int32: each row's class
    weights: np.ndarray  # float32, laid out as `basics` says; training changes them in place
    row_weights: np.ndarray | None = None  # each multiplies its row's learning rate

    def rate_factors(self) -> np.ndarray:
        given = self.row_weights
        return np.ones(len(self.labels), np.float32) if given is None else given.astype(np.float32)


def layers_of(weights: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """A view of each layer's matrix: the biases, then a row for each node below."""
    stops = np.cumsum((sizes[:-1] + 1) * sizes[1:])
    pieces = np.split(weights, stops[:-1])
    return [piece.reshape(-1, units) for piece, units in zip(pieces, sizes[1:], strict=True)]


def count_weights(sizes: np.ndarray) -> int:
    return int((sizes[:-1] + 1) @ sizes[1:])
