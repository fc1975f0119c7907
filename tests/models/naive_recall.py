"""The Recall Network and its boosting, written the slow and obvious way."""

import sys
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import combinations, pairwise

import numpy as np


def quicksort(rows, key, left, right):
    def order(one, other):
        if key[rows[one]] > key[rows[other]]:
            rows[one], rows[other] = rows[other], rows[one]

    if right <= left:
        return
    centre = (left + right) // 2
    for one, other in ((left, centre), (left, right), (centre, right)):
        order(one, other)
    if right - left < 3:
        return
    rows[centre], rows[right - 1] = rows[right - 1], rows[centre]
    pivot, up, down = key[rows[right - 1]], left + 1, right - 2
    while True:
        while key[rows[up]] < pivot:
            up += 1
        while key[rows[down]] > pivot:
            down -= 1
        if up >= down:
            break
        rows[up], rows[down] = rows[down], rows[up]
        up, down = up + 1, down - 1
    rows[up], rows[right - 1] = rows[right - 1], rows[up]
    quicksort(rows, key, left, up - 1)
    quicksort(rows, key, up + 1, right)


def rounded(value):
    with localcontext(prec=400):
        return float(Decimal(value).quantize(Decimal("0.00001"), ROUND_HALF_UP))


def centres(values, labels, n_classes, min_bucket, always_round):
    found, end, previous = [values[0]], 0, None
    while end < len(values):
        start, end = end, end + 1
        while end < len(values) and labels[start:end].count(labels[end - 1]) < min_bucket:
            end += 1
        label = labels[end - 1]
        while end < len(values) and labels[end] == label:
            end += 1
        while end < len(values) and values[end] == values[end - 1]:
            end += 1
        counts = np.bincount(labels[start:end], minlength=n_classes)
        if previous is None or counts[previous] < counts.max():
            if previous is not None:
                found.append((values[start - 1] + values[start]) / 2)
            previous = label if counts[label] == counts.max() else counts.argmax()
    exact = sorted({*found, values[-1]})
    kept = sorted({rounded(value) for value in exact})
    return kept if always_round or 2 * len(kept) > len(exact) else exact


def recall(
    dataset, train, test, min_bucket=6, votes="shares", edges="adjacent", absolute_tolerance=False
):
    X, y, n_classes = dataset.X, dataset.y, dataset.n_classes
    nodes, rows = X.copy(), list(train)
    for layer in np.flatnonzero(dataset.levels == 0):
        column = X[:, layer]
        quicksort(rows, np.nan_to_num(column, nan=sys.float_info.max), 0, len(rows) - 1)
        known = [row for row in rows if not np.isnan(column[row])]
        values, labels = column[known].tolist(), y[known].tolist()
        found = centres(values, labels, n_classes, min_bucket, absolute_tolerance)
        nearest = abs(column[:, None] - found).argmin(axis=1)
        nodes[:, layer] = np.where(np.isnan(column), np.nan, nearest)
    layers = range(X.shape[1])
    pairs = list(combinations(layers, 2) if edges == "all" else pairwise(layers)) or [(0, 0)]
    answers = []
    for row in test:
        total = np.zeros(n_classes)
        for pair in pairs:
            alike = (nodes[train][:, pair] == nodes[row, pair]).all(axis=1)
            counts = np.bincount(y[train][alike], minlength=n_classes)
            total += counts / max(counts.sum(), 1) if votes == "shares" else counts
        total = total if total.any() else np.bincount(y[train], minlength=n_classes)
        answers.append(total / total.sum())
    return np.array(answers)


def boosted_votes(edges_by_step, labels, prior, rate, ridge):
    """The mean votes of four members, of which member m learns from the rows r with r % 4 != m."""
    truth = np.eye(len(prior))[labels]
    scores = np.tile(np.log(prior), (4, len(labels), 1))
    for edges, n_edges in edges_by_step:
        votes = np.zeros((4, n_edges, len(prior)))
        for member in range(4):
            belief = np.exp(scores[member]) / np.exp(scores[member]).sum(axis=1, keepdims=True)
            taken = np.eye(n_edges)[edges].T * (np.arange(len(labels)) % 4 != member)
            step = taken @ (truth - belief) / (taken @ (belief * (1 - belief)) + ridge)
            votes[member] = np.clip(rate * step, -1, 1)
            scores[member] += votes[member][edges]
        yield votes.mean(axis=0)
