"""The studentized range distribution, behind Tukey's and Nemenyi's tests."""

import math
from functools import cache

import numpy as np
import scipy

_NEGLIGIBLE = 1e-16
_NORMAL_STEP = 0.15
_LOG_SCALE_STEP = 0.05
_FEWEST_SCALES = 48
_RANGES_AT_ONCE = 32  # bounds the size of the integration grid
_LOG_LIMIT, _HALVINGS = 50.0, 50  # these leave 13 digits


@cache
def critical_range(alpha: float, groups: int, df: float) -> float:
    """The range whose tail is `alpha`, by bisection of its logarithm."""
    low, high = -_LOG_LIMIT, _LOG_LIMIT
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        (tail,) = range_tail(np.exp([middle]), groups, df)
        low, high = (middle, high) if tail > alpha else (low, middle)
    return math.exp(high)


def range_tail(ranges: np.ndarray, groups: int, df: float) -> np.ndarray:
    """`scipy.stats.studentized_range.sf`, for many ranges at once.

    scipy integrates adaptively, about 10 ms for each value, and a report needs a thousand.
    Both integrands are smooth and die out fast, so a plain sum over a fixed grid is as exact.
    """
    scales, weights = _scale_grid(df)
    parts = np.array_split(ranges, -(-len(ranges) // _RANGES_AT_ONCE))
    tails = [_normal_range_tail(np.outer(part, scales), groups) @ weights for part in parts]
    return np.minimum(np.concatenate(tails), 1.0)


def _scale_grid(df: float) -> tuple[np.ndarray, np.ndarray]:
    """Values of the estimated standard deviation, evenly spaced in log, and their probabilities."""
    if np.isinf(df):
        return np.ones(1), np.ones(1)
    ends = np.array(
        [2 * scipy.special.gammaincinv(df / 2, _NEGLIGIBLE), scipy.special.chdtri(df, _NEGLIGIBLE)]
    )
    low, high = np.log(ends / df) / 2
    logs = np.linspace(low, high, max(_FEWEST_SCALES, int((high - low) / _LOG_SCALE_STEP)))
    density = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    return np.exp(logs), density / density.sum()


def _normal_range_tail(widths: np.ndarray, groups: int) -> np.ndarray:
    """The chance that `groups` standard normal values span more than each width."""
    largest = np.arange(-7, 12, _NORMAL_STEP)
    largest = largest[scipy.special.ndtr(largest) ** groups > _NEGLIGIBLE]
    below = scipy.special.ndtr(largest)
    density = groups * np.exp(-(largest**2) / 2) / math.sqrt(math.tau) * below ** (groups - 1)
    too_low = np.minimum(scipy.special.ndtr(largest - widths[..., None]) / below, 1 - _NEGLIGIBLE)
    any_too_low = -np.expm1((groups - 1) * np.log1p(-too_low))
    return any_too_low @ density * _NORMAL_STEP
