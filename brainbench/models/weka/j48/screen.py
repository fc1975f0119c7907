"""Rough entropies of the cuts of weighted rows, so that only the promising ones need exact ones.

Their logarithms are taken in single precision and in one plain loop, which the compiler vectorises.
"""

import math

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.lists import rank_of, row_of
from brainbench.models.weka.j48.tolerance import apart

HEAVIEST = 1e20  # of a node that may be screened
_NO_CUT = 1e30  # a weight whose entropy is above any real one
_ROOT_HALF = 0x3F3504F3  # the bits of √½
_TINY, _ONE, _LN2 = np.float32(1e-30), np.float32(1), np.float32(math.log(2))
_FIRST, _THIRD, _FIFTH = np.float32(2), np.float32(2 / 3), np.float32(2 / 5)


@inlined
def largest_error(known: float, n_classes: int) -> float:
    """Of a rough entropy. The second part is for tiny weights, which exact ones count as none."""
    return 1e-4 * known + 4e-5 * (n_classes + 1)


@inlined
def _rough_x_ln_x(weight: np.float32) -> np.float32:
    """Take out a power of two, and sum three terms of the series for 2·artanh."""
    weight = weight if weight > _TINY else _TINY
    bits = np.float32(weight).view(np.int32)
    power = np.int32(bits - _ROOT_HALF) >> 23
    rest = np.int32(bits - (power << 23)).view(np.float32)
    ratio = (rest - _ONE) / (rest + _ONE)
    square = ratio * ratio
    series = ratio * (_FIRST + square * (_THIRD + square * _FIFTH))
    return weight * (np.float32(np.int32(power)) * _LN2 + series)


@inner
def screen_cuts(
    entries: np.ndarray, rows: tuple, gaps: tuple, limits: tuple, sides: tuple, rough: np.ndarray
) -> tuple[int, float]:
    """Put the entropy of the cut after each entry in `rough`. Return their number and the least.

    `rows` is the labels and the weights, and `gaps` is for `apart`. `sides` is the known weight of
    each class, and scratch as long. `rough` has room for four numbers an entry and one a class.
    """
    (labels, weight_of), (values, crowding), (known, min_side) = rows, gaps, limits
    of_class, running = sides
    n_cuts, weight, n_classes = 0, 0.0, len(of_class)
    for label in range(n_classes):
        running[label], rough[np.uint64(4 * len(entries) + label)] = 0, of_class[label]
    for index in range(len(entries)):
        row, at = row_of(entries[index]), 4 * index
        own = np.uint32(labels[row])
        upper = running[own] = running[own] + weight_of[row]
        weight += weight_of[row]
        below = rank_of(entries[index + 1]) if index + 1 < len(entries) else 0
        is_cut = apart(values, crowding, below, rank_of(entries[index]))
        is_cut &= (weight > min_side) & (known - weight > min_side)
        n_cuts += is_cut
        rough[np.uint64(at)], rough[np.uint64(at + 1)] = upper, of_class[own] - upper
        rough[np.uint64(at + 2)] = weight + (not is_cut) * _NO_CUT
        rough[np.uint64(at + 3)] = known - weight
    for at in range(4 * len(entries) + n_classes):
        rough[at] = _rough_x_ln_x(rough[at])
    within, least = 0.0, np.inf
    for label in range(n_classes):
        running[label] = rough[np.uint64(4 * len(entries) + label)]
        within += running[label]
    for index in range(len(entries)):
        own, at = np.uint32(labels[row_of(entries[index])]), 4 * index
        term = np.float64(rough[np.uint64(at)] + rough[np.uint64(at + 1)])
        within += term - running[own]
        running[own] = term
        entropy = rough[index] = rough[np.uint64(at + 2)] + rough[np.uint64(at + 3)] - within
        least = entropy if entropy < least else least
    return n_cuts, least
