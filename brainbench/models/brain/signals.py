"""Rows as the signals that Implicit Memory completes, and the masks that hide parts of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brainbench.models.brain._completion import Masks
from brainbench.models.brain._sheets import LANES
from brainbench.models.indicators import expand, indicator_bounds

MOST_VALUES = 32  # of a nominal attribute; the rarer ones share a column
MOST_DEVIATIONS = 4.0  # an outlier would otherwise be the whole of a distance
INDICATOR_SCALE = 2.0  # two equally common values become -1 and 1, like a scaled number
KINDS_OF_VIEW = 61  # a prime, so that a row does not keep meeting the same shift


@dataclass(frozen=True)
class TableSignal:
    """Scaled numbers and indicators, all 0 at the training mean. A mask hides whole attributes."""

    kept: np.ndarray  # the attributes that vary in training
    recoding: dict[int, np.ndarray]  # for each kept nominal attribute, its values' new numbers
    levels: np.ndarray  # of the kept attributes, after that
    size: np.ndarray  # of each column; dividing by it first keeps squares finite
    mean: np.ndarray
    scale: np.ndarray
    masked: float

    by_angle = False

    @classmethod
    def learn(cls, X: np.ndarray, levels: np.ndarray, masked: float) -> Self:
        kept = np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X))
        recoding = {
            place: _commonest_first(X[:, kept[place]], levels[kept[place]])
            for place in np.flatnonzero(levels[kept] > MOST_VALUES).tolist()
        }
        levels = np.minimum(levels[kept], MOST_VALUES)
        columns = _columns(X, kept, recoding, levels)
        nominal = np.repeat(levels > 0, np.diff(indicator_bounds(levels)))
        size = np.where(nominal, 1, np.fmax.reduce(np.abs(columns)))
        columns /= size
        deviation = np.where(nominal, 1 / INDICATOR_SCALE, np.nanstd(columns, axis=0))
        return cls(kept, recoding, levels, size, np.nanmean(columns, axis=0), 1 / deviation, masked)

    @property
    def width(self) -> int:
        return len(self.mean)

    def encode(self, X: np.ndarray) -> np.ndarray:
        columns = _columns(X, self.kept, self.recoding, self.levels)
        with np.errstate(over="ignore"):
            columns /= self.size
            columns -= self.mean
            columns *= self.scale
        return columns.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).astype(np.float32, order="C")

    def draw_masks(self, count: int, generator: np.random.Generator) -> np.ndarray:
        """Masks × columns. Attributes are dealt out in rounds, so all are hidden about as often."""
        attributes = len(self.kept)
        each = min(max(round(self.masked * attributes), 1), max(attributes - 1, 1))
        in_a_round = attributes // each
        rounds = generator.random((-(-count // in_a_round), attributes)).argsort(axis=1)
        hidden = np.zeros((count, attributes), np.bool_)
        np.put_along_axis(hidden, rounds[:, : in_a_round * each].reshape(-1, each)[:count], True, 1)
        return np.repeat(hidden, np.diff(indicator_bounds(self.levels)), axis=1)

    def draw_views(self, generator: np.random.Generator) -> np.ndarray:
        return unchanged_view(self.width)[np.newaxis]


@dataclass(frozen=True)
class ImageSignal:
    """Pixels, with each image brought to mean 0 and deviation 1. A mask hides a rectangle."""

    shape: tuple[int, int]
    shift: int

    by_angle = True

    @property
    def width(self) -> int:
        return self.shape[0] * self.shape[1]

    def encode(self, X: np.ndarray) -> np.ndarray:
        known = np.maximum(np.count_nonzero(~np.isnan(X), axis=1, keepdims=True), 1)
        size = np.fmax.reduce(np.abs(X), axis=1, keepdims=True)
        pixels = X / np.where(size > 0, size, 1)
        pixels -= np.nansum(pixels, axis=1, keepdims=True) / known
        deviation = np.sqrt(np.nansum(pixels**2, axis=1, keepdims=True) / known)
        return (pixels / np.where(deviation > 0, deviation, 1)).astype(np.float32, order="C")

    def draw_masks(self, count: int, generator: np.random.Generator) -> np.ndarray:
        """Masks × pixels. A side is a quarter to a half of the image's: 7 to 14 pixels of 28."""
        inside = []
        for side in self.shape:
            lengths = generator.integers(max(side // 4, 1), max(side // 2, 1) + 1, (count, 1))
            offsets = np.arange(side) - generator.integers(side - lengths + 1)
            inside.append((offsets >= 0) & (offsets < lengths))
        return (inside[0][:, :, np.newaxis] & inside[1][:, np.newaxis]).reshape(count, -1)

    def draw_views(self, generator: np.random.Generator) -> np.ndarray:
        """Kinds × lanes × pixels: where each pixel of a shifted image comes from."""
        places = []
        for side in self.shape:
            reach = round(self.shift * side / 28)
            shifts = generator.integers(-reach, reach + 1, (KINDS_OF_VIEW, LANES, 1))
            places.append((np.arange(side) + shifts).clip(0, side - 1).astype(np.uint32))
        views = places[0][..., np.newaxis] * self.shape[1] + places[1][..., np.newaxis, :]
        return views.reshape(KINDS_OF_VIEW, LANES, -1)


Signal = TableSignal | ImageSignal


def unchanged_view(width: int) -> np.ndarray:
    return np.tile(np.arange(width, dtype=np.uint32), (LANES, 1))


def listed(hidden: np.ndarray) -> Masks:
    """Masks × columns as the kernels take them."""
    bounds = np.concatenate([[0], np.cumsum(hidden.sum(axis=1))])
    return Masks(np.nonzero(hidden)[1].astype(np.uint32), bounds)


def _commonest_first(column: np.ndarray, levels: int) -> np.ndarray:
    counts = np.bincount(column[~np.isnan(column)].astype(np.int64), minlength=levels)
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.where(counts, np.minimum(places, MOST_VALUES - 1), MOST_VALUES - 1)


def _columns(
    X: np.ndarray, kept: np.ndarray, recoding: dict[int, np.ndarray], levels: np.ndarray
) -> np.ndarray:
    X = X.take(kept, axis=1)
    for place, numbers in recoding.items():
        known = ~np.isnan(X[:, place])
        X[known, place] = numbers[X[known, place].astype(np.int64)]
    return expand(X, levels)
