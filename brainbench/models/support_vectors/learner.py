"""What `svm` and `smo` have in common: all but their defaults and how they count votes."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from brainbench.compiled.simd import aligned_zeros
from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions
from brainbench.models.candidates import Sharing
from brainbench.models.filters.imputing import means_and_modes
from brainbench.models.filters.indicators import expand, too_many_indicators
from brainbench.models.filters.scaling import find_ranges, to_unit_range
from brainbench.models.learner import Batch, Details, Learner
from brainbench.models.support_vectors import kernels
from brainbench.models.support_vectors.kernels import LINEAR, KernelFunction, Space
from brainbench.models.support_vectors.machines import (
    Machines,
    group_by_class,
    train_machines,
    vote,
)
from brainbench.models.support_vectors.solver import cache_size
from brainbench.models.support_vectors.steps import Goal
from brainbench.resampling.folds import Folds, each_fold

MAX_TABLE_BYTES = 700 * 2**20  # for the kernel values that folds share
MAX_STEPS = 10_000_000  # for one machine, or 100 a row if that is more; as in libsvm
_FOLDS_WORTH_A_TABLE = 8
_COSTS_WORTH_A_TABLE = 3
_MAX_LINEAR_TABLE_ROWS = 2048

Cost = Annotated[
    float, Field(gt=0, allow_inf_nan=False, description="Cost of a row inside the margin.")
]
Tolerance = Annotated[
    float, Field(ge=1e-6, le=1, description="The optimality gap at which training stops.")
]


class Preparation(NamedTuple):
    """What a fold's training rows decide about every row."""

    fill: np.ndarray
    ranges: np.ndarray  # the value that becomes 0, and that which becomes 1
    function: KernelFunction


class Fitted(NamedTuple):
    preparation: Preparation
    machines: Machines
    levels: np.ndarray
    n_classes: int
    details: Details


class SupportVectorLearner(Sharing):
    """One-against-one support vector machines on imputed, expanded columns."""

    takes_weights = True  # a row's cost is `C` times its weight
    shared_parameters = ("C",)
    further_cost = 0.5
    #: Whether classes rank by their first training row, or else by their declared order, reversed.
    #: A machine whose output is exactly 0 votes for the later of its two.
    ranks_by_appearance: ClassVar[bool]
    C: float
    tolerance: float
    scale: bool

    @abstractmethod
    def _function(self, columns: int) -> KernelFunction:
        """The kernel, given the number of columns up to the last that is not all 0."""

    @abstractmethod
    def _probabilities(self, votes: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
        """From the votes for the `classes` that had training rows."""

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        expanded = expand(dataset.X, dataset.levels)
        preparation = self._preparation(dataset, expanded, rows)
        space = _space(dataset, expanded, preparation)
        costs, cache = np.array([float(self.C)]), aligned_zeros(cache_size(len(rows)))
        machines, details = self._train(space, dataset, rows, costs, cache)
        return Fitted(preparation, machines, dataset.levels, dataset.n_classes, details)

    def details(self, fitted: Fitted) -> Details:
        return fitted.details

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        fill, ranges, function = fitted.preparation
        # Arrays mapped from disk are read-only, and numba would compile again for them.
        fill, ranges, *machines = (
            np.require(array, None, "W") for array in (fill, ranges, *fitted.machines)
        )
        queries = to_unit_range(expand(X, fitted.levels), fill, ranges)
        said = self._vote(Machines(*machines), function, queries, fitted.n_classes, 1)
        return Predictions(said[0][0], None, said[1][0])

    def _vote(
        self,
        machines: Machines,
        function: KernelFunction,
        queries: np.ndarray,
        n_classes: int,
        n_costs: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and margins, each costs × queries × classes."""
        votes, margins = vote(machines, function, queries, n_classes, n_costs)
        votes = votes.reshape(-1, len(machines.classes))
        return self._probabilities(votes, machines.classes, n_classes).reshape(
            margins.shape
        ), margins

    def _predict_family(
        self, family: Sequence[Self], dataset: Dataset, folds: Folds
    ) -> list[Batch]:
        started = time.process_time()
        costs, ranks = np.unique([float(each.C) for each in family], return_inverse=True)
        expanded = expand(dataset.X, dataset.levels)
        splits = list(each_fold(folds))
        probabilities, margins = np.empty((2, len(costs), len(folds.test_rows), dataset.n_classes))
        details: list[Details] = [{}] * len(splits)
        fit_seconds, predict_seconds = np.zeros((2, len(splits)))
        groups = self._equally_prepared(dataset, expanded, [train for train, _, _ in splits])
        least = 1 if len(costs) >= _COSTS_WORTH_A_TABLE else _FOLDS_WORTH_A_TABLE
        tabled = any(len(members) >= least for _, members in groups)
        # Made once, since fresh pages are dear.
        cache = aligned_zeros(cache_size(len(expanded)))
        room = self._room_for_table(dataset) if tabled else cache[:0]
        fit_seconds += (time.process_time() - started) / len(splits)
        for preparation, members in groups:
            started = time.process_time()
            space = _space(dataset, expanded, preparation)
            if len(members) >= least and len(room):
                space = _with_table(space, dataset.y, [splits[index][0] for index in members], room)
            shared = (time.process_time() - started) / len(members)
            for index in members:
                train, test, _ = splits[index]
                started = time.process_time()
                machines, details[index] = self._train(space, dataset, train, costs, cache)
                fitted = time.process_time()
                own = slice(*folds.test_bounds[index : index + 2])
                probabilities[:, own], margins[:, own] = self._vote(
                    machines, space.function, space.points[test], dataset.n_classes, len(costs)
                )
                fit_seconds[index] += shared + fitted - started
                predict_seconds[index] = time.process_time() - fitted
        said = (Predictions(probabilities[rank], None, margins[rank]) for rank in ranks)
        return [Batch(each, fit_seconds, predict_seconds, details) for each in said]

    def _equally_prepared(
        self, dataset: Dataset, expanded: np.ndarray, trains: list[np.ndarray]
    ) -> list[tuple[Preparation, list[int]]]:
        """Folds, in groups that turn every row into the same point and have the same kernel."""
        incomplete = np.flatnonzero(np.isnan(expanded).any(axis=0))
        groups: dict[tuple, tuple[Preparation, list[int]]] = {}
        for index, train in enumerate(trains):
            fill, ranges, function = preparation = self._preparation(dataset, expanded, train)
            key = fill[incomplete].tobytes(), ranges.tobytes(), function
            groups.setdefault(key, (preparation, []))[1].append(index)
        return list(groups.values())

    def _preparation(self, dataset: Dataset, expanded: np.ndarray, rows: np.ndarray) -> Preparation:
        fill = means_and_modes(expanded, rows, dataset.levels, _weights(dataset))
        ranges = find_ranges(expanded, rows)
        varies = ranges[0] < ranges[1]
        used = (varies if self.scale else np.logical_or(varies, fill)).nonzero()[0]
        if not self.scale:
            ranges[0], ranges[1] = 0, 1
        return Preparation(fill, ranges, self._function(int(used[-1]) + 1 if len(used) else 1))

    def _train(
        self, space: Space, dataset: Dataset, rows: np.ndarray, costs: np.ndarray, cache: np.ndarray
    ) -> tuple[Machines, Details]:
        if space.function.kind != kernels.RBF and not space.diagonal[rows].max() < 1e38:
            raise InputError(
                "the values are so large that the SVM's kernel overflows. Set `scale: true`, "
                "or lower `gamma` or `degree`."
            )
        goal = Goal(costs, float(self.tolerance), max(MAX_STEPS, 100 * len(rows)))
        groups = group_by_class(dataset.y, rows, dataset.n_classes, self.ranks_by_appearance)
        machines, converged = train_machines(space, groups, goal, cache)
        warning = (
            f"the SVM stopped after {goal.max_steps:,} steps, short of its tolerance. "
            "Scale the attributes, or lower `C`."
        )
        return machines, {} if converged else {"warnings": [warning]}

    def declines(self, dataset: Dataset) -> str | None:
        return too_many_indicators(dataset)

    def warm_up(self, singly: bool) -> None:
        """No parameter changes the kernels, but some would make the sample slow or overflow."""
        Learner.warm_up(type(self)(), singly)
        if not singly:
            dataset = next(self._samples())
            expanded = expand(dataset.X, dataset.levels)
            preparation = self._preparation(dataset, expanded, np.zeros(1, np.int32))
            space, rows = _space(dataset, expanded, preparation), np.zeros(1, np.int32)
            _with_table(space, dataset.y, [rows], self._room_for_table(dataset))

    def _room_for_table(self, dataset: Dataset) -> np.ndarray:
        rows = len(dataset.y)
        return aligned_zeros(rows * kernels.padded(rows) * _table_fits(rows, self._function(1)))

    def folds_per_batch(self, dataset: Dataset) -> int:
        return 10 if _table_fits(len(dataset.y), self._function(1)) else 1


def _weights(dataset: Dataset) -> np.ndarray:
    return np.ones(len(dataset.y)) if dataset.weights is None else np.array(dataset.weights, float)


def _table_fits(rows: int, function: KernelFunction) -> bool:
    """A large linear problem has a cheaper way than kernel rows."""
    return (
        rows <= _MAX_LINEAR_TABLE_ROWS
        if function.kind == LINEAR
        else 4 * rows**2 <= MAX_TABLE_BYTES
    )


def _space(dataset: Dataset, expanded: np.ndarray, preparation: Preparation) -> Space:
    fill, ranges, function = preparation
    points = to_unit_range(expanded, fill, ranges)
    no_table = np.empty((0, 0), np.float32), np.empty(0, np.int64)
    return Space(points, _weights(dataset), function, kernels.diagonal(function, points), *no_table)


def _with_table(space: Space, y: np.ndarray, trains: list[np.ndarray], room: np.ndarray) -> Space:
    """The table holds the very values that a lone fold would compute, so it changes no result."""
    rows = np.flatnonzero(np.bincount(np.concatenate(trains)))
    columns = rows[np.argsort(y[rows], kind="stable")]  # a machine reads two stretches of a row
    places = np.zeros(len(y), np.int64)
    places[columns] = np.arange(len(columns))
    table = room[: len(y) * kernels.padded(len(columns))].reshape(len(y), -1)
    kernels.fill_table(space.function, space.points, columns.astype(np.int32), table)
    return space._replace(table=table, places=places)
