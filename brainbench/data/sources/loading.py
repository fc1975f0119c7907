"""From a file or a download to the dataset that a config's entry asks for."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brainbench.data import leaks
from brainbench.data.dataset import Dataset
from brainbench.data.readers import ReadOptions, Table, read_table, to_dataset
from brainbench.data.readers.table import positions
from brainbench.data.request import DatasetRequest
from brainbench.data.sources import columns, openml, roles, rows
from brainbench.data.sources.cache import Download
from brainbench.data.sources.catalog import Entry, OpenMLCopy, Recipe, Shape
from brainbench.data.sources.fixed_split import with_test_file
from brainbench.data.sources.network import FetchError, Network
from brainbench.errors import InputError

_LAST = -1


@dataclass(frozen=True)
class ResolvedRequest:
    """A config's entry, narrowed to one dataset."""

    request: DatasetRequest
    source: str
    test_file: Path | None
    keep_all: bool  # leaks and free text stay, as they do in a published benchmark
    entry: Entry | None = None


def from_file(resolved: ResolvedRequest, path: Path) -> Dataset:
    table = read_table(
        path, replace(ReadOptions.of(resolved.request), keep_strings=bool(resolved.entry))
    )
    target = resolved.request.target or (_LAST if resolved.entry else None)
    return _finish(resolved, _chosen(resolved, table, target))


def from_openml(resolved: ResolvedRequest, dataset_id: int, hosts: Network) -> Dataset:
    description = openml.fetch_dataset(dataset_id, hosts)
    request = replace(resolved.request, name=resolved.request.name or description.name)
    resolved = replace(resolved, request=request)
    target = request.target or _default_target(
        description, "Choose one with `target`, and `drop` the others."
    )
    wanted = ReadOptions.of(request)
    options = ReadOptions(drop=wanted.drop, nominal=wanted.nominal, keep=wanted.keep)
    # Where the config chooses columns, a misfit is most likely the config's.
    chooses = request.target or request.drop or request.nominal or wanted.keep
    with nullcontext() if chooses else _blaming(description.arff):
        dataset = _chosen(resolved, _openml_table(description, target, options), target)
    return _finish(resolved, dataset)


def from_openml_copy(resolved: ResolvedRequest, copy: OpenMLCopy, hosts: Network) -> Dataset:
    try:
        description = openml.fetch_dataset(copy.id, hosts)
        dataset = _prepared_copy(resolved, description, copy.recipe, hosts)
    except FetchError as error:
        if resolved.entry and resolved.entry.pinned and hosts.allowed:
            raise FetchError(f"{error} `--source pinned` does without OpenML.") from None
        raise
    return _finish(resolved, _adjusted(resolved, dataset))


def from_pinned(
    resolved: ResolvedRequest, recipe: Recipe, download: Download, hosts: Network
) -> Dataset:
    path = download.get(hosts)
    with _blaming(download):
        options = replace(ReadOptions(format="arff", trusted=True), **recipe.reading)
        dataset = _prepared(resolved, read_table(path, options), recipe)
    return _finish(resolved, _adjusted(resolved, dataset))


def _default_target(description: openml.Description, advice: str) -> str | None:
    if description.target and "," in description.target:
        raise FetchError(
            f"OpenML gives it a target of several columns ({description.target[:200]}), and "
            f"brainbench predicts one. {advice}"
        )
    return description.target


def _prepared_copy(
    resolved: ResolvedRequest, description: openml.Description, recipe: Recipe, hosts: Network
) -> Dataset:
    try:
        if recipe.target is None:
            target = _default_target(description, "The catalog's dataset has one.")
            recipe = replace(recipe, target=target)
        with _blaming(description.arff):
            table = _openml_table(description, recipe.target, ReadOptions(trusted=True))
            return _prepared(resolved, table, recipe)
    except FetchError:
        if hosts.allowed:
            openml.forget_description(description.id)
        raise


@contextmanager
def _blaming(download: Download) -> Iterator[None]:
    """What is wrong with a download is not the user's fault, and stops no other dataset."""
    try:
        yield
    except InputError as error:
        download.reject()
        raise FetchError(f"The download is refused. {error}") from None


def _openml_table(
    description: openml.Description, target: str | int | None, options: ReadOptions
) -> Table:
    table = read_table(description.arff.path, replace(options, keep_strings=True))
    unused = set(description.unused) - {target, *options.keep}
    table = table.without({at for at, each in enumerate(table.attributes) if each.name in unused})
    return replace(table, where=f"openml:{description.id}")


def _chosen(resolved: ResolvedRequest, table: Table, target: str | int | None) -> Dataset:
    """The dataset with the columns that the config's entry chooses."""
    request = resolved.request
    assert request.name
    return to_dataset(
        table, name=request.name, target=target, source=resolved.source, roles=request.role_columns
    )


def _prepared(resolved: ResolvedRequest, table: Table, recipe: Recipe) -> Dataset:
    """The paper's dataset, from a download."""
    if recipe.letters is not None:
        table = columns.spelled_out(table, recipe.letters)
    assert resolved.request.name
    target = _LAST if recipe.target is None else recipe.target
    dataset = to_dataset(table, name=resolved.request.name, target=target, source=resolved.source)
    if recipe.sample and recipe.sample < len(dataset.y):
        dataset = rows.stratified_sample(dataset, recipe.sample)
    _check_against(recipe, dataset)
    return dataset


def _check_against(recipe: Recipe, dataset: Dataset) -> None:
    sizes = np.bincount(dataset.y[dataset.y >= 0], minlength=1)
    expected = recipe.shape
    # Copies differ in whether they declare a class that has no rows.
    agree = np.count_nonzero(sizes) <= expected.classes <= dataset.n_classes
    classes = expected.classes if agree else dataset.n_classes
    found = Shape(len(dataset.y), len(dataset.attributes) + 1, classes)
    target = f"With the target {dataset.target.name!r}"
    if found != expected:
        raise InputError(f"{target} it has {found}, but the catalog's dataset has {expected}.")
    if recipe.majority not in (None, sizes.max()):
        raise InputError(
            f"{target} its largest class has {sizes.max():,} rows, but that of the catalog's "
            f"dataset has {recipe.majority:,}."
        )


def _adjusted(resolved: ResolvedRequest, dataset: Dataset) -> Dataset:
    """A catalog's dataset with the config's own choice of columns."""
    request = resolved.request
    if not (request.target or request.drop or request.role_columns):
        return dataset
    table = columns.table_of(dataset)
    table = table.without(positions(request.drop, table.file_columns, dataset.name, "drop"))
    chosen = _chosen(resolved, table, request.target or dataset.target.name)
    return replace(chosen, file_rows=dataset.file_rows)


def _finish(resolved: ResolvedRequest, dataset: Dataset) -> Dataset:
    if resolved.test_file:
        dataset = with_test_file(dataset, resolved.test_file, resolved.request)
    if entry := resolved.entry:
        dataset = replace(dataset, notes=entry.notes + dataset.notes, same_as=entry.same_as)
    dataset = roles.assigned(rows.split(dataset, resolved.request), resolved.request)
    return leaks.checked(dataset, resolved.request, keep_all=resolved.keep_all)
