"""What a model answers, and what every metric is a function of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Predictions(NamedTuple):
    """Each array has a row for each row that was asked, and a column for each declared class."""

    #: float64. A row of zeros is unclassified.
    probabilities: np.ndarray
    #: int32, -1 for none. None means the first of the most probable classes.
    decisions: np.ndarray | None = None
    #: float64, from a model that has no probabilities: what ranks rows for each class. Its
    #: `probabilities` are then only Weka's stand-in, for the four errors that Weka defines.
    margins: np.ndarray | None = None

    def decided(self) -> np.ndarray:
        if self.decisions is not None:
            return self.decisions
        best = self.probabilities.argmax(axis=1)
        highest = self.probabilities[np.arange(len(best)), best]
        return np.where(highest > 0, best, -1).astype(np.int32)

    def rows(self, chosen: slice | np.ndarray) -> "Predictions":
        return Predictions._make(None if part is None else part[chosen] for part in self)


def concatenate(parts: Sequence[Predictions]) -> Predictions:
    decisions = margins = None
    if any(part.decisions is not None for part in parts):
        decisions = np.concatenate([part.decided() for part in parts])
    if any(part.margins is not None for part in parts):
        ranked = [part.probabilities if part.margins is None else part.margins for part in parts]
        margins = np.concatenate(ranked)
    return Predictions(np.concatenate([part.probabilities for part in parts]), decisions, margins)
