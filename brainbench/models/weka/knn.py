"""Nearest neighbours (Aha, Kibler and Albert 1991), as Weka's `lazy.IBk`."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.simd import aligned_zeros
from brainbench.data.dataset import Dataset
from brainbench.models.base import Classifier
from brainbench.models.batch import timed_predictions
from brainbench.models.explanation import Block, Table
from brainbench.models.learner import Folds, Predictions
from brainbench.models.weka import _knn, _knn_exact
from brainbench.models.weka._knn_exact import Examples, Nearest
from brainbench.models.weka._knn_screen import BLOCK, GROUP, PROBE, Screen
from brainbench.models.weka._knn_shortlists import Shortlists, make_shortlists

_WEIGHTINGS = {
    "uniform": _knn_exact.UNIFORM,
    "inverse": _knn_exact.INVERSE,
    "similarity": _knn_exact.SIMILARITY,
}
_LARGEST_SHORTLISTED_K = 50  # bounds their memory
_ROOM_FOR_TIES = 60
_NEIGHBOURS_SHOWN = 20


class Memory(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    rows: np.ndarray  # where each stood in the data
    nominal: np.ndarray
    n_classes: int


class KNN(Classifier):
    """The vote of the k nearest training rows, and of any that tie with them."""

    version = 1

    def __init__(
        self,
        k: Annotated[
            int, Field(ge=1, lt=2**31, description="Number of neighbours (Weka's -K).")
        ] = 1,
        weighting: Annotated[
            Literal["uniform", "inverse", "similarity"],
            Field(description="A vote counts 1, 1 / distance (Weka's -I) or 1 - distance (-F)."),
        ] = "uniform",
        widen_ranges: Annotated[
            bool,
            Field(description="As IBk, let each test row widen the scaling for those after it."),
        ] = False,
    ) -> None:
        self.k = k
        self.weighting = weighting
        self.widen_ranges = widen_ranges

    def _search(self, X: np.ndarray, y: np.ndarray, nominal: np.ndarray) -> _knn.Search:
        n_rows, width = X.shape
        return _knn.Search(
            Examples(X, y, nominal, terms=np.empty(width)),
            _new_screen(n_rows, width),
            _new_shortlists(0, 0, width),
            Nearest(np.empty(n_rows), np.empty(n_rows, np.int32), np.zeros(1, np.int64)),
            int(self.k),
            _WEIGHTINGS[self.weighting],
            bool(self.widen_ranges),
        )

    def learn(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Memory:
        return Memory(dataset.X[rows], dataset.y[rows], rows, dataset.levels > 0, dataset.n_classes)

    def answer(self, learned: Memory, X: np.ndarray) -> np.ndarray:
        return self._consult(learned, X)[0]

    def _consult(self, memory: Memory, X: np.ndarray) -> tuple[np.ndarray, Nearest]:
        """The probabilities, and the last row's neighbours."""
        search = self._search(memory.X, memory.y, memory.nominal)
        probabilities = np.empty((len(X), memory.n_classes))
        train, test = np.arange(len(memory.y), dtype=np.int32), np.arange(len(X), dtype=np.int32)
        _knn.answer(search, train, X, test, probabilities)
        return probabilities, search.nearest

    def predict_folds(self, dataset: Dataset, folds: Folds) -> Predictions:
        with timed_predictions(dataset, folds, shared="predict_seconds") as results:
            search = self._search(dataset.X, dataset.y, dataset.levels > 0)
            # Shortlists cost as much as testing every row once.
            if len(folds.test_rows) >= 2 * len(dataset.y) and self.k <= _LARGEST_SHORTLISTED_K:
                search = search._replace(lists=_shortlists(search))
            _knn.predict_folds(search, folds, results)
        return results

    def seconds_per_fold(self, dataset: Dataset) -> float:
        n_rows, width = dataset.X.shape
        return 1e-5 + n_rows * (2e-8 + 6e-10 * width + 5e-13 * n_rows * (width + 3))

    def folds_per_batch(self, dataset: Dataset) -> int:
        return 100  # they share one set of shortlists

    def _describe(self) -> list[Block]:
        return [
            f"It keeps all {len(self.learned_.y)} training rows and decides by the nearest "
            f"{self.k}, with each numeric attribute scaled to its range. "
            "Explain a row to see its neighbours."
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        memory = self.learned_
        squares, places, (count,) = self._consult(memory, row[None])[1]
        rows: list[list[str | float]] = [
            [
                int(memory.rows[place]) + 1,
                str(self.classes_[memory.y[place]]),
                float(np.sqrt(square)),
                _knn_exact.vote_weight(square, len(row), _WEIGHTINGS[self.weighting]),
            ]
            for square, place in zip(squares[:count], places[:_NEIGHBOURS_SHOWN], strict=False)
        ]
        shown = f"The first {len(rows)} of {count}" if count > len(rows) else "Its"
        return [Table(f"{shown} neighbours", ["training row", "class", "distance", "vote"], rows)]


def _new_screen(n_rows: int, width: int) -> Screen:
    n_blocks = -(-n_rows // BLOCK)
    return Screen(
        table=aligned_zeros(n_blocks * width * BLOCK).reshape(n_blocks, width, BLOCK),
        scale=np.zeros((4, width)),
        has_gaps=np.empty(width, np.bool_),
        padding=np.empty(BLOCK, np.float32),
        probes=np.empty((GROUP, width), PROBE),
        rough=aligned_zeros(GROUP * n_blocks * BLOCK).reshape(GROUP, -1),
        minima=aligned_zeros(GROUP * BLOCK).reshape(GROUP, BLOCK),
        candidates=np.empty(n_rows + 1, np.int32),
    )


def _new_shortlists(n_rows: int, longest: int, width: int) -> Shortlists:
    return Shortlists(
        bounds=np.zeros(n_rows + 1, np.int64),
        rows=np.empty(n_rows * longest, np.int32),
        squares=np.empty(n_rows * longest, np.float32),
        limits=np.empty(n_rows),
        scale=np.zeros((4, width)),
        has_gaps=np.empty(width, np.bool_),
    )


def _shortlists(search: _knn.Search) -> Shortlists:
    n_rows, width = search.examples.X.shape
    length = min(2 * search.k + 6, n_rows)  # the row itself and others will be held out
    lists = _new_shortlists(n_rows, length + _ROOM_FOR_TIES, width)
    screen = search.screen._replace(scale=lists.scale, has_gaps=lists.has_gaps)
    make_shortlists(lists, search.examples, screen, search.nearest, length)
    return lists
