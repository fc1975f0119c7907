"""Rough distances in float32, 64 rows at a time, to find the few rows worth measuring exactly."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.simd import (
    at_most,
    fma,
    if_unequal,
    item,
    largest,
    load,
    smaller,
    store,
    zeros,
)
from brainbench.models.weka.knn.exact import (
    HIGH,
    LOW,
    QUERY,
    WIDTH,
    Examples,
    Nearest,
    admit,
    scaled,
)

BLOCK = 64
GROUP = 8  # queries that use each block while it is in the cache
_BISECTIONS = 10  # at most: ties may never allow a close bound
NUMBER, NUMBER_OR_MISSING, QUERY_MISSING, WORD = range(4)  # how an attribute's difference is found
#: A query's gap to a tabled value is `slope * value + offset`; `cap` is its square if that is NaN.
PROBE = np.dtype([("slope", "f4"), ("offset", "f4"), ("cap", "f4"), ("kind", "i4")])


class Screen(NamedTuple):
    table: np.ndarray  # blocks × attributes × `BLOCK` of scaled values
    scale: np.ndarray  # that of the table
    has_missing: np.ndarray  # by attribute, among the table's rows
    padding: np.ndarray  # infinite in the last block's unused lanes
    probes: np.ndarray  # `GROUP` × attributes
    rough: np.ndarray  # `GROUP` × rows of squared distances
    minima: np.ndarray  # `GROUP` × `BLOCK`: the least of those in each lane
    candidates: np.ndarray


@inlined
def reach(square: float, n_attributes: int) -> float:
    """The most that the rough square can be if the exact one is `square`, and the reverse.

    Rounding moves each difference by under 5e-7, and each of the additions by 6e-8 of the sum.
    """
    distance = math.sqrt(square) + 5e-7 * math.sqrt(n_attributes)
    return distance * distance * (1 + 2.4e-7 * (n_attributes + 8))


@inner
def fill_table(screen: Screen, examples: Examples, rows: np.ndarray) -> None:
    lows, widths, has_missing = screen.scale[LOW], screen.scale[WIDTH], screen.has_missing
    for attribute in range(len(has_missing)):
        has_missing[attribute] = False
    for position, row in enumerate(rows):
        values, block, terms = examples.X[row], screen.table[position // BLOCK], examples.terms
        for attribute in range(len(values)):
            value = values[attribute]
            place = scaled(value * 0.5, lows[attribute], widths[attribute])
            terms[attribute] = value if examples.nominal[attribute] else place
            has_missing[attribute] |= np.isnan(value)
        for attribute in range(len(values)):
            block[attribute, position & (BLOCK - 1)] = terms[attribute]
    for lane in range(BLOCK):
        unused = lane > (len(rows) - 1) & (BLOCK - 1)
        screen.padding[lane] = np.inf if unused else 0
        for attribute in range(len(has_missing) if unused else 0):
            screen.table[(len(rows) - 1) // BLOCK, attribute, lane] = 0


@inner
def aim_probes(screen: Screen, slot: int, scale: np.ndarray, nominal: np.ndarray) -> None:
    """Prepare the query of `scale`, whose ranges may be wider than the table's."""
    for attribute in range(len(nominal)):
        probe, asked = screen.probes[slot, attribute], scale[QUERY, attribute]
        if nominal[attribute]:
            probe["kind"], probe["offset"] = WORD, asked
            continue
        low, width = scale[LOW, attribute], scale[WIDTH, attribute]
        start = scaled(screen.scale[LOW, attribute], low, width)
        probe["slope"] = scaled(screen.scale[HIGH, attribute], low, width) - start
        if np.isnan(asked):
            probe["kind"], probe["offset"] = QUERY_MISSING, start
        else:
            probe["kind"] = NUMBER_OR_MISSING if screen.has_missing[attribute] else NUMBER
            probe["offset"], probe["cap"] = start - asked, max(asked, 1 - asked) ** 2


@inner
def measure(screen: Screen, n_rows: int, n_queries: int) -> None:
    """Fill `rough` and `minima`."""
    zero = zeros(BLOCK)
    for slot in range(n_queries):
        store(screen.minima, slot * BLOCK, np.inf - zero)
    for start in range(0, n_rows, BLOCK):
        block = screen.table[start // BLOCK]
        initial = load(screen.padding, 0, zero) if start + BLOCK >= n_rows else zero
        for slot in range(n_queries):
            total, probes = initial, screen.probes[slot]
            for attribute in range(len(probes)):
                probe, values = probes[attribute], load(block, attribute * BLOCK, zero)
                if probe["kind"] == NUMBER:
                    gaps = fma(values, probe["slope"], probe["offset"])
                    total = fma(gaps, gaps, total)
                elif probe["kind"] == WORD:
                    total = if_unequal(values, probe["offset"], total + 1, total)
                elif probe["kind"] == NUMBER_OR_MISSING:
                    gaps = fma(values, probe["slope"], probe["offset"])
                    total = total + smaller(gaps * gaps, probe["cap"])
                else:
                    places = fma(values, probe["slope"], probe["offset"])
                    gaps = smaller(1 - smaller(places, 1 - places), 1)
                    total = fma(gaps, gaps, total)
            store(screen.rough[slot], start, total)
            least = load(screen.minima, slot * BLOCK, zero)
            store(screen.minima, slot * BLOCK, smaller(total, least))


@inlined
def _bisect(screen: Screen, slot: int, n_rows: int, k: int) -> float:
    """`kth_bound` for up to `BLOCK` rows: that many lie within the largest of the minima."""
    zero, rough = zeros(BLOCK), screen.rough[slot]
    low, high = np.float32(0), largest(load(screen.minima, slot * BLOCK, zero))
    for _ in range(_BISECTIONS):
        middle, count = np.float32((low + high) / 2), 0
        for start in range(0, n_rows, BLOCK):
            lanes = at_most(load(rough, start, zero), middle)
            while lanes:  # this compiles to one instruction
                lanes, count = lanes & (lanes - 1), count + 1
        low, high = (middle, high) if count < k else (low, middle)
        if k <= count <= k + k // 8:
            break
    return np.float64(high)


@inner
def kth_bound(screen: Screen, slot: int, n_rows: int, k: int, nearest: Nearest) -> float:
    """A rough square that at least `k` rows do not exceed. It overwrites `nearest`."""
    if k <= BLOCK < 2 * k and n_rows >= BLOCK:
        return _bisect(screen, slot, n_rows, k)
    sample = screen.minima[slot] if 2 * k <= BLOCK else screen.rough[slot]
    nearest.size[0] = 0
    for position in range(min(len(sample), n_rows)):
        admit(nearest, k, np.float64(item(sample, position)), position)
    return nearest.keys[k - 1]


@inner
def find_candidates(screen: Screen, slot: int, n_rows: int, limit: float) -> int:
    """List the table's positions whose rough square is at most `limit`; return their number."""
    zero, found = zeros(BLOCK), 0
    for start in range(0, n_rows, BLOCK):
        lanes = at_most(load(screen.rough[slot], start, zero), limit)
        while lanes:
            screen.candidates[found] = position = start + trailing_zeros(lanes)
            found += position < n_rows
            lanes &= lanes - 1
    return found
