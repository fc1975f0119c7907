"""A server on loopback that stands in for OpenML and the pinned hosts, and fails on request."""

import hashlib
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import pytest

API = "/api/v1/xml"


def _xml(root, fields):
    def elements(pairs):
        return "".join(
            f"<oml:{key}>{elements(value) if isinstance(value, list) else escape(str(value))}"
            f"</oml:{key}>"
            for key, value in pairs
            if value is not None
        )

    namespace = 'xmlns:oml="http://openml.org/openml"'
    return f"<oml:{root} {namespace}>{elements(fields)}</oml:{root}>".encode()


def _api_error(code, message):
    return 412, _xml("error", [("code", code), ("message", message)])


_FAULTY_REPLIES = {
    "503": (503, b"<html><body><h1>Service Unavailable</h1><hr></body></html>"),
    "tidy 503": (503, b"<html><body>Service Unavailable</body></html>"),  # well-formed XML
    "login page": (200, b"<html><body>Sign in to use this network</body></html>"),
    "404": (404, b"Not found"),
    "busy": _api_error(107, "Database connection error"),
    "busy under 200": (200, _api_error(107, "Database connection error")[1]),
    "busy in plain words": (200, b"Database connection error. Usually due to high server load."),
    "private": _api_error(112, "No access granted"),
}


class Loopback(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.faults = defaultdict(deque)
        self.asked = []
        self.pauses = []  # the seconds that clients meant to sleep
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def fail(self, path, fault, times=100):
        """Answer `path` with "stall", "stall in body", "cut", "altered" or "no length", with a
        reply by its name, or with a pair of a status and headers."""
        self.faults[path].extend([fault] * times)

    def add_pinned(self, body):
        sha256 = hashlib.sha256(body).hexdigest()
        self.files[f"/{sha256}"] = body
        return sha256

    def add_dataset(self, dataset_id, name, arff, ignored=(), **fields):
        self.files[f"/data/{dataset_id}.arff"] = arff
        fields = {
            "id": dataset_id,
            "name": name,
            "version": 1,
            "format": "ARFF",
            "url": f"{self.url}/data/{dataset_id}.arff",
            "md5_checksum": hashlib.md5(arff).hexdigest(),
            **fields,
        }
        pairs = [*fields.items(), *(("ignore_attribute", column) for column in ignored)]
        self.files[f"{API}/data/{dataset_id}"] = _xml("data_set_description", pairs)

    def add_suite(self, suite_id, dataset_ids):
        fields = {
            "id": suite_id,
            "main_entity_type": "task",
            "name": "A suite",
            "description": "For tests",
            "status": "active",
            "creation_date": "2019-02-21T18:47:13",
            "creator": 1,
            "data": [("data_id", each) for each in dataset_ids],
            "tasks": [("task_id", each) for each in dataset_ids],
        }
        self.files[f"{API}/study/{suite_id}"] = _xml("study", fields.items())


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        fault = server.faults[self.path].popleft() if server.faults[self.path] else None
        if fault == "stall":
            server.stopped.wait()
            return
        if isinstance(fault, tuple):
            self._refuse(*fault)
            return
        status, body = _FAULTY_REPLIES.get(fault) or self._sound_reply()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")  # with no charset, as OpenML's files
        if fault != "no length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault in ("cut", "stall in body"):
            body = body[: len(body) // 2]
        self.wfile.write(body.swapcase() if fault == "altered" else body)
        if fault == "stall in body":
            server.stopped.wait()

    def do_CONNECT(self):
        """As a proxy that wants a password."""
        self._refuse(407, {})

    def _refuse(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _sound_reply(self):
        if self.path in self.server.files:
            return 200, self.server.files[self.path]
        if self.path.startswith(f"{API}/data/"):
            return _api_error(111, "Unknown dataset")
        if self.path.startswith(f"{API}/study/"):
            return _api_error(601, "Study does not exist")
        return _FAULTY_REPLIES["404"]

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    """A running server that every download goes to, with waits short enough for tests."""
    running = Loopback()
    monkeypatch.setenv("BRAINBENCH_OPENML_SERVER", running.url + API)
    monkeypatch.setenv("BRAINBENCH_PINNED_MIRROR", running.url)
    monkeypatch.setattr(time, "sleep", running.pauses.append)
    yield running
    running.stop()
