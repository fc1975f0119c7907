"""A result folder: finding it, holding it for one run, and reading its study."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from brainbench.errors import InputError
from brainbench.metrics import METRICS, STANDARD
from brainbench.store import connection
from brainbench.store.assembly import assemble_study
from brainbench.store.database import Store
from brainbench.store.manifest import Manifest
from brainbench.store.study import Study

STORE_NAME = "results.sqlite"


def is_result_folder(path: Path) -> bool:
    return (path / STORE_NAME).is_file()


@contextmanager
def holding(folder: Path) -> Iterator[Store]:
    """The folder's store, for its one writer. The lock ends with the process, however it ends."""
    import filelock

    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"{folder} is in use by another run. Wait for it, or give another --out."
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Give another --out.") from None
    try:
        with connection.writing(folder / STORE_NAME) as store:
            yield store
    finally:
        lock.release()


def read_study(folder: Path, metrics: Iterable[str] = ()) -> Study:
    """With the built-in `metrics` too, if they follow from the stored confusion counts."""
    with connection.reading(folder / STORE_NAME) as store:
        stored = store.last_manifest()
        if stored is None:
            raise InputError(f"{folder} holds no results. Make some with: brainbench run CONFIG")
        manifest = Manifest.from_json(stored)
        known = {metric.name for metric in (*STANDARD, *manifest.metrics)}
        more = [METRICS[name] for name in metrics if name in METRICS and name not in known]
        free = (metric for metric in more if not metric.is_stored)
        return assemble_study(store, replace(manifest, metrics=(*manifest.metrics, *free)))
