"""Holm's step-down adjustment for several comparisons."""

import numpy as np


def holm(raw: np.ndarray) -> np.ndarray:
    """As statsmodels' `multipletests`, whose import takes longer than all of a report's tests."""
    order = np.argsort(raw)
    adjusted = np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)
