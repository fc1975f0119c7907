"""Kernels of OneR."""

from typing import Any, NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.search import count_up_to
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.learner import Batch
from brainbench.models.weka.tally import Bins, Tally, count_training_rows, split_bins
from brainbench.resampling.folds import Folds


class Settings(NamedTuple):
    levels: np.ndarray
    n_classes: int
    min_bucket: int


class Rule(NamedTuple):
    """Values from `cuts[i - 1]` up to but excluding `cuts[i]` get `labels[i]`."""

    attribute: int
    cuts: np.ndarray
    labels: np.ndarray
    missing_label: int
    correct: int  # training rows; -1 if the attribute offers no rule


@inlined
def _standing(count: int, label: int) -> Any:
    """A class and its count as one number, whose maximum is the first most common class."""
    return (np.int64(count) << 32) - label


@inlined
def _count_and_label(standing: int) -> tuple[int, int]:
    label = -standing & 0xFFFFFFFF
    return (standing + label) >> 32, label


@inlined
def _next_value(bins: Bins, start: int) -> tuple[int, int]:
    """Where the bins of the value at `start` end, and the standing of its most common class."""
    stop, leader = start, 0
    while stop < len(bins.values) and not bins.values[np.uint64(stop)] > bins.values[start]:
        place = np.uint64(stop)
        leader = max(leader, _standing(bins.counts[place], bins.labels[place]))
        stop += 1
    return stop, leader


@inner
def _nominal_rule(bins: Bins, n_values: int, draft: Rule) -> tuple[int, int]:
    """Write the rule into `draft`. Return its number of cuts, and of rows that it gets right."""
    for value in range(n_values):
        draft.cuts[value], draft.labels[value] = value + 0.5, 0
    start = correct = 0
    while start < len(bins.values):
        stop, leader = _next_value(bins, start)
        count, draft.labels[np.int64(bins.values[start])] = _count_and_label(leader)
        correct += count
        start = stop
    return n_values - 1, correct


@inner
def _numeric_rule(bins: Bins, min_bucket: int, bucket: np.ndarray, draft: Rule) -> tuple[int, int]:
    """As `_nominal_rule`. `bucket` is room for the class counts of the open bucket."""
    start = correct = closed = top = 0
    top_count = top_label = 0
    previous = np.nan
    for label in range(len(bucket)):
        bucket[label] = 0
    while start < len(bins.values):
        stop, leader = _next_value(bins, start)
        if leader > 0:
            value = bins.values[start]
            if top_count >= min_bucket and _count_and_label(leader)[1] != top_label:
                closed -= closed > 0 and draft.labels[closed - 1] == top_label  # join the two
                draft.cuts[closed], draft.labels[closed] = previous / 2 + value / 2, top_label
                closed += 1
                correct += top_count
                top = 0
                for label in range(len(bucket)):
                    bucket[label] = 0
            for place in range(np.uint64(start), np.uint64(stop)):
                member = np.uint32(bins.labels[place])
                bucket[member] += bins.counts[place]
                top = max(top, _standing(bucket[member], member))
            top_count, top_label = _count_and_label(top)
            previous = value
        start = stop
    closed -= closed > 0 and draft.labels[closed - 1] == top_label
    draft.labels[closed] = top_label
    return closed, correct + top_count


@inner
def _offer(
    both: tuple[Bins, Bins], attribute: int, settings: Settings, bucket: np.ndarray, draft: Rule
) -> Rule:
    """The best rule on one attribute. Its arrays are views of `draft`'s."""
    bins, missing = both
    missing_correct, missing_label = _count_and_label(_next_value(missing, 0)[1])
    if settings.levels[attribute]:
        n_cuts, correct = _nominal_rule(bins, settings.levels[attribute], draft)
    else:
        n_cuts, correct = _numeric_rule(bins, settings.min_bucket, bucket, draft)
        if correct == 0:  # no known value: it is chosen only if every attribute is like it
            draft.labels[0], correct = missing_label, -1 - missing_correct
    cuts, labels = draft.cuts[:n_cuts], draft.labels[: n_cuts + 1]
    return Rule(attribute, cuts, labels, missing_label, correct + missing_correct)


@kernel
def fit(tally: Tally, rows: np.ndarray, settings: Settings) -> Rule:
    counts = count_training_rows(tally, rows)
    room = len(rows) // settings.min_bucket + 1
    for n_values in settings.levels:
        room = max(room, n_values)
    draft = Rule(0, np.empty(room), np.empty(room, np.int32), 0, -2)
    bucket = np.empty(settings.n_classes, np.int32)
    best = draft
    for attribute in range(len(settings.levels)):
        rule = _offer(split_bins(tally, counts, attribute), attribute, settings, bucket, draft)
        if rule.correct > best.correct:
            best = Rule(attribute, rule.cuts.copy(), rule.labels.copy(), *rule[3:])
    return best


@inner
def predict(rule: Rule, X: np.ndarray, rows: np.ndarray, probabilities: np.ndarray) -> None:
    """Mark each row's class in `probabilities`, which starts as zeros."""
    for position, row in enumerate(rows):
        value = X[row, rule.attribute]
        interval = count_up_to(rule.cuts, value)
        label = rule.missing_label if np.isnan(value) else rule.labels[interval]
        probabilities[position, label] = 1


@kernel
def predict_folds(
    tally: Tally, X: np.ndarray, settings: Settings, folds: Folds, results: Batch
) -> None:
    started = cpu_seconds()
    for fold in range(len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        rule = fit(tally, train, settings)
        fitted = cpu_seconds()
        predict(rule, X, test, probabilities)
        started = close_fold(results, fold, started, fitted)
