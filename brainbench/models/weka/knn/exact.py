"""IBk's distance and vote, to the last bit: they decide ties."""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner

UNIFORM, INVERSE, SIMILARITY = range(3)
#: The rows of a scale, which has a column for each attribute. The first three are of halved
#: values, which changes no quotient and keeps a range from overflowing.
LOW, HIGH, WIDTH, QUERY = range(4)
VOTER = np.dtype([("k", "i8"), ("weighting", "i8")])


class Examples(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    nominal: np.ndarray  # by attribute
    terms: np.ndarray  # scratch, by attribute


class Nearest(NamedTuple):
    """The rows with the k smallest keys so far, with any ties, in ascending order."""

    keys: np.ndarray
    rows: np.ndarray
    size: np.ndarray  # of one element


@inlined
def admit(nearest: Nearest, k: int, key: float, row: int) -> None:
    keys, rows, count = nearest.keys, nearest.rows, nearest.size[0]
    if count >= k and key > keys[k - 1]:
        return
    place = count
    while place and keys[place - 1] > key:
        keys[place], rows[place] = keys[place - 1], rows[place - 1]
        place -= 1
    keys[place], rows[place] = key, row
    nearest.size[0] = k if count >= k and keys[k] > keys[k - 1] else count + 1


@inner
def cover(scale: np.ndarray, X: np.ndarray, rows: np.ndarray) -> None:
    """Widen the ranges to take in `rows`."""
    lows, highs, widths = scale[LOW], scale[HIGH], scale[WIDTH]
    for row in rows:
        values = X[row]
        for attribute in range(len(values)):
            half = values[attribute] * 0.5
            lows[attribute] = half if half < lows[attribute] else lows[attribute]
            highs[attribute] = half if half > highs[attribute] else highs[attribute]
    for attribute in range(len(widths)):
        width = highs[attribute] - lows[attribute]
        widths[attribute] = width if width > 0 else np.inf


@inner
def fit_scale(scale: np.ndarray, examples: Examples, rows: np.ndarray) -> None:
    for attribute in range(scale.shape[1]):
        scale[LOW, attribute], scale[HIGH, attribute] = np.inf, -np.inf
    cover(scale, examples.X, rows)


@inlined
def scaled(half: float, low: float, width: float) -> float:
    """0 if the range is a single value, or empty; NaN stays NaN."""
    return (half - low) / width if width < np.inf else half * 0


@inner
def set_query(scale: np.ndarray, nominal: np.ndarray, values: np.ndarray) -> None:
    lows, widths, query = scale[LOW], scale[WIDTH], scale[QUERY]
    for attribute in range(len(values)):
        place = scaled(values[attribute] * 0.5, lows[attribute], widths[attribute])
        query[attribute] = values[attribute] if nominal[attribute] else place


@inner
def squared_distance(scale: np.ndarray, examples: Examples, row: int) -> float:
    lows, widths, query = scale[LOW], scale[WIDTH], scale[QUERY]
    values, terms = examples.X[row], examples.terms
    for attribute in range(len(values)):
        value, asked = values[attribute], query[attribute]
        place = scaled(value * 0.5, lows[attribute], widths[attribute])
        known = asked if np.isnan(place) else place
        farthest = 1.0 if np.isnan(known) else max(known, 1 - known)
        gap = farthest if np.isnan(asked - place) else asked - place
        terms[attribute] = 1.0 * (value != asked) if examples.nominal[attribute] else gap * gap
    total = 0.0
    for attribute in range(len(terms)):
        total += terms[attribute]
    return total


@inlined
def vote_weight(square: float, n_attributes: int, weighting: int) -> float:
    if weighting == UNIFORM:
        return 1.0
    root = math.sqrt(square)
    distance = math.sqrt(root * root / n_attributes)  # Weka squares it again, which rounds
    return 1 / (distance + 0.001) if weighting == INVERSE else max(1 - distance, 0.0)


@inner
def vote(
    nearest: Nearest, examples: Examples, n_train: int, voter: np.void, probabilities: np.ndarray
) -> None:
    """`nearest` may have been found for a larger k than the `voter`'s."""
    k, weighting = voter["k"], voter["weighting"]
    total = len(probabilities) / n_train
    for label in range(len(probabilities)):
        probabilities[label] = 1 / n_train
    for index in range(nearest.size[0]):
        if index >= k and nearest.keys[index] > nearest.keys[k - 1]:
            break
        row = nearest.rows[index]
        weight = vote_weight(nearest.keys[index], len(examples.nominal), weighting)
        weight *= examples.weights[row]
        probabilities[examples.y[row]] += weight
        total += weight
    for label in range(len(probabilities)):
        probabilities[label] /= total
