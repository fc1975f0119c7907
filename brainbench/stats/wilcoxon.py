"""Wilcoxon's signed-rank test for pairs of models, with Holm's adjustment."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from brainbench.stats.holm import holm
from brainbench.stats.means import Means, row_ranks

#: Up to this many datasets the p-value is exact; beyond, it is the normal approximation.
EXACT_UP_TO = 25


@dataclass(frozen=True)
class WilcoxonPair:
    a: str
    b: str
    wins: int  # datasets on which a is the better
    ties: int
    losses: int
    difference: float  # the mean of a − b
    low: float  # Student's interval for this pair alone
    high: float
    statistic: float  # the smaller of the two rank sums
    raw_p: float
    p: float  # adjusted by Holm's method
    better: str | None  # the winner, if the pair differs significantly


def wilcoxon_holm(
    means: Means, alpha: float, control: str | None = None
) -> tuple[WilcoxonPair, ...]:
    """Two-sided tests of all pairs, or of a control with each other model. Zeros split evenly."""
    first, second = means.pairs(control)
    differences = means.denoise(means.values[:, first] - means.values[:, second]).T
    datasets = differences.shape[1]
    ranks = row_ranks(np.abs(differences))
    outcomes = np.sign(differences) * means.direction
    leads = (ranks * outcomes).sum(axis=1)  # a's rank sum less b's
    if datasets <= EXACT_UP_TO:
        raw = np.array([_exact_p(*pair) for pair in zip(ranks, outcomes, strict=True)])
    else:
        # Each rank takes either sign by chance, so their squares sum to a lead's variance.
        raw = 2 * scipy.special.ndtr(-np.abs(leads) / np.sqrt((ranks**2).sum(axis=1)))
    adjusted = holm(raw)
    centres = differences.mean(axis=1)
    errors = differences.std(axis=1, ddof=1) / math.sqrt(datasets)
    margins = -scipy.special.stdtrit(datasets - 1, alpha / 2) * errors
    pairs = []
    for index, lead in enumerate(leads):
        a, b = means.models[first[index]], means.models[second[index]]
        pairs.append(
            WilcoxonPair(
                a=a,
                b=b,
                wins=int((outcomes[index] > 0).sum()),
                ties=int((outcomes[index] == 0).sum()),
                losses=int((outcomes[index] < 0).sum()),
                difference=float(centres[index]),
                low=float(centres[index] - margins[index]),
                high=float(centres[index] + margins[index]),
                statistic=float(ranks[index].sum() - abs(lead)) / 2,
                raw_p=float(raw[index]),
                p=float(adjusted[index]),
                better=(a if lead > 0 else b) if adjusted[index] < alpha else None,
            )
        )
    return tuple(pairs)


def _exact_p(ranks: np.ndarray, signs: np.ndarray) -> float:
    """Count the sign patterns by their rank sum. Given ties, scipy would list them one by one."""
    doubled = (2 * ranks).astype(int)  # tied ranks are halves
    shares = _shares_up_to(tuple(sorted(doubled[signs != 0].tolist())))
    smaller = min(doubled[signs > 0].sum(), doubled[signs < 0].sum())
    return min(1.0, 2 * float(shares[smaller]))


@lru_cache(maxsize=256)  # all pairs without ties have the same ranks
def _shares_up_to(ranks: tuple[int, ...]) -> np.ndarray:
    """For each rank sum, the share of the sign patterns that give it or a smaller one."""
    patterns = np.zeros(sum(ranks) + 1)
    patterns[0] = 1
    for rank in ranks:
        patterns[rank:] += patterns[:-rank].copy()
    return patterns.cumsum() / patterns.sum()


def datasets_needed(comparisons: int, alpha: float) -> int:
    """The fewest datasets on which a clean sweep is significant after Holm's adjustment."""
    return math.floor(math.log2(2 * comparisons / alpha)) + 1
