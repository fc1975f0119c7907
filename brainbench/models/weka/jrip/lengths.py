"""Description lengths in bits, by which RIPPER compares rule lists.

As in Weka, a length can be NaN, and then fails every comparison.
"""

import math
from typing import NamedTuple

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.tree import EPSILON
from brainbench.models.weka.jrip.search import LN2


class Tally(NamedTuple):
    """The weights that a rule list makes of its pool."""

    covered: float
    false_positives: float
    uncovered: float
    false_negatives: float


@inlined
def covering(tally: Tally, positive: float, total: float) -> Tally:
    """With these weights covered too. Negative weights uncover."""
    covered, false_positives, uncovered, false_negatives = tally
    false_positives += total - positive
    return Tally(covered + total, false_positives, uncovered - total, false_negatives - positive)


@inner
def _subset(size: float, chosen: float, chance: float) -> float:
    if size <= EPSILON:
        return 0.0
    length = -chosen * (math.log(chance) / LN2) if chance > EPSILON else 0.0
    return length - (size - chosen) * (math.log(1 - chance) / LN2)


@inner
def rule_length(n_tests: int, n_possible: float) -> float:
    if n_tests == 0:
        return 0.0
    length = math.log(n_tests) / LN2
    if n_tests > 1:
        length += 2 * (math.log(length) / LN2)
    return 0.5 * (length + _subset(n_possible, float(n_tests), n_tests / n_possible))


@inner
def data_length(tally: Tally, prior: float) -> float:
    """Of the list's errors. `prior` is the share of them expected to be false positives."""
    covered, false_positives, uncovered, false_negatives = tally
    errors = false_positives + false_negatives
    if covered - uncovered > EPSILON:
        inside, outside = prior * errors, false_negatives
    else:
        inside, outside = false_positives, (1 - prior) * errors
    length = math.log(covered + uncovered + 1) / LN2
    length += _subset(covered, false_positives, inside / covered)
    return length + _subset(uncovered, false_negatives, outside / uncovered)
