"""Drawing rows with replacement, in proportion to their weights, by Walker's alias method."""

import numpy as np

from brainbench.compiled.java_random import next_real
from brainbench.compiled.jit import kernel


@kernel
def new_urn(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's chance of standing for itself when it is hit, and the row that it else names."""
    size, total = len(weights), 0.0
    for weight in weights:
        total += weight
    chances, aliases = np.empty(size), np.zeros(size, np.int32)
    queue, donors = np.empty(size, np.int32), np.empty(size, np.int32)
    head = tail = n_donors = 0
    for row in range(size):
        chances[row] = size * (weights[row] / total)
        if chances[row] < 1:
            queue[tail] = row
            tail += 1
        else:
            donors[n_donors] = row
            n_donors += 1
    while head < tail and n_donors:
        row, donor = queue[head], donors[n_donors - 1]
        head += 1
        aliases[row] = donor
        chances[donor] += chances[row] - 1
        if chances[donor] < 1:
            queue[tail] = donor
            tail += 1
            n_donors -= 1
    return chances, aliases


@kernel
def draw_rows(
    generator: np.ndarray, chances: np.ndarray, aliases: np.ndarray, count: int
) -> np.ndarray:
    """`count` positions among the weights of a `new_urn`."""
    drawn = np.empty(count, np.int32)
    for index in range(count):
        point = len(chances) * next_real(generator)
        row = np.int32(point)
        drawn[index] = row if point < chances[row] + row else aliases[row]
    return drawn
