"""The supervised filters, written for reading."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np


def entropy(counts):
    shares = np.array([count for count in counts if count > 1e-9])
    shares = shares / shares.sum()
    return float(-(shares * np.log2(shares)).sum())


def class_weights(rows):
    counts = Counter()
    for _, label, weight in rows:
        counts[label] += weight
    return list(counts.values())


def cuts(rows, better_encoding=False, kononenko=False):
    """`rows` are (value, class, weight), none missing."""
    middles = [(a + b) / 2 for a, b in pairwise(sorted({row[0] for row in rows}))]
    whole = class_weights(rows)
    if not middles or len(whole) == 1:
        return []

    def sides(cut):
        return [row for row in rows if row[0] <= cut], [row for row in rows if row[0] > cut]

    def after(cut):
        return sum(sum(side) * entropy(side) for side in map(class_weights, sides(cut))) / sum(
            whole
        )

    def length(counts):
        ways = math.lgamma(sum(counts) + len(whole)) - math.lgamma(len(whole))
        return (ways - sum(math.lgamma(count + 1) for count in counts)) / math.log(2)

    best = min(middles, key=lambda cut: round(after(cut), 12))
    parts = list(map(class_weights, sides(best)))
    naming = math.log2(len(middles) if better_encoding else len(rows) - 1)
    if kononenko:
        pays = length(whole) > naming + sum(map(length, parts))
    else:
        saved = len(whole) * entropy(whole) - sum(len(part) * entropy(part) for part in parts)
        price = naming + math.log2(3 ** len(whole) - 2) - saved
        pays = entropy(whole) - after(best) > price / sum(whole)
    if not pays:
        return []
    below, above = (cuts(side, better_encoding, kononenko) for side in sides(best))
    return [*below, best, *above]


def table(a, b, weights, missing_as_value):
    """Of two columns of whole numbers, in which -1 is missing."""
    counts = np.zeros((a.max() + 2, b.max() + 2))
    np.add.at(counts, (a, b), weights)
    if missing_as_value:
        return counts
    known, rows, columns = counts[:-1, :-1], counts[:-1].sum(axis=1), counts[:, :-1].sum(axis=0)
    return (
        known * (1 + counts[-1, -1] / known.sum())
        + np.outer(rows / rows.sum(), counts[-1, :-1])
        + np.outer(counts[:-1, -1], columns / columns.sum())
    )


def information(counts):
    return entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1)) - entropy(counts.ravel())


def symmetric_uncertainty(counts):
    return 2 * information(counts) / (entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1)))
