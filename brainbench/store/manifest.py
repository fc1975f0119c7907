"""What a run was asked to do: the names of its cells, and the keys of their results."""

import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from brainbench.errors import InputError
from brainbench.metrics import METRICS, Metric
from brainbench.store.study import DatasetRecord, Gap, ModelRecord, Protocol, StatsOptions


class CellRecord(NamedTuple):
    dataset: str
    model: str
    keys: list[str]  # for the folds as they are, then for each of `Manifest.conditions`


@dataclass(frozen=True)
class Manifest:
    name: str
    datasets: tuple[DatasetRecord, ...]
    models: tuple[ModelRecord, ...]
    metrics: tuple[Metric, ...]  # besides the standard ones
    conditions: list[tuple[str, float]]  # kind and level
    cells: list[CellRecord]
    left_out: tuple[Gap, ...]  # skipped cells, and those of unavailable datasets
    save_predictions: bool
    stats: StatsOptions
    config: dict[str, Any]
    versions: dict[str, str]

    def to_json(self) -> str:
        metrics = tuple(replace(metric, function=None) for metric in self.metrics)
        return json.dumps(replace(self, metrics=metrics), default=vars)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            records: dict[str, Any] = {
                "datasets": tuple(map(_dataset, stored["datasets"])),
                "models": tuple(ModelRecord(**each) for each in stored["models"]),
                "metrics": tuple(map(_metric, stored["metrics"])),
                "cells": [CellRecord(*each) for each in stored["cells"]],
                "left_out": tuple(Gap(**each) for each in stored["left_out"]),
                "stats": StatsOptions(**stored["stats"]),
            }
            return cls(**stored | records)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                "the store's record of its last run is damaged. Run that config again, which "
                "reuses the stored results."
            ) from None


def _dataset(stored: dict[str, Any]) -> DatasetRecord:
    parts: dict[str, Any] = {key: tuple(stored[key]) for key in ("classes", "notes", "kept")}
    parts["protocol"] = Protocol(**stored["protocol"])
    return DatasetRecord(**stored | parts)


def _metric(stored: dict[str, Any]) -> Metric:
    metric = replace(Metric(**stored), bounds=tuple(stored["bounds"]))
    return metric if metric.is_stored else METRICS[metric.name]
