"""Logistic's parameters and training."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from brainbench.compiled.doubles import LANES
from brainbench.data.dataset import Dataset
from brainbench.metrics.predictions import Predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.filters.indicators import count_columns, expand, too_many_indicators
from brainbench.models.learner import Details
from brainbench.models.weka.logistic import likelihood
from brainbench.models.weka.logistic.bfgs import Vectors, minimize
from brainbench.models.weka.logistic.columns import Columns, choose_columns
from brainbench.models.weka.logistic.curvature import new_curvature

RESTART = 200  # iterations, after which Weka forgets the curvature
MOST_RESTARTS = 100  # Weka has no such limit
STEEP = 1e-3  # a gradient, for each unit of row weight, at which a fit is plainly unfinished


class Fitted(NamedTuple):
    levels: np.ndarray
    columns: Columns
    coefficients: np.ndarray  # (1 + columns) × classes, intercepts first; the last class has zeros
    details: Details


@dataclass(frozen=True)
class LogisticLearner(BuiltIn):
    """Multinomial logistic regression with a ridge penalty."""

    name = "logistic"
    version = 1
    takes_weights = True
    search_space: ClassVar = [{"ridge": [1e-8, 1e-4, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]}]

    ridge: Annotated[
        float,
        Field(
            ge=0,
            le=1e100,
            description="The penalty on the sum of the squared coefficients (Weka's -R).",
        ),
    ] = 1e-8
    max_iterations: Annotated[
        Annotated[int, Field(ge=1, lt=2**31)] | None,
        Field(description="Stop after this many steps. If none, run to the end (Weka's -M)."),
    ] = None
    standardize: Annotated[
        bool,
        Field(description="Give each column mean 0 and deviation 1 (Weka's -S turns it off)."),
    ] = True

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> Fitted:
        expanded, y = expand(dataset.X[rows], dataset.levels), dataset.y[rows]
        weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        columns = choose_columns(expanded, dataset.levels, weights, bool(self.standardize))
        labelling = y, weights, dataset.n_classes
        problem = likelihood.new_problem(columns, expanded, labelling, float(self.ridge))
        coefficients = np.zeros((dataset.n_classes, 1 + len(columns.used)))
        log_counts = np.log(np.bincount(y, minlength=dataset.n_classes) + 1)
        coefficients[:, 0] = log_counts - log_counts[-1]
        n_wekas = (dataset.n_classes - 1) * (1 + columns.n_wekas)
        warning = self._optimize(problem, coefficients[:-1].reshape(-1), n_wekas)
        details = {"warnings": [warning]} if warning else {}
        return Fitted(dataset.levels, columns, coefficients.T.copy(), details)

    def _optimize(self, problem: likelihood.Problem, free: np.ndarray, n_wekas: int) -> str | None:
        """Move the `free` coefficients to the optimum, or say why they are short of it."""
        size, iterations = -(-len(free) // LANES) * LANES, int(self.max_iterations or RESTART)
        vectors = Vectors(*likelihood.aligned(len(Vectors._fields), size))
        vectors.point[: len(free)] = free
        curvature = new_curvature(len(free), size, iterations)
        runs = 1 if self.max_iterations else MOST_RESTARTS
        ended = any(minimize(problem, curvature, vectors, n_wekas, iterations) for _ in range(runs))
        free[:] = vectors.point[: len(free)]
        remedy = "Raise `ridge`." if self.standardize else "Set `standardize: true`."
        if not ended:
            remedy = "Raise `max_iterations`." if self.max_iterations else remedy
            limit = f"its limit of {runs * iterations:,} iterations"
            return f"logistic regression stopped at {limit}, short of the optimum. {remedy}"
        if not np.abs(vectors.gradient).max(initial=0) <= STEEP * problem.weights.sum():
            return f"logistic regression found no further step, short of the optimum. {remedy}"
        return None

    def details(self, fitted: Fitted) -> Details:
        return fitted.details

    def predict(self, fitted: Fitted, X: np.ndarray) -> Predictions:
        probabilities = np.empty((len(X), fitted.coefficients.shape[1]))
        expanded = expand(X, fitted.levels)
        likelihood.predict(fitted.columns, fitted.coefficients, expanded, probabilities)
        return Predictions(probabilities)

    def declines(self, dataset: Dataset) -> str | None:
        return too_many_indicators(dataset)

    def seconds_per_fold(self, dataset: Dataset) -> float:
        evaluations = min(self.max_iterations or 10**9, 30 * dataset.n_classes)
        products = len(dataset.y) * (count_columns(dataset) + 10) * dataset.n_classes
        return 1e-4 + 2e-10 * products * evaluations
