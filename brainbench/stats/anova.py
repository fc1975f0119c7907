"""Analysis of variance and Tukey's HSD, with the dataset as a block unless told otherwise."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from brainbench.stats.means import Means
from brainbench.stats.studentized import critical_range, range_tail


@dataclass(frozen=True)
class Anova:
    statistic: float
    df: tuple[int, int]
    p: float
    residual_mean_square: float
    blocked: bool
    epsilon: float | None  # Greenhouse and Geisser's measure of sphericity; blocked only
    greenhouse_geisser_p: float | None


@dataclass(frozen=True)
class TukeyPair:
    a: str
    b: str
    difference: float  # of means, a − b
    low: float  # the interval holds for all pairs at once
    high: float
    p: float
    better: str | None  # the winner, if the pair differs significantly


def anova(means: Means, blocked: bool = True) -> Anova | None:
    """None if no variance is left to test the models against."""
    datasets, models = means.values.shape
    model_means = means.values.mean(axis=0)
    residuals = means.values - model_means
    if blocked:
        residuals -= residuals.mean(axis=1, keepdims=True)
    if not means.denoise(residuals).any():
        return None
    df = (models - 1, (datasets - 1) * (models - 1 if blocked else models))
    mean_square = float((residuals**2).sum()) / df[1]
    if not blocked:
        from statsmodels.stats.oneway import anova_oneway  # slow to import

        test = anova_oneway(means.values.T, use_var="equal")
        return Anova(float(test.statistic), df, float(test.pvalue), mean_square, False, None, None)
    statistic = datasets * float(model_means.var(ddof=1)) / mean_square
    scatter = residuals.T @ residuals / mean_square
    epsilon = float(np.trace(scatter) ** 2 / ((models - 1) * (scatter**2).sum()))
    corrected_p = float(scipy.special.fdtrc(epsilon * df[0], epsilon * df[1], statistic))
    p = float(scipy.special.fdtrc(*df, statistic))
    return Anova(statistic, df, p, mean_square, True, epsilon, corrected_p)


def tukey(means: Means, fitted: Anova, alpha: float) -> tuple[TukeyPair, ...]:
    """All pairs, on the residual mean square of `fitted`. scipy's `tukey_hsd` knows no blocks."""
    datasets, models = means.values.shape
    error = math.sqrt(fitted.residual_mean_square / datasets)
    margin = critical_range(alpha, models, fitted.df[1]) * error
    first, second = means.pairs()
    model_means = means.values.mean(axis=0)
    differences = model_means[first] - model_means[second]
    tails = range_tail(np.abs(differences) / error, models, fitted.df[1])
    pairs = []
    for left, right, gap, p in zip(
        first, second, differences.tolist(), tails.tolist(), strict=True
    ):
        a, b = means.models[left], means.models[right]
        better = (a if gap * means.direction > 0 else b) if p < alpha else None
        pairs.append(TukeyPair(a, b, gap, gap - margin, gap + margin, p, better))
    return tuple(pairs)
