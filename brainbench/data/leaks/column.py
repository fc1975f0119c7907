"""One column beside the class, and the measure of how much it gives away."""

import math
import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from brainbench.data.dataset import Dataset

FEWEST_ROWS = 20  # in fewer, any pattern may be chance
NEARLY_ALL = 0.9
_STANDARD_ERRORS = 2.8  # of a Poisson count, which is four of the binomial's for two even classes
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")


class Leak(NamedTuple):
    column: str
    evidence: str  # what follows the column's name in a sentence
    ways_out: tuple[str, ...]  # the config's keys that fit, the best first


class Agreement(NamedTuple):
    """How often the two rows of a pair have one class."""

    pairs: int
    observed: float
    chance: float

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "Agreement":
        if not len(first):
            return cls(0, 1.0, 1.0)
        shares = np.bincount(np.concatenate([first, second])) / (2 * len(first))
        observed = np.count_nonzero(first == second) / len(first)
        return cls(len(first), float(observed), float(shares @ shares))

    def reaches(self, kappa: float) -> bool:
        """Whether Cohen's kappa is this high, and by more than luck."""
        expected, found = self.pairs * (1 - self.chance), self.pairs * (1 - self.observed)
        return expected - found > max(kappa * expected, _STANDARD_ERRORS * math.sqrt(expected))

    def __str__(self) -> str:
        return f"{self.observed:.0%} of the time, against {self.chance:.0%} by chance"


def words(name: str) -> list[str]:
    """`PatientID` and `patient_id` both give patient and id."""
    return [word.lower() for word in _WORD.findall(name)]


def scrambled(count: int) -> np.ndarray:
    """0 to count - 1 in a fixed order that has nothing to do with the file's."""
    places, half = np.arange(count, dtype=np.uint64), np.uint64(32)
    keys = places * np.uint64(0x9E3779B97F4A7C15)  # the multipliers of SplitMix64
    keys = (keys ^ (keys >> half)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.sort(keys >> half << half | places).astype(np.uint32).astype(np.intp)


def _stable_order(values: np.ndarray) -> np.ndarray:
    """numpy sorts 16-bit integers by their digits, which is ten times as quick."""
    with np.errstate(invalid="ignore"):
        short = values.astype(np.int16)
    return np.argsort(short if np.array_equal(short, values) else values, kind="stable")


class Column:
    """An attribute's values in the rows that have both a value and a class, sorted by value."""

    def __init__(self, dataset: Dataset, at: int, labelled: np.ndarray) -> None:
        """`labelled` is scrambled: ties in the file's order would show that it is sorted."""
        self.dataset = dataset
        self.name, self.labels = dataset.attributes[at].name, dataset.attributes[at].values
        self._in_file = dataset.X[:, at]
        if self.labels and all(map(_NUMBER.fullmatch, self.labels)):  # a scale, or numbered ids
            numbers = np.array([*map(float, self.labels), np.nan])
            self._in_file = numbers[np.nan_to_num(self._in_file, nan=-1).astype(np.intp)]
            self.labels = None
        values = self._in_file[labelled]
        if (only := np.fmin.reduce(values)) == np.fmax.reduce(values):  # a tick, or an empty cell
            values, self.labels = (values == only).astype(float), None
        present = ~np.isnan(values)
        rows, values = labelled[present], values[present]
        order = _stable_order(values)
        self.rows, self.values = rows[order], values[order]
        self.classes = dataset.y[self.rows]
        self.coverage = len(order) / len(labelled)
        self.is_tie = self.values[1:] == self.values[:-1]  # of each row with the next
        self.starts = np.flatnonzero(np.concatenate([[True], ~self.is_tie]))[: len(order)]
        self.distinct = self.values[self.starts]

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows of each distinct value."""
        return np.concatenate([self.starts[1:], [len(self.rows)]]) - self.starts

    @cached_property
    def crosstab(self) -> np.ndarray:
        """The number of rows of each distinct value and each class that occurs."""
        values, classes = len(self.distinct), self.dataset.n_classes
        cells = np.repeat(np.arange(values) * classes, self.counts) + self.classes
        table = np.bincount(cells, minlength=values * classes).reshape(values, classes)
        return table[:, table.any(axis=0)]

    @cached_property
    def words(self) -> list[str]:
        return words(self.name)

    @cached_property
    def is_whole(self) -> bool:
        return not self.labels and bool(np.all(self.distinct == np.floor(self.distinct)))

    @cached_property
    def steps_in_file(self) -> np.ndarray:
        """The change in value from each row of the file to the next."""
        return np.diff(self._in_file[~np.isnan(self._in_file)])

    @cached_property
    def is_in_order(self) -> bool:
        """Whether the values rise or fall down the file, but for a few fresh starts."""
        rising, falling = np.sum(self.steps_in_file > 0), np.sum(self.steps_in_file < 0)
        return bool(max(rising, falling) >= NEARLY_ALL * (rising + falling))

    def agreement(
        self, chosen: np.ndarray | bool = True, order: np.ndarray | None = None
    ) -> Agreement:
        """Of each chosen row with the next, unless `group` keeps the two on one side of a fold."""
        rows = self.rows if order is None else self.rows[order]
        pairs = np.ones(len(rows) - 1, bool) & chosen
        if group := self.dataset.group:
            pairs &= group.values[rows[1:]] != group.values[rows[:-1]]
        classes = self.dataset.y[rows]
        return Agreement.of(classes[:-1][pairs], classes[1:][pairs])
