"""Kernels of naive Bayes.

Weka rounds a numeric attribute to multiples of its precision, the mean gap between its training
values. Here a rounded value is a count of such steps above the lowest, so sums stay exact
whatever the attribute's size or offset.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.weka.naive_bayes.normal import normal_cdf
from brainbench.models.weka.tally import (
    Bins,
    Tally,
    count_training_rows,
    split_bins,
    weigh_training_rows,
)
from brainbench.resampling.folds import Folds

DEFAULT_PRECISION = 0.01
SMALLEST_DEVIATION = 1 / 6  # in steps
SMALLEST_FACTOR = 1e-75
LARGEST_FACTOR = 1e200  # reached only by values near the smallest double
RESCALE = 1e75
ROWS_AT_ONCE = 504  # their products stay in the cache; a power of two would crowd its sets
VECTOR = 8

#: `origin` is the lowest training value in steps, and `size` the number of distinct ones.
GRID = np.dtype([("precision", "f8"), ("origin", "f8"), ("size", "i8")])


class Tables(NamedTuple):
    prior: np.ndarray
    starts: np.ndarray  # nominal attribute `a` has columns `starts[a]:starts[a + 1]` of `chances`
    chances: np.ndarray  # classes × nominal values
    grids: np.ndarray  # a `GRID` for each numeric attribute
    means: np.ndarray  # attributes × classes, in steps above the origin
    deviations: np.ndarray


class Factors(NamedTuple):
    """One attribute of some rows, which may share the factors of a value."""

    columns: np.ndarray  # each row's column of `table`
    steps: np.ndarray  # each column's value
    table: np.ndarray  # classes × columns; the last column, for missing values, is 1


@inner
def _fit_nominal(bins: Bins, weights: np.ndarray, chances: np.ndarray) -> None:
    for place, value in enumerate(bins.values):
        weight = weights[place] if len(weights) else bins.counts[place]
        chances[bins.labels[place], np.int64(value)] = weight
    n_classes, n_values = chances.shape
    for label in range(n_classes):
        known = 0.0
        for level in range(n_values):
            known += chances[label, level]
        for level in range(n_values):
            chances[label, level] = (chances[label, level] + 1) / (known + n_values)


@inlined
def _find_grid(bins: Bins, grid: np.void) -> None:
    first = 0
    while first < len(bins.counts) and bins.counts[first] == 0:
        first += 1
    lowest = bins.values[first] if first < len(bins.counts) else 0.0
    previous, total, gaps = lowest, 0.0, 0
    for place in range(len(bins.values)):
        # Gap by gap: the range over their number differs in the last bit, and rounds otherwise.
        value = bins.values[place] if bins.counts[place] else lowest
        latest = value if value > previous else previous
        total += latest - previous
        gaps += latest > previous
        previous = latest
    grid["precision"] = total / gaps if gaps else DEFAULT_PRECISION
    grid["origin"], grid["size"] = np.rint(lowest / grid["precision"]), gaps + 1


@inner
def _fit_numeric(
    bins: Bins, weights: np.ndarray, tables: Tables, attribute: int, sizes: np.ndarray
) -> None:
    grid = tables.grids[attribute]
    _find_grid(bins, grid)
    precision, origin = grid["precision"], grid["origin"]
    sums, squares = tables.means[attribute], tables.deviations[attribute]
    for label in range(len(sizes)):
        sizes[label] = 0
    for place in range(len(bins.values)):
        weight = weights[place] if len(weights) else bins.counts[place]
        member = np.uint32(bins.labels[place])
        steps = np.rint(bins.values[place] / precision) - origin
        steps = steps if abs(steps) < np.inf else 0.0  # a held-out value may overflow
        sizes[member] += weight
        sums[member] += weight * steps
        squares[member] += weight * steps * steps
    for label, size in enumerate(sizes):
        mean = sums[label] / size if size else -origin  # a class without values is centred on 0
        spread = np.sqrt(abs(squares[label] - mean * sums[label]) / size) if size else 0.0
        sums[label], squares[label] = mean, max(SMALLEST_DEVIATION, spread)


@kernel
def fit(
    tally: Tally, rows: np.ndarray, weights: np.ndarray, levels: np.ndarray, n_classes: int
) -> Tables:
    """`weights` is by row, or empty if all are 1."""
    counts = count_training_rows(tally, rows)
    bin_weights = weigh_training_rows(tally, rows, weights)
    width = len(levels)
    starts = np.zeros(width + 1, np.int64)
    for attribute in range(width):
        starts[attribute + 1] = starts[attribute] + levels[attribute]
    prior, sizes, total = np.empty(n_classes), np.zeros(n_classes), 0.0
    for row in rows:
        weight = weights[row] if len(weights) else 1.0
        sizes[tally.y[row]] += weight
        total += weight
    for label in range(n_classes):
        prior[label] = (sizes[label] + 1) / (total + n_classes)
    chances = np.zeros((n_classes, starts[width]))
    means, deviations = np.zeros((width, n_classes)), np.zeros((width, n_classes))
    tables = Tables(prior, starts, chances, np.zeros(width, GRID), means, deviations)
    for attribute in range(width):
        bins, own = split_bins(tally, counts, attribute)[0], bin_weights[tally.bounds[attribute] :]
        if levels[attribute]:
            _fit_nominal(bins, own, chances[:, starts[attribute] : starts[attribute + 1]])
        else:
            _fit_numeric(bins, own, tables, attribute, sizes)
    return tables


@kernel
def new_factors(tables: Tables, n_rows: int) -> Factors:
    n_columns = 2 * n_rows + VECTOR
    for attribute in range(len(tables.means)):
        n_columns = max(n_columns, tables.starts[attribute + 1] - tables.starts[attribute])
    factors = np.empty((len(tables.prior), n_columns + VECTOR + 1))
    for label in range(len(factors)):
        factors[label, -1] = 1
    return Factors(np.empty(n_rows, np.uint32), np.zeros(factors.shape[1]), factors)


@inner
def find_factors(
    tables: Tables, attribute: int, X: np.ndarray, rows: np.ndarray, found: Factors
) -> None:
    """Fill `found`, so that `table[label, columns[i]]` is the factor for `rows[i]`."""
    columns, steps, factors = found
    missing = factors.shape[1] - 1
    start, stop = tables.starts[attribute], tables.starts[attribute + 1]
    if stop > start:
        for position, row in enumerate(rows):
            value = X[np.uint32(row), attribute]
            columns[position] = missing if np.isnan(value) else np.int64(value)
        for label in range(len(factors)):
            for level in range(stop - start):
                factors[label, level] = tables.chances[label, start + level]
        return

    grid = tables.grids[attribute]
    precision, origin = grid["precision"], grid["origin"]
    # A coarse grid is worked out whole. Of a fine one only the start is, where sparse data lies.
    used = shared = grid["size"] if grid["size"] <= len(rows) else len(rows) // 16
    for column in range(shared):
        steps[column] = column
    for position, row in enumerate(rows):
        step = steps[np.uint64(used)] = np.rint(X[np.uint32(row), attribute] / precision) - origin
        apart = (step < 0) | (step >= shared)
        columns[position] = used if apart else missing if np.isnan(step) else np.int64(step)
        used += apart
    for label in range(len(factors)):
        mean, sharpness = tables.means[attribute, label], 1 / tables.deviations[attribute, label]
        of_class = factors[label]
        for column in range((used + VECTOR - 1) & -VECTOR):
            upper, lower = steps[column] - mean + 0.5, steps[column] - mean - 0.5
            density = (normal_cdf(upper * sharpness) - normal_cdf(lower * sharpness)) / precision
            density = density if density > SMALLEST_FACTOR else SMALLEST_FACTOR
            of_class[column] = density if density < LARGEST_FACTOR else LARGEST_FACTOR


@inner
def _multiply(products: np.ndarray, found: Factors, largest: np.ndarray) -> None:
    """Multiply each row's products by its factors, and keep the largest within a safe range."""
    for label in range(len(products)):
        of_class, factors = products[label], found.table[label]
        for position in range(len(largest)):
            of_class[position] *= factors[found.columns[position]]
        for position in range(len(largest)):
            product, top = of_class[position], largest[position]
            largest[position] = product if (product > top) | (label == 0) else top
    strays = 0
    for position in range(len(largest)):
        strays += (largest[position] < SMALLEST_FACTOR) | (largest[position] > RESCALE)
    for position in range(len(largest) if strays else 0):
        top = largest[position]
        if top < SMALLEST_FACTOR or top > RESCALE:
            for label in range(len(products)):
                products[label, position] *= RESCALE if top < 1 else 1 / top


@kernel
def predict(tables: Tables, X: np.ndarray, rows: np.ndarray, probabilities: np.ndarray) -> None:
    n_classes, most_rows = len(tables.prior), min(len(rows), ROWS_AT_ONCE)
    found = new_factors(tables, most_rows)
    products, largest = np.empty((n_classes, most_rows)), np.empty(most_rows)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[start : start + ROWS_AT_ONCE]
        for label in range(n_classes):
            for position in range(len(some)):
                products[label, position] = tables.prior[label]
        for attribute in range(X.shape[1]):
            find_factors(tables, attribute, X, some, found)
            _multiply(products, found, largest[: len(some)])
        for position in range(len(some)):
            total = 0.0
            for label in range(n_classes):
                total += products[label, position]
            for label in range(n_classes):
                probabilities[start + position, label] = products[label, position] / total


@kernel
def predict_folds(
    tally: Tally, X: np.ndarray, levels: np.ndarray, folds: Folds, results: Batch
) -> None:
    started, no_weights = cpu_seconds(), np.zeros(0)
    for fold in range(len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        tables = fit(tally, train, no_weights, levels, probabilities.shape[1])
        fitted = cpu_seconds()
        predict(tables, X, test, probabilities)
        started = close_fold(results, fold, started, fitted)
