"""How a built-in model inside another library's wrapper gets the rows as they were.

A wrapper is handed imputed numbers and indicators, since many take nothing else. On those a
built-in model would be another model. So it looks up each row that reaches it unchanged, and
learns from that row's original, with its nominal and missing values.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from brainbench.data.dataset import Attribute, Dataset
from brainbench.errors import InputError


class Originals:
    current: ClassVar["Originals | None"] = None

    def __init__(self, dataset: Dataset, labels: dict[Any, int]) -> None:
        """`labels` gives the declared class for each label that the wrapper gets."""
        self._dataset, self._labels = dataset, labels
        self._rows: dict[bytes, bytes] = {}

    @contextmanager
    def offered(self) -> Iterator[None]:
        Originals.current = self
        try:
            yield
        finally:
            Originals.current = None

    def remember(self, encoded: np.ndarray, X: np.ndarray) -> None:
        """Rows that imputing has made equal are told apart again, by their last bits."""
        for row, original in zip(encoded, map(np.ndarray.tobytes, X), strict=True):
            while self._rows.setdefault(row.tobytes(), original) != original:
                row[0] = np.nextafter(row[0], np.inf)

    def restored(self, given: Dataset, labels: np.ndarray) -> tuple[Dataset, np.ndarray]:
        """What a built-in model was given, as the dataset has it, and the label of each class."""
        if (X := self._find(given.X)) is not None:
            given = replace(given, X=X, attributes=self._dataset.attributes)
        if set(labels.tolist()) != self._labels.keys():  # the wrapper made classes of its own
            return given, labels
        # The declared order decides ties.
        declared = np.array([self._labels[label] for label in labels.tolist()], np.int32)
        all_labels = np.resize(labels, self._dataset.n_classes)  # absent classes are never named
        all_labels[declared] = labels
        return replace(given, y=declared[given.y], target=self._dataset.target), all_labels

    def like_training(self, encoded: np.ndarray, attributes: tuple[Attribute, ...]) -> np.ndarray:
        """Rows to predict, for a model that was fitted on `attributes`."""
        if attributes is not self._dataset.attributes:
            return encoded
        if (X := self._find(encoded)) is not None:
            return X
        if not self._dataset.levels.any():  # with no indicators, any row is its own original
            return encoded
        raise InputError(
            "the wrapper gave a built-in model rows of its own making to predict, but not to learn "
            "from. Set 'input: encoded', so that the model learns from indicators too."
        )

    def _find(self, encoded: np.ndarray) -> np.ndarray | None:
        """None if the wrapper has changed any of the rows."""
        try:
            found = bytearray().join(self._rows[row.tobytes()] for row in encoded)
        except KeyError:
            return None
        return np.frombuffer(found).reshape(len(encoded), -1)
