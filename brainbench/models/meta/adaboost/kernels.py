"""One round's arithmetic. Sums run row by row, as Weka's do, since ties turn on them."""

import numpy as np

from brainbench.compiled.jit import inner, kernel

EPSILON = 1e-6  # Weka takes closer numbers to be equal
_LIGHTEST = 1e-300  # a weight is above 0, however many rounds have halved it


@kernel
def clear_winners(probabilities: np.ndarray) -> np.ndarray:
    """For each row, its likeliest class, where a later one must lead by a margin."""
    winners = np.zeros(len(probabilities), np.int32)
    for row in range(len(probabilities)):
        for label in range(probabilities.shape[1]):
            if probabilities[row, label] - probabilities[row, winners[row]] > EPSILON:
                winners[row] = label
    return winners


@inner
def weighted_error(weights: np.ndarray, decisions: np.ndarray, y: np.ndarray) -> float:
    wrong = total = 0.0
    for row, weight in enumerate(weights):
        wrong += weight * (decisions[row] != y[row])
        total += weight
    return wrong / total


@kernel
def reweighted(
    weights: np.ndarray, decisions: np.ndarray, y: np.ndarray, odds: float
) -> np.ndarray:
    """Misclassified rows weigh `odds` times as much, and the total stays."""
    raised, before, after = np.empty(len(weights)), 0.0, 0.0
    for row, weight in enumerate(weights):
        raised[row] = weight * odds if decisions[row] != y[row] else weight
        before += weight
        after += raised[row]
    for row in range(len(raised)):
        raised[row] = max(raised[row] * before / after, _LIGHTEST)
    return raised
