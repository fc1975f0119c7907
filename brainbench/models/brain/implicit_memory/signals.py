"""Rows as the signals that Implicit Memory completes, and the masks that hide parts of them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from brainbench.models.brain.implicit_memory.forward import Masks
from brainbench.models.brain.implicit_memory.sheets import LANES
from brainbench.models.filters.indicators import commonest_first, expand, indicator_bounds

MOST_VALUES = 32  # of a nominal attribute; the rarer ones share a column
MOST_DEVIATIONS = 4.0  # an outlier would otherwise be the whole of a distance
INDICATOR_SCALE = 1.4  # two of many values are then 2 deviations apart
ROUNDING = 1e-12  # an image that varies by less is blank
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
    def fit(cls, X: np.ndarray, levels: np.ndarray, masked: float) -> Self:
        kept = np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X))
        recoding = {
            place: _recoding(X[:, kept[place]], levels[kept[place]])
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
        rounds = generator.random((math.ceil(count / in_a_round), attributes)).argsort(axis=1)
        hidden = np.zeros((count, attributes), np.bool_)
        np.put_along_axis(hidden, rounds[:, : in_a_round * each].reshape(-1, each)[:count], True, 1)
        return np.repeat(hidden, np.diff(indicator_bounds(self.levels)), axis=1)

    def draw_views(self, generator: np.random.Generator) -> np.ndarray:
        return unchanged_view(self.width)[np.newaxis]

    def errors_by_attribute(self, errors: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Classes × kept attributes, from masks × classes × columns. NaN if missing or unmasked."""
        starts = indicator_bounds(self.levels)[:-1]
        lengths = np.sqrt(np.add.reduceat(errors.astype(np.float64) ** 2, starts, axis=2))
        hidden = masks[:, starts].sum(axis=0)
        return lengths.sum(axis=0) / np.where(hidden, hidden, np.nan)


@dataclass(frozen=True)
class ImageSignal:
    """Each image blurred, then brought to mean 0 and deviation 1. A mask hides a rectangle."""

    shape: tuple[int, int]
    blur: float  # both as a share of the image's side
    shift: float

    by_angle = True

    @property
    def width(self) -> int:
        return self.shape[0] * self.shape[1]

    def encode(self, X: np.ndarray) -> np.ndarray:
        from scipy.ndimage import gaussian_filter  # slow to import, and tables do without

        size = np.fmax.reduce(np.abs(X), axis=1, keepdims=True)
        pixels = X / np.where(size > 0, size, 1)
        missing = np.isnan(pixels)
        known = np.maximum(np.count_nonzero(~missing, axis=1, keepdims=True), 1)
        pixels -= np.nansum(pixels, axis=1, keepdims=True) / known
        pixels[missing] = 0
        spread = np.multiply(self.shape, self.blur)
        pixels = gaussian_filter(pixels.reshape(-1, *self.shape), spread, axes=(1, 2))
        pixels = pixels.reshape(X.shape)
        deviation = pixels.std(axis=1, keepdims=True)
        pixels /= np.where(deviation > ROUNDING, deviation, np.inf)
        pixels[missing] = np.nan
        return pixels.astype(np.float32)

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
            reach = round(self.shift * side)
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


def _recoding(column: np.ndarray, levels: int) -> np.ndarray:
    own, numbers = commonest_first(column, levels)[:MOST_VALUES], np.full(levels, MOST_VALUES - 1)
    numbers[own] = np.arange(len(own))
    return numbers


def _columns(
    X: np.ndarray, kept: np.ndarray, recoding: dict[int, np.ndarray], levels: np.ndarray
) -> np.ndarray:
    X = X.take(kept, axis=1)
    for place, numbers in recoding.items():
        known = ~np.isnan(X[:, place])
        X[known, place] = numbers[X[known, place].astype(np.int64)]
    return expand(X, levels)
