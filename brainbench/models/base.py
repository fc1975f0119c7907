"""The scikit-learn door to a built-in model. It leads to the same kernels as the runner's."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError
from brainbench.models.encoding import encode_classes, encode_rows, find_categories
from brainbench.models.explanation import Block
from brainbench.models.learner import Learner
from brainbench.models.parameters import checked_parameters


class TableEstimator(BaseEstimator):
    """An estimator that takes a DataFrame with categories and NaN as it is."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _encode_training(self, X: Any, y: Any) -> tuple[np.ndarray, tuple[Attribute, ...]]:
        given = self.get_params(deep=False)
        for name, value in checked_parameters(type(self), given).items():
            if isinstance(given[name], str) and not isinstance(value, str):
                raise InputError(f"parameter {name!r} is the text {given[name]!r}; use {value!r}.")
        self.categories_ = find_categories(X)
        encoded = encode_rows(X, self.categories_, self)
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
            encoded = encode_rows(X, None, self)  # first, so that a 1-D array gets its own message
            return validate_data(self, encoded, reset=False, skip_check_array=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode_rows(X, self.categories_, self)


class Classifier(ClassifierMixin, TableEstimator, Learner):
    """A built-in model. A subclass declares its parameters, `learn` and `answer`."""

    #: Part of every stored result's key. Raise it whenever the model's numbers move.
    version: ClassVar[int]

    def fit(self, X: Any, y: Any) -> Self:
        encoded, self.attributes_ = self._encode_training(X, y)
        self.classes_, codes = encode_classes(y)
        check_consistent_length(encoded, codes)
        rows = np.flatnonzero(codes >= 0).astype(np.int32)
        if not len(rows):
            raise InputError("no row of y has a class, so there is nothing to learn from.")
        target = Attribute("class", tuple(map(str, self.classes_)))
        seed = self.given_seed()
        if seed is None:
            seed = int(np.random.default_rng().integers(2**32))
        dataset = Dataset("", encoded, codes, self.attributes_, target)
        self.learned_ = self.learn(dataset, rows, int(seed))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        encoded = self._encode(X)
        return self.answer(self.learned_, encoded)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, row: Any = None) -> list[Block]:
        """What the model learned or, given a table of one row, why it decides it as it does."""
        check_is_fitted(self)
        return self._describe() if row is None else self._justify(self._encode(row)[0])

    def _describe(self) -> list[Block]:
        """What was learned, from `learned_`, `attributes_` and `classes_`."""
        return ["This model has no readable form."]

    def _justify(self, row: np.ndarray) -> list[Block]:
        """The reasons for one encoded row's answer."""
        return []
