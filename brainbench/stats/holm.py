"""Holm's step-down adjustment for several comparisons."""

import gc

import numpy as np
from statsmodels.stats.multitest import multipletests


def holm(raw: np.ndarray) -> np.ndarray:
    # statsmodels collects garbage on each call, which takes 0.1 s unless old objects are set aside.
    gc.freeze()
    try:
        return multipletests(raw, method="holm")[1]
    finally:
        gc.unfreeze()
