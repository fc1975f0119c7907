"""The Recall Network's edges: counting their votes, and choosing which layers they join."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.brain.recall_network.nodes import Memory, Training, find_routes, memorise
from brainbench.models.learner import Batch
from brainbench.resampling.folds import Folds

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_TIE_BREAK = 1 + 1e-12
_CANDIDATES = 32  # for the next layer, so that ordering is linear in the number of layers


class Voting(NamedTuple):
    raw_counts: bool
    all_pairs: bool


class Ballot(NamedTuple):
    """The votes of the edges that some routes take between two layers."""

    edges: np.ndarray  # the edge of each route
    counts: np.ndarray  # training rows by edge and class, flat
    slots: np.ndarray  # a hash table: the pair of nodes in each slot, and that pair's edge


@kernel
def new_ballot(memory: Memory, n_routes: int) -> Ballot:
    n_slots = 16
    while n_slots < 4 * n_routes:
        n_slots *= 2
    room = max((n_routes + 1) * len(memory.prior), 16 * len(memory.labels))
    slots = np.empty((n_slots, 2), np.uint64)
    return Ballot(np.empty(n_routes, np.uint32), np.empty(room, np.int32), slots)


@inlined
def _slot(slots: np.ndarray, node: int, other: int) -> tuple[np.uint64, np.uint64]:
    """Where a pair of nodes is or belongs in the hash table, and its key."""
    key, mask = np.uint64(node) << np.uint64(32) | np.uint64(other), np.uint64(len(slots) - 1)
    slot = (key * _MIXER) >> np.uint64(32) & mask
    while slots[slot, 1] and slots[slot, 0] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot, key


@inner
def count_votes(memory: Memory, routes: np.ndarray, one: int, other: int, ballot: Ballot) -> None:
    """Fill `ballot` for two layers. Where they have many nodes, only the edges asked for count."""
    (edges, counts, slots), n_classes, bounds = ballot, len(memory.prior), memory.bounds
    starts, ends = memory.routes[one], memory.routes[other]
    width = bounds[other + 1] - bounds[other] + 1
    n_edges = (bounds[one + 1] - bounds[one] + 1) * width
    every_edge = n_edges * n_classes <= len(counts)
    if every_edge:
        for route in range(len(edges)):
            edges[route] = routes[one, route] * width + routes[other, route]
    else:
        for index in range(len(slots)):
            slots[index, 1] = 0
        n_edges = 1  # edge 0 takes the training rows that no route asks for
        for route in range(len(edges)):
            slot, key = _slot(slots, routes[one, route], routes[other, route])
            if not slots[slot, 1]:
                slots[slot, 0], slots[slot, 1] = key, n_edges
                n_edges += 1
            edges[route] = slots[slot, 1]
    for index in range(n_edges * n_classes):
        counts[index] = 0
    for row, label in enumerate(memory.labels):
        if every_edge:
            edge = np.int64(starts[np.uint64(row)] * width + ends[np.uint64(row)])
        else:
            edge = np.int64(slots[_slot(slots, starts[row], ends[row])[0], 1])
        counts[np.uint64(edge * n_classes + label)] += 1


@inlined
def _votes_of(ballot: Ballot, route: int, n_classes: int) -> tuple[np.ndarray, int]:
    start = ballot.edges[route] * n_classes
    counts, total = ballot.counts[start : start + n_classes], 0
    for label in range(n_classes):
        total += counts[label]
    return counts, total


@inner
def _cast_votes(
    ballot: Ballot, nodes: tuple, raw_counts: bool, first_choices: np.ndarray, votes: np.ndarray
) -> None:
    for route in range(len(votes)):
        counts, total = _votes_of(ballot, route, votes.shape[1])
        if total == 0 or nodes[0][route] == 0 or nodes[1][route] == 0:
            continue
        divisor = 1 if raw_counts else total
        for label in range(len(counts)):
            votes[route, label] += counts[label] / divisor
        if raw_counts and first_choices[route] < 0:
            first_choices[route] = 0
            for label in range(len(counts)):
                if counts[label] > counts[first_choices[route]]:
                    first_choices[route] = label


@kernel
def recall(
    memory: Memory, order: np.ndarray, voting: Voting, routes: np.ndarray, votes: np.ndarray
) -> None:
    """Fill `votes`, which starts as zeros, with each route's probabilities."""
    ballot, first_choices = new_ballot(memory, len(votes)), np.full(len(votes), -1)
    for place in range(len(order)):
        stop = len(order) if voting.all_pairs else min(place + 2, len(order))
        # A lone layer is paired with itself, so that its nodes vote.
        for other in order[place + (len(order) > 1) : stop]:
            count_votes(memory, routes, order[place], other, ballot)
            nodes = routes[order[place]], routes[other]
            _cast_votes(ballot, nodes, voting.raw_counts, first_choices, votes)
    for route, shares in enumerate(votes):
        if first_choices[route] >= 0:
            shares[first_choices[route]] *= _TIE_BREAK
        total = 0.0
        for share in shares:
            total += share
        for label in range(len(shares)):
            shares[label] = shares[label] / total if total else memory.prior[label]


@inner
def _find_lifts(memory: Memory, one: int, other: int, ballot: Ballot, lifts: np.ndarray) -> None:
    """How far two layers' edges lift each training row's class above its prior, if left out."""
    count_votes(memory, memory.routes, one, other, ballot)
    for row, label in enumerate(memory.labels):
        counts, total = _votes_of(ballot, row, len(memory.prior))
        lifts[row] = 0
        if total > 1 and memory.routes[one, row] and memory.routes[other, row]:
            lifts[row] = (counts[label] - 1) / (total - 1) - memory.prior[label]


@kernel
def lone_merits(memory: Memory) -> np.ndarray:
    ballot, lifts = new_ballot(memory, len(memory.labels)), np.empty(len(memory.labels))
    merits = np.zeros(len(memory.routes))
    for layer in range(len(merits)):
        _find_lifts(memory, layer, layer, ballot, lifts)
        for lift in lifts:
            merits[layer] += lift
    return merits


@kernel
def chain_layers(memory: Memory, order: np.ndarray) -> None:
    """Rearrange `order`, best layers first, so that each is followed by its best partner.

    A row weighs less the more that the edges chosen so far have lifted it.
    """
    ballot, lifts = new_ballot(memory, len(memory.labels)), np.empty(len(memory.labels))
    weights = np.ones(len(lifts))
    for place in range(1, len(order) - 1):
        best, best_merit = place, -np.inf
        for candidate in range(place, min(place + _CANDIDATES, len(order))):
            _find_lifts(memory, order[place - 1], order[candidate], ballot, lifts)
            merit = 0.0
            for row, lift in enumerate(lifts):
                merit += weights[row] * lift
            if merit > best_merit:
                best, best_merit = candidate, merit
        for moved in range(best, place, -1):
            order[moved], order[moved - 1] = order[moved - 1], order[moved]
        _find_lifts(memory, order[place - 1], order[place], ballot, lifts)
        for row, lift in enumerate(lifts):
            weights[row] *= np.exp(-lift / np.sqrt(place))


@kernel
def predict_folds(
    training: Training, X: np.ndarray, voting: Voting, folds: Folds, results: Batch
) -> None:
    """One network a fold, with its layers in the header's order."""
    order, started = np.arange(X.shape[1]), cpu_seconds()
    for fold in range(len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        memory = memorise(training, train)
        fitted = cpu_seconds()
        recall(memory, order, voting, find_routes(memory, X, test), probabilities)
        started = close_fold(results, fold, started, fitted)
