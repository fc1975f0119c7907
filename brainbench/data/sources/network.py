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
RETRY_PAUSES = (0.5, 1.5)
PATIENCE_SECONDS = 45.0  # of unbroken failures, after which a host is left alone

OFFLINE_ADVICE = (
    "Without a network you can use datasets that are cached, your own files, copies in "
    "--data-dir, and `brainbench run quick`."
)

Answer = TypeVar("Answer")


class FetchError(Exception):
    """A download is not to be had now. The message says why."""


class PassingError(FetchError):
    """A fault that a second try may not meet."""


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


class _Host:
    def __init__(self, url: str) -> None:
        import requests  # noqa: F401 (now, so that a slow import is not taken for a silent host)

        address = urlsplit(url)
        self._name = address.netloc.rpartition("@")[2]  # without a password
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
        self._greeting.join(max(0.0, self._deadline - time.monotonic()))
        if not self._answers:
            raise FetchError(
                f"{self._name} cannot be reached: there is no network, or it is down. "
                f"{OFFLINE_ADVICE}"
            )
        if self._seconds_lost >= PATIENCE_SECONDS:
            raise FetchError(f"{self._name} kept failing, so it was not asked. Try again later.")
        start = time.monotonic()
        try:
            answer = self._with_retries(request)
        except FetchError:
            self._seconds_lost += time.monotonic() - start
            raise
        self._seconds_lost = 0.0
        return answer

    def _with_retries(self, request: Callable[[], Answer]) -> Answer:
        for pause in RETRY_PAUSES:
            try:
                return self._once(request)
            except PassingError:
                time.sleep(pause)
        return self._once(request)

    def _once(self, request: Callable[[], Answer]) -> Answer:
        import requests

        try:
            return request()
        except requests.HTTPError as error:
            status = error.response.status_code
            kind = PassingError if status >= 500 or status == 429 else FetchError
            raise kind(f"{self._name} answered with HTTP status {status}.") from None
        except requests.RequestException as error:
            # A stall inside the body arrives as a ConnectionError around the timeout.
            if isinstance(error, requests.Timeout) or "timed out" in str(error):
                raise FetchError(f"{self._name} stalled for {STALL_SECONDS:g} seconds.") from None
            raise PassingError(f"The connection to {self._name} broke off.") from None
