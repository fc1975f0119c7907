"""What runs on a Dask worker: it lends each task a process, just as a local run does."""

import multiprocessing
import pickle
import threading
from typing import Any

from distributed import get_worker

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.experiment.task import Job, Outcome
from brainbench.experiment.workers.process import WorkerProcess

_IDLE_SECONDS = 5.0  # then the process ends, so that even a killed run leaves none
_threads = threading.local()


class _Lease:
    """The process of one worker thread. It lasts while one run's tasks keep coming."""

    def __init__(self) -> None:
        self._worker = get_worker()
        self._process = WorkerProcess(self._is_cancelled, on_compile=lambda model: None)
        self._run = ""
        self._key: Any = None
        self._expiry: threading.Timer | None = None

    def _is_cancelled(self) -> bool:
        state = self._worker.state.tasks.get(self._key)
        return state is None or state.state == "cancelled" or self._worker.status.name == "closing"

    def run(self, run: str, jobs: list[Job]) -> list[Outcome]:
        if self._expiry:
            self._expiry.cancel()
            self._expiry.join()
        if run != self._run:
            self._process.close()
        self._run, self._key = run, self._worker.get_current_task()
        try:
            return self._process.run(jobs)
        finally:
            self._expiry = threading.Timer(_IDLE_SECONDS, self._process.close)
            self._expiry.daemon = True
            self._expiry.start()


def unpack(version: str, packed: bytes) -> Any:
    """Arguments travel as bytes, so that the version is checked before they are opened."""
    if version != __version__:
        raise InputError(
            f"the worker {get_worker().address} has brainbench {__version__}, but this is"
            f" {version}. Install the same version on every worker."
        )
    return pickle.loads(packed)


def run_jobs(version: str, run: str, tasks: bytes, *datasets: Dataset | None) -> list[Outcome]:
    jobs = list(map(Job, unpack(version, tasks), datasets))
    if not hasattr(_threads, "lease"):
        multiprocessing.current_process().daemon = False  # a daemon may start no process
        _threads.lease = _Lease()
    return _threads.lease.run(run, jobs)
