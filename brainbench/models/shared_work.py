"""Work that is done once a dataset, such as sorting its columns, and that every user pays for.

Otherwise a model's recorded time would depend on which model came to the dataset first.
"""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar
from weakref import WeakKeyDictionary

from brainbench.data.dataset import Dataset

Result = TypeVar("Result")
Savings = dict[object, float]  # CPU seconds, for each piece of work that was used

_watchers: ContextVar[tuple[Savings, ...]] = ContextVar("watchers", default=())


def once_per_dataset(work: Callable[[Dataset], Result]) -> Callable[[Dataset], Result]:
    """Keep what `work` returns for as long as the dataset lives."""
    done: WeakKeyDictionary[Dataset, tuple[Result, object, float]] = WeakKeyDictionary()

    @functools.wraps(work)
    def recall(dataset: Dataset) -> Result:
        is_new, started = dataset not in done, time.process_time()
        if is_new:
            done[dataset] = work(dataset), object(), time.process_time() - started
        result, piece, seconds = done[dataset]
        for savings in _watchers.get():
            savings.setdefault(piece, 0.0 if is_new else seconds)
        return result

    return recall


@contextmanager
def saved_seconds() -> Iterator[Savings]:
    """Collect the time that the block is spared, because the work was done before it began."""
    savings: Savings = {}
    token = _watchers.set((*_watchers.get(), savings))
    try:
        yield savings
    finally:
        _watchers.reset(token)
