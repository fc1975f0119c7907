"""Workers on this machine."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from joblib import cpu_count

from brainbench.experiment.task import Job, Outcome
from brainbench.experiment.workers.process import POLL_SECONDS, WorkerProcess

_MOST_STARTED_EARLY = 4  # before it is known whether there is anything to do


class LocalWorkers:
    """A thread for each process, which waits on it. Processes start only as they are needed."""

    def __init__(self, jobs: int | None, note: Callable[[str], None]) -> None:
        cores = cpu_count()
        self._jobs, self._note = jobs or cores, note
        self._capacity = max(1, min(self._jobs, cores - 1, _MOST_STARTED_EARLY))
        self._threads = ThreadPoolExecutor(self._jobs + self._capacity)
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._processes: list[WorkerProcess] = []
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        self._compiled: set[str] = set()
        for process in [self._take() for _ in range(self._capacity)]:
            # Awaited, since a thread gets few turns while this one imports.
            self._threads.submit(process.start).result()
            self._threads.submit(self._run, [], process)

    def capacity(self, all_of_them: bool) -> int:
        if all_of_them:
            self._capacity = self._jobs
        return self._capacity

    def submit(self, jobs: list[Job]) -> Future[list[Outcome]]:
        return self._threads.submit(self._run, jobs)

    def _run(self, jobs: list[Job], process: WorkerProcess | None = None) -> list[Outcome]:
        process = process or self._take()
        try:
            return process.run(jobs)
        finally:
            self._idle.put(process)

    def _take(self) -> WorkerProcess:
        while not self._stopping.is_set():
            with self._lock:
                if self._idle.empty() and len(self._processes) < self._capacity:
                    self._processes.append(WorkerProcess(self._stopping.is_set, self._on_compile))
                    return self._processes[-1]
            try:
                return self._idle.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
        raise CancelledError

    def _on_compile(self, name: str) -> None:
        self._capacity = self._jobs
        if name not in self._compiled:
            self._compiled.add(name)
            self._note(f"Compiling for {name}. This happens once.")

    def close(self) -> None:
        self._stopping.set()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()
