"""The loops over test rows that metrics need."""

import math

import numpy as np

from brainbench.compiled.jit import inner, kernel

SMALLEST_PROBABILITY = 1e-15  # keeps log loss finite


@inner
def _heapsort(values: np.ndarray) -> None:
    """numba's own sort takes seconds to compile, and slows down on ties."""
    for step in range(len(values) // 2 + len(values) - 1, 0, -1):
        if step >= len(values):  # building the heap
            parent, size = step - len(values), len(values)
        else:
            values[0], values[step] = values[step], values[0]
            parent, size = 0, step
        sinking = values[parent]
        while 2 * parent + 1 < size:
            child = 2 * parent + 1
            child += values[child] < values[min(child + 1, size - 1)]
            if values[child] <= sinking:
                break
            values[parent] = values[child]
            parent = child
        values[parent] = sinking


@inner
def _count_below(ascending: np.ndarray, value: float) -> int:
    """Binary search without branches."""
    start, size = 0, len(ascending)
    while size > 1:
        half = size >> 1
        start += half * (ascending[start + half - 1] < value)
        size -= half
    return start + (ascending[start] < value)


@kernel(_nrt=False)
def count_lost_pairs(
    scores: np.ndarray, truth: np.ndarray, bounds: np.ndarray, buffer: np.ndarray, lost: np.ndarray
) -> None:
    """For each fold and class: twice the pairs in which a negative row outranks a positive one.

    A tie counts once. Only the positives are sorted.
    """
    for fold in range(len(lost)):
        for label in range(lost.shape[1]):
            count = 0
            for row in range(bounds[fold], bounds[fold + 1]):
                buffer[count] = scores[row, label]
                count += truth[row] == label
            if count == 0:
                continue
            positives = buffer[:count]
            _heapsort(positives)
            lowest, previous, total, lost_here = positives[0], np.nan, 0, 0
            for row in range(bounds[fold], bounds[fold + 1]):
                value = scores[row, label]
                if value < lowest or truth[row] == label or truth[row] < 0:
                    continue
                if value != previous:
                    below = _count_below(positives, value)
                    lost_here, previous = 2 * below, value
                    if below < count and positives[below] == value:
                        lost_here = below + _count_below(positives, np.nextafter(value, np.inf))
                total += lost_here
            lost[fold, label] = total


@kernel(_nrt=False)
def sum_errors(
    probabilities: np.ndarray,
    truth: np.ndarray,
    bounds: np.ndarray,
    sums: np.ndarray,
    best: np.ndarray,
) -> None:
    """Fill `Tested.errors`, and `best`. An unclassified row gets -1, and adds only to log loss."""
    for fold in range(len(bounds) - 1):
        for row in range(bounds[fold], bounds[fold + 1]):
            label = truth[row]
            if label < 0:
                continue
            absolute = squared = highest = 0.0
            likeliest = -1
            for other in range(probabilities.shape[1]):
                error = probabilities[row, other] - (other == label)
                absolute += abs(error)
                squared += error * error
                if probabilities[row, other] > highest:
                    likeliest, highest = other, probabilities[row, other]
            best[row] = likeliest
            if likeliest >= 0:
                sums[0, fold] += absolute
                sums[1, fold] += squared
            sums[2, fold] -= math.log(max(probabilities[row, label], SMALLEST_PROBABILITY))


@kernel(_nrt=False)
def count_classes(y: np.ndarray, rows: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    for fold in range(len(counts)):
        for position in range(bounds[fold], bounds[fold + 1]):
            counts[fold, y[rows[position]]] += 1
