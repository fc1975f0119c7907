"""Talking to hosts that may be down: short waits, few retries, and giving up on a host."""

import os
import re
import threading
import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from brainbench.errors import InputError

FIRST_ANSWER_SECONDS = 5.0  # a host that stays silent this long counts as out of reach
STALL_SECONDS = 20.0  # the longest silence in a download; OpenML can be slow to start one
TRIES = 3
PATIENCE_SECONDS = 45.0  # of unbroken failures, after which a host is left alone

OFFLINE_ADVICE = (
    "Without a network you can use datasets that are cached, your own files, copies in "
    "--data-dir, and `brainbench run quick`."
)

Answer = TypeVar("Answer")


class FetchError(Exception):
    """A download is not to be had now. The message says why."""


class Network:
    """What one run has found out about its hosts."""

    def __init__(self, allowed: bool) -> None:
        self.allowed = allowed
        self._hosts: dict[str, _Host] = {}

    def expect(self, url: str) -> None:
        """Start calling the host of `url`, so that the waits for several hosts overlap."""
        host = urlsplit(url).netloc
        if self.allowed and host not in self._hosts:
            self._hosts[host] = _Host(url)

    def ask(self, url: str, request: Callable[[], Answer]) -> Answer:
        """Make a request, which goes to the host of `url`. Any failure is a FetchError."""
        if not self.allowed:
            raise FetchError("Not downloaded yet; `brainbench datasets CONFIG --fetch` does that.")
        self.expect(url)
        return self._hosts[urlsplit(url).netloc].ask(request)


def address_from(variable: str) -> str | None:
    """The address in an environment variable, if it is set."""
    address = os.environ.get(variable, "").rstrip("/")
    if address and not re.fullmatch(r"https?://[^/\s]+(/\S*)?", address):
        raise InputError(f"{variable} should be an address that starts with http:// or https://.")
    return address or None


def status_of(url: str) -> int | None:
    """The HTTP status that `url` answers with, or None if it does not answer."""
    import requests

    try:
        with requests.get(
            url, timeout=FIRST_ANSWER_SECONDS, stream=True, allow_redirects=False
        ) as response:
            return response.status_code
    except (OSError, ValueError):
        return None


def refusal(url: str, status: int) -> FetchError:
    return FetchError(f"{_host_name(url)} answered with HTTP status {status}.")


def refuse_stall(url: str, error: Exception) -> None:
    """Give up if the error is a timeout. Inside a body, one arrives as a ConnectionError."""
    if "timed out" in str(error):
        raise FetchError(f"{_host_name(url)} stalled for {STALL_SECONDS:g} seconds.") from None


def _host_name(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]  # without a password


class _Host:
    def __init__(self, url: str) -> None:
        import requests  # noqa: F401 (now, so that a slow import is not taken for a silent host)

        address = urlsplit(url)
        self._url = url
        self._answers = False
        self._seconds_lost = 0.0
        self._deadline = time.monotonic() + FIRST_ANSWER_SECONDS
        # A thread, because no socket timeout covers the look-up of a name.
        self._greeting = threading.Thread(
            target=self._greet, args=[f"{address.scheme}://{address.netloc}/"], daemon=True
        )
        self._greeting.start()

    def _greet(self, url: str) -> None:
        self._answers = status_of(url) is not None

    def ask(self, request: Callable[[], Answer]) -> Answer:
        import requests

        name = _host_name(self._url)
        self._greeting.join(max(0.0, self._deadline - time.monotonic()))
        if not self._answers:
            raise FetchError(
                f"{name} cannot be reached: there is no network, or it is down. {OFFLINE_ADVICE}"
            )
        if self._seconds_lost >= PATIENCE_SECONDS:
            raise FetchError(f"{name} kept failing, so it was not asked. Try again later.")
        start = time.monotonic()
        try:
            answer = request()
        except (FetchError, requests.RequestException) as error:
            self._seconds_lost += time.monotonic() - start
            if isinstance(error, FetchError):
                raise
            refuse_stall(self._url, error)
            raise FetchError(f"The connection to {name} broke off.") from None
        self._seconds_lost = 0.0
        return answer
