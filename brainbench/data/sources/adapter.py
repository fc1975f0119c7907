"""How every request is sent: with timeouts, again if that may help, and with failures named."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.exceptions import InvalidProxyURL, InvalidSchema, ProxyError, SSLError
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import MaxRetryError

from brainbench.data.sources import network
from brainbench.data.sources.network import FetchError, LimitError, UnreachableError

_TOO_MANY_REQUESTS = 429
_IN_TROUBLE = {_TOO_MANY_REQUESTS, *range(500, 600)}
_BACKOFF_SECONDS = 5  # after a first refusal for too many requests; then twice as long
_YEAR = 365 * 24 * 3600
_PROXY_ADVICE = "Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY."
_TLS_ADVICE = (
    "If your network inspects HTTPS, set REQUESTS_CA_BUNDLE to the file with its certificate. "
    "Otherwise check this computer's clock, and whether the network wants you to sign in."
)


class _PoliteRetry(Retry):
    """Sits out a short pause that a host asks for, and gives up at once on a long one."""

    RETRY_AFTER_STATUS_CODES = frozenset({403})  # GitHub's other status for a limit

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        return _pause_asked(response.headers)

    def get_backoff_time(self) -> float:
        if self.history[-1].status in (403, _TOO_MANY_REQUESTS):  # urllib3's first wait is 0
            return _BACKOFF_SECONDS * len(self.history)
        return super().get_backoff_time()

    def increment(self, *arguments: Any, **options: Any) -> Any:
        response = options.get("response")
        if response and (self.get_retry_after(response) or 0) > network.LONGEST_PAUSE_SECONDS:
            raise MaxRetryError(options["_pool"], "")  # on which urllib3 returns the response
        return super().increment(*arguments, **options)


# Retry sees no further than the headers. A bad body is for pooch and OpenML's client to try again.
_RETRY = _PoliteRetry(
    status=network.TRIES - 1,
    connect=1,
    read=False,
    other=1,
    status_forcelist=_IN_TROUBLE,
    backoff_factor=1,
    raise_on_status=False,
)


class Adapter(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__(max_retries=_RETRY)

    def send(
        self, request: requests.PreparedRequest, *arguments: Any, **options: Any
    ) -> requests.Response:
        url = str(request.url)
        options["timeout"] = network.CONNECT_SECONDS, network.STALL_SECONDS
        try:
            response = super().send(request, *arguments, **options)
        except OSError as error:  # as all of requests' errors are
            if reason := _why_unreachable(network.host_name(url), error):
                raise UnreachableError(reason) from None
            raise
        if refusal := _refusal(url, response):
            response.close()
            raise refusal
        if not options.get("stream"):
            refuse_database_error(response.content)
        return response


class _DatabaseError(FetchError, requests.ConnectionError):
    """A ConnectionError too, since pooch and OpenML's client try those again."""


def refuse_database_error(body: bytes) -> None:
    """OpenML may send this in place of any description or file, even with status 200."""
    if b"Database connection error" in body and not re.search(rb"(?i)@relation|<oml:id>", body):
        raise _DatabaseError(
            'OpenML is overloaded: it answered "Database connection error". Run again later.'
        )


def _why_unreachable(host: str, error: OSError) -> str | None:
    # The error's own text is not shown, since it may hold the proxy's password.
    if isinstance(error, ProxyError | InvalidProxyURL | InvalidSchema):
        status = re.search(r"Tunnel connection failed: (\d+)", str(error))
        return _proxy_failure(host, status[1] if status else None)
    if isinstance(error, SSLError):
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        fault = "its TLS certificate is not trusted" if untrusted else "the TLS handshake failed"
        return f"{host} cannot be reached: {fault}. {_TLS_ADVICE}"
    if "CA certificate bundle" in str(error):
        return "The file of TLS certificates is missing. Check REQUESTS_CA_BUNDLE."
    if error.args and isinstance(error.args[0], MaxRetryError):  # no connection came about
        return (
            f"{host} cannot be reached: there is no network, or it is down. Without a network you "
            "can use datasets that are cached, your own files, copies in --data-dir, and "
            "`brainbench run quick`."
        )
    return None


def _proxy_failure(host: str, status: str | None) -> str:
    fault = f"answered with HTTP status {status}" if status else "cannot be used"
    if status == "407":
        fault += ", so its address needs a valid user:password@"
    return f"{host} cannot be reached: the proxy {fault}. {_PROXY_ADVICE}"


def _refusal(url: str, response: requests.Response) -> FetchError | None:
    host, status = network.host_name(url), response.status_code
    pause = _pause_asked(response.headers)
    if status == _TOO_MANY_REQUESTS or (status == 403 and pause is not None):
        return LimitError(
            f"{host} is limiting our downloads (HTTP status {status}), so it was asked no "
            f"further. What has arrived is kept. {_when_to_return(pause)}"
        )
    if status == 407:
        return UnreachableError(_proxy_failure(host, "407"))
    if status not in _IN_TROUBLE:
        return None
    fault = f"{host} is down or overloaded (HTTP status {status})."
    if pause:
        return LimitError(f"{fault} {_when_to_return(pause)}")
    return FetchError(f"{fault} Run again later.")


def _pause_asked(headers: Mapping[str, str]) -> float | None:
    """The seconds in Retry-After, or until GitHub's limit ends. urllib3 fails on a bad header."""
    after, reset = headers.get("Retry-After", "").strip(), headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        seconds = float(after)
    elif (date := parsedate_tz(after)) and date[0] <= 9999:
        seconds = mktime_tz(date) - time.time()
    elif headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        seconds = float(reset) - time.time()
    else:
        return None
    return min(max(seconds, 0), _YEAR)


def _when_to_return(pause: float | None) -> str:
    if not pause:
        return "It did not say for how long: run again in an hour."
    # A time of day, because the message is read when the run ends. The minute is rounded up.
    end = time.localtime(time.time() + pause + 60)
    return time.strftime("Run again after %H:%M on %Y-%m-%d.", end)
