"""Folds, scores and predictions as the store's rows and blobs, and back. All is little-endian."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from brainbench.metrics.counts import Counts
from brainbench.metrics.predictions import Predictions
from brainbench.metrics.tested import Tested
from brainbench.resampling.folds import Place

Scores = dict[str, np.ndarray]  # by a metric's key, a value for each fold
_SCORE = np.dtype([("place", "<i4", 2), ("value", "<f8")])
_ENTRY_BYTES = 12  # of a confusion matrix
_PREDICTION_TYPES = "<f8", "<i4", "<f8"


class FoldResults(NamedTuple):
    """What one task adds under one key. `folds` and `predictions` are rows of those tables."""

    folds: list[tuple[Any, ...]]
    scores: Scores
    predictions: list[tuple[Any, ...]]


def fold_rows(
    places: Sequence[Place], tested: Tested, details: Sequence[dict[str, Any]] | None
) -> list[tuple[Any, ...]]:
    counts = tested.counts
    entries = counts.entries.tobytes()
    ends = _ENTRY_BYTES * np.searchsorted(counts.fold, np.arange(len(places) + 1))
    columns = (
        *zip(*places, strict=True),
        np.diff(tested.folds.train_bounds).tolist(),
        counts.rows.astype(int).tolist(),
        [entries[start:end] for start, end in pairwise(ends.tolist())],
        [json.dumps(each) if each else None for each in details or [{}] * len(places)],
    )
    return list(zip(*columns, strict=True))


def prediction_rows(places: Sequence[Place], tested: Tested) -> Iterator[tuple[Any, ...]]:
    """For the first folds of `tested`, as many as `places` has."""
    for place, bounds in zip(places, pairwise(tested.folds.test_bounds), strict=False):
        rows = slice(*bounds)
        parts = zip(tested.predictions.rows(rows), _PREDICTION_TYPES, strict=True)
        blobs = (None if part is None else part.astype(kind).tobytes() for part, kind in parts)
        yield *place, tested.folds.test_rows[rows].astype("<i4").tobytes(), *blobs


def unpack_predictions(rows: bytes, *blobs: bytes | None) -> tuple[np.ndarray, Predictions]:
    numbers = np.frombuffer(rows, "<i4")
    shapes = (len(numbers), -1), (-1,), (len(numbers), -1)
    return numbers, Predictions._make(
        None if blob is None else np.frombuffer(blob, kind).reshape(shape)
        for blob, kind, shape in zip(blobs, _PREDICTION_TYPES, shapes, strict=True)
    )


def pack_scores(places: Iterable[Place], scores: Scores) -> Iterator[tuple[str, bytes]]:
    where = list(places)
    records = np.empty(len(where), _SCORE)
    records["place"] = where
    for metric, values in scores.items():
        records["value"] = values
        yield metric, records.tobytes()


class StoredFolds:
    """The folds under one key, in order."""

    def __init__(self, rows: list[tuple[Any, ...]], scores: Iterable[tuple[str, bytes]]) -> None:
        *numbers, self._confusions, self._details = zip(*rows, strict=True) if rows else [()] * 6
        table = np.array(numbers, np.int64).T
        self.places, self.sizes = table[:, :2], table[:, 2:]
        self._records: dict[str, list[bytes]] = defaultdict(list)
        for metric, records in scores:
            self._records[metric].append(records)
        self._scores: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def __len__(self) -> int:
        return len(self.places)

    def places_where(self, chosen: np.ndarray | slice) -> list[Place]:
        return [(repeat, fold) for repeat, fold in self.places[chosen].tolist()]

    def counts(self, classes: Sequence[str], positive: int | None) -> Counts:
        sizes = np.fromiter(map(len, self._confusions), np.int64) // _ENTRY_BYTES
        entries = np.frombuffer(b"".join(self._confusions), "<i4").reshape(-1, 3)
        return Counts(np.repeat(np.arange(len(self)), sizes), entries, len(self), classes, positive)

    def details(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        for index, text in enumerate(self._details if any(self._details) else ()):
            repeat, fold = self.places[index].tolist()
            yield (repeat, fold), json.loads(text or "{}")

    def values(self, metric: str) -> np.ndarray:
        """NaN where the metric is undefined or not stored."""
        return self._aligned(metric)[0]

    def has(self, metrics: Iterable[str]) -> np.ndarray:
        """Which folds have all these metrics stored."""
        known = np.ones(len(self), np.bool_)
        for metric in metrics:
            known &= self._aligned(metric)[1]
        return known

    def _aligned(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """Of two records for one fold, the later counts."""
        if metric not in self._scores:
            records = np.frombuffer(b"".join(self._records[metric]), _SCORE)
            values, known = records["value"], np.ones(len(self), np.bool_)
            if not np.array_equal(records["place"], self.places):
                wanted, stored = (
                    places @ (1 << 32, 1) for places in (self.places, records["place"])
                )
                distinct, last = np.unique(stored[::-1], return_index=True)
                known = np.isin(wanted, distinct)
                found = values[::-1][last[np.searchsorted(distinct, wanted[known])]]
                values = np.full(len(self), np.nan)
                values[known] = found
            self._scores[metric] = values, known
        return self._scores[metric]
