"""OpenML's datasets and suites.

The `openml` client speaks the API. The data itself is fetched as ARFF like any other download:
the client's cache is unsafe across processes and never verified, and it changes column types.
"""

import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from brainbench.data.sources import network
from brainbench.data.sources.cache import Download, read_record, write_record
from brainbench.data.sources.network import Answer, FetchError, Network
from brainbench.files import cache_folder


@dataclass(frozen=True)
class Description:
    id: int
    name: str
    target: str | None
    unused: list[str]  # the row id and the attributes that OpenML marks as ignored
    url: str
    md5: str | None
    parquet_url: str | None

    @property
    def arff(self) -> Download:
        checksum = self.md5 and f"md5:{self.md5.lower()}"
        return Download(self.url, _folder() / f"{self.id}.arff", checksum)


def server() -> str:
    return network.address_from("BRAINBENCH_OPENML_SERVER") or "https://www.openml.org/api/v1/xml"


def cached_description(dataset_id: int) -> Description | None:
    record = read_record(_folder() / f"{dataset_id}.json")
    return record and Description(**record)


def fetch_dataset(dataset_id: int, hosts: Network) -> Description:
    """Bring a dataset's ARFF file into the cache, unless it is there and whole."""
    description = cached_description(dataset_id)
    if description and description.arff.is_cached():
        return description
    description = _ask(hosts, lambda client: _describe(client, dataset_id))
    try:
        description.arff.get(hosts)
    except FetchError as error:
        raise FetchError(f"{error}{_parquet_advice(description, hosts)}") from None
    write_record(_folder() / f"{dataset_id}.json", asdict(description))
    return description


def forget_description(dataset_id: int) -> None:
    """Have the next run ask again, since an owner may correct a description."""
    (_folder() / f"{dataset_id}.json").unlink(missing_ok=True)


def suite_members(suite_id: int, hosts: Network) -> list[int]:
    """The ids of a suite's datasets. The list is kept, so a study does not change under you."""
    record = _folder() / f"suite-{suite_id}.json"
    if members := read_record(record):
        return members
    members = _ask(hosts, lambda client: client.study.get_suite(suite_id).data)
    if not members:
        raise FetchError("The suite has no datasets.")
    members = list(dict.fromkeys(members))  # several tasks may share a dataset
    write_record(record, members)
    return members


def _folder() -> Path:
    """Servers number their datasets independently, so each has its own folder."""
    return cache_folder() / "openml" / str(urlsplit(server()).hostname)


def _describe(client: Any, dataset_id: int) -> Description:
    found = client.datasets.get_dataset(dataset_id, download_data=False)
    # The client does not read the status, but keeps the reply that tells it.
    reply = Path(
        client.config.get_cache_directory(), "datasets", str(dataset_id), "description.xml"
    )
    if b"<oml:status>deactivated<" in reply.read_bytes():
        raise FetchError(
            "OpenML has deactivated this dataset, as it does with faulty or replaced ones. Choose "
            f"an active version, or download {found.url} and list that file under `datasets`."
        )
    unused = [found.row_id_attribute, *(found.ignore_attribute or [])]
    return Description(
        id=dataset_id,
        name=found.name or f"openml:{dataset_id}",
        target=found.default_target_attribute,
        unused=[name for name in unused if name],
        url=found.url,
        md5=found.md5_checksum,
        parquet_url=found._parquet_url,
    )


def _parquet_advice(description: Description, hosts: Network) -> str:
    url = description.parquet_url
    if not url or not hosts.serves_files(url):
        return ""
    return (
        " OpenML's Parquet copies answer, but their column types may differ from the ARFF files'. "
        f"To use this one, download {url} and list that file under `datasets`, with its `target`."
    )


def _ask(hosts: Network, question: Callable[[Any], Answer]) -> Answer:
    def request() -> Answer:
        with _client() as client:
            try:
                return question(client)
            except client.exceptions.OpenMLServerException as error:
                raise FetchError(f"OpenML answered: {_sentence(error.message)}") from None
            except client.exceptions.OpenMLPrivateDatasetError:
                raise FetchError("OpenML answered that this dataset is private.") from None
            except (FetchError, OSError, MemoryError):
                raise  # the network's or this machine's
            except Exception:  # on an error page the client fails with whatever it trips over
                raise FetchError(
                    "OpenML answered with an error page, or with something else that its client "
                    "cannot read. Run again later."
                ) from None

    return hosts.ask(server(), request)


def _sentence(message: str) -> str:
    return message.removesuffix(" - None").rstrip(".")[:200] + "."


@contextmanager
def _client() -> Iterator[Any]:
    """The client with our settings. A notebook's own come back afterwards."""
    import openml
    import requests

    from brainbench.data.sources.adapter import Adapter

    with (
        tempfile.TemporaryDirectory() as unshared_cache,
        _setting(
            openml.config,
            server=server(),
            apikey="",
            connection_n_retries=network.TRIES,
            retry_policy="human",  # the other one waits for minutes
            _root_cache_directory=Path(unshared_cache),
        ),
        _setting(requests.sessions, HTTPAdapter=Adapter),  # the client makes its own sessions
        _setting(logging.root, handlers=[logging.NullHandler()]),  # and logs to the root logger
    ):
        yield openml


@contextmanager
def _setting(owner: object, **values: object) -> Iterator[None]:
    before = {name: getattr(owner, name) for name in values}
    vars(owner).update(values)
    try:
        yield
    finally:
        vars(owner).update(before)
