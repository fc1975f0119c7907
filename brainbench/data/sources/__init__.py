"""From a config's `datasets` to datasets: files, OpenML, and the uci263 catalog."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from brainbench.data.dataset import Dataset
from brainbench.data.leaks import Leak, LeakError
from brainbench.data.request import DatasetRequest, SourceOptions, Unavailable
from brainbench.data.sources.network import FetchError, Network
from brainbench.data.sources.origins import Origin, Resolver
from brainbench.errors import InputError

Progress = Callable[[str, int, int], None]  # a dataset's name, how many are done, of how many


@dataclass(frozen=True)
class Outcome:
    position: int  # in the config's order
    origin: Origin
    found: Dataset | Unavailable


def load_all(
    requests: Sequence[DatasetRequest],
    options: SourceOptions,
    *,
    fetch: bool = True,
    progress: Progress | None = None,
) -> list[Dataset | Unavailable]:
    """Every dataset, in the order asked for. Without `fetch`, nothing is downloaded."""
    outcomes = load_each(requests, options, fetch=fetch, progress=progress)
    return [outcome.found for outcome in sorted(outcomes, key=lambda each: each.position)]


def load_one(request: DatasetRequest, options: SourceOptions) -> Dataset:
    origins = Resolver(options, Network(allowed=True)).origins(request)
    if len(origins) > 1:
        raise InputError(f"{request.path}: this is {len(origins)} datasets. Name one of them.")
    found = _load(origins[0])
    if isinstance(found, Unavailable):
        raise InputError(f"{found.name} is not available. {found.reason}")
    return found


def load_each(
    requests: Sequence[DatasetRequest],
    options: SourceOptions,
    *,
    fetch: bool,
    progress: Progress | None,
) -> Iterator[Outcome]:
    """One dataset at a time. Local files come first, so that a bad one costs no download."""
    origins = Resolver(options, Network(allowed=fetch)).all_origins(requests)
    names = [origin.name for origin in origins]
    _refuse_shared_names(names, origins)
    order = sorted(range(len(origins)), key=lambda position: origins[position].is_download)
    leaking: list[tuple[str, Sequence[Leak]]] = []  # of all files, to be told at once
    for done, position in enumerate(order):
        if leaking and origins[position].is_download:
            break
        if progress:
            progress(names[position], done, len(origins))
        try:
            found = _load(origins[position])
        except LeakError as error:
            leaking += error.found
            continue
        if found.name != names[position]:  # OpenML tells a name only when it is asked
            names[position] = found.name
            _refuse_shared_names(names, origins)
        yield Outcome(position, origins[position], found)
    if leaking:
        raise LeakError(leaking)


def _load(origin: Origin) -> Dataset | Unavailable:
    try:
        return origin.load()
    except FetchError as error:
        return Unavailable(origin.name, str(error))


def _refuse_shared_names(names: list[str], origins: list[Origin]) -> None:
    sources: dict[str, str] = {}
    for name, origin in zip(names, origins, strict=True):
        if name in sources:
            raise InputError(
                f"Two datasets have the name {name!r}: {sources[name]} and {origin.source}. "
                "Leave one out, or give it another `name` in the config."
            )
        sources[name] = origin.source
