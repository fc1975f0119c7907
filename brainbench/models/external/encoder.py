"""Numbers that any estimator can take, worked out from the training rows alone."""

import numpy as np

from brainbench.models.filters.indicators import commonest_first

MOST_INDICATORS = 1000  # of one attribute; an id column would otherwise need rows² of memory


class Encoder:
    """Numeric columns, missing values set to the mean; then indicators, missing set to the mode."""

    def __init__(self, X: np.ndarray, levels: np.ndarray, scale: bool) -> None:
        self._numeric = np.flatnonzero(levels == 0)
        numbers = X[:, self._numeric]
        known = np.count_nonzero(~np.isnan(numbers), axis=0)
        self._means = np.nansum(numbers, axis=0) / np.maximum(known, 1)
        self._deviations = None
        if scale:
            deviations = self._imputed(X).std(axis=0)
            constant = deviations <= 1e-12 * np.abs(self._means)
            self._deviations = np.where(constant, 1, deviations)
        self._width = len(self._numeric)
        self._indicators = {
            attribute: self._place_indicators(X[:, attribute], levels[attribute])
            for attribute in np.flatnonzero(levels)
        }

    def _place_indicators(self, column: np.ndarray, levels: int) -> np.ndarray:
        """The output column of each value, and last that of a missing one; -1 for none."""
        commonest = commonest_first(column, levels)[:MOST_INDICATORS]
        kept = np.sort(commonest)
        places = np.full(levels + 1, -1)
        places[kept] = self._width + np.arange(len(kept))
        places[-1] = places[commonest[0]]
        self._width += len(kept)
        return places

    def _imputed(self, X: np.ndarray) -> np.ndarray:
        numbers = X.take(self._numeric, axis=1)
        np.copyto(numbers, self._means, where=np.isnan(numbers))
        return numbers

    def __call__(self, X: np.ndarray) -> np.ndarray:
        numbers = self._imputed(X)
        if self._deviations is not None:
            numbers = (numbers - self._means) / self._deviations
        if not self._indicators:
            return numbers
        encoded = np.zeros((len(X), self._width))
        encoded[:, : len(self._numeric)] = numbers
        rows = np.arange(len(X))
        for attribute, places in self._indicators.items():
            columns = places[np.where(np.isnan(X[:, attribute]), -1, X[:, attribute]).astype(int)]
            encoded[rows, columns] += columns >= 0
        return encoded
