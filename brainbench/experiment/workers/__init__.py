"""Where tasks run: in processes of their own, on this machine or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from brainbench.errors import InputError

if TYPE_CHECKING:
    from brainbench.experiment.runner import Workers


@contextmanager
def workers_on_demand(
    jobs: int | None, scheduler: str | None, note: Callable[[str], None]
) -> Iterator[Callable[[], "Workers"]]:
    """Yield a function whose first call starts the workers. They get ready in the background."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but it should be at least 1.")
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(closing(_start(jobs, scheduler, note))))


def _start(jobs: int | None, scheduler: str | None, note: Callable[[str], None]) -> "Workers":
    if scheduler:
        from brainbench.experiment.workers.cluster import ClusterWorkers

        return ClusterWorkers(scheduler, note)
    from brainbench.experiment.workers.local import LocalWorkers

    return LocalWorkers(jobs, note)
