"""What surrounds the solver: preparing columns, a machine for each pair of classes, and voting."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import kernel
from brainbench.models.weka._svm_kernel import KernelFunction, aligned, evaluate, pack, padded
from brainbench.models.weka._svm_lanes import LANES, if_above, load, spread, store
from brainbench.models.weka._svm_solver import WHOLE, Goal, Space, solve

_SHRINK = 2.0**-32  # exact, and keeps a sum of huge values finite


class Machines(NamedTuple):
    """One machine for each pair of `classes`, in the order (0, 1), (0, 2), ..., (1, 2), ..."""

    classes: np.ndarray  # those with training rows; a machine's first class is its positive one
    support: np.ndarray  # the points that some machine uses
    bounds: np.ndarray  # machine `m` has the terms from `bounds[m]` up to `bounds[m + 1]`
    terms: np.ndarray  # positions in `support`
    weights: np.ndarray  # one for each term
    biases: np.ndarray


@kernel
def summarise(
    expanded: np.ndarray, rows: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each expanded column: what replaces a missing value, its lowest value and its highest."""
    width = expanded.shape[1]
    fill, known = np.zeros(width), np.zeros(width)
    low, high = np.full(width, np.inf), np.full(width, -np.inf)
    for row in rows:
        for column in range(width):
            value = expanded[np.uint32(row), column]
            fill[column] += value * _SHRINK if value == value else 0.0
            known[column] += 1.0 if value == value else 0.0
            low[column] = value if value < low[column] else low[column]
            high[column] = value if value > high[column] else high[column]
    first = 0
    for count in levels:
        end = first + (count if count > 2 else 1)
        mode = first
        for column in range(first, end):
            mode = column if fill[column] > fill[mode] else mode
        mean = fill[first] / max(known[first], 1.0) / _SHRINK
        for column in range(first, end):
            if count > 2:
                fill[column] = column == mode
            else:
                fill[column] = np.float64(mean > 0.5) if count else mean
            if not known[column]:
                low[column] = high[column] = fill[column]
        first = end
    return fill, low, high


@kernel
def prepare(
    expanded: np.ndarray, fill: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Rows with no value missing, and `low` to `high` mapped to 0 to 1. A constant becomes 0."""
    points = np.empty(expanded.shape)
    for row in range(len(points)):
        for column in range(len(fill)):
            value = expanded[row, column]
            value = value if value == value else fill[column]
            span = high[column] * 0.5 - low[column] * 0.5  # halves cannot overflow
            points[row, column] = (value * 0.5 - low[column] * 0.5) / span if span > 0 else 0.0
    return points


@kernel
def _group_by_class(
    y: np.ndarray, rows: np.ndarray, n_classes: int, by_appearance: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes present (by first appearance, or descending), their rows, and their bounds."""
    counts = np.zeros(n_classes, np.int64)
    classes = np.empty(n_classes, np.int64)
    present = 0
    for row in rows:
        if counts[y[row]] == 0:
            classes[present] = y[row]
            present += 1
        counts[y[row]] += 1
    if not by_appearance:
        present = 0
        for label in range(n_classes - 1, -1, -1):
            if counts[label]:
                classes[present] = label
                present += 1
    bounds, cursors = np.zeros(present + 1, np.int64), np.zeros(n_classes, np.int64)
    for rank in range(present):
        cursors[classes[rank]] = bounds[rank]
        bounds[rank + 1] = bounds[rank] + counts[classes[rank]]
    grouped = np.empty(len(rows), np.int32)
    for row in rows:
        grouped[cursors[y[row]]] = row
        cursors[y[row]] += 1
    return classes[:present], grouped, bounds


@kernel
def train(
    space: Space, y: np.ndarray, rows: np.ndarray, n_classes: int, by_appearance: bool, goal: Goal
) -> tuple[Machines, bool]:
    """The machines, and whether all of them reached the tolerance."""
    classes, grouped, edges = _group_by_class(y, rows, n_classes, by_appearance)
    pairs = len(classes) * (len(classes) - 1) // 2
    bounds, biases = np.zeros(pairs + 1, np.int64), np.empty(pairs)
    terms = np.empty((len(classes) - 1) * len(rows), np.int32)
    weights = np.empty(len(terms))
    support, positions = np.empty(len(rows), np.int32), np.full(len(y), -1)
    side = padded(min(len(rows), WHOLE))
    cache = aligned(side * side // 2).view(np.float32)
    members = np.empty(len(rows), np.int32)
    machine = used = supporters = 0
    converged = True
    for first in range(len(classes)):
        positives = edges[first + 1] - edges[first]
        for index in range(positives):
            members[index] = grouped[edges[first] + index]
        for second in range(first + 1, len(classes)):
            count = positives + edges[second + 1] - edges[second]
            for index in range(positives, count):
                members[index] = grouped[edges[second] + index - positives]
            weight, biases[machine], done = solve(space, members[:count], positives, goal, cache)
            converged &= done
            for index in range(count):
                row = members[index]
                if weight[index] != 0:
                    if positions[row] < 0:
                        positions[row], support[supporters] = supporters, row
                        supporters += 1
                    terms[used], weights[used] = positions[row], weight[index]
                    used += 1
            machine += 1
            bounds[machine] = used
    machines = Machines(classes, support[:supporters], bounds, terms[:used], weights[:used], biases)
    return machines, converged


@kernel
def vote(
    machines: Machines, function: KernelFunction, points: np.ndarray, queries: np.ndarray
) -> np.ndarray:
    """How many machines prefer each of `machines.classes`, for each query."""
    classes, support, bounds, terms, weights, biases = machines
    votes = np.empty((len(queries), len(classes)))
    values, tally = aligned(len(support) * LANES), aligned(len(classes) * LANES)
    lanes = np.empty(LANES, np.int32)
    for start in range(0, len(queries), LANES):
        count = min(LANES, len(queries) - start)
        for lane in range(count):
            lanes[lane] = start + lane
        panel = pack(queries, lanes[:count])
        for index in range(len(support)):
            store(values, index * LANES, evaluate(function, panel, 0, points, support[index]))
        for rank in range(len(classes)):
            store(tally, rank * LANES, spread(0.0))
        machine = 0
        for first in range(len(classes)):
            for second in range(first + 1, len(classes)):
                total = spread(0.0)
                for term in range(bounds[machine], bounds[machine + 1]):
                    total = total + load(values, terms[term] * LANES) * weights[term]
                won = if_above(total + biases[machine], 0.0, 1.0, 0.0)
                store(tally, first * LANES, load(tally, first * LANES) + won)
                store(tally, second * LANES, load(tally, second * LANES) + (1.0 - won))
                machine += 1
        for lane in range(count):
            for rank in range(len(classes)):
                votes[start + lane, rank] = tally[rank * LANES + lane]
    return votes
