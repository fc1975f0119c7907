"""Bits and reference vectors from training rows, and the closed form of the classifier."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import kernel
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds

AGGREGATED = -1  # in place of a matrix's number
_BLOCK = 128  # rows that are answered together
_TIE = 1e-9  # sums of logarithms that are this close differ only by rounding


class ByClass(NamedTuple):
    """Each attribute's known values, by class and then ascending. Test rows are among them."""

    rows: np.ndarray  # uint32, attributes × rows
    values: np.ndarray
    bounds: np.ndarray  # attributes × (classes + 1)


class Rule(NamedTuple):
    matrix: int  # or `AGGREGATED`
    prior: bool
    reject: bool


class Fitted(NamedTuple):
    """A bit says that its attribute equals its value (nominal) or is above it (numeric)."""

    attributes: np.ndarray  # of each bit
    values: np.ndarray
    nominal: np.ndarray
    references: np.ndarray  # bool, classes × bits; all 0 for a class without rows
    counts: np.ndarray  # training rows of each class


@kernel
def by_class(X: np.ndarray, y: np.ndarray, order: np.ndarray, n_classes: int) -> ByClass:
    """`order` holds each attribute's rows, ascending."""
    rows, values = np.empty(order.shape, np.uint32), np.empty(order.shape)
    bounds = np.zeros((len(order), n_classes + 2), np.int64)
    for attribute in range(len(order)):
        cursors = bounds[attribute]
        for row in range(len(y)):
            if y[row] >= 0 and not np.isnan(X[row, attribute]):
                cursors[y[row] + 2] += 1
        for label in range(n_classes):
            cursors[label + 2] += cursors[label + 1]
        for row in order[attribute]:
            if y[row] >= 0 and not np.isnan(X[row, attribute]):
                place = cursors[y[row] + 1]
                rows[attribute, place], values[attribute, place] = row, X[row, attribute]
                cursors[y[row] + 1] += 1
    return ByClass(rows, values, bounds)


@kernel
def _middles(columns: ByClass, training: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each attribute and class, the two middle training values, or NaN if there are none.

    More than half of the values lie above a cut exactly if the lower middle does, so it settles
    every majority. For a nominal attribute it is NaN unless more than half of the values equal it.
    """
    n_classes = columns.bounds.shape[1] - 2
    middles = np.full((len(levels), n_classes, 2), np.nan)
    kept = np.empty(len(training) + 1)
    for attribute in range(len(levels)):
        rows, values = columns.rows[attribute], columns.values[attribute]
        for label in range(n_classes):
            count = 0
            for place in range(
                np.uint64(columns.bounds[attribute, label]),
                np.uint64(columns.bounds[attribute, label + 1]),
            ):
                kept[np.uint64(count)] = values[place]
                count += training[rows[place]]
            if count == 0:
                continue
            lower, equal = kept[(count - 1) // 2], 0
            if levels[attribute]:
                for place in range(count):
                    equal += kept[place] == lower
            if not levels[attribute] or 2 * equal > count:
                middles[attribute, label, 0] = lower
                middles[attribute, label, 1] = kept[count // 2]
    return middles


@kernel
def _write_cuts(middles: np.ndarray, cuts: np.ndarray) -> int:
    """The points halfway between neighbouring class medians. Returns how many there are."""
    count = 0
    for label in range(len(middles)):
        median = middles[label, 0] / 2 + middles[label, 1] / 2  # halves cannot overflow
        if not np.isnan(median):
            place = count
            while place and cuts[place - 1] > median:
                cuts[place] = cuts[place - 1]
                place -= 1
            cuts[place] = median
            count += 1
    written = 0
    for place in range(1, count):
        below, above = cuts[place - 1], cuts[place]
        if below < above:
            halfway = below / 2 + above / 2
            cuts[written] = halfway if halfway < above else below
            written += 1
    return written


@kernel
def fit(columns: ByClass, y: np.ndarray, rows: np.ndarray, levels: np.ndarray) -> Fitted:
    n_classes = columns.bounds.shape[1] - 2
    training, counts = np.zeros(len(y), np.uint8), np.zeros(n_classes)
    for row in rows:
        training[row] = 1
        counts[y[row]] += 1
    middles = _middles(columns, training, levels)
    room = 0
    for declared in levels:
        room += declared or n_classes
    attributes, values, nominal = np.empty(room, np.int64), np.empty(room), np.empty(room, np.bool_)
    bits = 0
    for attribute, declared in enumerate(levels):
        added = declared or _write_cuts(middles[attribute], values[bits:])
        for index in range(added):
            attributes[bits], nominal[bits] = attribute, declared > 0
            if declared:
                values[bits] = index
            bits += 1
    references = np.empty((n_classes, bits), np.bool_)
    for label in range(n_classes):
        for bit in range(bits):
            middle = middles[attributes[bit], label, 0]
            references[label, bit] = middle == values[bit] if nominal[bit] else middle > values[bit]
    return Fitted(attributes[:bits], values[:bits], nominal[:bits], references, counts)


@kernel
def equal_columns(flags: np.ndarray) -> tuple[np.ndarray, int]:
    """A group for each column, shared by equal ones and numbered as they come; and their count."""
    groups = np.zeros(flags.shape[1], np.int64)
    renumbered = np.empty(2 * len(groups), np.int64)
    count = min(1, len(groups))
    for row in range(len(flags)):
        for key in range(2 * count):
            renumbered[key] = -1
        count = 0
        for column in range(len(groups)):
            key = 2 * groups[column] + flags[row, column]
            if renumbered[key] < 0:
                renumbered[key] = count
                count += 1
            groups[column] = renumbered[key]
    return groups, count


@kernel
def _bits_read(references: np.ndarray, matrix: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bits in order of their groups, and the span of those that are read in each group."""
    groups, count = equal_columns(references)
    starts, ends = np.zeros(count + 1, np.int64), np.zeros(count, np.int64)
    for group in groups:
        starts[group + 1] += 1
    for group in range(count):
        starts[group + 1] += starts[group]
        ends[group] = starts[group]
    bits = np.empty(len(groups), np.int64)
    for bit, group in enumerate(groups):
        bits[ends[group]] = bit
        ends[group] += 1
    if matrix != AGGREGATED:
        for group in range(count - 1, -1, -1):
            size = ends[group] - starts[group]
            starts[group] += matrix % size
            ends[group] = starts[group] + 1
            matrix //= size
    return bits, starts, ends


@kernel
def _portions(fitted: Fitted) -> np.ndarray:
    """Classes with the same reference divide its probability by their training rows."""
    references, counts = fitted.references, fitted.counts
    portions = np.zeros(len(counts))
    for label in range(len(counts)):
        total = 0.0
        for other in range(len(counts)):
            bit = 0
            while bit < references.shape[1] and references[label, bit] == references[other, bit]:
                bit += 1
            total += counts[other] if bit == references.shape[1] else 0.0
        portions[label] = counts[label] / total if counts[label] else 0.0
    return portions


@kernel
def _score_block(
    fitted: Fitted, reading: tuple, logs: np.ndarray, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's log probability, but for a constant, and whether each row has a known bit.

    `block` is attributes × rows, so that each step is one vector operation over the rows.
    """
    bits, starts, ends = reading
    size = block.shape[1]
    scores, informed = np.zeros((len(fitted.counts), size)), np.zeros(size, np.bool_)
    ones, known, terms = np.zeros(size, np.uint64), np.zeros(size, np.uint64), np.empty((2, size))
    for group in range(len(ends)):
        for place in range(starts[group], ends[group]):
            bit = bits[place]
            attribute, edge = np.uint64(fitted.attributes[bit]), fitted.values[bit]
            nominal = fitted.nominal[bit]
            for row in range(size):
                value = block[attribute, row]
                ones[row] += np.uint64(value == edge if nominal else value > edge)
                known[row] += np.uint64(value == value)
        for row in range(size):
            terms[0, row] = logs[known[row] - ones[row]] if known[row] else 0.0
            terms[1, row] = logs[ones[row]] if known[row] else 0.0
            informed[row] |= known[row] > 0
            ones[row] = known[row] = 0
        for label in range(len(scores)):
            expected = np.uint64(fitted.references[label, bits[starts[group]]])
            for row in range(size):
                scores[label, row] += terms[expected, row]
    return scores, informed


@kernel
def predict(fitted: Fitted, X: np.ndarray, rows: np.ndarray, rule: Rule, out: np.ndarray) -> None:
    """Write the probabilities of `X[rows]` into `out`, which starts as zeros."""
    reading = _bits_read(fitted.references, rule.matrix)
    _, starts, ends = reading
    longest = 0
    for group in range(len(ends)):
        longest = max(longest, ends[group] - starts[group])
    logs = np.empty(longest + 1)
    for agreeing in range(len(logs)):
        logs[agreeing] = np.log(agreeing + (0.0 if rule.reject else 0.5))
    portions = fitted.counts if rule.prior else _portions(fitted)
    for first in range(0, len(rows), _BLOCK):
        block = np.empty((X.shape[1], min(_BLOCK, len(rows) - first)))
        for index in range(block.shape[1]):
            for attribute in range(X.shape[1]):
                block[attribute, index] = X[np.uint32(rows[first + index]), attribute]
        scores, informed = _score_block(fitted, reading, logs, block)
        for index in range(block.shape[1]):
            top, total = -np.inf, 0.0
            for label in range(len(portions)):
                if portions[label]:
                    top = max(top, scores[label, index])
            if rule.reject and (top == -np.inf or not informed[index]):
                continue
            for label in range(len(portions)):
                lag = top - scores[label, index]
                weight = portions[label] * (np.exp(-lag) if lag > _TIE else 1.0)
                out[first + index, label] = weight if informed[index] else fitted.counts[label]
                total += out[first + index, label]
            for label in range(len(portions)):
                out[first + index, label] /= total


@kernel
def predict_folds(columns: ByClass, data: tuple, rule: Rule, folds: Folds, results: Batch) -> None:
    (X, y, levels), started = data, cpu_seconds()
    for fold in range(len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        fitted = fit(columns, y, train, levels)
        trained = cpu_seconds()
        predict(fitted, X, test, rule, probabilities)
        started = close_fold(results, fold, started, trained)
