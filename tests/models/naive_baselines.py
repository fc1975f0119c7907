"""Slow, obvious OneR, naive Bayes and IBk. Each maps training and test rows to probabilities."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import ndtr


def _numeric_rule(values, y, n_classes, min_bucket):
    buckets = []  # class counts, lowest value, highest value
    for value in np.unique(values):
        counts = np.bincount(y[values == value], minlength=n_classes)
        open_counts = buckets[-1][0] if buckets else None
        if buckets and (open_counts.max() < min_bucket or open_counts.argmax() == counts.argmax()):
            buckets[-1] = open_counts + counts, buckets[-1][1], value
        else:
            buckets.append((counts, value, value))
    cuts = [(low[2] + high[1]) / 2 for low, high in pairwise(buckets)]
    return [bucket[0] for bucket in buckets], cuts


def one_r(X, y, levels, n_classes, tests, min_bucket=6):
    best_score, answers = -1, [np.bincount(y).argmax()] * len(tests)
    for column, asked, n_values in zip(X.T, tests.T, levels, strict=True):
        known = ~np.isnan(column)
        if n_values:
            groups = [np.bincount(y[column == v], minlength=n_classes) for v in range(n_values)]
            cuts = range(1, n_values)
        elif known.any():
            groups, cuts = _numeric_rule(column[known], y[known], n_classes, min_bucket)
        else:
            continue
        groups.append(np.bincount(y[~known], minlength=n_classes))
        score = sum(counts.max() for counts in groups)
        if score > best_score:
            places = [-1 if np.isnan(v) else sum(v >= cut for cut in cuts) for v in asked]
            best_score, answers = score, [groups[place].argmax() for place in places]
    return np.eye(n_classes)[answers]


def _normal_factors(own, asked, precision):
    own, asked = (np.rint(values / precision) * precision for values in (own, asked))
    mean, deviation = (own.mean(), own.std()) if len(own) else (0, 0)
    deviation = max(deviation, precision / 6)
    upper, lower = (ndtr((asked - mean + side * precision / 2) / deviation) for side in (1, -1))
    return (upper - lower) / precision


def naive_bayes(X, y, levels, n_classes, tests):
    logs = np.tile(np.log(np.bincount(y, minlength=n_classes) + 1), (len(tests), 1))
    for column, asked, n_values in zip(X.T, tests.T, levels, strict=True):
        known = ~np.isnan(column)
        gaps = np.diff(np.unique(column[known]))
        for label in range(n_classes):
            own = column[known & (y == label)]
            if n_values:
                factors = ((own == asked[:, None]).sum(axis=1) + 1) / (len(own) + n_values)
            else:
                precision = np.cumsum(gaps)[-1] / len(gaps) if len(gaps) else 0.01
                factors = _normal_factors(own, asked, precision)
            logs[:, label] += np.where(np.isnan(asked), 0, np.log(np.fmax(factors, 1e-75)))
    products = np.exp(logs - logs.max(axis=1, keepdims=True))
    return products / products.sum(axis=1, keepdims=True)


def _differences(column, asked, seen):
    low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
    stored, asked = ((v - low) / (high - low) if high > low else v * 0 for v in (column, asked))
    known = np.where(np.isnan(stored), asked, stored)
    farthest = np.where(np.isnan(known), 1, np.maximum(known, 1 - known))
    return np.where(np.isnan(stored - asked), farthest, stored - asked)


def knn(X, y, levels, n_classes, tests, k=1, weighting="uniform", widen_ranges=False):
    answers = np.full((len(tests), n_classes), 1 / len(y))
    for position, row in enumerate(tests):
        seen = np.vstack([X, tests[: position + 1]]) if widen_ranges else X
        squares = np.zeros(len(y))
        for column, asked, n_values, values in zip(X.T, row, levels, seen.T, strict=True):
            squares += column != asked if n_values else _differences(column, asked, values) ** 2
        for other in np.flatnonzero(squares <= np.sort(squares)[:k][-1]):
            distance = math.sqrt(squares[other] / len(row))
            weights = {"inverse": 1 / (distance + 0.001), "similarity": max(1 - distance, 0)}
            answers[position, y[other]] += weights.get(weighting, 1)
    return answers / answers.sum(axis=1, keepdims=True)
