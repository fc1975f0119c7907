"""Deciding where each dataset comes from. The choice never depends on what fails later."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from brainbench.data.dataset import Dataset
from brainbench.data.readers import dataset_name
from brainbench.data.request import DatasetRequest, SourceOptions
from brainbench.data.sources import catalog, loading, local, openml
from brainbench.data.sources.catalog import Entry, Shape
from brainbench.data.sources.network import FetchError, Network
from brainbench.data.sources.rows import check_ranges
from brainbench.errors import InputError, suggest

_SUITE = "openml-suite"


@dataclass(frozen=True)
class Origin:
    name: str
    source: str
    load: Callable[[], Dataset]  # raises FetchError if a download is not to be had
    is_download: bool = False
    entry: Entry | None = None  # of a catalog's dataset
    shape: Shape | None = None  # where the catalog tells it ahead of the download


class Resolver:
    def __init__(self, options: SourceOptions, hosts: Network) -> None:
        self._options = options
        self._hosts = hosts
        self._copies = local.DataDir(options.data_dir)

    def all_origins(self, requests: Sequence[DatasetRequest]) -> list[Origin]:
        # A suite takes a question to OpenML, which waits until the other entries prove sound.
        others = [None if _scheme(each) == _SUITE else self.origins(each) for each in requests]
        return [
            origin
            for request, origins in zip(requests, others, strict=True)
            for origin in origins or self.origins(request)
        ]

    def origins(self, request: DatasetRequest) -> list[Origin]:
        check_ranges(request)
        scheme = _scheme(request)
        if scheme == "openml":
            return [self._openml(request, _number(request))]
        if scheme == _SUITE:
            return self._suite(request)
        if scheme == catalog.NAME:
            return [self._catalog(request, entry) for entry in _entries(request)]
        if request.local:
            raise InputError(f"{request.path}: `local` is for datasets that are downloaded.")
        if re.match("https?://", request.path):
            raise InputError(f"{request.path}: this is an address. Download it and name the file.")
        files = local.matching_files(request.path, self._options.base)
        if len(files) > 1:
            _refuse_keys_of_one_dataset(request)
        test = self._test_file(request)
        keep_all = self._options.leaks == "keep"
        return [_file(request, file, test, keep_all=keep_all) for file in files]

    def _suite(self, request: DatasetRequest) -> list[Origin]:
        _refuse_keys_of_one_dataset(request)
        try:
            members = openml.suite_members(_number(request), self._hosts)
        except FetchError as error:
            return [Origin(request.path, request.path, partial(_fail, error), is_download=True)]
        return [self._openml(request, member) for member in members]

    def _openml(self, request: DatasetRequest, dataset_id: int) -> Origin:
        if copy := self._local_copy(request, None):
            return copy
        source = f"openml:{dataset_id}"
        known = openml.cached_description(dataset_id)
        resolved = loading.ResolvedRequest(request, source, self._test_file(request), True)
        load = partial(loading.from_openml, resolved, dataset_id, self._hosts)
        return Origin(request.name or (known.name if known else source), source, load, True)

    def _catalog(self, request: DatasetRequest, entry: Entry) -> Origin:
        name = request.name or entry.name
        request = replace(request, name=name)
        if copy := self._local_copy(request, entry):
            return copy
        test = self._test_file(request)
        if entry.pinned and (self._options.source == "pinned" or not entry.openml):
            download = entry.pinned.download(entry.name)
            resolved = loading.ResolvedRequest(request, entry.pinned.url, test, True, entry)
            load = partial(
                loading.from_pinned, resolved, entry.pinned.recipe, download, self._hosts
            )
            return Origin(name, resolved.source, load, True, entry, entry.pinned.recipe.shape)
        assert entry.openml  # every entry has one of the two
        resolved = loading.ResolvedRequest(request, f"openml:{entry.openml.id}", test, True, entry)
        load = partial(loading.from_openml_copy, resolved, entry.openml, self._hosts)
        return Origin(name, resolved.source, load, True, entry, entry.openml.recipe.shape)

    def _local_copy(self, request: DatasetRequest, entry: Entry | None) -> Origin | None:
        """What --data-dir has in place of a download."""
        stem = request.local.path if request.local else entry.name if entry else request.name
        file = self._copies.find(stem) if stem else None
        if not (request.local and request.local.test):
            return _file(request, file, self._test_file(request), entry) if file else None
        test = self._copies.find(request.local.test)
        if file and test:  # the two files are the split
            return _file(replace(request, train=None, test=None), file, test, entry)
        if found := file or test:
            raise InputError(
                f"{found.parent}: {request.path} needs both {stem!r} and {request.local.test!r} "
                f"here, but there is only {found.name}. Add the other file."
            )
        return None

    def _test_file(self, request: DatasetRequest) -> Path | None:
        if isinstance(request.test, str):
            return local.existing_file(request.test, self._options.base)
        return None


def _file(
    request: DatasetRequest,
    file: Path,
    test: Path | None,
    entry: Entry | None = None,
    *,
    keep_all: bool = True,
) -> Origin:
    """A user's own file, or by default a copy of a published one."""
    if test and test.samefile(file):
        raise InputError(f"{file}: `test` is the training file itself. Name another file.")
    name = request.name or dataset_name(file)
    resolved = loading.ResolvedRequest(
        replace(request, name=name), str(file), test, keep_all, entry
    )
    return Origin(name, resolved.source, partial(loading.from_file, resolved, file), entry=entry)


def _scheme(request: DatasetRequest) -> str | None:
    scheme, colon, _ = request.path.partition(":")
    return scheme if colon or scheme == catalog.NAME else None


def _number(request: DatasetRequest) -> int:
    scheme, _, number = request.path.partition(":")
    if not re.fullmatch(r" *[0-9]{1,9}", number):
        example = 99 if scheme == _SUITE else 61
        raise InputError(f"{request.path}: this needs OpenML's number, as in {scheme}:{example}.")
    return int(number)


def _entries(request: DatasetRequest) -> list[Entry]:
    entries = catalog.entries()
    _, colon, name = request.path.partition(":")
    if not colon:
        _refuse_keys_of_one_dataset(request)
        return list(entries.values())
    if name not in entries:
        raise InputError(f"{request.path}: the catalog has no {name!r}. {suggest(name, entries)}")
    return [entries[name]]


def _refuse_keys_of_one_dataset(request: DatasetRequest) -> None:
    test_file = isinstance(request.test, str)
    for key, given in ("name", request.name), ("test", test_file), ("local", request.local):
        if given:
            raise InputError(
                f"{request.path}: this is several datasets, and `{key}` is for a single one. "
                "Give that one an entry of its own."
            )


def _fail(error: FetchError) -> NoReturn:
    raise error
