"""From a file or a download to the dataset that a config's entry asks for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path

from brainbench.data.dataset import Dataset
from brainbench.data.readers import ReadOptions, Table, read_table, to_dataset
from brainbench.data.request import DatasetRequest
from brainbench.data.sources import columns, openml, rows
from brainbench.data.sources.cache import Download
from brainbench.data.sources.catalog import Entry, OpenMLCopy, Recipe, Shape
from brainbench.data.sources.fixed_split import with_test_file
from brainbench.data.sources.network import FetchError, Network
from brainbench.errors import InputError

_LAST = -1


@dataclass(frozen=True)
class Wish:
    """A config's entry, narrowed to one dataset."""

    request: DatasetRequest
    source: str
    test_file: Path | None
    entry: Entry | None = None


def from_file(wish: Wish, path: Path) -> Dataset:
    table = read_table(path, _read_options(wish.request))
    target = wish.request.target or (_LAST if wish.entry else None)
    return _finish(wish, _dataset(wish, table, target))


def from_openml(wish: Wish, dataset_id: int, hosts: Network) -> Dataset:
    description = openml.fetch_dataset(dataset_id, hosts)
    wish = replace(wish, request=replace(wish.request, name=wish.request.name or description.name))
    target = wish.request.target or description.target
    with _blaming(description.arff):
        table = _openml_table(description, target)
        if not wish.request.target and not wish.request.drop:
            dataset = _dataset(wish, table, target)
    if wish.request.target or wish.request.drop:
        dataset = _dataset(wish, columns.without(table, wish.request.drop, wish.source), target)
    return _finish(wish, dataset)


def from_openml_copy(wish: Wish, copy: OpenMLCopy, hosts: Network) -> Dataset:
    try:
        description = openml.fetch_dataset(copy.id, hosts)
        target = description.target if copy.recipe.target is None else copy.recipe.target
        with _blaming(description.arff):
            table = _openml_table(description, target)
            dataset = _prepared(wish, table, replace(copy.recipe, target=target))
    except FetchError as error:
        if wish.entry and wish.entry.pinned and hosts.allowed:
            raise FetchError(f"{error} `--source pinned` does without OpenML.") from None
        raise
    return _finish(wish, _adjusted(wish, dataset))


def from_pinned(wish: Wish, recipe: Recipe, download: Download, hosts: Network) -> Dataset:
    path = download.get(hosts)
    with _blaming(download):
        options = ReadOptions(**{"format": "arff", **recipe.reading}, trusted=True)
        dataset = _prepared(wish, read_table(path, options), recipe)
    return _finish(wish, _adjusted(wish, dataset))


@contextmanager
def _blaming(download: Download) -> Iterator[None]:
    """What is wrong with a download is not the user's fault, and stops no other dataset."""
    try:
        yield
    except InputError as error:
        download.reject()
        raise FetchError(f"The download is refused. {error}") from None


def _read_options(request: DatasetRequest) -> ReadOptions:
    keys = [field.name for field in fields(ReadOptions) if hasattr(request, field.name)]
    return ReadOptions(**{key: getattr(request, key) for key in keys})


def _openml_table(description: openml.Description, target: str | int | None) -> Table:
    options = ReadOptions(format="arff", keep_strings=True, trusted=True)
    table = read_table(description.arff.path, options)
    present = {attribute.name for attribute in table.attributes}
    unused = [name for name in description.unused if name in present and name != target]
    return columns.without(table, unused, description.name)


def _dataset(wish: Wish, table: Table, target: str | int | None) -> Dataset:
    assert wish.request.name
    return to_dataset(table, name=wish.request.name, target=target, source=wish.source)


def _prepared(wish: Wish, table: Table, recipe: Recipe) -> Dataset:
    """The paper's dataset, from a download."""
    if recipe.letters is not None:
        table = columns.spelled_out(table, recipe.letters)
    dataset = _dataset(wish, table, _LAST if recipe.target is None else recipe.target)
    if recipe.sample and recipe.sample < len(dataset.y):
        dataset = rows.stratified_sample(dataset, recipe.sample)
    found = Shape(len(dataset.y), len(dataset.attributes) + 1, dataset.n_classes)
    expected = recipe.shape._replace(classes=recipe.shape.classes or found.classes)
    if found != expected:
        raise InputError(f"It has {found}, but the catalog's dataset has {expected}.")
    return dataset


def _adjusted(wish: Wish, dataset: Dataset) -> Dataset:
    """A catalog's dataset with the config's own `target` and `drop`."""
    request = wish.request
    if not request.target and not request.drop:
        return dataset
    table = columns.without(columns.table_of(dataset), request.drop, dataset.name)
    return _dataset(wish, table, request.target or dataset.target.name)


def _finish(wish: Wish, dataset: Dataset) -> Dataset:
    if wish.test_file:
        dataset = with_test_file(dataset, wish.test_file, _read_options(wish.request))
    if entry := wish.entry:
        dataset = replace(dataset, notes=entry.notes + dataset.notes, same_as=entry.same_as)
    return rows.split(dataset, wish.request)
