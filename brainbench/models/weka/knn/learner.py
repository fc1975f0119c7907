"""kNN's parameters and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from brainbench.compiled.simd import aligned_zeros
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.batch import timed_predictions
from brainbench.models.candidates import Sharing
from brainbench.models.learner import Batch
from brainbench.models.weka.knn import exact, kernels
from brainbench.models.weka.knn.exact import Examples, Nearest
from brainbench.models.weka.knn.screen import BLOCK, GROUP, PROBE, Screen
from brainbench.models.weka.knn.shortlists import Shortlists, make_shortlists
from brainbench.resampling.folds import Folds

WEIGHTINGS = {"uniform": exact.UNIFORM, "inverse": exact.INVERSE, "similarity": exact.SIMILARITY}
_LARGEST_SHORTLISTED_K = 50  # bounds their memory
_ROOM_FOR_TIES = 60


class Memory(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    row_numbers: np.ndarray  # in the data file
    nominal: np.ndarray
    n_classes: int


@dataclass(frozen=True)
class KNNLearner(Sharing):
    """The vote of the k nearest training rows, and of any that tie with them."""

    name = "knn"
    version = 1
    takes_weights = True
    shared_parameters = ("k", "weighting")
    further_cost = 0.2
    search_space: ClassVar = [{"k": [1, 3, 7, 15, 25, 41], "weighting": ["uniform", "inverse"]}]

    k: Annotated[int, Field(ge=1, lt=2**31, description="Number of neighbours (Weka's -K).")] = 1
    weighting: Annotated[
        Literal["uniform", "inverse", "similarity"],
        Field(description="A vote counts 1, 1 / distance (Weka's -I) or 1 - distance (-F)."),
    ] = "uniform"
    widen_ranges: Annotated[
        bool, Field(description="As IBk, let each test row widen the scaling for those after it.")
    ] = False

    def _search(self, family: Sequence[Self], memory: Memory) -> kernels.Search:
        voters = np.array([(each.k, WEIGHTINGS[each.weighting]) for each in family], exact.VOTER)
        n_rows, width = memory.X.shape
        return kernels.Search(
            Examples(memory.X, memory.y, memory.weights, memory.nominal, terms=np.empty(width)),
            _new_screen(n_rows, width),
            _new_shortlists(0, 0, width),
            Nearest(np.empty(n_rows), np.empty(n_rows, np.int32), np.zeros(1, np.int64)),
            voters,
            int(voters["k"].max()),
            bool(self.widen_ranges),
        )

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Memory:
        return _memory(dataset.take(rows))

    def predict(self, fitted: Memory, X: np.ndarray) -> Predictions:
        return Predictions(self.consult(fitted, X)[0])

    def consult(self, memory: Memory, X: np.ndarray) -> tuple[np.ndarray, Nearest]:
        """The probabilities, and the last row's neighbours."""
        search = self._search([self], memory)
        probabilities = np.empty((len(X), memory.n_classes))
        train, test = np.arange(len(memory.y), dtype=np.int32), np.arange(len(X), dtype=np.int32)
        kernels.predict(search, train, X, test, probabilities[None], 0)
        return probabilities, search.nearest

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        with timed_predictions(dataset, folds, shared="predict_seconds") as results:
            search = self._search(family, _memory(dataset))
            # Shortlists cost as much as testing every row once.
            if len(folds.test_rows) >= 2 * len(dataset.y) and search.k <= _LARGEST_SHORTLISTED_K:
                search = search._replace(lists=_shortlists(search))
            probabilities = np.empty((len(family), len(folds.test_rows), dataset.n_classes))
            kernels.predict_folds(search, folds, results, probabilities)
        return [results._replace(predictions=Predictions(each)) for each in probabilities]

    def seconds_per_fold(self, dataset: Dataset) -> float:
        n_rows, width = dataset.X.shape
        return 1e-5 + n_rows * (2e-8 + 6e-10 * width + 5e-13 * n_rows * (width + 3))

    def folds_per_batch(self, dataset: Dataset) -> int:
        return 100  # they share one set of shortlists


def _memory(dataset: Dataset) -> Memory:
    weights = np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights
    nominal = dataset.levels > 0
    return Memory(dataset.X, dataset.y, weights, dataset.row_numbers, nominal, dataset.n_classes)


def _new_screen(n_rows: int, width: int) -> Screen:
    n_blocks = -(-n_rows // BLOCK)
    return Screen(
        table=aligned_zeros(n_blocks * width * BLOCK).reshape(n_blocks, width, BLOCK),
        scale=np.zeros((4, width)),
        has_missing=np.empty(width, np.bool_),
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
        exact=np.empty(n_rows * longest),
        limits=np.empty(n_rows),
        scale=np.zeros((4, width)),
        has_missing=np.empty(width, np.bool_),
    )


def _shortlists(search: kernels.Search) -> Shortlists:
    n_rows, width = search.examples.X.shape
    length = min(2 * search.k + 6, n_rows)  # the row itself and others will be held out
    lists = _new_shortlists(n_rows, length + _ROOM_FOR_TIES, width)
    screen = search.screen._replace(scale=lists.scale, has_missing=lists.has_missing)
    make_shortlists(lists, search.examples, screen, search.nearest, length)
    return lists
