"""Workers on a Dask cluster. They get data and code with their tasks, and need no shared disk."""

import pickle
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.experiment.task import Outcome, Task
from brainbench.store.database import Failure

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2.0  # between counts of the workers, which come and go


class ClusterWorkers:
    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask: install brainbench's extra 'dask'.") from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}.") from None
        self._address, self._note = address, note
        self._run = uuid.uuid4().hex
        self._sent: tuple[Dataset, Any] | None = None
        self._threads, self._counted = -1, -_CENSUS_SECONDS
        self._refuse_other_versions()

    def _refuse_other_versions(self) -> None:
        """Workers that join later are checked by each task."""
        versions = self._client.run(
            lambda: getattr(__import__("brainbench"), "__version__", None), on_error="return"
        )
        for worker, version in versions.items():
            if version != __version__:
                self.close()
                has = f"brainbench {version}" if isinstance(version, str) else "no brainbench"
                raise InputError(
                    f"the worker {worker} has {has}, but this is {__version__}."
                    " Install the same version on every worker."
                )

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _CENSUS_SECONDS:
            if self._client.status != "running":
                raise self._lost()
            threads = sum(self._client.nthreads().values())
            if threads == 0 and self._threads != 0:
                self._note(f"Waiting for a worker to join {self._address}.")
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def submit(self, task: Task, dataset: Dataset | None) -> Future[Outcome]:
        from brainbench.experiment.workers import remote

        with warnings.catch_warnings():
            # Scattered data would be lost with its worker. Sent as a task, it is made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            if dataset and not (self._sent and self._sent[0] is dataset):
                packed = pickle.dumps(dataset, pickle.HIGHEST_PROTOCOL)
                sent = self._client.submit(remote.unpack, __version__, packed, pure=False)
                self._sent = dataset, sent
        data = self._sent[1] if dataset and self._sent else None
        arguments = __version__, self._run, pickle.dumps(task), data
        future: Future[Outcome] = Future()
        remote_future = self._client.submit(remote.run_task, *arguments, pure=False)
        remote_future.add_done_callback(lambda done: self._deliver(done, future))
        return future

    def _deliver(self, done: Any, future: Future[Outcome]) -> None:
        from distributed import KilledWorker

        try:
            future.set_result(done.result())
        except KilledWorker:
            future.set_result(Outcome(Failure("failed", "several Dask workers died running it")))
        except BaseException as error:
            future.set_exception(self._lost() if done.cancelled() else error)

    def _lost(self) -> OSError:
        return OSError(f"the scheduler at {self._address} was lost. Finished results are kept.")

    def close(self) -> None:
        self._client.close()
