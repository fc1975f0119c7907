"""Workers on this machine."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from brainbench.data.dataset import Dataset
from brainbench.experiment.task import Outcome, Task
from brainbench.experiment.workers.slot import Slot


class LocalWorkers:
    """A thread for each slot, which waits on that slot's process."""

    def __init__(self, jobs: int, on_compile: Callable[[str], None]) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._stopping = threading.Event()
        self._slots = [Slot(self._stopping.is_set, on_compile) for _ in range(jobs)]
        self._idle = list(self._slots)

    def capacity(self) -> int:
        return self._jobs

    def submit(self, task: Task, dataset: Dataset | None) -> Future[Outcome]:
        return self._threads.submit(self._run, task, dataset)

    def _run(self, task: Task, dataset: Dataset | None) -> Outcome:
        slot = self._idle.pop()
        try:
            return slot.run(task, dataset)
        finally:
            self._idle.append(slot)

    def close(self) -> None:
        self._stopping.set()
        self._threads.shutdown(cancel_futures=True)
        for slot in self._slots:
            slot.close()
