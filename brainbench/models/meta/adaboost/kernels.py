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


@inner
def reweigh(weights: np.ndarray, named: np.ndarray, y: np.ndarray, error: float) -> None:
    """Raise the misclassified rows by the odds of being right, and keep the total."""
    odds, before, after = (1 - error) / error, 0.0, 0.0
    for row in range(len(weights)):
        before += weights[row]
        weights[row] *= odds if named[row] != y[row] else 1.0
        after += weights[row]
    for row in range(len(weights)):
        weights[row] = max(weights[row] * before / after, _LIGHTEST)


@inner
def add_votes(votes: np.ndarray, named: np.ndarray, vote: float) -> None:
    for row, label in enumerate(named):
        if label >= 0:
            votes[row, label] += vote
