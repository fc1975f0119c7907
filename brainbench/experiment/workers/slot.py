"""One worker process with one task at a time, so that a death or a hang names its task.

`joblib.Parallel` loses a whole call to one dead worker, and no signal handler can stop
compiled code. So each slot has a loky executor of its own, which it kills and replaces.
"""

import dataclasses
import math
import os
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
from brainbench.experiment.task import Outcome, Task
from brainbench.experiment.workers import inside, startup
from brainbench.store.database import Failure

_THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
_ENVIRONMENT = {f"{name}_THREADS": "1" for name in _THREAD_LIMITS} | {"PYTHONUNBUFFERED": "1"}
_POLL_SECONDS = 0.1
MOST_PRINTED = 64 * 1024  # bytes kept of what one task prints: the last ones


class Slot:
    """`should_stop` is asked now and then; a yes kills the process and raises CancelledError."""

    def __init__(self, should_stop: Callable[[], bool], on_compile: Callable[[str], None]) -> None:
        self._should_stop = should_stop
        self._on_compile = on_compile
        self._executor: ProcessPoolExecutor | None = None

    def run(self, task: Task, dataset: Dataset | None) -> Outcome:
        """Run `task`. Without a dataset, only warm its model up."""
        if self._executor is None:
            self._start()
        try:
            outcome = self._attempt(task, dataset)
        except TimeoutError:
            outcome = Outcome(Failure("timeout", "out of time"))
        except BrokenProcessPool as error:
            outcome = Outcome(Failure("failed", _cause_of_death(error)))
        except BaseException:
            self.close()
            raise
        else:
            return dataclasses.replace(outcome, printed=self._take_printed())
        printed = self._take_printed()
        self.close()
        return dataclasses.replace(outcome, printed=printed)

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
            self._output.close()
            self._output_path.unlink(missing_ok=True)

    def _start(self) -> None:
        descriptor, path = tempfile.mkstemp(prefix="brainbench-")
        self._output, self._output_path = os.fdopen(descriptor, "r+b", buffering=0), Path(path)
        self._executor = ProcessPoolExecutor(
            1, initializer=startup.start, initargs=(os.getpid(), path), env=_ENVIRONMENT
        )
        if hasattr(signal, "pthread_sigmask"):  # inherited: Ctrl-C cannot catch it starting up
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        self._warm: set[str] = set()
        self._dataset: Dataset | None = None

    def _attempt(self, task: Task, dataset: Dataset | None) -> Outcome:
        if task.model_name not in self._warm:
            ready = self._call(inside.warm_up, task, False)
            if ready is False:
                self._on_compile(task.model_name)
                ready = self._call(inside.warm_up, task, True)
            if isinstance(ready, Failure):
                return Outcome(ready)
            self._warm.add(task.model_name)
        if dataset is None:
            return Outcome([])
        if dataset is not self._dataset:
            self._call(inside.hold, dataset)
            self._dataset = dataset
        return self._call(inside.run, task, seconds=task.seconds_allowed)

    def _call(self, function: Callable[..., Any], *args: Any, seconds: float | None = None) -> Any:
        assert self._executor is not None
        future = self._executor.submit(function, *args)
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        while not wait([future], _POLL_SECONDS).done:
            if self._should_stop():
                raise CancelledError
            if time.monotonic() > deadline:
                raise TimeoutError
        return future.result()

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
