"""Seeded studies with made-up scores, for the report's tests and its benchmark."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.metrics import STANDARD
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.store.folder import holding
from brainbench.store.manifest import CellRecord, Manifest
from brainbench.store.records import FoldResults
from brainbench.store.study import PLACE, SIZES, DatasetRecord, Gap, ModelRecord, Protocol, Study


def make_study(datasets=8, models=("low", "middle", "high"), repeats=2, folds=5, name="made"):
    """Each model is better and slower than the one before it."""
    rng = np.random.default_rng(0)
    names = [f"set{index}" for index in range(datasets)] if type(datasets) is int else datasets
    axes = [names, models, range(1, repeats + 1), range(1, folds + 1)]
    index = pd.MultiIndex.from_product(axes, names=["dataset", "model", "repeat", "fold"])
    dataset, model = index.codes[0], pd.Index(models).get_indexer(index.get_level_values("model"))
    cell_effects = rng.normal(0, 0.02, (len(names), len(models)))[dataset, model]
    error = rng.uniform(0.2, 0.5, len(names))[dataset] - 0.12 * model / len(models) + cell_effects
    columns = {}
    for metric in STANDARD:
        values = np.abs(error + rng.normal(0, 0.03, len(index)))
        if metric.name.endswith("_seconds"):
            values *= 1e-3 * 1.8**model
        values = 1 - values if metric.higher_is_better else values
        columns[metric.name] = 100 * values if "%" in metric.title else values
    scores = pd.DataFrame(columns, index).reset_index().assign(train_rows=80, test_rows=20)
    scheme = CrossValidation(repeats, folds)
    protocol = Protocol(scheme.label(), scheme.description(None), repeats, folds, True)
    return Study(
        name,
        tuple(
            DatasetRecord(
                each, f"hash of {each}.", 100, 3, 2, ("a", "b"), 0, "class", "made", protocol
            )
            for each in names
        ),
        tuple(ModelRecord(each, "knn", {"neighbours": 1}, "1") for each in models),
        scores,
        scores[:0].assign(condition="", level=0.0),
        versions={"numpy": np.__version__},
    )


def with_gap(study, dataset, model, kind="failed"):
    """The cell keeps its first fold alone."""
    scores = study.scores
    cell = (scores["dataset"] == dataset) & (scores["model"] == model)
    lost = cell & (scores["repeat"] * scores["fold"] > 1)
    gap = Gap(dataset, model, kind, "out of memory")
    return replace(study, fold_columns=scores[~lost], gaps=(*study.gaps, gap))


def with_noise(study, kinds=("uniform",), levels=(10.0, 20.0)):
    """Each unit of noise costs a point of accuracy."""
    noisy = [
        study.scores.assign(condition=kind, level=level, accuracy=study.scores["accuracy"] - level)
        for kind in kinds
        for level in levels
    ]
    return replace(study, sweep_columns=pd.concat(noisy))


def store_study(study, folder: Path) -> Path:
    """Make a result folder of the study's clean scores. Accuracy decides the confusion counts."""
    records, results = {record.name: record for record in study.datasets}, {}
    cells = study.scores.groupby(["dataset", "model"], sort=False)
    for cell, rows in cells:
        right = (500 * rows["accuracy"]).round().astype(int)
        matrices = [
            np.array([[0, 0, n], [0, 1, 50_000 - n], [1, 0, 50_000 - n], [1, 1, n]], "<i4")
            for n in right
        ]
        numbers = rows[PLACE + SIZES].to_numpy().tolist()
        folds = [(*row, each.tobytes(), None) for row, each in zip(numbers, matrices, strict=True)]
        stored = (metric for metric in STANDARD if metric.is_stored)
        scores = {records[cell[0]].key_of(metric): rows[metric.name] for metric in stored}
        results[repr(cell)] = FoldResults(folds, scores, [])
    manifest = Manifest(
        name=study.name,
        datasets=study.datasets,
        models=study.models,
        metrics=(),
        conditions=[],
        cells=[CellRecord(*cell, [repr(cell)]) for cell in cells.indices],
        left_out=(),
        save_predictions=False,
        stats=study.stats,
        config={},
        versions=study.versions,
    )
    with holding(folder) as store:
        store.begin_run(manifest.to_json(), list(results))
        store.add_results("", results, 0.0, [])
    return folder
