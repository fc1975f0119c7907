"""What runs inside a worker process."""

import functools
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock
import numpy as np
from joblib import parallel_config
from numba.core import event

from brainbench.data.dataset import Attribute, Dataset
from brainbench.experiment.folds import Resampling
from brainbench.experiment.noise import NoiseSweep
from brainbench.experiment.own_models.adapter import OwnModel
from brainbench.experiment.task import Outcome, Task, evaluate
from brainbench.files import cache_folder
from brainbench.models import model_class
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


@functools.cache
def _sample() -> Dataset:
    rows = np.arange(24)
    X = np.column_stack([rows % 7, rows % 3]).astype(np.float64)
    attributes = Attribute("number"), Attribute("word", ("a", "b", "c"))
    return Dataset("", X, (rows % 2).astype(np.int32), attributes, Attribute("class", ("a", "b")))


@contextmanager
def _turn_to_compile(name: str) -> Iterator[None]:
    """Workers that share a cache take turns, so that only the first one compiles."""
    lock = filelock.FileLock(cache_folder() / "locks" / name)
    with suppress(OSError):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def warm_up(task: Task, may_compile: bool) -> bool | Failure:
    """Import and compile what `task` needs, off its clock. False if it first has to compile."""
    learner = task.learner
    try:
        if isinstance(learner, OwnModel):
            learner.load()
            learner = model_class("zero_r")()  # only folds and metrics need compiling
        # Parameters that fit only the real data may fail here. The task itself will tell.
        noise = [NoiseSweep(kind="replace", levels=(0,))] if task.noise else []
        rehearsal = Task("", learner, Resampling(1, 2), [(1, 1), (1, 2)], noise)
        with suppress(ValueError):
            if may_compile:
                with _turn_to_compile(type(learner).__name__):
                    evaluate(rehearsal, _sample())
            else:
                with event.install_listener("numba:compile", _RefuseToCompile()):
                    evaluate(rehearsal, _sample())
    except _NotCompiled:
        return False
    except BaseException as error:
        return _failure(error)
    return True


def hold(dataset: Dataset) -> None:
    global _dataset
    _dataset = dataset


def run(task: Task) -> Outcome:
    assert _dataset is not None
    started = time.perf_counter()
    try:
        # One core a worker: processes that a model started would escape its CPU time.
        with parallel_config(backend="sequential"):
            results = evaluate(task, _dataset)
    except BaseException as error:
        return Outcome(_failure(error))
    return Outcome(results, time.perf_counter() - started)
