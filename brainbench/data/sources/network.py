"""Talking to hosts that may be down: short waits, few retries, and giving up on a host."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from brainbench.errors import InputError

CONNECT_SECONDS = 5.0
STALL_SECONDS = 20.0  # the longest silence in a download; OpenML can be slow to start one
TRIES = 3
PATIENCE_SECONDS = 45.0  # of unbroken failures, after which a host is left alone
LONGEST_PAUSE_SECONDS = 15.0  # a host that asks for a longer one is left alone too

Answer = TypeVar("Answer")


class FetchError(Exception):
    """A download is not to be had now. The message says why."""


class UnreachableError(FetchError):
    """No connection to the host came about."""


class LimitError(FetchError):
    """The host wants no more requests for now."""


class Network:
    """What one run has found out about its hosts."""

    def __init__(self, allowed: bool) -> None:
        self.allowed = allowed
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    def ask(self, url: str, request: Callable[[], Answer]) -> Answer:
        """Make a request, which goes to the host of `url`. Any failure is a FetchError."""
        if not self.allowed:
            raise FetchError("Not downloaded yet; `brainbench datasets CONFIG --fetch` does that.")
        return self._hosts[host_name(url)].ask(url, request)

    def serves_files(self, url: str) -> bool:
        """Whether the host of `url` hands out files. One address is tried, and speaks for all."""
        host = self._hosts[host_name(url)]
        if host.serves_files is None:
            host.serves_files = not host.given_up and _is_served(url)
        return host.serves_files


def address_from(variable: str) -> str | None:
    """The address in an environment variable, if it is set."""
    address = os.environ.get(variable, "").rstrip("/")
    if address and not re.fullmatch(r"https?://[^/\s]+(/\S*)?", address):
        raise InputError(f"{variable} should be an address that starts with http:// or https://.")
    return address or None


def refuse_stall(url: str, error: Exception) -> None:
    """Give up if the error is a timeout. Inside a body, one arrives as a ConnectionError."""
    if "timed out" in str(error):
        raise FetchError(f"{host_name(url)} stalled. Run again later.") from None


def host_name(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]  # without a password


def _is_served(url: str) -> bool:
    import requests

    try:
        with requests.get(
            url, timeout=CONNECT_SECONDS, stream=True, allow_redirects=False
        ) as reply:
            return reply.ok
    except (OSError, ValueError):
        return False


class _Host:
    def __init__(self) -> None:
        self.given_up: str | None = None  # why it is asked no further
        self.serves_files: bool | None = None
        self._seconds_lost = 0.0

    def ask(self, url: str, request: Callable[[], Answer]) -> Answer:
        import requests

        if self.given_up:
            raise FetchError(self.given_up)
        start = time.monotonic()
        try:
            answer = request()
        except (FetchError, requests.RequestException) as error:
            self._seconds_lost += time.monotonic() - start
            self.given_up = self._reason_to_give_up(url, error)
            if isinstance(error, FetchError):
                raise
            refuse_stall(url, error)
            raise FetchError(f"The connection to {host_name(url)} broke off.") from None
        self._seconds_lost = 0.0
        return answer

    def _reason_to_give_up(self, url: str, error: Exception) -> str | None:
        # Where connections fail at once, each dataset can have its own try at no cost.
        out_of_reach = isinstance(error, UnreachableError) and self._seconds_lost >= CONNECT_SECONDS
        if out_of_reach or isinstance(error, LimitError):
            return str(error)
        if self._seconds_lost >= PATIENCE_SECONDS:
            return f"{host_name(url)} kept failing, so it was not asked. Run again later."
        return None
