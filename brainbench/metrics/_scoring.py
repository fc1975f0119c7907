"""Kernels that score folds. The first six scores are Weka's, to the last digits."""

import math

import numpy as np

from brainbench.compiled.jit import kernel

N_SCORES = 10
SMALLEST_PROBABILITY = 1e-15  # keeps log loss finite


@kernel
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


@kernel
def _count_below(ascending: np.ndarray, value: float) -> int:
    """Binary search without branches."""
    start, size = 0, len(ascending)
    while size > 1:
        half = size >> 1
        start += half * (ascending[start + half - 1] < value)
        size -= half
    return start + (ascending[start] < value)


@kernel
def _weighted_auc(probabilities: np.ndarray, truth: np.ndarray, support: np.ndarray) -> float:
    """Each class's Mann-Whitney statistic, weighted by its rows. Only positives are sorted."""
    labelled = 0
    for count in support:
        labelled += count
    buffer = np.empty(len(truth) + 1)
    total = 0.0
    for label, count in enumerate(support):
        if count == 0:
            continue
        if count == labelled:
            return np.nan
        filled = 0
        for row in range(len(truth)):
            buffer[filled] = probabilities[row, label]
            filled += truth[row] == label
        positives = buffer[:count]
        _heapsort(positives)
        lowest, previous, lost, lost_here = positives[0], np.nan, 0, 0  # in half pairs
        for row in range(len(truth)):
            value = probabilities[row, label]
            if value < lowest or truth[row] == label or truth[row] < 0:
                continue
            if value != previous:
                below = _count_below(positives, value)
                lost_here, previous = 2 * below, value
                if below < count and positives[below] == value:
                    lost_here = below + _count_below(positives, np.nextafter(value, np.inf))
            lost += lost_here
        total += count - lost / (2 * (labelled - count))
    return total / labelled


@kernel
def _score_fold(
    probabilities: np.ndarray,
    truth: np.ndarray,
    prior: np.ndarray,
    confusion: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill `scores`, and `confusion`, whose last column counts unclassified rows."""
    n_classes = len(prior)
    support = np.zeros(n_classes, np.int64)
    chosen = np.zeros(n_classes + 1, np.int64)
    labelled = 0
    absolute = squared = surprise = 0.0
    for row, label in enumerate(truth):
        if label < 0:
            continue
        best, highest, row_absolute, row_squared = n_classes, 0.0, 0.0, 0.0
        for other in range(n_classes):
            probability = probabilities[row, other]
            if probability > highest:
                best, highest = other, probability
            error = probability - (other == label)
            row_absolute += abs(error)
            row_squared += error * error
        labelled += 1
        support[label] += 1
        chosen[best] += 1
        confusion[label, best] += 1
        surprise -= math.log(max(probabilities[row, label], SMALLEST_PROBABILITY))
        if best < n_classes:
            absolute += row_absolute
            squared += row_squared
    if labelled == 0:
        return

    classified = labelled - chosen[n_classes]
    prior_norm = 0.0
    for share in prior:
        prior_norm += share * share
    correct = chance = present = involved = 0
    prior_absolute = prior_squared = recall = f1 = 0.0
    for label in range(n_classes):
        hits, answered = confusion[label, label], support[label] - confusion[label, n_classes]
        correct += hits
        chance += answered * chosen[label]
        prior_absolute += answered * 2 * (1 - prior[label])
        prior_squared += answered * (prior_norm + 1 - 2 * prior[label])
        if support[label]:
            present += 1
            recall += hits / support[label]
        if support[label] + chosen[label]:
            involved += 1
            f1 += 2 * hits / (support[label] + chosen[label])
    pairs = classified * classified
    scores[0] = 100 * correct / labelled
    scores[1] = (correct * classified - chance) / (pairs - chance) if chance < pairs else 1.0
    scores[2] = absolute / n_classes / classified
    scores[3] = math.sqrt(squared / n_classes / classified)
    # Weka sums the prior's errors over classified rows, yet divides by all of them.
    scores[4] = 100 * scores[2] / (prior_absolute / n_classes / labelled)
    scores[5] = 100 * scores[3] / math.sqrt(prior_squared / n_classes / labelled)
    scores[6] = 100 * recall / present
    scores[7] = f1 / involved
    scores[8] = _weighted_auc(probabilities, truth, support)
    scores[9] = surprise / labelled


@kernel
def score_folds(
    probabilities: np.ndarray, y: np.ndarray, folds: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores of each fold, its non-zero confusion counts, and their bounds."""
    train_rows, train_bounds, test_rows, test_bounds = folds
    n_folds, n_classes = len(test_bounds) - 1, probabilities.shape[1]
    scores = np.full((n_folds, N_SCORES), np.nan)
    counts = np.empty((len(test_rows), 3), np.int32)
    count_bounds = np.zeros(n_folds + 1, np.int64)
    confusion = np.zeros((n_classes, n_classes + 1), np.int32)
    prior = np.empty(n_classes)
    truth = np.empty(len(test_rows), np.int32)
    for position, row in enumerate(test_rows):
        truth[position] = y[row]
    filled = 0
    for fold in range(n_folds):
        train = train_rows[train_bounds[fold] : train_bounds[fold + 1]]
        seen = np.zeros(n_classes, np.int64)
        for row in train:
            seen[y[row]] += 1
        for label in range(n_classes):
            prior[label] = (seen[label] + 1) / (len(train) + n_classes)
        start, stop = test_bounds[fold], test_bounds[fold + 1]
        _score_fold(probabilities[start:stop], truth[start:stop], prior, confusion, scores[fold])
        for label in range(n_classes):
            for answer in range(n_classes + 1):
                if confusion[label, answer]:
                    counts[filled, 0] = label
                    counts[filled, 1] = answer if answer < n_classes else -1
                    counts[filled, 2] = confusion[label, answer]
                    confusion[label, answer] = 0
                    filled += 1
        count_bounds[fold + 1] = filled
    return scores, counts[:filled], count_bounds
