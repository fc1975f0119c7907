"""One worker process with one call at a time, so that a death or a hang names its task.

`joblib.Parallel` loses a whole call to one dead worker, and no signal handler can stop
compiled code. So each process has a loky executor of its own, which it kills and replaces.
"""

import dataclasses
import math
import os
import pickle
import re
import signal
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from pathlib import Path
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from brainbench.data.dataset import Dataset
from brainbench.experiment.task import Job, Outcome, Task
from brainbench.experiment.workers import startup
from brainbench.store.database import Failure

_THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
_ENVIRONMENT = {f"{name}_THREADS": "1" for name in _THREAD_LIMITS} | {
    "OMP_THREAD_LIMIT": "1",  # LightGBM asks for a thread a core, whatever the others say
    "PYTHONUNBUFFERED": "1",
}
POLL_SECONDS = 0.02
_LONGEST_POLL_SECONDS = 0.5  # any more was spent suspended, as by Ctrl-Z or a closed lid
MOST_PRINTED = 64 * 1024  # bytes kept of what one task prints: the last ones


class WorkerProcess:
    """`should_stop` is asked now and then; a yes kills the process and raises CancelledError."""

    def __init__(self, should_stop: Callable[[], bool], on_compile: Callable[[str], None]) -> None:
        self._should_stop = should_stop
        self._on_compile = on_compile
        self._executor: ProcessPoolExecutor | None = None

    def run(self, jobs: list[Job]) -> list[Outcome]:
        """With no jobs, it only gets ready for some."""
        if self._executor is None:
            self.start()
        try:
            outcomes = self._attempt(jobs)
        except (TimeoutError, BrokenProcessPool) as error:
            printed = self._take_printed()
            self.close()
            if len(jobs) != 1:  # one at a time, to find which of them it was
                return [outcome for job in jobs for outcome in self.run([job])]
            if isinstance(error, TimeoutError):
                return [Outcome(Failure("timeout", "out of time"), printed=printed)]
            return [Outcome(Failure("failed", _cause_of_death(error)), printed=printed)]
        except BaseException:
            self.close()
            raise
        if outcomes:
            outcomes[-1] = dataclasses.replace(outcomes[-1], printed=self._take_printed())
        return outcomes

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
            self._output.close()
            self._output_path.unlink(missing_ok=True)

    def start(self) -> None:
        """On Linux the process lasts only as long as the thread that calls this."""
        descriptor, path = tempfile.mkstemp(prefix="brainbench-")
        self._output, self._output_path = os.fdopen(descriptor, "r+b", buffering=0), Path(path)
        self._executor = ProcessPoolExecutor(
            1, initializer=startup.start, initargs=(os.getpid(), path), env=_ENVIRONMENT
        )
        if hasattr(signal, "pthread_sigmask"):  # inherited: Ctrl-C cannot catch it starting up
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        self._executor.submit(int)  # loky starts the process for its first call
        self._warm: set[tuple[str, bool] | None] = set()
        self._dataset: Dataset | None = None

    def _attempt(self, jobs: list[Job]) -> list[Outcome]:
        if not jobs or jobs[0].dataset:
            self._warm_up(None)
        failures = [self._warm_up(job.task) for job in jobs]
        if len(jobs) > 1 and any(failures):
            return [outcome for job in jobs for outcome in self._attempt([job])]
        if not jobs or failures[0] or not jobs[0].dataset:
            return [Outcome(failure or {}) for failure in failures]
        # The process keeps its last dataset, so that one need not be sent again.
        sent = []
        for task, dataset in jobs:
            sent.append(Job(task, None if dataset is self._dataset else dataset))
            self._dataset = dataset
        if dataset := sent[0].dataset:  # off the clock, since it may be large
            self._call("hold", dataset)
            sent[0] = Job(sent[0].task, None)
        limits = [job.task.seconds_allowed for job in jobs if job.task.seconds_allowed is not None]
        outcomes, awake = self._timed_call("run", sent, limit=min(limits, default=math.inf))
        # The process's own clock runs on while it is suspended.
        return [dataclasses.replace(each, seconds=min(each.seconds, awake)) for each in outcomes]

    def _warm_up(self, task: Task | None) -> Failure | None:
        """For a task's model or, given None, for the folds and metrics."""
        what = (task.model_name, task.fits_singly) if task else None
        if what not in self._warm:
            ready = self._call("warm_up", task, False)
            if ready is False:
                self._on_compile(task.model_name if task else "folds and metrics")
                ready = self._call("warm_up", task, True)
            if isinstance(ready, Failure):
                return ready
            self._warm.add(what)
        return None

    def _call(self, function: str, *args: Any) -> Any:
        return self._timed_call(function, *args, limit=math.inf)[0]

    def _timed_call(self, function: str, *args: Any, limit: float) -> tuple[Any, float]:
        """What it returns, and the seconds that it took while the run was not suspended."""
        assert self._executor is not None
        awake, now = 0.0, time.monotonic()
        future = self._executor.submit(startup.call, function, *args)
        while True:
            is_done = wait([future], POLL_SECONDS).done
            before, now = now, time.monotonic()
            awake += min(now - before, _LONGEST_POLL_SECONDS)
            if is_done:
                break
            if self._should_stop():
                raise CancelledError
            if awake > limit:
                raise TimeoutError
        error = future.exception()
        # Of an error while it sends a dataset, loky keeps only the text.
        if isinstance(error, pickle.PicklingError) and "MemoryError" in str(error.__cause__):
            raise MemoryError("a dataset could not be sent to a worker")
        return future.result(), awake

    def _take_printed(self) -> str:
        size = self._output.seek(0, os.SEEK_END)
        if not size:
            return ""
        self._output.seek(max(0, size - MOST_PRINTED))
        printed = self._output.read(MOST_PRINTED).decode(errors="replace")
        self._output.truncate(0)
        return printed


def _cause_of_death(error: BrokenProcessPool) -> str:
    found = re.search(r"\{(\w+)\((-?\d+)\)\}", str(error))  # loky gives the exit code only as text
    if found is None:
        return "its worker process died"
    name, code = found.groups()
    if name == "SIGKILL":
        return "its worker process was killed (SIGKILL), most often for lack of memory"
    how = f"crashed ({name})" if int(code) < 0 else f"exited with status {code}"
    return f"its worker process {how}"
