"""Choosing the target column, and checking that it and the others make a fair task."""

from collections.abc import Mapping

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.data.readers.table import Table, as_categories, positions, shown
from brainbench.errors import InputError

MAX_NUMBERED_CLASSES = 30  # more whole numbers than these are taken for a quantity
_TARGET_NAMES = ("class", "target", "label")
_FEWEST_FOR_ID = 20  # in fewer rows, distinct values are no sign of an id


def to_dataset(
    table: Table,
    *,
    name: str,
    target: str | int | None,
    source: str,
    roles: Mapping[str, str] | None = None,
) -> Dataset:
    """`roles` holds the columns that cannot be the target, by the key that names each."""
    where, roles = table.where or source, roles or {}
    free = [at for at, each in enumerate(table.attributes) if each.name not in roles.values()]
    if len(free) < 2:
        raise InputError(
            f"{where}: a dataset needs a target and at least one more column, but this has "
            f"{len(free)} in use. Check `separator` and `drop`."
        )
    at = (
        _usual_target(table, free, where) if target is None else _given_target(table, target, where)
    )
    chosen, codes = table.attributes[at], table.values[:, at]
    for key, column in roles.items():
        if _given_column(table, key, column, where) == at:
            raise InputError(f"{where}: `{key}` names the target, {shown(column)}. Name another.")
    notes = list(table.notes)
    guessed = target is None and not table.targets
    if guessed and at != free[-1]:
        notes.append(f"The target is {shown(chosen.name)}, for its name, not the last column.")
    elif guessed and chosen.name.lower() not in _TARGET_NAMES:
        notes += [
            f"The target is the last column, {shown(chosen.name)}, not {shown(other.name)}."
            for other in table.attributes
            if other.name.lower() in _TARGET_NAMES
        ]
    if chosen.name in table.doubts:
        raise InputError(f"{where}, {table.doubts[chosen.name]}")
    notes += [f"At {doubt}" for doubt in table.doubts.values()]
    if chosen.values is None:
        if not table.trusted and not _could_be_classes(codes):
            raise InputError(
                f"{where}: the target {shown(chosen.name)} is numeric and looks continuous, but "
                "brainbench compares classifiers. Name the class column with `target`, or list "
                "this one under `nominal` if its numbers are classes."
            )
        chosen, codes = as_categories(chosen.name, codes)
        if not table.trusted:
            count = len(chosen.values or ())
            notes.append(f"The {count} numbers in {shown(chosen.name)} are taken as classes.")
    y = np.nan_to_num(codes, nan=-1).astype(np.int32)
    notes += _check_classes(chosen, y, where, trusted=table.trusted)
    if guessed and not table.trusted:
        _refuse_names(chosen, y, where)
    X = np.ascontiguousarray(np.delete(table.values, at, axis=1))
    attributes = table.attributes[:at] + table.attributes[at + 1 :]
    return Dataset(name, X, y, attributes, chosen, source, tuple(notes))


def _given_target(table: Table, target: str | int, where: str) -> int:
    if isinstance(target, int) and target >= 0 and table.file_columns:
        (in_file,) = positions([target], table.file_columns, where, "target")
        target = table.file_columns[in_file]
    return _given_column(table, "target", target, where)


def _given_column(table: Table, key: str, column: str | int, where: str) -> int:
    names = [attribute.name for attribute in table.attributes]
    if column in table.file_columns and column not in names:
        raise InputError(
            f"{where}: the {key} {column!r} is left out. Take it out of `drop`, or list it "
            "under `nominal` if it is a string attribute."
        )
    return positions([column], names, where, key).pop()


def _usual_target(table: Table, free: list[int], where: str) -> int:
    if len(table.targets) > 1:
        raise InputError(
            f"{where}: the file has several targets ({', '.join(map(shown, table.targets))}). "
            "Name one with `target`, and list the others under `drop`."
        )
    if table.targets:
        return _given_column(table, "target", table.targets[0], where)
    named = [
        at
        for at in free
        if (attribute := table.attributes[at]).name.lower() in _TARGET_NAMES
        and (attribute.values or (not table.declared and _could_be_classes(table.values[:, at])))
    ]
    if len(named) == 1:
        return named[0]
    with_role = {each.name for each in table.attributes[free[-1] + 1 :]}
    last = [name for name in table.file_columns if name not in with_role][-1:]
    for name in table.left_out:
        if not named and (name.lower() in _TARGET_NAMES or name in last):
            raise InputError(
                f"{where}: {shown(name)} would be the target, but it is a string attribute. "
                "List it under `nominal` to use it, or name another `target`."
            )
    return free[-1]


def _could_be_classes(numbers: np.ndarray) -> bool:
    present = numbers[~np.isnan(numbers)]
    distinct = np.unique(present)
    most = min(MAX_NUMBERED_CLASSES, max(3, len(present) // 3))
    numbered = len(distinct) <= len(present) // 10 and np.all(np.diff(distinct) == 1)
    counted_from_start = numbered and distinct[:1].tolist() in ([0], [1])
    return bool(np.all(distinct % 1 == 0) and (len(distinct) <= most or counted_from_start))


def _check_classes(target: Attribute, y: np.ndarray, where: str, *, trusted: bool) -> list[str]:
    """Refuse a target with nothing to learn, and give notices about one that will do."""
    counts = np.bincount(y[y >= 0])
    found, name = np.flatnonzero(counts), shown(target.name)
    advice = "Name the class column with `target`."
    if not len(found):
        raise InputError(f"{where}: no row has a value for the target {name}. {advice}")
    if len(found) == 1 and not trusted:
        only = shown((target.values or ())[found[0]])
        raise InputError(f"{where}: every row has the class {only} in {name}. {advice}")
    if len(found) >= _FEWEST_FOR_ID and counts.max() == 1 and not trusted:
        raise InputError(f"{where}: every row has its own value in the target {name}. {advice}")
    if unlabelled := np.count_nonzero(y < 0):
        return [f"Rows without a class are neither learned from nor scored: {unlabelled:,}."]
    return []


def _refuse_names(target: Attribute, y: np.ndarray, where: str) -> None:
    """A column that is the target only by its place may well hold names or ids."""
    counts = np.bincount(y[y >= 0])
    classes, rows = np.count_nonzero(counts), counts.sum()
    if rows >= _FEWEST_FOR_ID // 2 and classes > rows * 2 / 3:
        raise InputError(
            f"{where}: {shown(target.name)} would be the target, but it has {classes:,} classes in "
            f"{rows:,} rows, as names or ids do. Name the class column with `target`, even if it "
            "is this one."
        )
