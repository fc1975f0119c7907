"""An ordered list of rules as arrays, and its predictions."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.tree import EPSILON, OutOfRoom

#: How a value compares with a condition's. A relation is the sum of the outcomes that pass.
BELOW, EQUAL, ABOVE = 1, 2, 4
AT_MOST, AT_LEAST = BELOW + EQUAL, EQUAL + ABOVE

CONDITION = np.dtype(
    [
        ("attribute", "u4"),
        ("relation", "u4"),
        ("value", "f8"),
        ("share", "f8"),  # how much of a row passes if its value is missing
    ]
)


class RuleList(NamedTuple):
    """The last rule has no conditions."""

    conditions: np.ndarray
    bounds: np.ndarray  # rule `r` has `conditions[bounds[r]:bounds[r + 1]]`
    counts: np.ndarray  # rules × classes: the weight of the training rows that each decides
    size: np.ndarray  # one number: how many rules are in use


def new_rule_list(n_rules: int, n_conditions: int, n_classes: int) -> RuleList:
    bounds, size = np.zeros(n_rules + 1, np.int64), np.zeros(1, np.int64)
    return RuleList(np.empty(n_conditions, CONDITION), bounds, np.empty((n_rules, n_classes)), size)


def trimmed(rules: RuleList) -> RuleList:
    """A copy without the room to spare."""
    conditions, bounds, counts, (size,) = rules
    parts = conditions[: bounds[size]], bounds[: size + 1], counts[:size], rules.size
    return RuleList(*(part.copy() for part in parts))


@inner
def add_rule(rules: RuleList, conditions: np.ndarray, counts: np.ndarray) -> None:
    rule = rules.size[0]
    start = rules.bounds[rule]
    if rule == len(rules.counts):
        raise OutOfRoom("rules")
    if start + len(conditions) > len(rules.conditions):
        raise OutOfRoom("conditions")
    for index in range(len(conditions)):
        rules.conditions[start + index] = conditions[index]
    for label in range(len(counts)):
        rules.counts[rule, label] = counts[label]
    rules.bounds[rule + 1], rules.size[0] = start + len(conditions), rule + 1


@inlined
def passes(relation: int, value: float, limit: float) -> bool:
    """A missing value does not."""
    return (
        relation & ((value < limit) * BELOW | (value == limit) * EQUAL | (value > limit) * ABOVE)
        > 0
    )


@inlined
def coverage(conditions: np.ndarray, values: np.ndarray) -> float:
    """How much of a row passes all the conditions."""
    covered = 1.0
    for index in range(len(conditions)):
        condition = conditions[index]
        value = values[condition["attribute"]]
        if value != value:
            covered *= condition["share"]
        elif not passes(condition["relation"], value, condition["value"]):
            return 0.0
    return covered


@inner
def predict_rows(
    rules: RuleList, X: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> None:
    """Add each row's distribution to `probabilities`, which starts as zeros.

    Each rule in turn decides as much of what is left of the row as it covers.
    """
    conditions, bounds, counts, size = rules
    for position, row in enumerate(rows):
        left, values = 1.0, X[row]
        for rule in range(size[0]):
            covered = coverage(conditions[bounds[rule] : bounds[rule + 1]], values)
            if covered > EPSILON:
                total = 0.0
                for count in counts[rule]:
                    total += count
                for label in range(counts.shape[1]):
                    probabilities[position, label] += counts[rule, label] / total * covered * left
                left *= 1 - covered
                if left <= EPSILON:
                    break
