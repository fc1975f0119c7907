"""What a run was asked to do: the names of its cells, and the keys of their results."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from brainbench.store.study import DatasetRecord, Gap, ModelRecord, StatsOptions


class CellRecord(NamedTuple):
    dataset: str
    model: str
    keys: list[str]  # for clean test rows, then for each of `Manifest.noise`


@dataclass(frozen=True)
class Manifest:
    name: str
    repeats: int
    folds: int
    seed: int
    datasets: tuple[DatasetRecord, ...]
    models: tuple[ModelRecord, ...]
    noise: list[tuple[str, float]]  # kind and level
    cells: list[CellRecord]
    left_out: tuple[Gap, ...]  # skipped cells, and those of unavailable datasets
    stats: StatsOptions
    config: dict[str, Any]
    versions: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        records: dict[str, Any] = {
            "datasets": tuple(
                DatasetRecord(**each | {key: tuple(each[key]) for key in ("classes", "notes")})
                for each in stored["datasets"]
            ),
            "models": tuple(ModelRecord(**each) for each in stored["models"]),
            "cells": [CellRecord(*each) for each in stored["cells"]],
            "left_out": tuple(Gap(**each) for each in stored["left_out"]),
            "stats": StatsOptions(**stored["stats"]),
        }
        return cls(**stored | records)
