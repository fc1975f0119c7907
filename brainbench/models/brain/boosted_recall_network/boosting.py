"""Boosting: each step joins two layers, with edges whose votes correct the steps before it."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.java_random import next_int, next_real
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.models.brain.boosted_recall_network import lanes
from brainbench.models.brain.boosted_recall_network.bins import BINS, WHOLE, Layer, find_edges
from brainbench.models.brain.boosted_recall_network.lanes import MEMBERS, Rows

MOST_EDGES = 1024  # of one step
SAMPLE = 512  # rows on which the candidates of a step are compared
_CHECK_EVERY = 10  # steps
_LEAST_PROGRESS = 1e-4
#: The members' mean overfits later than each member, so it keeps more steps than suit them best.
_OVERSHOOT = 1.2


class Settings(NamedTuple):
    rate: float
    ridge: float
    candidates: int
    most_cuts: float


class Inputs(NamedTuple):
    bins: np.ndarray  # attributes × rows
    levels: np.ndarray  # the number of bins of a nominal attribute; 0 for a numeric one
    usable: np.ndarray  # the attributes that vary


class Steps(NamedTuple):
    layers: np.ndarray  # steps × 2 × the fields of a `Layer`
    bounds: np.ndarray  # step `s` has the edges `votes[bounds[s]:bounds[s + 1]]`
    votes: np.ndarray  # float32, edges × classes: what is added to each class's log odds


@inlined
def layer_of(steps: Steps, step: int, side: int) -> Layer:
    fields = steps.layers[step, side]
    return Layer(fields[0], fields[1], fields[2], fields[3])


@inner
def _draw_layer(inputs: Inputs, most_cuts: float, generator: np.ndarray) -> Layer:
    """A random attribute. A numeric one gets a random number of cuts, evenly spaced and shifted."""
    attribute = inputs.usable[next_int(generator, len(inputs.usable))]
    if inputs.levels[attribute]:
        return Layer(attribute, WHOLE, 0, inputs.levels[attribute] + 1)
    scale, offset = 1 + int(most_cuts ** next_real(generator)), next_int(generator, WHOLE)
    return Layer(attribute, scale, offset, ((BINS - 1) * scale + offset) // WHOLE + 2)


@inner
def _draw_pair(inputs: Inputs, most_cuts: float, generator: np.ndarray) -> tuple[Layer, Layer]:
    one = _draw_layer(inputs, most_cuts, generator)
    other = _draw_layer(inputs, most_cuts, generator)
    if one.n_nodes * other.n_nodes > MOST_EDGES:
        other = Layer(one.attribute, 0, 0, 2)  # one node, so that the first layer votes alone
    return one, other


@inlined
def _sum_pair(
    inputs: Inputs, rows: Rows, pair: tuple[Layer, Layer], first: int, room: tuple
) -> tuple[np.ndarray, np.ndarray]:
    edges, sums = room
    used = pair[0].n_nodes * pair[1].n_nodes * rows.width
    both = sums[0][:used], sums[1][:used]
    find_edges(inputs.bins, first, pair[0], pair[1], edges)
    lanes.sum_errors(rows, first, edges, both)
    return both


@inner
def _record(steps: Steps, step: int, pair: tuple[Layer, Layer], votes: np.ndarray) -> None:
    """Store the members' mean votes."""
    for side in range(2):
        fields = steps.layers[step, side]
        fields[0], fields[1], fields[2], fields[3] = pair[side]
    n_edges = pair[0].n_nodes * pair[1].n_nodes
    steps.bounds[step + 1] = steps.bounds[step] + n_edges
    kept, width = steps.votes[steps.bounds[step] :], len(votes) // n_edges
    for edge in range(n_edges):
        for label in range(kept.shape[1]):
            total = np.float32(0)
            for member in range(MEMBERS):
                total += votes[np.uint64(edge * width + label * MEMBERS + member)]
            kept[edge, label] = total / MEMBERS


@inner
def boost(
    inputs: Inputs, rows: Rows, settings: Settings, generator: np.ndarray, room: tuple, steps: Steps
) -> int:
    """Fill `steps` until the held-out loss stops falling, and return how many were taken.

    The last array of `room` gets, for each number of steps, how many to keep if they end there.
    """
    (edges, sums, worth_keeping), n_rows = room, len(rows.labels)
    sample = edges[: min(n_rows, SAMPLE)]
    best_loss, best_steps, done = lanes.held_out_loss(rows), 0, 0
    while done < len(steps.layers) and steps.bounds[done] + MOST_EDGES <= len(steps.votes):
        first = next_int(generator, n_rows - len(sample) + 1)
        best_gain, best = -np.inf, (Layer(0, 0, 0, 2), Layer(0, 0, 0, 2))
        for _ in range(settings.candidates):
            pair = _draw_pair(inputs, settings.most_cuts, generator)
            found = _sum_pair(inputs, rows, pair, first, (sample, sums))
            gain = lanes.gain(found, settings.ridge)
            if gain > best_gain:
                best_gain, best = gain, pair
        found = _sum_pair(inputs, rows, best, 0, (edges, sums))
        lanes.newton_step(found, settings.rate, settings.ridge)
        _record(steps, done, best, found[0])
        lanes.apply_factors(rows, edges, found[1])
        done += 1
        if done % _CHECK_EVERY == 0:
            loss = lanes.held_out_loss(rows)
            if loss < best_loss - _LEAST_PROGRESS:
                best_loss, best_steps = loss, done
        worth_keeping[done] = min(done, int(_OVERSHOOT * best_steps) + _CHECK_EVERY)
        if done % _CHECK_EVERY == 0 and done >= 1.5 * best_steps + 50:
            break
    return done


@kernel
def add_votes(steps: Steps, bins: np.ndarray, scores: np.ndarray) -> None:
    edges = np.empty(len(scores), np.uint16)
    for step in range(len(steps.layers)):
        find_edges(bins, 0, layer_of(steps, step, 0), layer_of(steps, step, 1), edges)
        votes = steps.votes[steps.bounds[step] :]
        for row in range(len(scores)):
            for label in range(scores.shape[1]):
                scores[row, label] += votes[edges[row], label]
