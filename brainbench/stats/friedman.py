"""Friedman's test, and the comparisons of mean ranks that may follow it (Demšar 2006)."""

import math
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import scipy

from brainbench.stats.holm import holm
from brainbench.stats.means import Means
from brainbench.stats.studentized import critical_range, range_tail

#: Up to this many datasets, χ² and F are poor approximations (Demšar, section 3.2.2).
FEW_DATASETS = 10
PERMUTATIONS = 20_000


@dataclass(frozen=True)
class ImanDavenport:
    statistic: float
    df: tuple[int, int]
    p: float


@dataclass(frozen=True)
class Friedman:
    statistic: float  # corrected for ties
    df: int
    p: float
    iman_davenport: ImanDavenport | None  # None if all datasets rank the models alike
    permutation_p: float | None  # for few datasets only
    uncorrected_statistic: float  # as Demšar prints it
    uncorrected_iman_davenport: ImanDavenport | None

    @property
    def deciding_p(self) -> float:
        """The most exact of the p-values."""
        if self.permutation_p is not None:
            return self.permutation_p
        return self.iman_davenport.p if self.iman_davenport else self.p


@dataclass(frozen=True)
class RankPair:
    a: str
    b: str
    difference: float  # of mean ranks, a − b
    z: float
    raw_p: float
    p: float
    better: str | None  # the winner, if the pair differs significantly


@dataclass(frozen=True)
class RankTest:
    critical_difference: float
    pairs: tuple[RankPair, ...]


def friedman(means: Means) -> Friedman:
    """Needs a table that is not all ties. scipy's version refuses two models and has no F."""
    datasets, models = means.values.shape
    centred = means.ranks - (models + 1) / 2
    between = float((centred.sum(axis=0) ** 2).sum())
    statistic = (models - 1) * between / float((centred**2).sum())
    uncorrected = 12 * between / (datasets * models * (models + 1))
    return Friedman(
        statistic=statistic,
        df=models - 1,
        p=float(scipy.special.chdtrc(models - 1, statistic)),
        iman_davenport=_iman_davenport(statistic, datasets, models),
        permutation_p=_permutation_p(centred, between) if datasets <= FEW_DATASETS else None,
        uncorrected_statistic=uncorrected,
        uncorrected_iman_davenport=_iman_davenport(uncorrected, datasets, models),
    )


def _iman_davenport(chi_squared: float, datasets: int, models: int) -> ImanDavenport | None:
    largest = datasets * (models - 1)
    if math.isclose(chi_squared, largest):
        return None
    statistic = (datasets - 1) * chi_squared / (largest - chi_squared)
    df = (models - 1, (models - 1) * (datasets - 1))
    return ImanDavenport(statistic, df, float(scipy.special.fdtrc(*df, statistic)))


def _permutation_p(centred: np.ndarray, observed: float) -> float:
    """Shuffle each dataset's ranks: in every way if there are few, else in seeded random ways."""
    datasets, models = centred.shape
    exact = math.factorial(models) ** (datasets - 1) <= PERMUTATIONS
    generator = np.random.default_rng(0)
    sums = centred[:1]  # the statistic ignores the models' order, so one dataset may stay put
    for ranks in centred[1:]:
        if exact:
            sums = (sums[:, None] + np.array(list(permutations(ranks)))).reshape(-1, models)
        else:
            sums = sums + generator.permuted(np.tile(ranks, (PERMUTATIONS, 1)), axis=1)
    as_extreme = int(((sums**2).sum(axis=1) >= observed).sum())
    return as_extreme / len(sums) if exact else (as_extreme + 1) / (len(sums) + 1)


def nemenyi(means: Means, alpha: float, control: str | None = None) -> RankTest:
    """Compare mean ranks: all pairs by Nemenyi's test, or a control with each other model.

    Against a control the p-values are Holm's and the critical difference is Bonferroni-Dunn's.
    """
    datasets, models = means.values.shape
    error = math.sqrt(models * (models + 1) / (6 * datasets))
    first, second = means.pairs(control)
    mean_ranks = means.ranks.mean(axis=0)
    differences = mean_ranks[first] - mean_ranks[second]
    z = np.abs(differences) / error
    raw = 2 * scipy.special.ndtr(-z)
    if control is None:
        critical = critical_range(alpha, models, math.inf) / math.sqrt(2)
        adjusted = range_tail(z * math.sqrt(2), models, math.inf)
    else:
        critical = -float(scipy.special.ndtri(alpha / (2 * (models - 1))))
        adjusted = holm(raw)
    pairs = []
    numbers = np.column_stack([differences, z, raw, adjusted]).tolist()
    for left, right, (difference, z_score, raw_p, p) in zip(first, second, numbers, strict=True):
        a, b = means.models[left], means.models[right]
        better = (a if difference < 0 else b) if p < alpha else None
        pairs.append(RankPair(a, b, difference, z_score, raw_p, p, better))
    return RankTest(critical * error, tuple(pairs))
