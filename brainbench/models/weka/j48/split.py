"""The test that each attribute offers at a node of J48, and the choice among them.

Entropies are in nats and weighted by their rows, so they are sums of x·ln x.
"""

import math
from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.columns import SortedColumns
from brainbench.models.trees.lists import END, HEADER, rank_of, row_of
from brainbench.models.trees.tree import EPSILON
from brainbench.models.weka.j48.screen import HEAVIEST, largest_error, screen_cuts
from brainbench.models.weka.j48.tolerance import apart

LN2 = math.log(2)
AVERAGE_SLACK = 1e-3
MANY_VALUES = 0.3  # of the training rows
LARGEST_MIN_SIDE = 25.0
SCREENED_ROWS = 3  # about so many cost as much to screen as one class's exact terms at one cut

#: `gain` is in bits a row, and NaN if there is no offer. A cut lies just under the rank `above`.
#: The offer, or the lack of one, stays the same for any larger `min_leaf` below `support`.
OFFER = np.dtype(
    [("gain", "f8"), ("ratio", "f8"), ("support", "f8"), ("above", "i4"), ("below", "i4")]
)
CUT = np.dtype([("entropy", "f8"), ("upper_weight", "f8"), ("position", "u4")], align=True)
SIDES = np.dtype([("lower", "u4"), ("upper", "u4")])


class Node(NamedTuple):
    """The cases at one node."""

    counts: np.ndarray
    present: np.ndarray  # the classes that it has
    total: float
    entropy: float
    n_cases: int
    whole: bool  # every case has weight 1
    min_leaf: int


class Numeric(NamedTuple):
    columns: SortedColumns
    crowding: np.ndarray  # for `apart`, by attribute; 0 where the fold would lose the column
    labels: np.ndarray  # by row
    weight_of: np.ndarray  # by row; kept up only where a node is not whole
    x_ln_x: np.ndarray  # of each whole number
    steps: np.ndarray  # the differences of `x_ln_x`
    sides: np.ndarray  # 4 × classes of scratch
    whole_sides: np.ndarray  # `SIDES` of scratch, one a class
    cuts: np.ndarray
    rough: np.ndarray  # scratch for `screen_cuts`


class Nominal(NamedTuple):
    attributes: np.ndarray
    starts: np.ndarray  # each has a slot for missing values, then one for each value
    slots: np.ndarray  # rows × attributes
    histogram: np.ndarray  # classes × slots; zeros between nodes
    sums: np.ndarray  # 2 × slots of scratch


@inlined
def x_ln_x(weight: float, table: np.ndarray) -> float:
    whole = np.int64(weight)
    if whole == weight and np.uint64(whole) < np.uint64(len(table)):
        return table[np.uint64(whole)]
    return weight * math.log(weight) if weight >= EPSILON else 0.0


@inlined
def _gain_ratio(gain: float, total: float, split_entropy: float) -> float:
    return gain * total * LN2 / split_entropy if abs(split_entropy) >= EPSILON * LN2 else 0.0


@inner
def _move_rows(
    entries: np.ndarray, labels: np.ndarray, steps: np.ndarray, sides: np.ndarray, cuts: np.ndarray
) -> np.int64:
    """Move rows one by one to the upper side, and list the change in entropy at each new value.

    J48 spends most of its time here, so all that can wait is left to the caller.
    """
    found, change, previous = np.uint64(0), 0.0, 0
    for position in range(len(entries)):
        entry = entries[position]
        cuts[found]["entropy"], cuts[found]["position"] = change, position
        found += np.uint64(rank_of(entry) < previous)
        side = sides[np.uint32(labels[row_of(entry)])]
        lower, upper = side["lower"] - np.uint32(1), side["upper"]
        change += steps[lower] - steps[upper]
        side["lower"], side["upper"], previous = lower, upper + 1, rank_of(entry)
    cuts[found]["entropy"], cuts[found]["position"] = change, len(entries)
    return np.int64(found) + 1


@inlined
def _whole_cuts(
    node: Node, numeric: Numeric, attribute: int, entries: np.ndarray, limits: tuple[float, float]
) -> np.int64:
    """List the cuts that may be made, from the top down, and return their number."""
    known, min_side = np.int64(limits[0]), math.ceil(limits[1] - EPSILON)
    table, cuts, crowding = numeric.x_ln_x, numeric.cuts, numeric.crowding[attribute]
    values = numeric.columns.distinct[numeric.columns.bounds[attribute] :]
    within = 0.0
    for label in node.present:
        side = numeric.whole_sides[label]
        side["lower"], side["upper"] = numeric.sides[0, label], 0
        within += table[side["lower"]]
    moved, kept = entries[: known - min_side], np.uint64(0)
    for index in range(_move_rows(moved, numeric.labels, numeric.steps, numeric.whole_sides, cuts)):
        position = cuts[index]["position"]
        if position < min_side:
            continue
        below = rank_of(entries[position]) if position < len(entries) else 0
        if apart(values, crowding, below, rank_of(entries[position - 1])):
            outer = table[position] + table[np.uint64(known - position)]
            cuts[kept]["entropy"] = cuts[index]["entropy"] + (outer - within)
            cuts[kept]["position"] = position
            kept += np.uint64(1)
    return np.int64(kept)


@inlined
def _price(n_cuts: int, table: np.ndarray) -> float:
    """Naming one cut among many has a price (MDL), which most attributes cannot pay."""
    return table[n_cuts] / n_cuts if n_cuts else 0.0


@inlined
def _weighted_cuts(
    node: Node, numeric: Numeric, attribute: int, entries: np.ndarray, limits: tuple[float, ...]
) -> tuple[int, int]:
    """As `_whole_cuts`, but cuts that cannot matter may be left out. Count the listed, and all.

    Logarithms are taken at listed cuts only, for the classes that have moved.
    """
    known, min_side, uncut = limits[0], limits[1] - EPSILON, limits[2]
    table, crowding = numeric.x_ln_x, numeric.crowding[attribute]
    values = numeric.columns.distinct[numeric.columns.bounds[attribute] :]
    sides, rough = numeric.sides, numeric.rough
    of_class, upper, upper_then, terms = sides[0], sides[1], sides[2], sides[3]
    n_cuts, ceiling, stop = 0, 0.0, len(entries)
    most_cuts = rank_of(entries[0]) - rank_of(entries[stop - 1]) + 1
    screened = SCREENED_ROWS * (most_cuts - 1) * len(node.present) > stop and known < HEAVIEST
    if screened:
        rows, gaps = (numeric.labels, numeric.weight_of), (values, crowding)
        n_cuts, least = screen_cuts(
            entries, rows, gaps, (known, min_side), (of_class, upper), rough
        )
        error = largest_error(known, len(of_class))
        if uncut - least + error <= _price(n_cuts, table):
            return 0, 0
        # A near tie sways the choice only through a chain of them, of one link a cut at most.
        ceiling = least + 2 * error + (n_cuts + 1) * EPSILON * node.total
        while rough[stop - 1] > ceiling:
            stop -= 1
    for label in node.present:
        upper[label], upper_then[label] = 0, -1
    found, weight = 0, 0.0
    for index in range(stop):
        row = row_of(entries[index])
        upper[np.uint32(numeric.labels[row])] += numeric.weight_of[row]
        weight += numeric.weight_of[row]
        if screened and rough[index] > ceiling:
            continue
        below = rank_of(entries[index + 1]) if index + 1 < len(entries) else 0
        above = rank_of(entries[index])
        if below != above and apart(values, crowding, below, above) and weight > min_side:
            if known - weight <= min_side:
                break
            entropy = x_ln_x(weight, table) + x_ln_x(known - weight, table)
            for label in node.present:
                if upper[label] != upper_then[label]:
                    moved = upper_then[label] = upper[label]
                    terms[label] = x_ln_x(moved, table) + x_ln_x(of_class[label] - moved, table)
                entropy -= terms[label]
            cut = numeric.cuts[found]
            cut["entropy"], cut["upper_weight"], cut["position"] = entropy, weight, index + 1
            found += 1
    return found, n_cuts if screened else found


@inlined
def _offer_cut(
    node: Node, numeric: Numeric, attribute: int, entries: np.ndarray, offer: np.void
) -> None:
    table, of_class = numeric.x_ln_x, numeric.sides[0]
    for label in range(len(of_class)):
        of_class[label] = node.counts[label]
    n_missing, missing = 0, 0.0
    while n_missing < len(entries) and rank_of(entries[n_missing]) < 0:
        row = row_of(entries[n_missing])
        weight = 1.0 if node.whole else numeric.weight_of[row]
        of_class[numeric.labels[row]] -= weight
        missing += weight
        n_missing += 1
    entries, known, entropy = entries[n_missing:], node.total - missing, node.entropy
    min_side = offer["support"] = 0.1 * known / len(node.counts)
    if min_side - node.min_leaf < EPSILON:
        min_side = node.min_leaf
    elif min_side - LARGEST_MIN_SIDE > EPSILON:
        min_side = LARGEST_MIN_SIDE
    if len(entries) == 0 or 2 * min_side - (node.n_cases - n_missing) > EPSILON:
        return
    if n_missing:
        entropy = x_ln_x(known, table)
        for label in node.present:
            entropy -= x_ln_x(of_class[label], table)
    if node.whole:
        n_listed = n_cuts = _whole_cuts(node, numeric, attribute, entries, (known, min_side))
    else:
        limits = known, min_side, entropy
        n_listed, n_cuts = _weighted_cuts(node, numeric, attribute, entries, limits)

    price, least = _price(n_cuts, table), entropy
    for index in range(n_listed):
        after = numeric.cuts[index]["entropy"]
        least = after if after < least else least
    if entropy - least <= price:
        return
    # Upwards, and only a clear improvement takes over: near ties go to the lowest cut.
    best, least, clear = -1, entropy, EPSILON * node.total * LN2
    for index in range(n_listed - 1, -1, -1):
        after = numeric.cuts[np.uint64(index)]["entropy"]
        if least - after > clear:
            best, least = index, after
    gain = (entropy - least - price) / (node.total * LN2)
    if gain < EPSILON:
        return
    position = numeric.cuts[best]["position"]
    upper = position if node.whole else numeric.cuts[best]["upper_weight"]
    parts = x_ln_x(upper, table) + x_ln_x(known - upper, table) + x_ln_x(missing, table)
    offer["gain"] = gain
    offer["ratio"] = _gain_ratio(gain, node.total, x_ln_x(node.total, table) - parts)
    offer["above"] = rank_of(entries[position - 1])
    offer["below"] = rank_of(entries[position]) if position < len(entries) else 0


@inner
def offer_cuts(node: Node, numeric: Numeric, lists: np.ndarray, offers: np.ndarray) -> None:
    at = 0
    while lists[at] != END:
        entries = lists[at + HEADER : at + HEADER + lists[at + 1]]
        offer = offers[lists[at]]
        if offer["support"] - node.min_leaf < EPSILON:
            offer["gain"] = np.nan
            _offer_cut(node, numeric, lists[at], entries, offer)
        at += HEADER + len(entries)


@inner
def offer_values(
    node: Node, nominal: Nominal, cases: np.ndarray, table: np.ndarray, offers: np.ndarray
) -> None:
    histogram, starts = nominal.histogram, nominal.starts
    for index in range(len(cases)):
        of_class, weight = histogram[cases[index]["label"]], cases[index]["weight"]
        slots = nominal.slots[cases[index]["row"]]
        for column in range(len(slots)):
            of_class[slots[column]] += weight
    totals, within = nominal.sums[0], nominal.sums[1]
    for slot in range(len(totals)):
        totals[slot] = within[slot] = 0
    for label in node.present:
        of_class = histogram[label]
        for slot in range(len(totals)):
            totals[slot] += of_class[slot]
    for column, attribute in enumerate(nominal.attributes):
        largest = second = 0.0
        for slot in range(starts[column] + 1, starts[column + 1]):
            total = totals[np.uint64(slot)]
            largest, second = max(largest, total), max(second, min(largest, total))
        offers[attribute]["support"] = second
        if node.min_leaf - second >= EPSILON and not node.whole:  # spare it the logarithms
            for label in node.present:
                for slot in range(starts[column], starts[column + 1]):
                    histogram[label, np.uint64(slot)] = 0
        elif totals[starts[column]]:
            for label in node.present:  # the missing slot turns to known weight
                of_class = histogram[label]
                of_class[starts[column]] = node.counts[label] - of_class[starts[column]]
    of_total, of_classes = x_ln_x(node.total, table), 0.0
    for label in node.present:
        of_class = histogram[label]
        of_classes += x_ln_x(node.counts[label], table)
        for slot in range(len(totals)):
            within[slot] += x_ln_x(of_class[slot], table)
            of_class[slot] = 0

    for column, attribute in enumerate(nominal.attributes):
        if node.min_leaf - offers[attribute]["support"] < EPSILON:
            missing, parts, after = totals[starts[column]], 0.0, 0.0
            for slot in range(starts[column] + 1, starts[column + 1]):
                parts += x_ln_x(totals[np.uint64(slot)], table)
                after -= within[np.uint64(slot)]
            known, before = node.total - missing, of_total - of_classes
            if missing:
                before = x_ln_x(known, table) - within[starts[column]]
            saved = (before - after - parts) / LN2
            gain = saved / node.total if abs(saved) * known / node.total >= EPSILON else 0.0
            split_entropy = of_total - parts - x_ln_x(missing, table)
            offers[attribute]["gain"] = gain
            offers[attribute]["ratio"] = _gain_ratio(gain, node.total, split_entropy)


@inlined
def withdraw_values(nominal: Nominal, min_leaf: int, offers: np.ndarray) -> None:
    """Turn the offers that `offer_values` made for a smaller `min_leaf` into those for this."""
    for attribute in nominal.attributes:
        if min_leaf - offers[attribute]["support"] >= EPSILON:
            offers[attribute]["gain"] = np.nan


@inner
def choose(offers: np.ndarray, levels: np.ndarray, n_training_rows: int) -> int:
    """The attribute with the best gain ratio among those of at least average gain, or -1."""
    many = MANY_VALUES * n_training_rows - EPSILON
    all_many = True
    for n_values in levels:
        all_many &= n_values > many
    total, counted = 0.0, 0
    for attribute in range(len(offers)):
        if not np.isnan(offers[attribute]["gain"]) and (all_many or levels[attribute] <= many):
            total += offers[attribute]["gain"]
            counted += 1
    chosen, best = -1, 0.0
    for attribute in range(len(offers) if counted else 0):
        offer = offers[attribute]
        if offer["gain"] >= total / counted - AVERAGE_SLACK and offer["ratio"] - best > EPSILON:
            chosen, best = attribute, offer["ratio"]
    return chosen
