"""The mesh's votes for classes."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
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

SAME_VOTE = 1e-9  # split votes add up with rounding
# A row outside the pool costs a branch that is hard to predict: about four rows inside it.
COST_OF_OUTSIDER = 4


class Ballot(NamedTuple):
    """The rule of voting, each stored row's class, and working space."""

    depth: int
    shares: bool
    classes: np.ndarray  # int32
    counts: np.ndarray  # int32, neurons × classes: the pool's links; 0 between uses
    pool_counts: np.ndarray  # int32: the pool's rows by class
    tally: np.ndarray  # float64, one a class
    winners: np.ndarray  # int32: the sole winner of a stretch of linked neurons, or -1
    results: np.ndarray  # float64, queries × classes: what one anchor has gathered


@inner
def vote(
    subnets: Subnets,
    queries: Queries,
    anchors: np.ndarray,
    linked: Linked,
    ballot: Ballot,
    votes: np.ndarray,
) -> None:
    """Add the vote of each of `anchors` to `votes`, which is queries × classes."""
    for anchor in anchors:
        begin = np.int64(0)
        while begin < len(votes):
            pool = next_pool(subnets, queries, anchor, begin, ballot.depth)
            begin = pool.end
            if pool.first == pool.stop:
                continue
            rows = rows_of(subnets, anchor, pool.first, pool.stop)
            asking = queries.order[anchor][pool.begin : pool.end]
            for label in range(len(ballot.tally)):
                ballot.pool_counts[label] = 0
            for row in rows:
                ballot.pool_counts[ballot.classes[row]] += 1
            label = ballot.classes[rows[0]]
            if ballot.pool_counts[label] == len(rows):  # every result would be this class
                for query in asking:
                    votes[query, label] += 1
            else:
                _consult_others(subnets, queries, pool, linked, ballot)
                _pass_up(ballot, asking, votes)


@inner
def _consult_others(
    subnets: Subnets, queries: Queries, pool: Pool, linked: Linked, ballot: Ballot
) -> None:
    """Gather every other attribute's result in `ballot.results`."""
    asking = queries.order[pool.anchor][pool.begin : pool.end]
    for other in range(len(subnets.nominal)):
        if other == pool.anchor:
            continue
        count = _count_links(subnets, pool, other, linked, ballot)
        values = linked.values[: arrange(linked, count, known_values(subnets, other))]
        for stretch in range(2 * len(values)):
            ballot.winners[stretch] = -1
        nominal = subnets.nominal[other]
        for place in range(len(asking)):
            query = np.uint64(asking[place])
            value, equal = queries.values[other, query], queries.neurons[other, query]
            if np.isnan(value):
                continue
            first, stop = nearest_linked(linked, values, value, equal, nominal, ballot.depth)
            if first < stop:
                _add_result(linked, ballot, first, stop, ballot.results[place])
        for neuron in linked.neurons[:count]:
            linked.sizes[np.uint32(neuron)] = 0
            for label in range(len(ballot.tally)):
                ballot.counts[np.uint32(neuron), label] = 0


@inlined
def _count_links(subnets: Subnets, pool: Pool, other: int, linked: Linked, ballot: Ballot) -> int:
    """Count the pool's rows by neuron of `other` and by class. Returns how many neurons link."""
    neurons, common = subnets.neurons[other], subnets.commonest[other]
    rows = rows_of(subnets, pool.anchor, pool.first, pool.stop)
    size = subnets.bounds[other + 1] - subnets.bounds[other]
    below, above = rows_of(subnets, other, 0, common), rows_of(subnets, other, common + 1, size)
    count = 0
    if COST_OF_OUTSIDER * (len(below) + len(above)) >= len(rows):
        for row in rows:
            neuron = np.uint32(neurons[np.uint32(row)])
            count = link(linked, count, neuron)
            ballot.counts[neuron, np.uint32(ballot.classes[np.uint32(row)])] += 1
        return count
    # In sparse data, the few rows without the commonest value say what that value is left with.
    left = len(rows)
    for label in range(len(ballot.tally)):
        ballot.counts[common, label] = ballot.pool_counts[label]
    for place in range(len(below) + len(above)):
        row = np.uint32(below[place] if place < len(below) else above[place - len(below)])
        if pool.first <= subnets.neurons[pool.anchor, row] < pool.stop:
            neuron, label = np.uint32(neurons[row]), ballot.classes[row]
            count = link(linked, count, neuron)
            ballot.counts[neuron, label] += 1
            ballot.counts[common, label] -= 1
            left -= 1
    linked.sizes[common], linked.neurons[count] = left, common
    return count + 1


@inlined
def _add_result(linked: Linked, ballot: Ballot, first: int, stop: int, result: np.ndarray) -> None:
    stretch = np.uint64(first + stop)
    if ballot.winners[stretch] >= 0:
        result[np.uint32(ballot.winners[stretch])] += 1
        return
    for label in range(len(result)):
        ballot.tally[label] = ballot.counts[np.uint32(linked.neurons[first]), label]
    for place in range(first + 1, stop):
        for label in range(len(result)):
            ballot.tally[label] += ballot.counts[np.uint32(linked.neurons[place]), label]
    ballot.winners[stretch] = _cast(ballot.tally, ballot.shares, result)


@inner
def _pass_up(ballot: Ballot, asking: np.ndarray, votes: np.ndarray) -> None:
    """Turn the results into the anchor's vote. With no result, the anchor's own links decide."""
    for place in range(len(asking)):
        result, total = ballot.results[place], 0.0
        for amount in result:
            total += amount
        for label in range(len(result)):
            ballot.tally[label] = result[label] if total else ballot.pool_counts[label]
            result[label] = 0
        _cast(ballot.tally, ballot.shares, votes[asking[place]])


@inlined
def _cast(tally: np.ndarray, shares: bool, votes: np.ndarray) -> int:
    """Add one vote: in the tally's shares, or split among its leaders. Returns a sole winner."""
    if shares:
        total = 0.0
        for amount in tally:
            total += amount
        for label in range(len(tally)):
            votes[label] += tally[label] / total
        return -1
    most, leaders, winner = 0.0, 0, 0
    for amount in tally:
        most = max(most, amount)
    for label in range(len(tally)):
        leads = tally[label] > most - SAME_VOTE
        leaders += leads
        winner += label * leads
    if leaders == 1:
        votes[np.uint64(winner)] += 1
        return winner
    for label in range(len(tally)):
        votes[label] += (tally[label] > most - SAME_VOTE) / leaders
    return -1
