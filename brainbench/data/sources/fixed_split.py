"""Joining a test file to its training data, by the names of columns and categories."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.data.readers import ReadOptions, read_table
from brainbench.data.sources.columns import recoded
from brainbench.errors import InputError


def with_test_file(train: Dataset, path: Path, options: ReadOptions) -> Dataset:
    # Which columns count, and as what, is the training file's decision alone.
    table = read_table(path, replace(options, member=None, drop=(), nominal=(), keep_strings=True))
    found = {each.name: (each, table.values[:, at]) for at, each in enumerate(table.attributes)}
    for attribute in (*train.attributes, train.target):
        if attribute.name not in found:
            raise InputError(
                f"{path}: there is no column {attribute.name!r}, which {train.source} has. "
                "Give both files the same column names."
            )
    X = np.empty((len(train.y) + len(table.values), len(train.attributes)))
    X[: len(train.y)] = train.X
    notes = []
    for position, attribute in enumerate(train.attributes):
        if attribute.values is None:
            X[len(train.y) :, position] = _numbers(*found[attribute.name], path)
            continue
        codes, labels = _labels(*found[attribute.name], attribute)
        X[len(train.y) :, position] = recoded(codes, labels, attribute)
        if unseen := [label for label in labels if label not in attribute.values]:
            notes.append(f"Only the test rows have {_some(unseen)} as {attribute.name!r}: missing.")
    target, y, class_notes = _classes(train, *found[train.target.name], path)
    return replace(
        train,
        X=X,
        y=np.concatenate([train.y, y]),
        target=target,
        source=f"{train.source}, tested on {path}",
        notes=(*train.notes, *notes, *class_notes),
        test_start=len(train.y),
    )


def _classes(
    train: Dataset, column: Attribute, values: np.ndarray, path: Path
) -> tuple[Attribute, np.ndarray, list[str]]:
    codes, labels = _labels(column, values, train.target)
    unseen = [label for label in labels if label not in train.classes]
    if labels and unseen == labels:
        raise InputError(
            f"{path}: none of its classes ({_some(labels)}) is one of the training file's "
            f"({_some(list(train.classes))}). Spell them alike in both files."
        )
    target = replace(train.target, values=(*train.classes, *unseen))
    y = np.nan_to_num(recoded(codes, labels, target), nan=-1).astype(np.int32)
    return target, y, [f"Only the test rows have the class {_some(unseen)}."] if unseen else []


def _labels(
    column: Attribute, values: np.ndarray, trained: Attribute
) -> tuple[np.ndarray, list[str]]:
    """The labels that occur in a test column, and each row's position among them."""
    present = ~np.isnan(values)
    codes = np.full(len(values), np.nan)
    distinct, codes[present] = np.unique(values[present], return_inverse=True)
    if column.values is not None:
        return codes, [column.values[int(code)] for code in distinct]
    # The test rows happen to hold only those categories that look like numbers.
    spelling = {_number(value): value for value in reversed(trained.values or ())}
    return codes, [spelling.get(number, f"{number:.15g}") for number in distinct]


def _numbers(column: Attribute, values: np.ndarray, path: Path) -> np.ndarray:
    if column.values is None:
        return values
    codes, labels = _labels(column, values, column)
    if words := [label for label in labels if not math.isfinite(_number(label))]:
        raise InputError(
            f"{path}: column {column.name!r} has {_some(words)}, but in the training file it "
            "holds numbers. Write a missing value as ?."
        )
    return np.array([*map(_number, labels), np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _some(labels: list[str]) -> str:
    return ", ".join(map(repr, labels[:3])) + (", ..." if len(labels) > 3 else "")
