"""The first layer of a wide net, rewritten so that a row costs as little as it can.

With momentum m, the error g of a row x has moved the weights by g·x·(1 − mʲ)/(1 − m) after j more
rows. The kernel adds the whole of g·x/(1 − m) to a table, two rows late, and corrects each unit's
sum by the last few errors, each times its `lag_factors` and the product of the two rows. The rows
come in the same order in every epoch, so those `echoes` are worked out once. No step is kept for
each weight, and a weight whose input is 0 is left alone.

A row reads a weighted sum of the table's slots, and adds its error to some. What the slots mean
is up to a form. All forms give the same weights, up to rounding.
"""

import math
from typing import NamedTuple

import numpy as np

from brainbench.models.neural.basics import add_product

_ROUNDING = 2.0**-24
_SAMPLE_ROWS = 255


class Terms(NamedTuple):
    """See `wide_turns.Rows`. Here slots are numbered, and `lengths` lie between the bounds."""

    factors: np.ndarray
    slots: np.ndarray
    lengths: np.ndarray


def lag_factors(momentum: float) -> np.ndarray:
    """What the table lacks of each recent row's step, oldest first, as far as float32 can tell."""
    felt = math.log(_ROUNDING) / math.log(momentum) if momentum else 0
    lags = np.arange(max(2, int(felt + 1) & ~1), 0, -1)
    return np.where(lags == 1, 1, -(momentum**lags) / (1 - momentum))


def echoes(inputs: np.ndarray, factors: np.ndarray) -> np.ndarray:
    found = np.empty((len(inputs), len(factors)), np.float32)
    for index, factor in enumerate(factors):
        earlier = np.roll(inputs, len(factors) - index, axis=0)
        found[:, index] = np.einsum("ij,ij->i", inputs, earlier, dtype=np.float64) * factor
    return found


def _listed(reads: tuple[np.ndarray, np.ndarray], writes: tuple[np.ndarray, np.ndarray]) -> Terms:
    """Terms from the factors and slots of each row. A factor of 0 is left out."""
    factors, slots = (
        np.hstack([read, np.zeros_like(read[:, :1]), write])
        for read, write in zip(reads, writes, strict=True)
    )
    kept, filler = factors != 0, reads[0].shape[1]
    kept[:, filler] = kept[:, :filler].sum(axis=1) % 2
    lengths = np.add.reduceat(kept, [0, filler + 1], axis=1, dtype=np.int64)
    return Terms(factors[kept], slots[kept], lengths.ravel())


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    total = np.zeros((len(left), right.shape[1]), np.float32)
    add_product(total, left, np.ascontiguousarray(right))
    return total


class Dense:
    """A slot for each input, which holds its weights. `inputs` start with the bias's constant 1."""

    def __init__(self, inputs: np.ndarray) -> None:
        self.inputs = inputs
        self.slots = inputs.shape[1] + inputs.shape[1] % 2

    def terms(self) -> Terms:
        factors = np.pad(self.inputs, [(0, 0), (0, self.slots - self.inputs.shape[1])])
        return Terms(factors.ravel(), np.empty(0, np.int32), np.array([self.slots]))

    def fill(self, table: np.ndarray, weights: np.ndarray) -> None:
        table[: len(weights)] = weights

    def recover(self, table: np.ndarray, weights: np.ndarray) -> None:
        weights[:] = table[: len(weights)]


class Sparse:
    """For rows that differ from a `usual` row in few places, as indicators do.

    The weights are the slots plus `usual` times the sum of all errors, which is the last slot.
    In place of the biases, slot 0 holds the units' sums for the usual row.
    """

    def __init__(self, inputs: np.ndarray, usual: np.ndarray) -> None:
        self.inputs, self.usual = inputs, usual[None]
        self.slots = inputs.shape[1] + 1

    def terms(self) -> Terms:
        changes = self.inputs - self.usual
        reads = np.hstack([changes, _product(changes, self.usual.T)])
        writes = reads.copy()
        reads[:, 0] = writes[:, -1] = 1
        writes[:, :1] = _product(self.inputs, self.usual.T)
        slots = np.broadcast_to(np.arange(self.slots, dtype=np.int32), reads.shape)
        return _listed((reads, slots), (writes, slots))

    def fill(self, table: np.ndarray, weights: np.ndarray) -> None:
        table[:-1] = weights
        table[:1] = _product(self.usual, weights)

    def recover(self, table: np.ndarray, weights: np.ndarray) -> None:
        weights[:] = table[:-1] + self.usual.T * table[-1]
        weights[0] = 0
        weights[:1] = table[0] - _product(self.usual, weights)


class ByRow:
    """For fewer rows than inputs: the weights only ever move along the training rows.

    Each row has a slot for the sum of its errors, and then one for the first weights' answer.
    """

    def __init__(self, inputs: np.ndarray) -> None:
        self.inputs = inputs
        self.slots = 2 * len(inputs)

    def terms(self) -> Terms:
        count = len(self.inputs)
        own = np.arange(count, dtype=np.int32)[:, None]
        ones = np.ones((count, 1), np.float32)
        factors = np.hstack([_product(self.inputs, self.inputs.T), ones])
        slots = np.hstack([np.broadcast_to(own.T, (count, count)), own + count])
        return _listed((factors, slots), (ones, own))

    def fill(self, table: np.ndarray, weights: np.ndarray) -> None:
        table[len(self.inputs) :] = _product(self.inputs, weights)

    def recover(self, table: np.ndarray, weights: np.ndarray) -> None:
        add_product(weights, self.inputs.T.copy(), table[: len(self.inputs)].copy())


Form = Dense | Sparse | ByRow


def cheapest_form(inputs: np.ndarray) -> Form:
    """Costs are in passes over one slot of a dense table, as measured."""
    sample = np.sort(inputs[:_SAMPLE_ROWS], axis=0)
    usual = sample[len(sample) // 2]  # a value that most rows have is the median
    changes = np.count_nonzero(inputs != usual) / len(inputs)
    dense, sparse, by_row = inputs.shape[1], 1.7 * changes + 16, 0.7 * len(inputs) + 4
    if dense <= min(sparse, by_row):
        return Dense(inputs)
    return Sparse(inputs, usual) if sparse <= by_row else ByRow(inputs)
