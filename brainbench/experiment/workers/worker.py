"""What runs inside a worker process."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from joblib import parallel_config
from numba.core import event

from brainbench.data.dataset import Attribute, Dataset
from brainbench.experiment.task import Job, Outcome, Task, evaluate
from brainbench.files import cache_folder
from brainbench.metrics import STANDARD
from brainbench.metrics.predictions import Predictions
from brainbench.metrics.tested import Tested
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.store.database import Failure

_dataset: Dataset | None = None  # tasks come dataset by dataset, so one is enough


class _NotCompiled(Exception):
    pass


class _RefuseToCompile(event.Listener):
    """numba tells listeners of a compilation only after its cache has missed."""

    def on_start(self, started: event.Event) -> None:
        raise _NotCompiled

    def on_end(self, ended: event.Event) -> None:
        pass


def _failure(error: BaseException) -> Failure:
    summary = "".join(traceback.format_exception_only(error)).strip().splitlines()
    return Failure("failed", summary[0], "".join(traceback.format_exception(error)))


def _warm_up_scoring() -> None:
    y = np.arange(4, dtype=np.int32) % 2
    dataset = Dataset("", np.zeros((4, 0)), y, (), Attribute("", ("a", "b")))
    tested = Tested(Predictions(np.eye(2)[y]), CrossValidation(1, 2).draw(dataset), y, "ab")
    for metric in STANDARD:
        if metric.needs_predictions and metric.function:
            metric.function(tested)


@contextmanager
def _turn_to_compile(name: str) -> Iterator[None]:
    """Workers that share a cache take turns, so that only the first one compiles."""
    import filelock

    lock = filelock.FileLock(cache_folder() / "locks" / name)
    with suppress(OSError, NotImplementedError):  # the latter where files cannot be locked
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def warm_up(task: Task | None, may_compile: bool) -> bool | Failure:
    """Import and compile what `task` needs, off its clock. False if it first has to compile."""
    if may_compile:
        guard = _turn_to_compile(type(task.learner).__name__ if task else "scoring")
    else:
        guard = event.install_listener("numba:compile", _RefuseToCompile())
    try:
        # Parameters that fit only the real data may fail here. The task itself will tell.
        with guard, suppress(ValueError):
            if task is None:
                _warm_up_scoring()
            else:
                for singly in {False, task.fits_singly}:
                    task.learner.warm_up(singly)
    except _NotCompiled:
        return False
    except BaseException as error:
        return _failure(error)
    return True


def hold(dataset: Dataset) -> None:
    global _dataset
    _dataset = dataset


def run(jobs: list[Job]) -> list[Outcome]:
    """A job without a dataset is for the one that is held."""
    outcomes = []
    for task, dataset in jobs:
        if dataset:
            hold(dataset)
        outcomes.append(_run(task))
    return outcomes


def _run(task: Task) -> Outcome:
    assert _dataset is not None
    started = time.perf_counter()
    try:
        # One core a worker: processes that a model started would escape its CPU time.
        with parallel_config(backend="sequential"):
            results = evaluate(task, _dataset)
    except BaseException as error:
        return Outcome(_failure(error))
    return Outcome(results, time.perf_counter() - started, task.learner.inputs())
