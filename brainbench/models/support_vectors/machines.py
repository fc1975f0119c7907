"""What surrounds the solver: a machine for each pair of classes, and their votes."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.doubles import LANES, load, spread
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.compiled.simd import Lanes, if_above, store
from brainbench.models.support_vectors.kernels import (
    LINEAR,
    KernelFunction,
    Space,
    aligned,
    combine,
    evaluate,
    pack,
)
from brainbench.models.support_vectors.solver import solve
from brainbench.models.support_vectors.steps import Goal

_CHUNK = 1024  # support vectors whose kernel values are held at once
_FARTHEST = 1e37  # a margin stops here, even if a test row makes the kernel overflow
_LOWEST_MARGIN = -2 * _FARTHEST  # of a class without training rows


class Machines(NamedTuple):
    """One machine for each pair of `classes`, in the order (0, 1), (0, 2), ..., (1, 2), ...

    If several costs were trained, each pair has a machine for one cost after another.
    """

    classes: np.ndarray  # those with training rows; a machine's first class is its positive one
    support: np.ndarray  # the points that some machine uses, a row each
    bounds: np.ndarray  # machine `m` has the terms from `bounds[m]` up to `bounds[m + 1]`
    terms: np.ndarray  # places in `support`, ascending within a machine
    weights: np.ndarray  # one for each term
    biases: np.ndarray


@kernel
def group_by_class(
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
def _gather_support(points: np.ndarray, grouped: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The points that `terms` name by their place in `grouped`. `terms` become places in these."""
    places = np.zeros(len(grouped), np.int32)
    distinct = 0
    for index in range(len(terms)):
        distinct += 1 - places[terms[index]]
        places[terms[index]] = 1
    support, count = np.empty((distinct, points.shape[1])), 0
    for place, row in enumerate(grouped):
        if places[place]:
            for column in range(points.shape[1]):
                support[np.uint32(count), column] = points[np.uint32(row), column]
            places[place] = count
            count += 1
    for index in range(len(terms)):
        terms[index] = places[terms[index]]
    return support


@kernel
def train_machines(
    space: Space, groups: tuple, goal: Goal, cache: np.ndarray
) -> tuple[Machines, bool]:
    """The machines for the `groups` of `group_by_class`, and whether all reached the tolerance."""
    classes, grouped, edges = groups
    n_machines = len(classes) * (len(classes) - 1) // 2 * len(goal.costs)
    bounds, biases = np.zeros(n_machines + 1, np.int64), np.empty(n_machines)
    terms = np.empty((len(classes) - 1) * len(grouped) * len(goal.costs), np.int32)
    weights = np.empty(len(terms))
    places, rows = np.empty(len(grouped), np.int32), np.empty(len(grouped), np.int32)
    machine = used = 0
    converged = True
    for first in range(len(classes)):
        positives = edges[first + 1] - edges[first]
        for second in range(first + 1, len(classes)):
            count = 0
            for rank in (np.int64(first), np.int64(second)):
                for place in range(edges[rank], edges[rank + 1]):
                    places[count], rows[count] = place, grouped[place]
                    count += 1
            solved, own_biases, done = solve(space, rows[:count], positives, goal, cache)
            converged &= done
            for cost in range(len(solved)):
                for index in range(count):
                    if solved[cost, index] != 0:
                        terms[used], weights[used] = places[index], solved[cost, index]
                        used += 1
                biases[machine] = own_biases[cost]
                machine += 1
                bounds[machine] = used
    support = _gather_support(space.points, grouped, terms[:used])
    return Machines(classes, support, bounds, terms[:used], weights[:used], biases), converged


@kernel
def _as_hyperplanes(machines: Machines) -> Machines:
    """Linear machines with one point each."""
    classes, support, bounds, terms, weights, biases = machines
    normals = np.zeros((len(biases), support.shape[1]))
    own, own_bounds = np.empty(len(biases), np.int32), np.zeros(len(bounds), np.int64)
    for machine in range(len(biases)):
        first, end = bounds[machine], bounds[machine + 1]
        combine(support, terms[first:end], weights[first:end], normals[machine])
        own[machine], own_bounds[machine + 1] = machine, machine + 1
    return Machines(classes, normals, own_bounds, own, np.full(len(biases), 1.0), biases)


@kernel
def _outputs(machines: Machines, function: KernelFunction, panel: np.ndarray) -> np.ndarray:
    """Each machine's output for a panel of queries, but for its bias."""
    _, support, bounds, terms, weights, biases = machines
    outputs, values = aligned(len(biases) * LANES), aligned(_CHUNK * LANES)
    cursors = np.empty(len(biases), np.int64)
    for machine in range(len(biases)):
        store(outputs, machine * LANES, spread(0.0))
        cursors[machine] = bounds[machine]
    for first in range(0, len(support), _CHUNK):
        end = min(first + _CHUNK, len(support))
        for index in range(first, end, 2):
            one, other = evaluate(function, panel, 0, support, (index, min(index + 1, end - 1)))
            store(values, (index - first) * LANES, one)
            store(values, (index - first + 1) * LANES, other)
        for machine in range(len(biases)):
            total, term = load(outputs, machine * LANES), cursors[machine]
            while term < bounds[machine + 1] and terms[term] < end:
                total = total + load(values, (terms[term] - first) * LANES) * weights[term]
                term += 1
            store(outputs, machine * LANES, total)
            cursors[machine] = term
    return outputs


@inlined
def _add(vectors: np.ndarray, index: int, lanes: Lanes) -> None:
    store(vectors, index * LANES, load(vectors, index * LANES) + lanes)


@inner
def _tally(
    outputs: np.ndarray, biases: np.ndarray, stride: int, wins: np.ndarray, sums: np.ndarray
) -> None:
    """Of every `stride`th machine: how many prefer each class, and their outputs in its favour."""
    present, machine = len(wins) // LANES, 0
    for rank in range(present):
        store(wins, rank * LANES, spread(0.0))
        store(sums, rank * LANES, spread(0.0))
    for first in range(present):
        for second in range(first + 1, present):
            output = load(outputs, machine * LANES) + biases[machine]
            won = if_above(output, 0.0, 1.0, 0.0)
            _add(wins, first, won)
            _add(wins, second, 1.0 - won)
            _add(sums, first, output)
            _add(sums, second, 0.0 - output)
            machine += stride


@kernel
def vote(
    machines: Machines, function: KernelFunction, queries: np.ndarray, n_classes: int, n_costs: int
) -> tuple[np.ndarray, np.ndarray]:
    """By cost and query: the votes for `machines.classes`, and a margin for each declared class.

    Of two classes, a margin is the machine's output in its favour. Of more, it is the votes plus
    the sum of those outputs, squashed to within a third so that it only breaks ties.
    """
    if function.kind == LINEAR:
        machines = _as_hyperplanes(machines)
    present = len(machines.classes)
    votes = np.empty((n_costs, len(queries), present))
    margins = np.empty((n_costs, len(queries), n_classes))
    wins, sums, rows = aligned(present * LANES), aligned(present * LANES), np.empty(LANES, np.int32)
    for start in range(0, len(queries), LANES):
        count = min(LANES, len(queries) - start)
        for lane in range(count):
            rows[lane] = start + lane
        outputs = _outputs(machines, function, pack(queries, rows[:count]))
        for cost in range(n_costs):
            _tally(outputs[cost * LANES :], machines.biases[cost:], n_costs, wins, sums)
            for lane in range(count):
                for label in range(n_classes):
                    margins[cost, start + lane, label] = _LOWEST_MARGIN
                for rank in range(present):
                    won, total = wins[rank * LANES + lane], sums[rank * LANES + lane]
                    total = max(-_FARTHEST, min(total, _FARTHEST)) if total == total else 0.0
                    margin = total if present == 2 else won + total / (3 * (abs(total) + 1))
                    votes[cost, start + lane, rank] = won
                    margins[cost, start + lane, machines.classes[rank]] = margin
    return votes, margins
