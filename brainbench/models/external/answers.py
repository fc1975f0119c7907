"""Between a dataset's declared classes and the labels and columns of a scikit-learn classifier."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from brainbench.data.dataset import Dataset, sorted_classes
from brainbench.metrics.predictions import Predictions
from brainbench.models.estimator import Classifier
from brainbench.models.external.recipe import parameters

_LOWEST = np.finfo(np.float64).min  # the margin of a class without training rows


class Labels(NamedTuple):
    """The classes of the training rows, in sorted order of their names."""

    given: np.ndarray  # as the estimator knows them: numbers from 0, or the names
    declared: np.ndarray
    n_classes: int

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, by_names: bool) -> Self:
        order = np.array(sorted_classes(dataset.classes))
        declared = order[np.isin(order, dataset.y[rows])]
        names = np.array(dataset.classes, object)[declared]
        return cls(names if by_names else np.arange(len(declared)), declared, dataset.n_classes)

    def declared_by_label(self) -> dict[Any, int]:
        return dict(zip(self.given.tolist(), self.declared.tolist(), strict=True))

    def encode(self, y: np.ndarray) -> np.ndarray:
        positions = np.zeros(self.n_classes, np.intp)
        positions[self.declared] = np.arange(len(self.declared))
        return self.given[positions[y]]

    def decode(self, answers: Any) -> np.ndarray:
        known = self.declared_by_label()
        try:
            return np.array([known[label] for label in np.asarray(answers).tolist()], np.int32)
        except KeyError as error:
            problem = f"the model answered {error}, which is not a class that it was given"
            raise ValueError(problem) from None


def predictions_of(
    estimator: Any, ask: Callable[[str], np.ndarray], n_rows: int, labels: Labels
) -> Predictions:
    """`ask` calls one of the estimator's methods on the rows."""
    has_probabilities = hasattr(estimator, "predict_proba")
    has_margins = hasattr(estimator, "decision_function")
    by_probabilities = has_probabilities and not (has_margins and _holds_built_in_svm(estimator))
    certain = np.eye(labels.n_classes)
    if len(labels.given) == 1:
        probabilities = certain[np.repeat(labels.declared, n_rows)]
        return Predictions(probabilities, None, None if by_probabilities else probabilities)

    def by_class(method: str, absent: float) -> np.ndarray:
        classes = getattr(estimator, "classes_", np.sort(labels.given))
        values = ask(method).astype(np.float64)
        if method == "decision_function" and len(classes) == 2 and values.size == n_rows:
            values = values.reshape(-1, 1) * [-1, 1]
        _check_shape(method, values, (n_rows, len(classes)))
        columns = np.full((n_rows, labels.n_classes), absent)
        columns[:, labels.decode(classes)] = values
        return columns

    probabilities = by_class("predict_proba", 0.0) if has_probabilities else None
    if probabilities is not None and not hasattr(estimator, "predict"):
        return Predictions(probabilities)
    answers = ask("predict")
    answers = answers[:, 0] if answers.shape == (n_rows, 1) else answers  # CatBoost's shape
    _check_shape("predict", answers, (n_rows,))
    decisions = labels.decode(answers)
    if probabilities is None:
        probabilities = certain[decisions]
    if by_probabilities:
        return Predictions(probabilities, decisions)
    margins = by_class("decision_function", _LOWEST) if has_margins else probabilities
    return Predictions(probabilities, decisions, margins)


def _holds_built_in_svm(estimator: Any) -> bool:
    """Its `predict_proba` gives votes, which a wrapper passes on as if they were probabilities."""
    parts = estimator, *parameters(estimator).values()
    return any(isinstance(it, Classifier) and hasattr(it, "decision_function") for it in parts)


def _check_shape(method: str, answers: np.ndarray, wanted: tuple[int, ...]) -> None:
    if answers.shape != wanted:
        raise ValueError(f"{method} returned the shape {answers.shape}, not {wanted}")
