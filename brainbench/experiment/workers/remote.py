"""What runs on a Dask worker: it lends each task a slot, just as a local run does."""

import multiprocessing
import pickle
import threading
from typing import Any

from distributed import get_worker

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.experiment.task import Outcome
from brainbench.experiment.workers.slot import Slot

_IDLE_SECONDS = 5.0  # then the slot's process ends, so that even a killed run leaves none
_threads = threading.local()


class _Lease:
    """The slot of one worker thread. It lasts while one run's tasks keep coming."""

    def __init__(self) -> None:
        self._worker = get_worker()
        self._slot = Slot(self._is_cancelled, on_compile=lambda model: None)
        self._run = ""
        self._key: Any = None
        self._expiry: threading.Timer | None = None

    def _is_cancelled(self) -> bool:
        state = self._worker.state.tasks.get(self._key)
        return state is None or state.state == "cancelled" or self._worker.status.name == "closing"

    def run(self, run: str, task: Any, dataset: Dataset | None) -> Outcome:
        if self._expiry:
            self._expiry.cancel()
            self._expiry.join()
        if run != self._run:
            self._slot.close()
        self._run, self._key = run, self._worker.get_current_task()
        try:
            return self._slot.run(task, dataset)
        finally:
            self._expiry = threading.Timer(_IDLE_SECONDS, self._slot.close)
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


def run_task(version: str, run: str, packed_task: bytes, dataset: Dataset | None) -> Outcome:
    task = unpack(version, packed_task)
    if not hasattr(_threads, "lease"):
        multiprocessing.current_process().daemon = False  # a daemon may start no process
        _threads.lease = _Lease()
    return _threads.lease.run(run, task, dataset)
