"""Bagging and AdaBoost.M1, written for reading. `train(rows, weights)` gives a predictor of X."""

import math

import numpy as np

from tests.models.naive_mlp import JavaRandom


def real(random):
    return (random.bits(26) * 2**27 + random.bits(27)) / 2**53


def draws(random, weights, count):
    """Walker's alias method."""
    size = len(weights)
    chances, aliases = [size * (each / sum(weights)) for each in weights], [0] * size
    queue = [row for row in range(size) if chances[row] < 1]
    donors = [row for row in range(size) if chances[row] >= 1]
    while queue and donors:
        row = queue.pop(0)
        aliases[row] = donors[-1]
        chances[donors[-1]] += chances[row] - 1
        if chances[donors[-1]] < 1:
            queue.append(donors.pop())
    points = [size * real(random) for _ in range(count)]
    return [int(u) if u < chances[int(u)] + int(u) else aliases[int(u)] for u in points]


def bagging(train, weights, X, members, seed):
    bags = (draws(JavaRandom(seed + index), weights, len(weights)) for index in range(members))
    sums = sum(train(np.array(bag), None)(X) for bag in bags)
    return sums / sums.sum(axis=1, keepdims=True)


def adaboost(train, weights, X, y, members, seed, resample):
    """It is trained on `X`, and answers for `X`."""
    random, rows, rounds = JavaRandom(seed), np.arange(len(y)), []
    weights = np.array(weights, float)
    for _ in range(members):
        if resample:
            said = train(np.array(draws(random, weights, len(y))), None)(X)
        else:
            said = train(rows, weights)(X)
        wrong = said.argmax(axis=1) != y
        error = weights[wrong].sum() / weights.sum()
        if not 0 < error < 0.5:
            break
        rounds.append(np.eye(said.shape[1])[said.argmax(axis=1)] * math.log((1 - error) / error))
        weights = np.where(wrong, weights / (2 * error), weights / (2 * (1 - error)))
    odds = np.exp(sum(rounds))
    return odds / odds.sum(axis=1, keepdims=True), len(rounds)
