"""From probabilities to each fold's scores and confusion counts."""

from typing import NamedTuple

import numpy as np

from brainbench.metrics import _scoring


class Scored(NamedTuple):
    scores: np.ndarray  # folds × `SCORES`; NaN where a fold leaves a score undefined
    confusion: np.ndarray  # int32 rows of (class, predicted class or -1 for none, count)
    confusion_bounds: np.ndarray  # fold `i` has `confusion[bounds[i]:bounds[i + 1]]`


def score_folds(probabilities: np.ndarray, y: np.ndarray, folds: tuple[np.ndarray, ...]) -> Scored:
    """`folds` starts with the training rows and bounds, then the test rows and bounds."""
    return Scored(*_scoring.score_folds(probabilities, y, tuple(folds[:4])))
