"""A result folder: finding it, holding it for one run, and reading its study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import pandas as pd

from brainbench.errors import InputError
from brainbench.store import database
from brainbench.store.database import FOLD_COLUMNS, Store
from brainbench.store.manifest import Manifest
from brainbench.store.study import Gap, Study

STORE_NAME = "results.sqlite"
_COUNTS = dict.fromkeys(("repeat", "fold", "train_rows", "test_rows"), np.int64)


def is_result_folder(path: Path) -> bool:
    return (path / STORE_NAME).is_file()


@contextmanager
def holding(folder: Path) -> Iterator[Store]:
    """The folder's store, for its one writer. The lock ends with the process, however it ends."""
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
        with database.writing(folder / STORE_NAME) as store:
            yield store
    finally:
        lock.release()


def read_study(folder: Path) -> Study:
    with database.reading(folder / STORE_NAME) as store:
        stored = store.last_manifest()
        if stored is None:
            raise InputError(f"{folder} holds no results. Make some with: brainbench run CONFIG")
        return assemble_study(store, Manifest.from_json(stored))


def assemble_study(store: Store, manifest: Manifest) -> Study:
    fixed = {dataset.name for dataset in manifest.datasets if dataset.fixed_split}
    failures = store.failures()
    gaps = list(manifest.left_out)
    clean: list[tuple[tuple[object, ...], np.ndarray]] = []
    noisy: list[tuple[tuple[object, ...], np.ndarray]] = []
    for dataset, model, keys in manifest.cells:
        blocks = [store.folds(key, manifest.repeats) for key in keys]
        clean.append(((dataset, model), blocks[0]))
        for noise, block in zip(manifest.noise, blocks[1:], strict=True):
            noisy.append(((dataset, model, *noise), block))
        wanted = 1 if dataset in fixed else manifest.repeats * manifest.folds
        done = min(map(len, blocks))
        if done == wanted:
            continue
        if failure := failures.get(keys[0]):
            gaps.append(Gap(dataset, model, failure.kind, failure.message, failure.details))
        else:
            gaps.append(Gap(dataset, model, "unfinished", f"{done} of {wanted} folds are done"))
    return Study(
        manifest.name,
        manifest.repeats,
        manifest.folds,
        manifest.seed,
        manifest.datasets,
        manifest.models,
        _frame(clean, ("dataset", "model")),
        _frame(noisy, ("dataset", "model", "noise", "level")),
        tuple(gaps),
        manifest.stats,
        manifest.versions,
    )


def _frame(
    blocks: list[tuple[tuple[object, ...], np.ndarray]], labels: tuple[str, ...]
) -> pd.DataFrame:
    names = pd.DataFrame([names for names, _ in blocks], columns=labels)
    names = names.take(np.repeat(np.arange(len(blocks)), [len(rows) for _, rows in blocks] or 0))
    values = np.concatenate([np.empty((0, len(FOLD_COLUMNS))), *(rows for _, rows in blocks)])
    numbers = pd.DataFrame(values, columns=FOLD_COLUMNS).astype(_COUNTS)
    return pd.concat([names.reset_index(drop=True), numbers], axis=1)
