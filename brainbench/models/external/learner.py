"""A classifier of another library, or a user's own, as a learner."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions
from brainbench.models.external import libraries
from brainbench.models.external.answers import Labels, predictions_of
from brainbench.models.external.encoder import Encoder
from brainbench.models.external.recipe import parameters
from brainbench.models.external.step import ExternalStep, fold_settings, seed_global_generators
from brainbench.models.learner import Details, Learner
from brainbench.models.originals import Originals


@dataclass
class _Fitted:
    estimator: Any
    prepare: Callable[[np.ndarray], Any]
    labels: Labels
    seed: int
    originals: Originals | None
    warnings: list[str] = field(default_factory=list)

    def offer(self) -> AbstractContextManager[None]:
        return self.originals.offered() if self.originals else nullcontext()


@dataclass
class ExternalLearner(ExternalStep, Learner):
    @staticmethod
    def _check(made: Any) -> None:
        from sklearn.base import is_regressor

        answers = hasattr(made, "predict") or hasattr(made, "predict_proba")
        regresses = hasattr(made, "__sklearn_tags__") and is_regressor(made)
        if not (hasattr(made, "fit") and answers) or regresses:
            raise InputError("it is not a classifier with fit and predict.")

    def _fit(self, dataset: Dataset, rows: np.ndarray, seed: int) -> _Fitted:
        with self.code.running():
            seed_global_generators(seed)
            estimator = self.recipe.make()
            parts = [estimator, *parameters(estimator).values()]
        used = set(map(libraries.library_of, parts))
        by_names = self.input == "dataframe" and "xgboost" not in used
        labels = Labels.of(dataset, rows, by_names)
        originals = None
        if self._holds_built_in and self.input in (None, "dataframe"):
            originals = Originals(dataset, labels.declared_by_label())
        prepare = self._preparation(dataset, rows, used, originals)
        fitted = _Fitted(estimator, prepare, labels, seed, originals)
        if len(labels.given) == 1:  # which many estimators refuse
            return fitted
        options = {} if dataset.weights is None else {"sample_weight": dataset.weights[rows]}
        with self._calling(fitted.warnings), fitted.offer():
            for part in parts:
                libraries.configure(part)
            if changes := fold_settings(estimator, dataset, labels, seed):
                estimator.set_params(**changes)
            estimator.fit(prepare(dataset.X[rows]), labels.encode(dataset.y[rows]), **options)
        return fitted

    def _preparation(
        self, dataset: Dataset, rows: np.ndarray, used: set[Any], originals: Originals | None
    ) -> Callable[[np.ndarray], Any]:
        if self.input == "dataframe":
            return lambda X: libraries.adapted_frame(dataset.frame(X), used)
        encoder = Encoder(dataset.X[rows], dataset.levels, scale=self.input == "scaled")

        def encode(X: np.ndarray) -> np.ndarray:
            encoded = encoder(X)
            if originals:
                originals.remember(encoded, X)
            return encoded

        return encode

    def predict(self, fitted: _Fitted, X: np.ndarray) -> Predictions:
        def ask(method: str) -> np.ndarray:
            seed_global_generators(fitted.seed + 1)
            return np.asarray(getattr(fitted.estimator, method)(fitted.prepare(X)))

        with self._calling(fitted.warnings), fitted.offer():
            return predictions_of(fitted.estimator, ask, len(X), fitted.labels)

    def details(self, fitted: _Fitted) -> Details:
        return {"warnings": list(dict.fromkeys(fitted.warnings))} if fitted.warnings else {}

    def seconds_per_fold(self, dataset: Dataset) -> float:
        return 2e-3 + 1e-6 * dataset.X.size
