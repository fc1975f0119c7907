"""A result folder: finding it, holding it for one run, and reading its study."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from brainbench.errors import InputError
from brainbench.metrics import METRICS, STANDARD
from brainbench.store import connection
from brainbench.store.assembly import assemble_study
from brainbench.store.manifest import Manifest
from brainbench.store.study import Study

STORE_NAME = "results.sqlite"


def is_result_folder(path: Path) -> bool:
    return (path / STORE_NAME).is_file()


@contextmanager
def holding(
    folder: Path, note: Callable[[str], None] = lambda _: None
) -> Iterator[connection.WritableStore]:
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
    except NotImplementedError:
        raise connection.cannot_lock(folder) from None
    except OSError as error:
        if error.errno == errno.ENOLCK:
            raise connection.cannot_lock(folder) from None
        raise InputError(f"{folder}: {error.strerror}. Give another --out.") from None
    try:
        with connection.writing(folder / STORE_NAME, note) as store:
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
        if not _is_consistent(manifest):
            raise InputError(
                f"{folder}: the record of its last run is damaged. Run that config again, which"
                " reuses the stored results."
            )
        known = {metric.name for metric in (*STANDARD, *manifest.metrics)}
        more = [METRICS[name] for name in metrics if name in METRICS and name not in known]
        free = (metric for metric in more if not metric.is_stored)
        return assemble_study(store, replace(manifest, metrics=(*manifest.metrics, *free)))


def _is_consistent(manifest: Manifest) -> bool:
    """Damage may leave valid JSON. Each dataset and model must still meet in a cell."""
    listed = {cell[:2] for cell in manifest.cells}
    listed |= {(gap.dataset, gap.model) for gap in manifest.left_out}
    datasets = {each.name for each in manifest.datasets}
    datasets |= {gap.dataset for gap in manifest.left_out}
    wanted = {(dataset, model.name) for dataset in datasets for model in manifest.models}
    sizes = {len(cell.keys) for cell in manifest.cells}
    return listed == wanted and sizes <= {1 + len(manifest.conditions)}
