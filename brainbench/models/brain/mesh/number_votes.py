"""The mesh's results for a numeric target, which may have as many neurons as there are rows."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inner
from brainbench.models.brain.mesh.search import (
    Linked,
    Pool,
    Queries,
    Subnets,
    arrange,
    known_values,
    link,
    nearest_linked,
    next_pool,
    rows_of,
)


class Targets(NamedTuple):
    """The rule of voting, the target's subnet, and working space."""

    depth: int
    shares: bool
    values: np.ndarray  # float64: the target's neurons
    neurons: np.ndarray  # int64: each stored row's
    tally: np.ndarray  # int32, one a target neuron; 0 between uses
    latest: np.ndarray  # int32: a linked neuron's last row in the pool
    earlier: np.ndarray  # int32: the row before each in that chain, or -1
    known_results: np.ndarray  # float64: the result of a stretch of linked neurons, or NaN


@inner
def consult(
    subnets: Subnets,
    queries: Queries,
    anchor: int,
    linked: Linked,
    targets: Targets,
    results: np.ndarray,
) -> None:
    """Write each attribute's result under `anchor` to `results`, which is queries × attributes.

    The anchor's own column gets what its links say by themselves.
    """
    begin = np.int64(0)
    while begin < len(results):
        pool = next_pool(subnets, queries, anchor, begin, targets.depth)
        begin = pool.end
        if pool.first < pool.stop:
            for other in range(len(subnets.nominal)):
                _consult_one(subnets, queries, pool, other, linked, targets, results)


@inner
def _consult_one(
    subnets: Subnets,
    queries: Queries,
    pool: Pool,
    other: int,
    linked: Linked,
    targets: Targets,
    results: np.ndarray,
) -> None:
    count = np.int64(0)
    for row in rows_of(subnets, pool.anchor, pool.first, pool.stop):
        neuron = subnets.neurons[other, row]
        targets.earlier[row] = targets.latest[neuron] if linked.sizes[neuron] else -1
        targets.latest[neuron] = row
        count = link(linked, count, neuron)
    values = linked.values[: arrange(linked, count, known_values(subnets, other))]
    for stretch in range(2 * len(values)):
        targets.known_results[stretch] = np.nan
    nominal = subnets.nominal[other]
    for query in queries.order[pool.anchor][pool.begin : pool.end]:
        value, equal = queries.values[other, query], queries.neurons[other, query]
        if np.isnan(value):
            continue
        first, stop = nearest_linked(linked, values, value, equal, nominal, targets.depth)
        if first < stop:
            if np.isnan(targets.known_results[first + stop]):
                targets.known_results[first + stop] = _result(linked.neurons[first:stop], targets)
            results[query, other] = targets.known_results[first + stop]
    for neuron in linked.neurons[:count]:
        linked.sizes[neuron] = 0


@inner
def _result(neurons: np.ndarray, targets: Targets) -> float:
    """The mean of the targets most often linked to `neurons`; with shares, of all of them."""
    most, leaders, total = 0, 0, 0.0
    for neuron in neurons:
        row = targets.latest[neuron]
        while row >= 0:
            target = targets.neurons[row]
            targets.tally[target] += not targets.shares
            if targets.tally[target] > most:
                most, leaders, total = targets.tally[target], 0, 0.0
            if targets.tally[target] == most:
                leaders += 1
                total += targets.values[target]
            row = targets.earlier[row]
    for neuron in neurons:
        row = targets.latest[neuron]
        while row >= 0:
            targets.tally[targets.neurons[row]] = 0
            row = targets.earlier[row]
    return total / leaders
