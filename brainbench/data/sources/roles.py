"""Giving columns and classes the roles that a config's entry names: group, time and positive."""

from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Dataset, Role
from brainbench.data.readers.dates import read_dates
from brainbench.data.readers.table import shown
from brainbench.data.request import DatasetRequest
from brainbench.data.sources.columns import number_in
from brainbench.errors import InputError, suggest


def assigned(dataset: Dataset, request: DatasetRequest) -> Dataset:
    """The dataset with its roles, and without the attributes that took one."""
    positive = None if request.positive is None else _positive(dataset, request.positive)
    group = _group(dataset, request.group) if request.group else None
    time = _time(dataset, request.time) if request.time else None
    dataset = dataset.without(request.role_columns.values())
    return replace(dataset, group=group, time=time, positive=positive)


def _positive(dataset: Dataset, positive: str) -> str:
    found = [dataset.classes[code] for code in np.unique(dataset.y[dataset.y >= 0])]
    if positive not in found and positive in ("true", "false"):  # YAML loses their spelling
        positive = next((name for name in found if name.lower() == positive), positive)
    if positive not in found:
        raise InputError(
            f"{dataset.source}: `positive` is {shown(positive)}, but no row has that class in "
            f"{shown(dataset.target.name)}. {suggest(positive, found)}"
        )
    return positive


def _group(dataset: Dataset, name: str) -> Role:
    codes, labels = _column(dataset, "group", name)
    if (start := dataset.test_start) and len(both := np.intersect1d(codes[:start], codes[start:])):
        example = shown(labels[int(both[0])]) if labels else f"{both[0]:.15g}"
        raise InputError(
            f"{dataset.source}: the `group` {shown(name)} has values in both the training and the "
            f"test rows ({len(both):,}, such as {example}). Put each group on one side of the "
            "split, or leave out `test` to have folds drawn by group."
        )
    return Role(name, codes)


def _time(dataset: Dataset, name: str) -> Role:
    times, labels = _column(dataset, "time", name)
    if labels:
        codes, rows = np.unique(times.astype(np.intp), return_inverse=True)
        times = _times([labels[code] for code in codes], name, dataset.source)[rows]
    if (start := dataset.test_start) and times[:start].max() > times[start:].min():
        latest, earliest = dataset.row_numbers[
            [times[:start].argmax(), start + times[start:].argmin()]
        ]
        raise InputError(
            f"{dataset.source}: by the `time` {shown(name)}, training row {latest:,} is later than "
            f"test row {earliest:,}. Train on earlier rows only, or leave out `test` to have folds "
            "drawn by time."
        )
    return Role(name, times)


def _times(labels: list[str], name: str, where: str) -> np.ndarray:
    """Times that the file holds as text."""
    dates = read_dates(labels)
    times = np.array([dates[label] if dates else number_in(label) for label in labels], float)
    unread = [label for label, time in zip(labels, times, strict=True) if not np.isfinite(time)]
    if unread:
        example = next((label for label in unread if not read_dates([label])), unread[0])
        raise InputError(
            f"{where}: the `time` {shown(name)} holds text such as {shown(example)}. Write every "
            "time as a number, or as 2024-12-31 or 2024-12-31 23:59:00."
        )
    return times


def _column(dataset: Dataset, key: str, name: str) -> tuple[np.ndarray, tuple[str, ...] | None]:
    at = [each.name for each in dataset.attributes].index(name)
    values = dataset.X[:, at].copy()
    if len(missing := np.flatnonzero(np.isnan(values))):
        in_test = dataset.test_start is not None and missing[0] >= dataset.test_start
        raise InputError(
            f"{dataset.source}: the `{key}` {shown(name)} has no value in "
            f"{'test' if in_test else 'data'} row {dataset.row_numbers[missing[0]]:,} "
            f"(rows without one: {len(missing):,}). Fill it in, or remove those rows."
        )
    return values, dataset.attributes[at].values
