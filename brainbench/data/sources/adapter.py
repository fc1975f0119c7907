"""How every request is sent: with a timeout, and again if the server is in trouble."""

from typing import Any

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from brainbench.data.sources import network

_IN_TROUBLE = {429, *range(500, 600)}
# Retry sees no further than the headers. A bad body is for pooch and OpenML's client to try again.
_RETRY = Retry(
    status=network.TRIES - 1,
    connect=0,
    read=False,
    other=0,
    status_forcelist=_IN_TROUBLE,
    backoff_factor=1,
    raise_on_status=False,
    respect_retry_after_header=False,  # which may ask for hours
)


class Adapter(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__(max_retries=_RETRY)

    def send(self, request: PreparedRequest, *arguments: Any, **options: Any) -> Response:
        options["timeout"] = network.STALL_SECONDS
        response = super().send(request, *arguments, **options)
        if response.status_code in _IN_TROUBLE:
            response.close()
            raise network.refusal(response.url, response.status_code)
        return response
