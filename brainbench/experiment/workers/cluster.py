"""Workers on a Dask cluster. They get data and code with their tasks, and need no shared disk."""

import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

from brainbench import __version__
from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.experiment.task import Job, Outcome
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
        with self._connected():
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

    def capacity(self, all_of_them: bool) -> int:
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() - self._counted > _CENSUS_SECONDS:
            with self._connected():
                threads = sum(self._client.nthreads().values())
            if threads == 0 and self._threads != 0:
                self._note(f"Waiting for a worker to join {self._address}.")
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def submit(self, jobs: list[Job]) -> Future[list[Outcome]]:
        from brainbench.experiment.workers import remote

        tasks = pickle.dumps([job.task for job in jobs])
        future: Future[list[Outcome]] = Future()
        with self._connected():
            datasets = [job.dataset and self._send(job.dataset) for job in jobs]
            arguments = __version__, self._run, tasks, *datasets
            remote_future = self._client.submit(remote.run_jobs, *arguments, pure=False)
            remote_future.add_done_callback(lambda done: self._deliver(done, future, len(jobs)))
        return future

    def _send(self, dataset: Dataset) -> Any:
        """Scattered data would be lost with its worker. Sent as a task, it is made again."""
        from brainbench.experiment.workers import remote

        if not (self._sent and self._sent[0] is dataset):
            packed = pickle.dumps(dataset, pickle.HIGHEST_PROTOCOL)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                sent = self._client.submit(remote.unpack, __version__, packed, pure=False)
            self._sent = dataset, sent
        return self._sent[1]

    def _deliver(self, done: Any, future: Future[list[Outcome]], jobs: int) -> None:
        from distributed import KilledWorker

        try:
            future.set_result(done.result())
        except KilledWorker:
            failure = Failure("failed", "several Dask workers died running it")
            future.set_result([Outcome(failure)] * jobs)
        except BaseException as error:
            is_lost = done.cancelled() or self._client.status != "running"
            future.set_exception(self._lost() if is_lost else error)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Dask's error for a lost scheduler depends on how far it is with noticing."""
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._lost() from None
            raise

    def _lost(self) -> ConnectionError:
        return ConnectionError(
            f"the scheduler at {self._address} was lost. Finished results are kept: run again to"
            " go on from them."
        )

    def close(self) -> None:
        """A client that is trying to reconnect logs a traceback for each step that is cut short."""
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            with suppress(OSError):
                self._client.close()
        finally:
            log.disabled = was_disabled
