"""The target under another name: recoded, with classes merged, or with classes split."""

import math

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.data.leaks import names
from brainbench.data.leaks.column import Column, Leak, words
from brainbench.data.readers.table import shown

# How many more values than classes a copy may have, if it is text and if it is numbers.
_MOST_CATEGORIES, _MOST_GRADES = 1000, 6
_SLIPS = 0.01  # the share of a blind guess's errors that a copy may have
# In a small table a real trait may follow the class without exception, as milk does mammals.
_ROWS_FOR_PROOF = 200
_ANSWERS = {"yes", "true", "false", "low", "medium", "high"}  # which unrelated columns share


def copy_of_target(column: Column) -> Leak | None:
    most = _MOST_CATEGORIES if column.labels else _MOST_GRADES
    if column.coverage < 0.5 or not 2 <= len(column.distinct) <= column.dataset.n_classes + most:
        return None
    table = column.crosstab
    tells_class, follows_class = _determines(table), _determines(table.T)
    if not (tells_class or follows_class) or _may_be_chance(table, column) or _is_measured(column):
        return None
    if tells_class and follows_class:
        how = "each of its values stands for one class"
    elif not (_is_named_alike(column) or _is_proven(table, column.dataset)):
        return None
    elif follows_class:
        how = f"it merges the {table.shape[1]} classes into {len(table)} values"
    elif _has_subclasses(column):
        how = f"it splits the {table.shape[1]} classes into {len(table)} values"
    else:
        return None
    evidence = (
        f"is the target {shown(column.dataset.target.name)} under another name: {how}, in "
        f"{table.max(axis=int(tells_class)).sum():,} of {table.sum():,} rows"
    )
    return Leak(column.name, evidence, ("drop",) if follows_class else ("drop", "group"))


def _determines(table: np.ndarray) -> bool:
    """Whether a count's row in the table tells its column, by Goodman and Kruskal's lambda."""
    blind_errors = table.sum() - table.sum(axis=0).max()
    return bool(blind_errors and table.sum() - table.max(axis=1).sum() <= _SLIPS * blind_errors)


def _may_be_chance(table: np.ndarray, column: Column) -> bool:
    """Whether one of so many columns might match a rare class by luck."""
    counts = table.sum(axis=int(len(table) < table.shape[1]))
    evidence = _information(counts) - max(table.shape) * math.log(len(counts))
    return bool(evidence < math.log(10_000 * len(column.dataset.attributes)))


def _information(counts: np.ndarray) -> float:
    return -counts @ np.log(counts / counts.sum())


def _is_named_alike(column: Column) -> bool:
    """By the column's name, or by its values, as `red oak` is like the class `oak`."""
    classes = [words(label) for label in column.dataset.classes]
    target = words(column.dataset.target.name)
    if names.suggests_target(column.words, target) or (column.words and column.words in classes):
        return True
    theirs = {word for label in classes for word in label if len(word) > 2} - _ANSWERS
    alike = [not theirs.isdisjoint(words(label)) for label in column.labels or ()]
    return sum(alike) > 0.75 * len(alike)


def _is_measured(column: Column) -> bool:
    """As each car park's capacity is. Codes are evenly spaced or of one length, or named so."""
    if column.labels or len(column.distinct) <= _MOST_GRADES or _is_named_alike(column):
        return False
    steps = np.diff(column.distinct)
    lengths = {len(f"{value:.0f}") for value in column.distinct}
    are_codes = np.median(steps) < 1.2 * steps.min() or (column.is_whole and len(lengths) == 1)
    return not (are_codes or names.suggests_row_id(column.words, is_in_order=False))


def _is_proven(table: np.ndarray, dataset: Dataset) -> bool:
    """A trait of one or two classes among many is no copy, however many rows it holds in."""
    tells_much = _information(table.sum(axis=1)) >= 0.25 * _information(table.sum(axis=0))
    return tells_much and table.sum() * (1 - dataset.duplicate_share()) >= _ROWS_FOR_PROOF


def _has_subclasses(column: Column) -> bool:
    """Not so for a number with a threshold, which is a measurement, nor for a subject's id."""
    if not column.labels:
        return column.is_whole and _is_named_alike(column)
    group = column.dataset.group
    cases = len(np.unique(group.values)) if group else len(column.rows)
    return len(column.distinct) * 5 <= cases
