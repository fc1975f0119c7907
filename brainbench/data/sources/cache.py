"""Downloaded files. Each arrives whole or not at all, and is verified whenever it is used."""

import hashlib
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brainbench.data.readers import container
from brainbench.data.sources import network
from brainbench.data.sources.network import FetchError, Network
from brainbench.files import replacing

if TYPE_CHECKING:
    from requests import Response


@dataclass(frozen=True)
class Download:
    url: str
    path: Path  # its place in the cache
    checksum: str | None  # "sha256:..." or "md5:..."; None where none is published

    def is_cached(self) -> bool:
        expected = self.checksum or read_record(self._receipt)
        if not expected or not self.path.is_file():
            return False
        return _checksum(self.path, expected.partition(":")[0]) == expected

    def get(self, hosts: Network) -> Path:
        if not self.is_cached():
            hosts.ask(self.url, self._transfer)
        return self.path

    def reject(self) -> None:
        """Forget an unusable file, unless a checksum proves that it would only come again."""
        if self.checksum is None:
            self._receipt.unlink(missing_ok=True)

    @property
    def _receipt(self) -> Path:
        """For a file with no published checksum: the one that it had on arrival."""
        return self.path.with_name(f"{self.path.name}.checksum.json")

    def _transfer(self) -> None:
        import pooch
        import requests

        pooch.get_logger().setLevel(logging.WARNING)
        if self.checksum is None:
            self.path.unlink(missing_ok=True)  # pooch would keep whatever is there
        name = self.path.name
        fetcher = pooch.Pooch(
            self.path.parent, "", {name: self.checksum}, {name: self.url}, network.TRIES - 1
        )
        try:
            fetcher.fetch(name, downloader=_download)
        except requests.RequestException:
            raise  # some of these are ValueErrors too
        except ValueError:
            raise FetchError("The download has the wrong checksum and was discarded.") from None
        if self.checksum is None:
            write_record(self._receipt, _checksum(self.path, "sha256"))


def _download(url: str, draft: str, _: object) -> None:
    """A downloader for pooch, whose own would let an endless reply fill the disk."""
    import requests

    from brainbench.data.sources.adapter import Adapter

    with requests.Session() as session:
        for scheme in "http://", "https://":
            session.mount(scheme, Adapter())
        try:
            with session.get(url, stream=True) as response:
                _save(response, Path(draft))
        except requests.RequestException as error:
            network.refuse_stall(url, error)  # or pooch would wait as long again
            raise


def _save(response: "Response", draft: Path) -> None:
    from brainbench.data.sources.adapter import refuse_database_error

    if not response.ok:
        host = network.host_name(response.url)
        raise FetchError(f"{host} answered with HTTP status {response.status_code}.")
    too_large = FetchError(f"The download is past the limit of {container.MAX_BYTES >> 30} GB.")
    if (response.raw.length_remaining or 0) > container.MAX_BYTES:
        raise too_large
    with draft.open("wb") as file:
        for piece in response.iter_content(1 << 16):
            if not file.tell():
                refuse_database_error(piece)
            if file.tell() + len(piece) > container.MAX_BYTES:
                raise too_large
            file.write(piece)


def read_record(path: Path) -> Any:
    """What `write_record` stored, or None if it is absent or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_record(path: Path, content: Any) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    # Runs that share a cache would otherwise share the draft.
    with FileLock(path.parent / ".lock"), replacing(path) as draft:
        draft.write_text(json.dumps(content))


def _checksum(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
