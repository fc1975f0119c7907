"""Joining a test file to its training data, by the names of columns and categories."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.data.readers import ReadOptions, read_table
from brainbench.data.request import DatasetRequest
from brainbench.data.sources.columns import number_in, recoded
from brainbench.errors import InputError


def with_test_file(train: Dataset, path: Path, request: DatasetRequest) -> Dataset:
    # Which columns count, and as what, is the training file's decision alone.
    options = replace(ReadOptions.of(request), member=None, drop=(), keep_strings=True)
    if options.nominal != "all":
        unused = set(request.drop)
        options = replace(options, nominal=[name for name in options.nominal if name not in unused])
    table = read_table(path, options)
    found = {each.name: (each, table.values[:, at]) for at, each in enumerate(table.attributes)}
    for attribute in (*train.attributes, train.target):
        if table.sparse and attribute.name.startswith("feature"):
            found.setdefault(
                attribute.name, (Attribute(attribute.name), np.zeros(len(table.values)))
            )
        if attribute.name not in found:
            raise InputError(
                f"{path}: there is no column {attribute.name!r}, which {train.source} has. "
                "Give both files the same column names."
            )
    X = np.empty((len(train.y) + len(table.values), len(train.attributes)))
    X[: len(train.y)] = train.X
    attributes, notes = list(train.attributes), []
    for position, attribute in enumerate(train.attributes):
        if attribute.values is None:
            X[len(train.y) :, position] = _numbers(*found[attribute.name], path)
            continue
        codes, labels = _labels(*found[attribute.name], attribute)
        known = set(attribute.values)
        unseen = [label for label in labels if label not in known]
        if attribute.name in request.role_columns.values():  # new groups and times are expected
            attributes[position] = replace(attribute, values=(*attribute.values, *unseen))
        elif unseen:
            notes.append(f"Only the test rows have {_some(unseen)} as {attribute.name!r}: missing.")
        X[len(train.y) :, position] = recoded(codes, labels, attributes[position])
    target, y, class_notes = _classes(train, *found[train.target.name], path)
    return replace(
        train,
        X=X,
        y=np.concatenate([train.y, y]),
        attributes=tuple(attributes),
        target=target,
        source=f"{train.source}, tested on {path}",
        notes=(*train.notes, *notes, *class_notes),
        test_start=len(train.y),
        file_rows=np.concatenate([train.row_numbers, np.arange(1, len(y) + 1)]),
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
    labels = [column.values[int(each)] if column.values else f"{each:.15g}" for each in distinct]
    # The test file may write 1.0 for the training file's 1.
    known = set(trained.values or ())
    spelling = {number_in(value): value for value in reversed(trained.values or ())}
    return codes, [
        each if each in known else spelling.get(number_in(each), each) for each in labels
    ]


def _numbers(column: Attribute, values: np.ndarray, path: Path) -> np.ndarray:
    if column.values is None:
        return values
    codes, labels = _labels(column, values, column)
    if words := [label for label in labels if not math.isfinite(number_in(label))]:
        raise InputError(
            f"{path}: column {column.name!r} has {_some(words)}, but in the training file it "
            "holds numbers. Write a missing value as ?."
        )
    return np.array([*map(number_in, labels), np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _some(labels: list[str]) -> str:
    return ", ".join(map(repr, labels[:3])) + (", ..." if len(labels) > 3 else "")
