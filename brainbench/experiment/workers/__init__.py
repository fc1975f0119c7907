"""Where tasks run: in processes of their own, on this machine or on a Dask cluster."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from brainbench.errors import InputError

if TYPE_CHECKING:
    from brainbench.experiment.runner import Workers


def start_workers(
    jobs: int | None, scheduler: str | None, note: Callable[[str], None]
) -> "Workers":
    """Call this early: workers get ready while the caller reads its config and data."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but it should be at least 1.")
    if scheduler:
        from brainbench.experiment.workers.cluster import ClusterWorkers

        return ClusterWorkers(scheduler, note)
    from brainbench.experiment.workers.local import LocalWorkers

    return LocalWorkers(jobs, note)
