"""From what is stored under a manifest's keys to its study."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from brainbench.metrics import STANDARD, Metric
from brainbench.metrics.counts import Counts
from brainbench.store.database import Store
from brainbench.store.manifest import Manifest
from brainbench.store.records import StoredFolds
from brainbench.store.study import (
    CELL,
    PLACE,
    POOLED,
    SIZES,
    SWEEP,
    T_TEST,
    CellWarning,
    Choice,
    Columns,
    DatasetRecord,
    Gap,
    Study,
)

_Block = tuple[tuple[Any, ...], dict[str, np.ndarray]]  # the names of some folds, and their columns


def assemble_study(store: Store, manifest: Manifest) -> Study:
    datasets = {dataset.name: dataset for dataset in manifest.datasets}
    metrics = (*STANDARD, *manifest.metrics)
    failures, gaps = store.failures(), list(manifest.left_out)
    plain: list[_Block] = []
    swept: list[_Block] = []
    warnings: list[CellWarning] = []
    choices: list[Choice] = []
    for name, model, keys in manifest.cells:
        dataset = datasets[name]
        parts = [store.folds(key, dataset.protocol.repeats) for key in keys]
        plain.append(((name, model), _columns(parts[0], dataset, metrics)))
        for condition, part in zip(manifest.conditions, parts[1:], strict=True):
            swept.append(((name, model, *condition), _columns(part, dataset, metrics)))
        warnings += (CellWarning(name, model, *each) for each in _warnings(parts[0]).items())
        choices += (
            Choice(name, model, *place, **details["tuning"])
            for place, details in parts[0].details()
            if "tuning" in details
        )
        stored = [dataset.key_of(metric) for metric in metrics if metric.is_stored]
        done = min(int(part.has(stored).sum()) for part in parts)
        wanted = dataset.protocol.repeats * dataset.protocol.folds
        if failure := failures.get(keys[0]):
            gaps.append(Gap(name, model, failure.kind, failure.message, failure.details))
        elif done < wanted:
            gaps.append(Gap(name, model, "unfinished", f"{done} of {wanted} folds are done"))
    return Study(
        manifest.name,
        manifest.datasets,
        manifest.models,
        _joined(plain, CELL, metrics),
        _joined(swept, CELL + SWEEP, metrics),
        metrics,
        tuple(choices),
        tuple(gaps),
        tuple(warnings),
        manifest.stats,
        manifest.versions,
    )


def pools_of(folds: StoredFolds, counts: Counts, dataset: DatasetRecord) -> np.ndarray | None:
    """For each fold, the pool whose summed counts give its scores; None if no fold lacks a class.

    A pool is a repeat or, where a repeat is a single split, all of them.
    """
    if not counts.lacks_a_class:
        return None
    return (folds.places[:, 0] - 1) * (dataset.protocol.folds > 1)


def pooled_key(metric: Metric, dataset: DatasetRecord) -> str:
    protocol = dataset.protocol
    return f"{dataset.key_of(metric)} pooled {1 if protocol.folds > 1 else protocol.repeats}"


def _columns(
    folds: StoredFolds, dataset: DatasetRecord, metrics: Sequence[Metric]
) -> dict[str, np.ndarray]:
    columns = dict(zip(PLACE + SIZES, [*folds.places.T, *folds.sizes.T], strict=True))
    counts = folds.counts(dataset.classes, dataset.positive)
    pools = pools_of(folds, counts, dataset)
    pooled = None if pools is None else counts.merged(pools)
    for metric in metrics:
        derive = None if metric.is_stored else metric.function
        values = derive(counts) if derive else folds.values(dataset.key_of(metric))
        columns[metric.name] = values
        if pooled and metric.pools:
            values = derive(pooled)[pools] if derive else folds.values(pooled_key(metric, dataset))
            columns[metric.name + POOLED] = values
    if dataset.protocol.folds > 1 and not dataset.protocol.allows_t_test:
        columns[T_TEST] = np.zeros(len(folds))
    return columns


def _warnings(folds: StoredFolds) -> Counter[str]:
    """Each warning, and in how many folds. Those that differ only in their numbers are one."""
    first: dict[str, str] = {}
    tally: Counter[str] = Counter()
    for _, details in folds.details():
        said = details.get("warnings", ())
        tally.update({first.setdefault(re.sub(r"\d+", "0", text), text): 1 for text in said})
    return tally


def _joined(blocks: list[_Block], labels: list[str], metrics: Sequence[Metric]) -> Columns:
    sizes = np.array([len(columns["fold"]) for _, columns in blocks], int)
    table: Columns = {}
    for at, label in enumerate(labels):
        kind = float if label == "level" else object
        table[label] = np.array([names[at] for names, _ in blocks], kind).repeat(sizes)
    found = set().union(*(columns for _, columns in blocks))
    optional = [name for name in (*(m.name + POOLED for m in metrics), T_TEST) if name in found]
    for name in [*PLACE, *(metric.name for metric in metrics), *SIZES, *optional]:
        parts = [
            columns[name] if name in columns else np.full(size, 1 if name == T_TEST else np.nan)
            for (_, columns), size in zip(blocks, sizes, strict=True)
        ]
        table[name] = np.concatenate([np.empty(0, int if name in PLACE + SIZES else float), *parts])
    return table
