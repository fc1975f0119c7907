"""A built-in model as a scikit-learn estimator. It wraps the learner that the runner uses."""

import inspect
import textwrap
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError
from brainbench.metrics.predictions import Predictions
from brainbench.models.built_in import BuiltIn
from brainbench.models.encoding import encode_classes, encode_rows, find_kinds
from brainbench.models.explanation import Block
from brainbench.models.originals import Originals
from brainbench.models.parameters import checked_parameters, parameters_of


class TableEstimator(BaseEstimator):
    """An estimator that takes a DataFrame with categories and NaN as it is."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @classmethod
    def _declaration(cls) -> type:
        """The class whose constructor declares the parameters."""
        return cls

    def _declared_params(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in parameters_of(self._declaration())}

    def _encode_training(self, X: Any, y: Any) -> tuple[np.ndarray, tuple[Attribute, ...]]:
        given = self._declared_params()
        for name, value in checked_parameters(self._declaration(), given).items():
            if isinstance(given[name], str) and not isinstance(value, str):
                raise InputError(f"parameter {name!r} is the text {given[name]!r}; use {value!r}.")
        self.categories_, self.dates_ = find_kinds(X)
        encoded = encode_rows(X, self.categories_, self.dates_, self)
        validate_data(self, X, y, skip_check_array=True)
        width = encoded.shape[1]
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(width)])
        return encoded, tuple(
            Attribute(name, None if values is None else tuple(map(str, values.tolist())))
            for name, values in zip(names, self.categories_ or [None] * width, strict=True)
        )

    def _encode(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.categories_ is None and not hasattr(X, "columns"):
            encoded = encode_rows(X, None, {}, self)  # first, so that 1-D gets its own message
            return validate_data(self, encoded, reset=False, skip_check_array=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode_rows(X, self.categories_, self.dates_, self)


class Classifier(ClassifierMixin, TableEstimator):
    """A built-in model: `class J48(Classifier, learner=J48Learner)`.

    The learner's declarations give the constructor and the docstring. Inside, a class is its
    position among `target_.values`, as in Weka; `classes_` has scikit-learn's order.
    """

    learner_class: ClassVar[type[BuiltIn]]

    def __init_subclass__(cls, learner: type[BuiltIn] | None = None, **options: Any) -> None:
        if learner:
            cls.learner_class, cls.__doc__ = learner, _docstring(learner)
            cls.__init__ = _constructor(learner)  # type: ignore[method-assign]
            if learner.takes_weights:  # scikit-learn looks for `sample_weight` in the signature
                cls.fit = cls._fit  # type: ignore[method-assign]
        super().__init_subclass__(**options)

    @classmethod
    def _declaration(cls) -> type:
        return cls.learner_class

    @property
    def learner(self) -> Any:
        return self.learner_class(**self._declared_params())

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a DataFrame or an array. This model takes no row weights."""
        return self._fit(X, y)

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a DataFrame or an array. A row of weight 2 counts as two rows.

        Rows of weight 0 are left out. If the rest average less than 1, as in scikit-learn's
        boosting, they are scaled up to average 1.
        """
        encoded, attributes = self._encode_training(X, y)
        labels, codes = encode_classes(y)
        check_consistent_length(encoded, codes)
        weights = _checked_weights(sample_weight, len(codes))
        rows = np.flatnonzero((codes >= 0) & (weights is None or weights > 0)).astype(np.int32)
        if not len(rows):
            raise InputError("no row has a class and a weight above zero to learn from.")
        target = Attribute("class", tuple(map(str, labels)))
        dataset = Dataset("", encoded, codes, attributes, target, weights=weights)
        if Originals.current:
            dataset, labels = Originals.current.restored(dataset, labels)
        learner = self.learner
        if reason := learner.declines(dataset):
            raise InputError(reason)
        seed = learner.given_seed()
        if seed is None:
            seed = np.random.default_rng().integers(2**32)
        self.attributes_, self.target_ = dataset.attributes, dataset.target
        self.fitted_ = learner.fit(dataset, rows, int(seed))
        self._set_classes(labels, dataset.y)
        for message in learner.details(self.fitted_).get("warnings", ()):
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _set_classes(self, labels: np.ndarray, codes: np.ndarray) -> None:
        """`classes_` are the labels that occur, sorted; `_columns` are their places inside."""
        present = np.flatnonzero(np.bincount(codes[codes >= 0]))
        self._labels, self._columns = labels, present[np.argsort(labels[present])]
        self.classes_ = labels[self._columns]

    def _predictions(self, X: Any) -> Predictions:
        encoded = self._encode(X)
        if Originals.current:
            encoded = Originals.current.like_training(encoded, self.attributes_)
        return self.learner.predict(self.fitted_, encoded)

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        declared = self._predictions(X).probabilities
        shares = declared[:, self._columns]
        if shares.shape != declared.shape:  # some models give an absent class a share
            shares[~shares.any(axis=1), self._columns.argmin()] = 1  # as `predict` decides
            shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Any) -> np.ndarray:
        """The model's decisions. Ties go to the class that was declared first, as in Weka."""
        predictions = self._predictions(X)
        decisions = predictions.decided()
        if len(self._columns) < len(self._labels) or decisions.min() < 0:
            present = np.sort(self._columns)
            likeliest = present[predictions.probabilities[:, present].argmax(axis=1)]
            decisions = np.where(np.isin(decisions, present), decisions, likeliest)
        return self._labels[decisions]

    def explain(self, row: Any = None) -> list[Block]:
        """What the model learned or, given a table of one row, why it decides it as it does."""
        check_is_fitted(self)
        return self._describe() if row is None else self._justify(self._encode(row)[0])

    @property
    def _class_names(self) -> tuple[str, ...]:
        """In the order that `fitted_` has them."""
        return self.target_.values or ()

    def _describe(self) -> list[Block]:
        """What was learned, from `fitted_`, `attributes_` and `_class_names`."""
        return ["This model has no readable form."]

    def _justify(self, row: np.ndarray) -> list[Block]:
        """The reasons for the decision on one encoded row."""
        return []


def _constructor(learner: type[BuiltIn]) -> Any:
    def __init__(self: Classifier, *args: Any, **kwargs: Any) -> None:
        self.__dict__.update(vars(learner(*args, **kwargs)))

    __init__.__signature__ = inspect.signature(learner.__init__)  # type: ignore[attr-defined]
    return __init__


def _docstring(learner: type[BuiltIn]) -> str:
    lines = [inspect.getdoc(learner) or "", "", "Parameters", "----------"]
    for name, parameter in parameters_of(learner).items():
        lines.append(f"{name} : default={parameter.default!r}")
        lines.append(textwrap.indent(textwrap.fill(parameter.description), "    "))
    return "\n".join(lines if len(lines) > 4 else lines[:1])


def _checked_weights(given: Any, n_rows: int) -> np.ndarray | None:
    if given is None:
        return None
    weights = check_array(given, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (n_rows,) or weights.min() < 0:
        raise InputError(f"sample_weight should hold {n_rows} numbers, none of them negative.")
    # A weight counts rows, and a model's minimum sizes and priors would swamp a total of 1.
    mean = weights.sum() / max(np.count_nonzero(weights), 1)
    return weights / mean if 0 < mean < 1 else weights.copy()
